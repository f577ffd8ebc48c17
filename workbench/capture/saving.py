"""Archiving a draft. Doing it again, from a hook or from a transcript, only adds what the run lacks."""

import os
from datetime import datetime

from workbench.base.files import write_atomic
from workbench.capture.open_run import OpenRun
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.store.archive import source_key
from workbench.store.recording import Retracted, record, record_follow_up, recorded_sources
from workbench.store.runs import FollowUp, Run


def run_of(draft: OpenRun, index: Index, place: Place, origin: str) -> Run:
    return Run(
        id="",
        path=place.raw,
        outcome=draft.outcome,
        project=index.project,
        origin=origin,
        input=draft.request,
        summary=draft.answer,
        errors="\n".join(line for lines in draft.errors for line in lines),
        follow_ups=tuple(FollowUp(*turn) for turn in draft.follow_ups),
        files_read=tuple(draft.files_read),
        files_written=tuple(draft.files_written),
        injected=tuple(draft.injected),
    )


def save(index: Index, place: Place, draft: OpenRun, origin: str) -> Run:
    """Raises `Retracted` if the run was taken back, or has been deleted since it was first saved."""
    if draft.saved and source_key(draft.source) not in recorded_sources(place, index.settings):
        raise Retracted(f"this run of {place.id} is gone")
    when = datetime.fromtimestamp(draft.time).astimezone()
    run = record(place, index.settings, run_of(draft, index, place, origin), when, (), draft.source)
    # The agent archived it with a summary of its own, before it gave its answer.
    if not run.captured and draft.answer and not os.path.lexists(run.path / "answer.md"):
        write_atomic(run.path / "answer.md", draft.answer + "\n")
    for number, turn in enumerate(draft.follow_ups, draft.follow_ups_saved + 1):
        if number > len(run.follow_ups):
            record_follow_up(place, index.settings, run.id, FollowUp(*turn), number)
    return run
