"""What Claude Code sends a hook, and what it takes in reply."""

import os

from workbench.agents.claude_code.tools import SKILL, ToolCall
from workbench.agents.events import (
    Answer,
    Compacted,
    End,
    Event,
    Heard,
    Prompt,
    SkillCalled,
    SkillStarted,
    Start,
    Step,
    SubagentStarted,
)
from workbench.agents.protocol import part_of, parts_of, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.agents.protocol import Fields

PROJECT, PID = "CLAUDE_PROJECT_DIR", "CLAUDE_PID"
# It shows only the start of any context over 10,000 UTF-16 units.
ROOM = 9_900
# Context given at the end of a turn would start another.
_ENDINGS = ("Stop", "StopFailure", "SubagentStop", "SessionEnd")
# How the prompt starts that it sends itself when a background task has ended.
NOTIFICATION = "<task-notification>"


def hear(payload: "Fields") -> Heard | None:
    hook = text_of(payload, "hook_event_name")
    if hook not in _READERS or _is_another_agents(payload):
        return None
    events, pid = _READERS[hook](payload), os.environ.get(PID, "")
    for event in events:
        event.prompt_id, event.lane = text_of(payload, "prompt_id"), event.lane or text_of(payload, "agent_id")
    return Heard(
        conversation=text_of(payload, "session_id"),
        events=events,
        hook=hook,
        project=os.environ.get(PROJECT, ""),
        cwd=text_of(payload, "cwd"),
        transcript=text_of(payload, "transcript_path"),
        pid=int(pid) if pid.isdecimal() else 0,
        can_rewind=os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "1",
        room=0 if hook in _ENDINGS else ROOM,
    )


def _is_another_agents(payload: "Fields") -> bool:
    """Cursor and Copilot CLI run the hooks in its settings too, and Codex and Gemini CLI can import them.

    A variable alone would not tell, since one agent may have started another.
    """
    has_their_variable = "COPILOT_CLI" in os.environ or "GEMINI_SESSION_ID" in os.environ
    return "cursor_version" in payload or "turn_id" in payload or ("timestamp" in payload and has_their_variable)


def is_watched() -> bool:
    """Not under `claude -p`."""
    return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"


def _session_start(payload: "Fields") -> list[Event]:
    source = payload.get("source")
    return [Compacted() if source == "compact" else Start(forked=source == "fork")]


def _prompt(payload: "Fields") -> list[Event]:
    text = text_of(payload, "prompt")
    return [Prompt(by_user=False) if text.lstrip().startswith(NOTIFICATION) else Prompt(text=text)]


def _expansion(payload: "Fields") -> list[Event]:
    name, arguments, prompt, turn = (
        text_of(payload, key) for key in ("command_name", "command_args", "prompt", "prompt_id")
    )
    return [SkillStarted(name=name, source=turn, arguments=arguments, typed=True, prompt=prompt)] if name else []


def _call(payload: "Fields") -> ToolCall:
    return ToolCall(text_of(payload, "tool_use_id"), text_of(payload, "tool_name"), part_of(payload, "tool_input"))


def _before_tool(payload: "Fields") -> list[Event]:
    call = _call(payload)
    if call.tool != SKILL:
        return []
    return [SkillCalled(name=call.skill, call=call.id, arguments=text_of(call.arguments, "args"))]


def _after_tool(payload: "Fields") -> list[Event]:
    """A fork skill's subagent has only been started if it runs in the background, and else has finished."""
    details = part_of(payload, "tool_response")
    event = _call(payload).ended(details, None)
    if isinstance(event, SkillStarted) and event.fork and not details.get("background"):
        return [event, Answer(lane=event.fork_lane, text=text_of(details, "result"))]
    return [event]


def _tool_failure(payload: "Fields") -> list[Event]:
    step = _call(payload).ended({}, text_of(payload, "error"))
    assert isinstance(step, Step)
    step.interrupted = bool(payload.get("is_interrupt"))
    return [step]


def _subagent_start(payload: "Fields") -> list[Event]:
    if not (subagent := text_of(payload, "agent_id")):
        return []
    from workbench.agents.claude_code.subagents import preloaded, use_of

    names = preloaded(text_of(payload, "agent_type"), os.environ.get(PROJECT) or text_of(payload, "cwd"))
    return [SubagentStarted(), *(SkillStarted(name=name, source=use_of(name, subagent)) for name in names)]


def _subagent_stop(payload: "Fields") -> list[Event]:
    return [Answer(text=text_of(payload, "last_assistant_message"))] if text_of(payload, "agent_id") else []


def _stop(payload: "Fields") -> list[Event]:
    tasks = parts_of(payload.get("background_tasks"))
    running = [task.get("type") for task in tasks if task.get("status") == "running"]
    return [
        Answer(
            text=text_of(payload, "last_assistant_message") or text_of(payload, "error"),
            outcome="failure" if payload["hook_event_name"] == "StopFailure" else "success",
            waits_for="subagent" if "subagent" in running else "command" if running else "",
            sent_back=bool(payload.get("stop_hook_active")),
        )
    ]


def _session_end(payload: "Fields") -> list[Event]:
    """The interactive client gives a reason of its own, and `claude -p` does not."""
    return [End(may_continue=payload.get("reason") == "other")]


_READERS = {
    "SessionStart": _session_start,
    "UserPromptSubmit": _prompt,
    "UserPromptExpansion": _expansion,
    "PreToolUse": _before_tool,
    "PostToolUse": _after_tool,
    "PostToolUseFailure": _tool_failure,
    "SubagentStart": _subagent_start,
    "SubagentStop": _subagent_stop,
    "Stop": _stop,
    "StopFailure": _stop,
    "SessionEnd": _session_end,
}
HOOKS = tuple(_READERS)
