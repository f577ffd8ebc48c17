"""What wb's plugin for OpenCode (`plugin.js`) sends a hook, and what it takes in reply.

It passes on the parts of messages as OpenCode stores them, so transcripts are read by the same functions.
"""

import json
import os

from workbench.agents.events import Answer, Compacted, End, Event, Heard, Prompt, SkillStarted, Start, SubagentStarted
from workbench.agents.protocol import part_of, parts_of, text_of
from workbench.agents.steps import Tools, exit_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.agents.protocol import Fields, Readers

SKILL = "skill"
TOOLS = Tools(shells=("bash",), reading=("read",), writing=("write", "edit", "multiedit"))
ROOM = 60_000
_FOLDER = "\nBase directory for this skill: "


def hear(payload: "Fields", hook: str) -> Heard | None:
    if hook not in _READERS:
        return None
    events = _READERS[hook](payload)
    for event in events:
        event.prompt_id, event.lane = text_of(payload, "turn"), text_of(payload, "subagent")
    return Heard(
        conversation=text_of(payload, "sessionID"),
        events=events,
        hook=hook,
        cwd=text_of(payload, "cwd"),
        model=text_of(payload, "model"),
        room=ROOM if hook in ("message", "tool") else 0,
    )


def reply(_: Heard, context: str, notice: str) -> str:
    return json.dumps({"context": context, "notice": notice})


def message_sent(id: str, parts: "list[Fields]", command: "Fields") -> list[Event]:
    """A typed skill has been expanded to its text. Only a hook knows of the `command` that was typed."""
    written = (part for part in parts if part.get("type") == "text" and not part.get("synthetic"))
    text = "\n\n".join(text_of(part, "text") for part in written)
    _, is_skill, rest = text.rpartition(_FOLDER)
    folder, _, rest = rest.partition("\n")
    if not (is_skill and rest.startswith("Relative paths in this skill")):
        return [Prompt(text=text, by_user=bool(text))]
    name = text_of(command, "command") or os.path.basename(folder)
    arguments = text_of(command, "arguments") or rest.partition("\n")[2].strip()
    started = SkillStarted(name=name, folder=folder, source=id, arguments=arguments, typed=True)
    return [Prompt(text=f"/{name} {arguments}"), started]


def call_ended(part: "Fields", remark: str = "") -> Event:
    tool, state = text_of(part, "tool"), part_of(part, "state")
    arguments, details = part_of(state, "input"), part_of(state, "metadata")
    if state.get("status") == "error":
        step = TOOLS.step(tool, arguments, text_of(state, "error"), remark)
        step.interrupted = bool(details.get("interrupted"))
        return step
    if tool == SKILL:
        name, folder = text_of(arguments, "name"), text_of(details, "dir")
        return SkillStarted(name=name, folder=folder, source=text_of(part, "callID"))
    return TOOLS.step(tool, arguments, exit_error(details.get("exit"), text_of(details, "output")), remark)


def stopped(text: str, error: "Fields") -> Answer:
    if error.get("name") == "MessageAbortedError":
        return Answer(text=text, outcome="interrupted")
    if error:
        return Answer(text=text_of(part_of(error, "data"), "message"), outcome="failure")
    return Answer(text=text)


def _message(payload: "Fields") -> list[Event]:
    if text_of(payload, "subagent"):
        return [SubagentStarted(may_be_fork=False)]
    events = message_sent(text_of(payload, "id"), parts_of(payload.get("parts")), part_of(payload, "command"))
    return [Start(), *events] if payload.get("isFirst") else events


def _tool(payload: "Fields") -> list[Event]:
    return [call_ended(part_of(payload, "part"))]


def _idle(payload: "Fields") -> list[Event]:
    return [stopped(text_of(payload, "text"), part_of(payload, "error"))]


_READERS: "Readers" = {
    "message": _message,
    "tool": _tool,
    "idle": _idle,
    "compacted": lambda _: [Compacted()],
    "end": lambda _: [End()],
}
HOOKS = tuple(_READERS)
