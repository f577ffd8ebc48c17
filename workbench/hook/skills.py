"""The events that start a skill: its run is opened, and its lessons are given once in each lane that runs it."""

from __future__ import annotations

import os
from contextlib import suppress

from workbench.agents.events import SkillStarted
from workbench.base.files import as_path
from workbench.capture.open_run import OpenRun, kept
from workbench.capture.sessions import Session
from workbench.hook.call import HookCall
from workbench.hook.starting import MAX_TASK, StartingSkill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SMALLEST_BLOCK = 1_000
# In bytes. Telling lessons again costs less than reading more.
LONGEST_TRANSCRIPT = 2 << 20


def typed(call: HookCall, started: SkillStarted) -> None:
    skill = StartingSkill(call, started.name, started.folder)
    session = _without_rewound(call, started, skill.id)
    # A fork begins with an empty context, so it is told every time.
    skill.look_up(None if skill.is_fork else session, started.lane, started.arguments)
    with skill, call.edit() as session:
        session.enter(started)
        session.prompt = session.prompt or (kept(started.prompt) if skill.wanted else "")
        run = skill.start(session, started.source, started.lane, started.arguments)
        run.typed = True
        skill.note(session, run, None if skill.is_fork else started.lane)


def chosen(call: HookCall, started: SkillStarted) -> None:
    """The model chose the skill. A fork's subagent has been started by now, or has even finished."""
    skill = StartingSkill(call, started.name, started.folder)
    session = _without_rewound(call, started, skill.id)
    session.enter(started)
    if not started.fork:  # What is said now would go to the fork's parent.
        task = session.request(started.lane, started.arguments) or _last_prompt(call, started.prompt_id)
        skill.look_up(session, started.lane, task)
    with skill, call.edit() as session:
        session.enter(started)
        skill.is_fork = started.fork
        lane = started.fork_lane or started.lane
        run = skill.start(session, started.source, lane, started.arguments, started.by_reading)
        session.calls.pop(started.source, None)
        run.certain = True
        if not started.fork:
            skill.note(session, run, started.lane)
        elif run.lane != started.fork_lane:  # The subagent that was presumed to be this fork was another.
            run.lane, run.outcome, run.answer = started.fork_lane, "", ""


def forked(call: HookCall, session: Session, lane: str, run: OpenRun | None) -> None:
    """A subagent has started: for `run`, or else perhaps for a fork skill whose call has been announced."""
    calls = {run.source: (run.skill, run.request)} if run else session.calls
    for source, (name, arguments) in calls.items():
        skill = StartingSkill(call, name)
        if not skill.is_fork:
            continue
        skill.look_up(session, lane, session.request(lane, arguments))
        with skill, call.edit() as session:
            is_unclaimed = session.calls.pop(source, None) is not None
            started = skill.start(session, source, lane, arguments)
            started.certain = not is_unclaimed
            skill.note(session, started, lane)
        return


def after_compaction(call: HookCall, lane: str) -> None:
    """The lessons are given again: now, or with the next event that has room for them."""
    with call.edit() as session:
        shown = session.shown.pop(lane, {})
        if not call.room and not lane:
            session.early = list(dict.fromkeys([*session.early, *shown]))
    _give_again(call, session, lane, {skill: mark | {"lessons": []} for skill, mark in shown.items()})


def after_waiting(call: HookCall) -> None:
    """A skill started while runs were being compiled, or at an event that had no room for context. It is told now."""
    with call.edit() as session:
        early, session.early = session.early, []
    shown = session.shown.get("", {})
    _give_again(call, session, "", {skill: shown.get(skill, {"lessons": []}) for skill in early})


def _give_again(call: HookCall, session: Session, lane: str, marks: dict[str, dict[str, Any]]) -> None:
    """The latest skills' blocks, as room allows, where they have a lesson that the skill's mark lacks."""
    names = list(marks)[-max(call.room // SMALLEST_BLOCK, 1) :]
    for left, name in zip(range(len(names), 0, -1), names, strict=True):
        skill, task = StartingSkill(call, name, folder=name), session.prompt  # An id is as exact as a folder.
        if run := marks[name].get("run"):
            with suppress(OSError), open(os.path.join(run, "input.md"), encoding="utf-8") as file:
                task = f"{file.read(MAX_TASK)}\n{task}"
        skill.look_up(None, lane, task, share=1 / left)
        if set(skill.lessons) - set(marks[name]["lessons"]):
            with skill, call.edit() as current:
                told = list(dict.fromkeys(marks[name]["lessons"] + skill.lessons))
                mark = skill.mark(current.turn) | marks[name]
                mark |= {"lessons": told, "turn": current.turn, "has_block": True, "reserve": skill.reserve}
                current.shown.setdefault(lane, {})[skill.id] = mark
                current.brief(lane, skill.briefing)
                for open_run in current.runs:
                    if open_run.skill_id == skill.id and not open_run.saved:
                        open_run.was_told(skill.lessons)


def _without_rewound(call: HookCall, started: SkillStarted, skill: str) -> Session:
    """The session, having forgotten that the skill's lessons were given if the user may have undone that turn.

    A transcript shows it only once the next prompt is written, which is after a typed skill has started.
    """
    session, transcript = call.file.read(), call.heard.transcript
    told_in = session.shown.get("", {}).get(skill, {}).get("prompt_id", started.prompt_id)
    if not call.heard.can_rewind or started.lane or told_in == started.prompt_id:
        return session
    with suppress(OSError):
        can_tell = not started.typed and os.path.getsize(transcript) < LONGEST_TRANSCRIPT
        if can_tell and told_in not in call.agent.taken_back(as_path(transcript)):
            return session
    with call.edit() as session:
        session.shown.get("", {}).pop(skill, None)
    return session


def _last_prompt(call: HookCall, prompt_id: str) -> str:
    """Where capture is off no prompt is held, so lessons are ranked for the one in the agent's own transcript."""
    with suppress(OSError):
        if prompt_id and os.path.isfile(call.heard.transcript):
            return call.agent.prompt_in(as_path(call.heard.transcript), prompt_id)
    return ""
