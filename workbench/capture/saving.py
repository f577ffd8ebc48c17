"""Archiving an open run. Doing it again, from a hook or from a transcript, only adds what the run lacks."""

import os
from collections import Counter
from datetime import datetime

from workbench.base.files import write_atomic
from workbench.base.text import digest
from workbench.capture.open_run import OpenRun
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.store.archive import source_key, write_recalled
from workbench.store.recording import Retracted, record, record_follow_up, recorded_sources
from workbench.store.runs import FollowUp, Run


def run_of(open_run: OpenRun, index: Index, place: Place, origin: str) -> Run:
    return Run(
        id="",
        path=place.raw,
        outcome=open_run.outcome,
        project=index.project,
        project_key=index.project_key,
        origin=origin,
        input=open_run.request,
        summary=open_run.answer,
        errors="\n".join(line for lines in open_run.errors for line in lines),
        follow_ups=tuple(FollowUp(user, answer) for user, answer, _ in open_run.follow_ups),
        files_read=tuple(open_run.files_read),
        files_written=tuple(open_run.files_written),
        injected=tuple(open_run.injected),
        provider=open_run.provider,
    )


def save(index: Index, place: Place, open_run: OpenRun, origin: str) -> Run:
    """Raises `Retracted` if the run was taken back, or has been deleted since it was first saved."""
    if open_run.saved and source_key(open_run.source) not in recorded_sources(place, index.settings):
        raise Retracted(f"this run of {place.id} is gone")
    when = datetime.fromtimestamp(open_run.time).astimezone()
    run = record(place, index.settings, run_of(open_run, index, place, origin), when, (), open_run.source)
    # The agent archived it with a summary of its own, before it gave its answer.
    if not run.captured and open_run.answer and not os.path.lexists(run.path / "answer.md"):
        write_atomic(run.path / "answer.md", open_run.answer + "\n")
    write_recalled(run, open_run.injected)
    for turn in lacking(Counter(turn_key(turn.user) for turn in run.follow_ups), open_run):
        record_follow_up(place, index.settings, run.id, turn, None)
    return run


def lacking(present: Counter[str], open_run: OpenRun) -> list[FollowUp]:
    """Its follow-ups that are not among those `present`. Forks add to one run, so their numbers mean nothing."""
    heard, missing = Counter(key for _, key in open_run.archived), []
    for user, answer, _ in open_run.follow_ups:
        heard[key := turn_key(user)] += 1
        if heard[key] > present[key]:
            missing.append(FollowUp(user, answer))
    return missing


def turn_key(user: str) -> str:
    """The same for what the user said as for that text read back from a run."""
    return digest("".join(user.split()))


def as_archived(follow_ups: list[list[str]]) -> list[list[str]]:
    return [[prompt_id, turn_key(user)] for user, _, prompt_id in follow_ups]
