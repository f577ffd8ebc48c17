// Written by `wb connect --agent opencode`, which rewrites it. Add `--remove` to take it out.
// It passes each event to `wb hook` and applies the reply. Whatever goes wrong, OpenCode carries on.
import { spawn } from "node:child_process"

const HOOK = null
// In milliseconds. A toast is lost if it comes while the screen changes to a new session.
const TOAST_DELAY = 1000

function runHook(event, payload) {
  return new Promise((resolve) => {
    const [program, ...words] = HOOK.words
    const options = { env: { ...process.env, ...HOOK.environment }, stdio: ["pipe", "pipe", "ignore"], windowsHide: true }
    const child = spawn(program, [...words, event], { ...options, timeout: HOOK.seconds * 1000, killSignal: "SIGKILL" })
    const chunks = []
    child.stdout.on("data", (chunk) => chunks.push(chunk))
    child.on("error", () => resolve(""))
    child.on("close", () => resolve(Buffer.concat(chunks).toString()))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(payload))
  })
}

export const SkillWorkbench = async ({ client, directory }) => {
  // The user's plugins and a project's may both have this one.
  const served = (globalThis.skillWorkbenchServes ??= new Set())
  if (served.has(directory)) return {}
  served.add(directory)

  const sessions = new Map()
  // A failed tool has no hook that could change its result, so its context is added to each request instead.
  const contextAfterFailure = new Map()
  // OpenCode does not wait for events, and wb must hear them in order.
  let queue = Promise.resolve()

  function show(message) {
    client.tui.showToast({ body: { message, variant: "info" } }).catch(() => {})
  }

  function session(id) {
    if (!sessions.has(id)) sessions.set(id, { root: id })
    return sessions.get(id)
  }

  function tell(event, id, fields = {}) {
    const { root, model, turn } = session(id)
    const payload = { sessionID: root, subagent: root === id ? "" : id, cwd: directory, model, turn, ...fields }
    queue = queue.then(async () => {
      const { context, notice } = JSON.parse((await runHook(event, payload)) || "{}")
      if (notice) setTimeout(show, TOAST_DELAY, notice).unref()
      return context
    })
    return (queue = queue.catch(() => {}))
  }

  function onEvent({ type, properties: { sessionID, info, part, error } }) {
    if (type === "session.created" && info.parentID) {
      session(info.id).root = session(info.parentID).root
    } else if (type === "message.part.updated" && part.state?.status === "error") {
      if (!contextAfterFailure.has(part.callID)) contextAfterFailure.set(part.callID, tell("tool", part.sessionID, { part }))
    } else if (type === "session.compacted") {
      tell("compacted", sessionID)
    } else if (type === "session.error" && sessionID) {
      session(sessionID).error = error
    } else if (type === "session.idle" && session(sessionID).isBusy) {
      const state = session(sessionID)
      state.isBusy = false
      tell("idle", sessionID, { text: state.text, error: state.error })
    }
  }

  const hooks = {
    event: ({ event }) => onEvent(event),
    "command.execute.before": (command) => {
      session(command.sessionID).command = command
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const state = session(sessionID)
      const { command, isKnown } = state
      const model = `${message.model.providerID}/${message.model.modelID}`
      // A message that is sent while it works belongs to the turn under way.
      if (!state.isBusy) Object.assign(state, { turn: message.id, isBusy: true, text: "", error: undefined })
      Object.assign(state, { model, isKnown: true, command: undefined })
      const texts = parts.filter((part) => part.type === "text")
      const text = await tell("message", sessionID, { id: message.id, parts: texts, command, isFirst: !isKnown })
      if (!text) return
      parts.push({ type: "text", synthetic: true, text, id: `${parts.at(-1).id}wb`, messageID: message.id, sessionID })
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const state = { status: "completed", input: args, output: result.output, metadata: result.metadata }
      const context = await tell("tool", sessionID, { part: { tool, callID, state } })
      if (!context) return
      if (Array.isArray(result.content)) result.content.push({ type: "text", text: context }) // From an MCP server.
      else result.output += `\n\n${context}`
    },
    // So that `wb archive`, as a step of a skill, finds the run that is being gathered.
    "shell.env": ({ sessionID }, { env }) => {
      if (sessionID) env.WB_OPENCODE_SESSION = session(sessionID).root
    },
    "experimental.text.complete": ({ sessionID }, { text }) => {
      Object.assign(session(sessionID), { text, error: undefined })
    },
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const part of messages.flatMap((message) => message.parts)) {
        const context = await contextAfterFailure.get(part.callID)
        if (context && !part.state.error.endsWith(context)) part.state.error += `\n\n${context}`
      }
    },
    dispose: async () => {
      served.delete(directory)
      for (const [id, { root, isKnown }] of sessions) if (isKnown && root === id) tell("end", id)
      await queue
    },
  }
  const harmless = (hook) => async (...given) => {
    try {
      await hook(...given)
    } catch {}
  }
  return Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, harmless(hook)]))
}
