"""The events that start a skill: its run is opened, and its lessons are given once to each agent that runs it."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.base.text import utf16_length
from workbench.capture.open_run import OpenRun, kept
from workbench.capture.sessions import Session
from workbench.hook.call import Event, text_of
from workbench.hook.starting import MAX_CONTEXT, MAX_TASK, StartingSkill

SMALLEST_BLOCK = 1_000


def typed(event: Event) -> None:
    skill = StartingSkill(event, event.text("command_name"))
    session, arguments = event.file.read(), event.text("command_args")
    session.enter(event.prompt_id)
    # A fork begins with an empty context, so it is told every time.
    skill.look_up(None if skill.is_fork else session, "", arguments)
    with skill, event.edit() as session:
        session.enter(event.prompt_id)
        session.prompt = session.prompt or (kept(event.text("prompt")) if skill.wanted else "")
        draft = skill.start(session, event.prompt_id, "", arguments)
        draft.typed = True
        skill.note(session, draft, None if skill.is_fork else "")


def called(event: Event) -> None:
    """The skill's text has been loaded; or, for a fork, its subagent has been started or has even finished."""
    name, arguments = (text_of(event.part("tool_input"), key) for key in ("skill", "args"))
    response, call = event.part("tool_response"), event.text("tool_use_id")
    fork = text_of(response, "agentId") or call if response.get("status") == "forked" else ""
    skill, session = StartingSkill(event, name or text_of(response, "commandName")), event.file.read()
    if not event.lane:
        session.enter(event.prompt_id)
    if not fork:  # What is said now would go to the fork's parent.
        skill.look_up(session, event.lane, session.request(event.lane, arguments) or _last_prompt(event))
    with skill, event.edit() as session:
        if not event.lane:
            session.enter(event.prompt_id)
        skill.is_fork = bool(fork)
        draft = skill.start(session, call, fork or event.lane, arguments)
        session.calls.pop(call, None)
        draft.certain = True
        if not fork:
            skill.note(session, draft, event.lane)
            return
        if draft.lane != fork:  # The subagent that was presumed to be this fork was another.
            draft.lane, draft.outcome, draft.answer = fork, "", ""
        if not response.get("background"):
            session.end_agent(fork, "success", text_of(response, "result"))


def forked(event: Event, session: Session, draft: OpenRun | None) -> None:
    """A subagent has started: for `draft`, or else perhaps for a fork skill whose call has been announced."""
    calls = {draft.source: (draft.skill, draft.request)} if draft else session.calls
    for call, (name, arguments) in calls.items():
        skill = StartingSkill(event, name)
        if not skill.is_fork:
            continue
        skill.look_up(session, event.lane, session.request(event.lane, arguments))
        with skill, event.edit() as session:
            is_unclaimed = session.calls.pop(call, None) is not None
            started = skill.start(session, call, event.lane, arguments)
            started.certain = not is_unclaimed
            skill.note(session, started, event.lane)
        return


def after_compaction(event: Event) -> None:
    """The client puts the skills back and drops their lessons, so they are given again."""
    with event.edit() as session:
        shown = session.shown.pop(event.lane, {})
    _give_again(event, session, {skill: mark | {"lessons": []} for skill, mark in shown.items()})


def after_compiling(event: Event) -> None:
    """A skill started while the last conversation was being compiled. No hook waits for that, so it is told now."""
    with event.edit() as session:
        early, session.early = session.early, []
    _give_again(event, session, {skill: session.shown.get("", {}).get(skill, {"lessons": []}) for skill in early})


def _give_again(event: Event, session: Session, marks: dict[str, dict[str, Any]]) -> None:
    """The latest skills' blocks, as room allows, where they have a lesson that the skill's mark lacks."""
    names = list(marks)[-(MAX_CONTEXT // SMALLEST_BLOCK) :]
    room, skills = MAX_CONTEXT, []
    for left, name in zip(range(len(names), 0, -1), names, strict=True):
        skill, task = StartingSkill(event, name), session.prompt
        if run := marks[name].get("run"):
            with suppress(OSError), open(Path(run, "input.md"), encoding="utf-8") as file:
                task = f"{file.read(MAX_TASK)}\n{task}"
        skill.look_up(None, event.lane, task, room // left - 1)
        if set(skill.lessons) - set(marks[name]["lessons"]):
            room -= utf16_length(skill.text) + 1
            skills.append(skill)
    if not skills:
        return
    event.add_context("\n".join(skill.text for skill in skills))
    with event.edit() as session:
        for skill in skills:
            mark = marks[skill.name] | {"lessons": skill.lessons, "turn": session.turn}
            session.shown.setdefault(event.lane, {})[skill.id] = mark
            for draft in session.drafts:
                if draft.skill_id == skill.id and not draft.saved:
                    draft.injected = list(dict.fromkeys(draft.injected + skill.lessons))
            skill.log()


def _last_prompt(event: Event) -> str:
    """Where capture is off no prompt is held, so lessons are ranked for the one in the client's own transcript."""
    with suppress(OSError):
        if event.prompt_id and os.path.isfile(path := event.text("transcript_path")):
            from workbench.capture.transcript import prompt_of

            return prompt_of(Path(path), event.prompt_id)
    return ""
