"""Adding to a run that hooks gathered what only the conversation's transcript tells."""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from workbench import agents
from workbench.capture.open_run import OpenRun
from workbench.capture.replay import runs_in
from workbench.capture.sessions import Session
from workbench.store.archive import source_key

LATE_ANSWER_SECONDS = 5


def runs_told(session: Session, from_prompt: str = "") -> Iterator[OpenRun]:
    """The runs as the conversation's transcript tells them."""
    if os.path.isfile(session.transcript):
        yield from runs_in(agents.named(session.agent), Path(session.transcript), from_prompt)


def complete(open_run: OpenRun, session: Session, taken: set[str] | None) -> None:
    """`taken` is for a run whose events bore no id, and has the keys of its skill's known runs.

    Such a run takes the transcript's id, or importing would archive it again. One that is archived already, as by a
    step of the skill, keeps the id that it was given.
    """
    agent = agents.named(session.agent)
    # A transcript that is written late may not even have been begun.
    is_coming = agent.answers_late and os.path.isdir(os.path.dirname(session.transcript))
    if not (is_coming or os.path.isfile(session.transcript)) or (open_run.saved and not agent.answers_late):
        return
    if taken is None:
        told = _await(partial(_with_same_id, open_run, session), open_run, agent.answers_late)
    elif open_run.saved or source_key(open_run.source) in taken:
        told = _await(partial(_nearest_in_time, open_run, session), open_run, agent.answers_late)
    elif told := _await(partial(_with_same_request, open_run, session, taken), open_run, agent.answers_late):
        open_run.source = told.source
    open_run.provider = agent.settled_provider(open_run.provider, session.transcript)
    if not told:
        return
    if not open_run.saved:
        open_run.complete_from(told)
    for turn, told_turn in zip(open_run.follow_ups, told.follow_ups[len(open_run.archived) :], strict=False):
        if turn[0] == told_turn[0]:
            turn[1] = turn[1] or told_turn[1]


def _await(find: Callable[[], OpenRun | None], open_run: OpenRun, is_late: bool) -> OpenRun | None:
    """A transcript that `is_late` gets a moment to catch up with the hooks."""
    deadline, turns = time.monotonic() + LATE_ANSWER_SECONDS, len(open_run.archived) + len(open_run.follow_ups)
    while True:
        told = find()
        has_caught_up = told and told.outcome and len(told.follow_ups) >= turns
        if has_caught_up or not is_late or time.monotonic() > deadline:
            return told
        time.sleep(0.2)


def _with_same_id(open_run: OpenRun, session: Session) -> OpenRun | None:
    for told in runs_told(session, open_run.prompt_id):
        if told.source == open_run.source and (told.skill == open_run.skill or not open_run.typed or open_run.fork):
            return told
    return None


def _with_same_request(open_run: OpenRun, session: Session, taken: set[str]) -> OpenRun | None:
    for told in runs_told(session):
        if told.skill == open_run.skill and open_run.request in told.request and source_key(told.source) not in taken:
            return told
    return None


def _nearest_in_time(open_run: OpenRun, session: Session) -> OpenRun | None:
    alike = (told for told in runs_told(session) if told.skill == open_run.skill)
    return min(alike, key=lambda told: abs(told.time - open_run.time), default=None)
