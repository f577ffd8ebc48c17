"""What each of Claude Code's events means for the conversation. Only those that start a skill open the library."""

import os
import time
from contextlib import suppress

from workbench.capture.alarm import due_at, is_compiling
from workbench.capture.conversation import SENT_BACK
from workbench.capture.open_run import kept
from workbench.capture.sessions import Session, busy_sessions
from workbench.hook.call import Event, text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def handle(home: str, payload: "dict[str, Any]") -> None:
    event = Event(home, payload)
    if event.name not in HANDLERS or not event.file.id:
        return
    try:
        HANDLERS[event.name](event)
    finally:
        if not event.work and (due := due_at(home)) is not None and due <= time.time():
            event.work = "archive"
        if event.work and not event.is_test:
            event.start_background()


def session_start(event: Event) -> None:
    if event.text("source") == "compact":
        if event.file.read().shown.get(event.lane):
            from workbench.hook.skills import after_compaction

            after_compaction(event)
        return
    if event.file.exists():
        with event.edit() as session:
            session.close()
    if due_at(event.home) is not None or busy_sessions(event.home):
        event.work = "start"


def prompt_submit(event: Event) -> None:
    """No later event repeats the prompt, so it is held until its turn ends, in case a skill is called."""
    prompt = event.text("prompt") if _may_hold_prompts(event) else ""
    with event.edit() as session:
        session.submit(event.prompt_id, prompt)
        session.is_closed = False
    _give_late_lessons(event, session)


def prompt_expansion(event: Event) -> None:
    if event.text("command_name"):
        from workbench.hook.skills import typed

        typed(event)


def before_tool(event: Event) -> None:
    """The call may yet be refused. It is noted because a fork's subagent starts without saying what it is for."""
    if event.text("tool_name") == "Skill":
        name, arguments = (text_of(event.part("tool_input"), key) for key in ("skill", "args"))
        arguments = kept(arguments) if arguments and _may_hold_prompts(event) else ""
        with event.edit() as session:
            if not event.lane:
                session.enter(event.prompt_id)
            session.calls[event.text("tool_use_id")] = (name, arguments)


def after_tool(event: Event) -> None:
    tool, failed = event.text("tool_name"), event.name == "PostToolUseFailure"
    if tool == "Skill" and not failed and event.part("tool_response").get("success", True):
        from workbench.hook.skills import called

        called(event)
    elif event.file.exists() and (tool == "Skill" or event.file.read().working(event.lane)):
        with event.edit() as session:
            if not event.lane:
                session.enter(event.prompt_id)
            session.calls.pop(event.text("tool_use_id"), None)
            if not event.payload.get("is_interrupt"):
                session.step(event.lane, tool, event.part("tool_input"), event.text("error") if failed else None)
        if not failed:
            _give_late_lessons(event, session)


def agent_start(event: Event) -> None:
    if event.lane and event.file.exists():
        with event.edit() as session:
            draft = session.start_agent(event.lane)
        # What is added to a typed skill's expansion reaches its fork by itself.
        if not draft.typed if draft else session.calls:
            from workbench.hook.skills import forked

            forked(event, session, draft)


def agent_stop(event: Event, outcome: str = "success") -> None:
    if event.lane and event.file.exists():
        with event.edit() as session:
            session.end_agent(event.lane, outcome, event.text("last_assistant_message"))
            session.shown.pop(event.lane, None)


def stop(event: Event) -> None:
    failed = event.name == "StopFailure"
    if event.lane:
        agent_stop(event, "failure" if failed else "success")
    elif event.file.exists():
        with event.edit() as session:
            if event.payload.get("stop_hook_active"):
                session.send_back()
            session.enter(event.prompt_id)
            session.reply(event.text("last_assistant_message") or event.text("error"))
            if failed or not _may_answer_again(event, session):
                session.end_turn("failure" if failed else "")


def session_end(event: Event) -> None:
    if event.file.exists():
        with event.edit() as session:
            session.close()
        if event.work or due_at(event.home) is not None:
            event.work = "end"


def _may_answer_again(event: Event, session: Session) -> bool:
    """The agent may only have said that it is waiting. A command may never end, so it holds only a run's turn."""
    tasks = tasks if isinstance(tasks := event.payload.get("background_tasks"), list) else []
    running = [task.get("type") for task in tasks if isinstance(task, dict) and task.get("status") == "running"]
    return "subagent" in running or bool(running and session.working("")) or session.prompt == SENT_BACK


def _give_late_lessons(event: Event, session: Session) -> None:
    if session.early and not event.lane and not is_compiling(event.home):
        from workbench.hook.skills import after_compiling

        after_compiling(event)


def _may_hold_prompts(event: Event) -> bool:
    """Not where capture is off. Settings take long to load, so they are only read if they speak of it."""
    with suppress(FileNotFoundError, NotADirectoryError), open(os.path.join(event.home, "config.toml"), "rb") as file:
        text = file.read().lower()
        if b"capture_off_projects" in text or (b"capture" in text and b"false" in text):
            from workbench.base.settings import load_settings
            from workbench.capture.switches import allows

            return allows(load_settings(event.home), "capture", event.cwd)
    return True


HANDLERS = {
    "SessionStart": session_start,
    "UserPromptSubmit": prompt_submit,
    "UserPromptExpansion": prompt_expansion,
    "PreToolUse": before_tool,
    "PostToolUse": after_tool,
    "PostToolUseFailure": after_tool,
    "SubagentStart": agent_start,
    "SubagentStop": agent_stop,
    "Stop": stop,
    "StopFailure": stop,
    "SessionEnd": session_end,
}
