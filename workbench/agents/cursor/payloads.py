"""What Cursor sends a hook, and what it takes in reply. It has no event for a skill, so `skill_signs` must tell."""

import json
import os

from workbench.agents.cursor import AGENT
from workbench.agents.events import Answer, End, Event, Heard, Prompt, SkillStarted, Start
from workbench.agents.protocol import part_of, text_of
from workbench.agents.steps import Tools, exit_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.agents.protocol import Fields, Readers

READ = "Read"
TOOLS = Tools(shells=("Shell",), reading=(READ,), writing=("Write", "Edit", "StrReplace"))
# No limit is documented, so this is the smallest of the other agents'.
ROOM = 9_000
# A prompt's reply has no place for context, so a typed skill's lessons come with the first tool's result.
_WITH_ROOM = ("sessionStart", "postToolUse")


def hear(payload: "Fields", _: str) -> Heard | None:
    hook = text_of(payload, "hook_event_name")
    if hook not in _READERS:
        return None
    events = _READERS[hook](payload)
    for event in events:
        event.prompt_id = text_of(payload, "generation_id")
    return Heard(
        conversation=text_of(payload, "conversation_id") or text_of(payload, "session_id"),
        events=events,
        hook=hook,
        project=_workspace(payload),
        cwd=text_of(payload, "cwd"),
        room=ROOM if hook in _WITH_ROOM else 0,
    )


def reply(_: Heard, context: str, notice: str) -> str:
    """It documents no way to show a notice without stopping the agent."""
    return json.dumps({"additional_context": context} if context else {})


def _workspace(payload: "Fields") -> str:
    match payload.get("workspace_roots"):
        case [str(first), *_]:
            return first
    return ""


def _prompt(payload: "Fields") -> list[Event]:
    text = text_of(payload, "prompt")
    events: list[Event] = [Prompt(text=text)]
    if names := [word[1:] for word in text.split() if word.startswith("/") and word[1:].replace("-", "").isalnum()]:
        from workbench.agents.skill_signs import skills_named

        turn = text_of(payload, "generation_id")
        for name, folder in skills_named(AGENT, names, _workspace(payload)):
            events.append(SkillStarted(name=name, folder=folder, source=turn, arguments=text, typed=True))
    return events


def _after_tool(payload: "Fields") -> list[Event]:
    result = _result(text_of(payload, "tool_output"))
    error = exit_error(result.get("exitCode"), text_of(result, "stderr") or text_of(result, "stdout"))
    step = TOOLS.step(text_of(payload, "tool_name"), part_of(payload, "tool_input"), error)
    if step.read and os.path.basename(step.target) == "SKILL.md":
        folder = os.path.dirname(os.path.join(_workspace(payload), step.target))
        call = text_of(payload, "tool_use_id")
        return [SkillStarted(name=os.path.basename(folder), folder=folder, source=call, by_reading=True)]
    if "SKILL.md" in step.command:
        from workbench.agents.skill_signs import skill_files_written

        step.wrote = skill_files_written(step.command, text_of(payload, "cwd") or _workspace(payload))
    return [step]


def _result(output: str) -> "Fields":
    try:
        result = json.loads(output)
    except (ValueError, RecursionError):
        return {}
    return result if isinstance(result, dict) else {}


def _tool_failure(payload: "Fields") -> list[Event]:
    step = TOOLS.step(text_of(payload, "tool_name"), part_of(payload, "tool_input"), text_of(payload, "error_message"))
    step.interrupted = bool(payload.get("is_interrupt"))
    return [step]


def _response(payload: "Fields") -> list[Event]:
    """The turn goes on until `stop`, which has no text."""
    return [Answer(text=text_of(payload, "text"), waits_for="subagent")]


def _stop(payload: "Fields") -> list[Event]:
    status = payload.get("status")
    return [Answer(outcome="interrupted" if status == "aborted" else "failure" if status == "error" else "success")]


_READERS: "Readers" = {
    "sessionStart": lambda _: [Start()],
    "beforeSubmitPrompt": _prompt,
    "postToolUse": _after_tool,
    "postToolUseFailure": _tool_failure,
    "afterAgentResponse": _response,
    "stop": _stop,
    "sessionEnd": lambda _: [End()],
}
HOOKS = tuple(_READERS)
