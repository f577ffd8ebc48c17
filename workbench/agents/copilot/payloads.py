"""What Copilot CLI sends a hook, and what it takes in reply. A payload names neither its event nor the answer."""

import json
import os

from workbench.agents.copilot import AGENT
from workbench.agents.events import Answer, Compacted, End, Event, Heard, Prompt, SkillStarted, Start, Step
from workbench.agents.protocol import part_of, text_of
from workbench.agents.steps import Tools, exit_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.agents.protocol import Fields, Readers

SKILL = "skill"
TOOLS = Tools(shells=("bash", "powershell"), reading=("view",), writing=("create", "edit"))
# It keeps about 10,200 of what is added to a tool's result.
ROOM = 9_900
_WITH_ROOM = ("sessionStart", "userPromptSubmitted", "postToolUse", "postToolUseFailure")
_TYPED = 'The user explicitly invoked the "/'
_EXIT = " completed with exit code "
# How the prompts start that it sends itself.
NOTIFICATION = "<system_notification>"


def hear(payload: "Fields", hook: str) -> Heard | None:
    if hook not in _READERS:
        return None
    conversation = text_of(payload, "sessionId")
    usual = os.path.join(AGENT.home(), AGENT.transcript_folder, os.path.basename(conversation), "events.jsonl")
    return Heard(
        conversation=conversation,
        events=_READERS[hook](payload),
        hook=hook,
        cwd=text_of(payload, "cwd"),
        transcript=text_of(payload, "transcriptPath") or usual,
        room=ROOM if hook in _WITH_ROOM else 0,
    )


def reply(_: Heard, context: str, notice: str) -> str:
    lines = [{"type": "progress", "message": line} for line in notice.splitlines()]
    return "\n".join(map(json.dumps, [*lines, {"additionalContext": context} if context else {}]))


def call_ended(tool: str, arguments: "Fields", output: str, error: str | None) -> Event:
    """A command that fails counts as a success, and gives its exit code on the last line."""
    if tool == SKILL and error is None:
        return SkillStarted(name=text_of(arguments, "skill"))
    if tool in TOOLS.shells and error is None:
        before, _, after = output.rpartition(_EXIT)
        code = after.partition(">")[0]
        error = exit_error(int(code), before.rpartition("<")[0]) if code.isdecimal() and len(code) < 12 else None
    return TOOLS.step(tool, arguments, error)


def arguments_in(fields: "Fields", key: str) -> "Fields":
    """A patch comes as bare text."""
    return part_of(fields, key) or {"input": text_of(fields, key)}


def _prompt(payload: "Fields") -> list[Event]:
    """Its time stands for the turn's id, so that a hook that is installed twice hears one prompt."""
    text, turn = text_of(payload, "prompt"), str(payload.get("timestamp", ""))
    if text.lstrip().startswith(NOTIFICATION) or payload.get("parentAgentId"):
        return [Prompt(prompt_id=turn, by_user=False)]
    if not text.startswith(_TYPED):
        return [Prompt(prompt_id=turn, text=text)]
    name = text.removeprefix(_TYPED).partition('"')[0]
    folder = text.partition("Base directory for this skill: ")[2].partition("\n")[0]
    _, has_arguments, arguments = text.rpartition("</skill-context>")[0].rpartition("\nARGUMENTS: ")
    arguments = arguments.strip() if has_arguments else ""
    return [
        Prompt(prompt_id=turn, text=f"/{name} {arguments}"),
        SkillStarted(prompt_id=turn, name=name, folder=folder, arguments=arguments, typed=True),
    ]


def _after_tool(payload: "Fields") -> list[Event]:
    result = part_of(payload, "toolResult")
    output = text_of(result, "textResultForLlm")
    error = None if result.get("resultType", "success") == "success" else output
    event = call_ended(text_of(payload, "toolName"), arguments_in(payload, "toolArgs"), output, error)
    if isinstance(event, Step):  # The time stands for the call's id, as for a prompt's.
        event.call = str(payload.get("timestamp", ""))
    return [event]


def _tool_failure(payload: "Fields") -> list[Event]:
    return [call_ended(text_of(payload, "toolName"), arguments_in(payload, "toolArgs"), "", text_of(payload, "error"))]


def _stop(payload: "Fields") -> list[Event]:
    """A subagent is heard as a conversation of its own, which has no other ending."""
    answer = Answer(sent_back=bool(payload.get("stop_hook_active")))
    return [answer, End()] if payload.get("parentAgentId") else [answer]


def _session_end(payload: "Fields") -> list[Event]:
    return [Answer(outcome="failure"), End()] if payload.get("reason") == "error" else [End()]


_READERS: "Readers" = {
    "sessionStart": lambda _: [Start(may_follow_prompt=True)],  # It runs this and the first prompt's hook at once.
    "userPromptSubmitted": _prompt,
    "postToolUse": _after_tool,
    "postToolUseFailure": _tool_failure,
    "agentStop": _stop,
    "preCompact": lambda _: [Compacted()],
    "sessionEnd": _session_end,
}
HOOKS = tuple(_READERS)
