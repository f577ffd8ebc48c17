"""Archiving an open run. Doing it again, from a hook or from a transcript, only adds what the run lacks."""

import os
from datetime import datetime

from workbench.base.files import write_atomic
from workbench.capture.open_run import OpenRun
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.store.archive import source_key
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
        follow_ups=tuple(FollowUp(*turn) for turn in open_run.follow_ups),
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
    for number, turn in enumerate(open_run.follow_ups, open_run.follow_ups_saved + 1):
        if number > len(run.follow_ups):
            record_follow_up(place, index.settings, run.id, FollowUp(*turn), number)
    return run
