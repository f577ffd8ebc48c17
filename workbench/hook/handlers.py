"""What each event means for a live conversation. Only those that start a skill open the library."""

import os
import time
from contextlib import suppress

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
from workbench.agents.protocol import Agent
from workbench.capture.alarm import due_at, is_compiling
from workbench.capture.open_run import kept
from workbench.capture.own_skill import is_request, is_steering
from workbench.capture.sessions import Session, busy_sessions
from workbench.hook.call import HookCall

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# The settings that most files have. Any other line may turn capture off, if only by a mistake in it.
_NOT_ABOUT_CAPTURE = frozenset(
    b"background_backend background_model background_provider background_chosen claude_folder backend model "
    b"budget daily_calls review notices language more_libraries share_runs inject".split()
)


def handle(home: str, agent: Agent, heard: Heard) -> None:
    """The agent gets its lessons even if nothing could be saved."""
    call = HookCall(home, agent, heard)
    try:
        for event in heard.events:
            if not is_steering(event):
                HANDLERS[type(event)](call, event)
    except Exception:
        with suppress(Exception):
            call.notices().say_daily("hook")
        raise
    finally:
        with suppress(OSError):  # The agent has stopped listening.
            call.send_reply()
        if not call.work and (due := due_at(home)) is not None and due <= time.time():
            call.work = "archive"
        if (call.work or call.lacks_reserve) and not call.is_test:
            call.start_background()


def on_start(call: HookCall, start: Start) -> None:
    if start.forked or (call.file.exists() and not start.may_follow_prompt):
        with call.edit() as session:
            session.begin(start.forked)
    if start.forked or due_at(call.home) is not None or busy_sessions(call.home):
        call.work = "start"
    _deliver_notices(call, is_start=True)


def on_prompt(call: HookCall, prompt: Prompt) -> None:
    """No later event repeats the prompt, so it is held until its turn ends, in case a skill is called."""
    text = prompt.text if _may_hold_prompts(call) else ""
    with call.edit() as session:
        session.submit(prompt.prompt_id, text, prompt.by_user)
        session.is_closed = False
    session = _correct(call, session, "")
    _give_late_lessons(call, session, prompt)
    _deliver_notices(call, is_start=False)
    names_a_skill = prompt.text.lstrip().startswith(("/", "$"))  # Which is given its own lessons.
    if session.shown and call.room and prompt.by_user and not names_a_skill:
        from workbench.hook.recalling import recall

        recall(call, session, "", prompt=prompt.text)


def on_skill_called(call: HookCall, called: SkillCalled) -> None:
    """It is noted because a fork's subagent starts without saying what it is for."""
    arguments = kept(called.arguments) if called.arguments and _may_hold_prompts(call) else ""
    with call.edit() as session:
        session.enter(called)
        session.calls[called.call] = (called.name, arguments)


def on_skill_started(call: HookCall, started: SkillStarted) -> None:
    from workbench.hook import skills

    (skills.typed if started.typed else skills.chosen)(call, started)


def on_step(call: HookCall, step: Step) -> None:
    if is_request(step):
        from workbench.hook.requests import carry_out

        carry_out(call, step)
        return
    session = call.file.read()
    is_telling = (step.command or step.error) and not step.interrupted
    may_recall = session.shown and call.room and is_telling
    if may_recall:
        from workbench.hook.recalling import listening, recall

        may_recall = bool(listening(session, step.lane))
    bears_on_a_run = session.working(step.lane) or (step.answers and session.runs)
    is_noted = bears_on_a_run or step.call in session.calls or may_recall
    if is_noted:
        with call.edit() as session:
            for mark in listening(session, step.lane).values() if may_recall else ():
                mark["commands"] += 1
            session.enter(step)
            session.calls.pop(step.call, None)
            if not step.interrupted:
                session.step(step)
    session = _correct(call, session, step.lane)
    if is_noted and step.error is None:
        _give_late_lessons(call, session, step)
    if may_recall:
        recall(call, session, step.lane, command=step.command or step.target, error=step.error or "")


def on_subagent_started(call: HookCall, started: SubagentStarted) -> None:
    if call.file.exists():
        with call.edit() as session:
            run = session.start_subagent(started.lane, started.brief, started.may_be_fork)
        # What is added to a typed skill's expansion reaches its fork by itself.
        if not run.typed if run else session.calls:
            from workbench.hook.skills import forked

            forked(call, session, started.lane, run)


def on_answer(call: HookCall, answer: Answer) -> None:
    if call.file.exists():
        with call.edit() as session:
            if answer.lane:
                session.shown.pop(answer.lane, None)
                session.briefings.pop(answer.lane, None)
            elif answer.sent_back:
                session.send_back()
            session.enter(answer)
            session.hear_answer(answer)
        if session.seeks_original:
            call.work = call.work or "archive"


def on_compacted(call: HookCall, compacted: Compacted) -> None:
    if call.file.read().shown.get(compacted.lane):
        from workbench.hook.skills import after_compaction

        after_compaction(call, compacted.lane)


def on_end(call: HookCall, end: End) -> None:
    if call.file.exists():
        with call.edit() as session:
            session.leave(end.may_continue)
        if call.work or due_at(call.home) is not None:
            call.work = "end"


def _correct(call: HookCall, session: Session, lane: str) -> Session:
    """If a page has changed whose lessons the agent in `lane` was told, it hears what no longer holds."""
    for briefing in session.briefings.get(lane, ()) if call.room else ():
        from workbench.base.stamps import stamp

        if any(stamp(path) != known for path, known in briefing.watched.items()):
            from workbench.hook.correcting import correct

            session = correct(call, session, lane, briefing.skill, briefing.cwd)
    return session


def _give_late_lessons(call: HookCall, session: Session, event: Event) -> None:
    if session.early and call.room and not event.lane and not is_compiling(call.home):
        from workbench.hook.skills import after_waiting

        after_waiting(call)


def _deliver_notices(call: HookCall, is_start: bool) -> None:
    from workbench.notices import mailbox

    try:
        names = mailbox.due(call.home, call.file.id, is_start, call.agent.is_watched())
    except OSError:
        if is_start:  # That this was said today cannot be recorded either.
            call.notices().say("home", path=call.home)
        return
    if names and not call.is_test:
        call.notices().deliver(names)


def _may_hold_prompts(call: HookCall) -> bool:
    """Not where capture is off. Settings take long to load, so they are only read if a line may speak of it."""
    with suppress(FileNotFoundError, NotADirectoryError), open(os.path.join(call.home, "config.toml"), "rb") as file:
        keys = {line.partition(b" = ")[0] for line in file.read().splitlines() if line[:1] not in b"#"}
        if not keys <= _NOT_ABOUT_CAPTURE:
            from workbench.base.settings import load_settings
            from workbench.capture.switches import allows

            return allows(load_settings(call.home), "capture", call.project)
    return True


HANDLERS: "dict[type[Event], Callable[[HookCall, Any], None]]" = {
    Start: on_start,
    Prompt: on_prompt,
    SkillCalled: on_skill_called,
    SkillStarted: on_skill_started,
    Step: on_step,
    SubagentStarted: on_subagent_started,
    Answer: on_answer,
    Compacted: on_compacted,
    End: on_end,
}
