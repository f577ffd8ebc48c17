"""Letting a forked conversation go on from what its original was told, so that recall and corrections reach it.

No hook says what a fork was made from. Its transcript has copies of the original's turns, with their ids.
"""

import os
from pathlib import Path

from workbench import agents
from workbench.capture.sessions import Session, SessionFile, all_sessions


def link_fork(file: SessionFile, is_start: bool) -> None:
    """A fork's transcript may not be written until its first turn is over. Then it tells all that it ever will."""
    if not (fork := file.read()).seeks_original:
        return
    is_early = is_start or fork.in_turn
    turns = _turns_in(fork)
    others = (SessionFile(file.home, name).read() for name in all_sessions(file.home) if name != file.id)
    owners = {turn: other for other in others if other.briefings.get("") for turn in _own_turns(other)}
    original = next((owners[turn] for turn in reversed(turns) if turn in owners), None)
    with file.edit() as fork:
        if original and fork.seeks_original:
            _take_over(fork, original, turns)
        fork.seeks_original &= is_early and not original


def _turns_in(fork: Session) -> list[str]:
    events = agents.named(fork.agent).events_in(Path(fork.transcript)) if os.path.isfile(fork.transcript) else ()
    return list(dict.fromkeys(event.prompt_id for event in events if event.prompt_id))


def _own_turns(session: Session) -> set[str]:
    """The ids that it remembers of the turns that took place in it, and not in a conversation that it was made from."""
    marks = [mark for mark in session.shown.get("", {}).values() if not mark.get("is_inherited")]
    turns = {session.prompt_id, *(mark.get("prompt_id", "") for mark in marks)}
    for run in session.runs:
        turns |= {run.prompt_id, *(turn[0] for turn in run.archived), *(turn[-1] for turn in run.follow_ups)}
    return turns


def _take_over(fork: Session, original: Session, turns: list[str]) -> None:
    """A skill that the original started after the fork was made has told the fork nothing."""
    for skill, mark in original.shown.get("", {}).items():
        if mark.get("prompt_id") in turns:
            # A fork counts its turns from nought.
            counts = {name: mark[name] - original.turn for name in ("turn", "started") if name in mark}
            fork.shown.setdefault("", {}).setdefault(skill, mark | counts | {"is_inherited": True})
    for briefing in original.briefings[""]:
        own = fork.briefing("", briefing.skill, briefing.cwd)
        if own:  # The earlier stamps count, since a page may have changed in between.
            own.watched |= briefing.watched
        fork.brief("", briefing)
