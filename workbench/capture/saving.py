"""Archiving a draft. Doing it again, from a hook or from a transcript, only adds what the run lacks."""

import os
from datetime import datetime

from workbench.base.files import write_atomic
from workbench.capture.draft import Draft
from workbench.knowledge.index import Index
from workbench.knowledge.recording import record, record_follow_up
from workbench.knowledge.runs import FollowUp, Run
from workbench.skills.locate import Place


def run_of(draft: Draft, index: Index, place: Place, origin: str) -> Run:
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


def save(index: Index, place: Place, draft: Draft, origin: str) -> str:
    """The run's id. Raises `Retracted` if the run was taken back."""
    run_id, present = draft.run, draft.follow_ups_saved
    if not run_id:
        when = datetime.fromtimestamp(draft.time).astimezone()
        run = record(place, index.settings, run_of(draft, index, place, origin), when, (), draft.source)
        run_id, present = run.id, len(run.follow_ups)
        # The agent archived it with a summary of its own, before it gave its answer.
        if not run.captured and draft.answer and not os.path.lexists(run.path / "answer.md"):
            write_atomic(run.path / "answer.md", draft.answer + "\n")
    for number, turn in enumerate(draft.follow_ups, draft.follow_ups_saved + 1):
        if number > present:
            record_follow_up(place, index.settings, run_id, FollowUp(*turn), number)
    return run_id
