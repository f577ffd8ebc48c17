"""What Codex sends a hook, and what it takes in reply. It has no event for a skill, so `skill_signs` must tell."""

import os

from workbench.agents.codex import AGENT
from workbench.agents.events import Answer, Compacted, End, Event, Heard, Prompt, SkillStarted, Start, SubagentStarted
from workbench.agents.protocol import part_of, parts_of, text_of
from workbench.agents.replies import reply as reply
from workbench.agents.steps import Tools, exit_error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.agents.protocol import Fields, Readers

SHELL = "Bash"
TOOLS = Tools(shells=(SHELL,))
# In bytes. It cuts the middle out of any context over about 10,000.
ROOM = 9_000
_WITH_ROOM = ("SessionStart", "UserPromptSubmit", "PostToolUse")
_RECENT_BYTES = 1 << 20


def hear(payload: "Fields", _: str) -> Heard | None:
    hook, lane = text_of(payload, "hook_event_name"), text_of(payload, "agent_id")
    if hook not in _READERS:
        return None
    events = _READERS[hook](payload)
    for event in events:
        event.prompt_id, event.lane = text_of(payload, "turn_id"), lane
    return Heard(
        conversation=text_of(payload, "session_id"),
        events=events,
        hook=hook,
        cwd=text_of(payload, "cwd"),
        transcript="" if lane else text_of(payload, "transcript_path"),
        model=text_of(payload, "model"),
        room=ROOM if hook in _WITH_ROOM else 0,
    )


def command_events(call: str, command: str, output: str, code: object, cwd: str) -> list[Event]:
    """What a shell command came to: the skills that it read, or else a step."""
    step = TOOLS.step(SHELL, {"command": command}, exit_error(code, output))
    step.call = call
    if "SKILL.md" in command:
        from workbench.agents.skill_signs import skill_files_written, skills_read

        step.wrote = skill_files_written(command, cwd)
        if not step.wrote and (skills := skills_read(command, output, cwd)):
            return [SkillStarted(name=name, folder=folder, source=call, by_reading=True) for name, folder in skills]
    return [step]


def _session_start(payload: "Fields") -> list[Event]:
    return [Compacted() if payload.get("source") == "compact" else Start()]


def _prompt(payload: "Fields") -> list[Event]:
    """A subagent's prompt is its parent's words, not the user's."""
    text, is_users = text_of(payload, "prompt"), not text_of(payload, "agent_id")
    events: list[Event] = [Prompt(text=text)] if is_users else []
    if "$" in text:
        import re

        from workbench.agents.skill_signs import skills_named

        names = re.findall(r"\$([A-Za-z][A-Za-z0-9_-]*)", text)
        turn = text_of(payload, "turn_id")
        for name, folder in skills_named(AGENT, names, text_of(payload, "cwd")):
            events.append(SkillStarted(name=name, folder=folder, source=turn, arguments=text, typed=is_users))
    return events


def _after_tool(payload: "Fields") -> list[Event]:
    tool, arguments = text_of(payload, "tool_name"), part_of(payload, "tool_input")
    call, output = text_of(payload, "tool_use_id"), text_of(payload, "tool_response")
    if tool == SHELL:
        code = _exit_code(text_of(payload, "transcript_path"), call)
        return command_events(call, text_of(arguments, "command"), output, code, text_of(payload, "cwd"))
    result = part_of(payload, "tool_response")
    if result.get("isError"):
        error = "\n".join(text_of(block, "text") for block in parts_of(result.get("content")))
        return [TOOLS.step(tool, arguments, error)]
    has_failed = output.startswith("Exit code: ") and not output.startswith("Exit code: 0")
    step = TOOLS.step(tool, arguments, output if has_failed else None)
    # As the transcript has them.
    step.wrote = tuple(os.path.join(text_of(payload, "cwd"), path) for path in step.wrote)
    return [step]


def _exit_code(transcript: str, call: str) -> object:
    """The payload has none. The command's row in the transcript has, if it is written by now."""
    from workbench.agents.last_row import last_row_with

    row = last_row_with(transcript, f'"CommandExecution","id":"{call}"', _RECENT_BYTES)
    return part_of(part_of(row, "payload"), "item").get("exit_code")


def _subagent_start(payload: "Fields") -> list[Event]:
    return [SubagentStarted(may_be_fork=False)] if text_of(payload, "agent_id") else []


def _subagent_stop(payload: "Fields") -> list[Event]:
    return _stop(payload) if text_of(payload, "agent_id") else []


def _stop(payload: "Fields") -> list[Event]:
    return [Answer(text=text_of(payload, "last_assistant_message"), sent_back=bool(payload.get("stop_hook_active")))]


_READERS: "Readers" = {
    "SessionStart": _session_start,
    "UserPromptSubmit": _prompt,
    "PostToolUse": _after_tool,
    "SubagentStart": _subagent_start,
    "SubagentStop": _subagent_stop,
    "Stop": _stop,
    "Interrupt": lambda _: [Answer(outcome="interrupted")],
    "SessionEnd": lambda _: [End()],
}
HOOKS = tuple(_READERS)
