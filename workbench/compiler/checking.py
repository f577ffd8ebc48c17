"""What a model's reply to a compile prompt looks like, and the checks that it must pass before anything is written."""

import html
from collections.abc import Iterator, Mapping
from typing import Literal

from pydantic import ConfigDict, Field

from workbench.base.secrets import redact
from workbench.base.text import clip
from workbench.compiler.reply import Edit, Reply, Summary, comparable, index_cell, quotes
from workbench.models import BadReply
from workbench.models.replies import PROBLEMS_TOLD, ModelReply
from workbench.store.runs import Run
from workbench.store.wiki.lines import MAX_LESSON, clean_text
from workbench.store.wiki.page import Wiki


class ProposedRow(ModelReply):
    model_config = ConfigDict(json_schema_extra={"required": ["run", "topic", "conclusion"]})

    run: str
    topic: str = ""
    conclusion: str = ""


class ProposedEdit(ModelReply):
    op: Literal["add", "confirm", "revise", "retire"]
    run: str
    quote: str
    lesson: str = ""
    text: str = ""
    scope: Literal["project", "everywhere", ""] = ""

    @property
    def lesson_id(self) -> str:
        return self.lesson.lstrip("^")


class Proposed(ModelReply):
    """A model is asked for more keys than a reply written by hand must have."""

    model_config = ConfigDict(json_schema_extra={"required": ["runs", "edits"]})

    runs: list[ProposedRow] = Field(default_factory=list)
    edits: list[ProposedEdit] = Field(default_factory=list)


def check_reply(proposed: Proposed, runs: Mapping[str, Run], wiki: Wiki, whole_batch: bool) -> Reply:
    """Raises BadReply with every problem at once. `runs` are the pending runs that it may speak of."""
    rows, edits = proposed.runs, proposed.edits
    items: list[ProposedRow | ProposedEdit] = [*rows, *edits]
    for item in items:  # The prompt shows an id as it stands in an attribute.
        item.run = item.run if item.run in runs else html.unescape(item.run)
    named = [row.run for row in rows]
    problems = [f"run {clip(run, 80)!r} is not a pending run" for run in named if run not in runs]
    expected = runs if whole_batch else dict.fromkeys(edit.run for edit in edits if edit.run in runs)
    problems += [f'run {run} is missing from "runs"' for run in expected if run not in named]
    problems += [f"edit {n}: {fault}" for n, edit in enumerate(edits, 1) for fault in _faults(edit, runs, wiki)]
    if problems:
        raise BadReply("; ".join(problems[:PROBLEMS_TOLD]))
    summaries = {row.run: Summary(runs[row.run], index_cell(row.topic), index_cell(row.conclusion)) for row in rows}
    return Reply(list(summaries.values()), [_edit(edit, runs[edit.run]) for edit in edits])


def _faults(edit: ProposedEdit, runs: Mapping[str, Run], wiki: Wiki) -> Iterator[str]:
    if not (run := runs.get(edit.run)):
        yield f"run {clip(edit.run, 80)!r} is not a pending run"
        return
    texts = (run.input, run.summary, run.errors, *sum(run.follow_ups, ()))
    if len(comparable(edit.quote)) < 2 or not quotes(edit.quote, *texts):
        yield f"the quote {clip(edit.quote, 60)!r} does not occur in run {run.id}"
    if edit.op != "add":
        if not (lesson := wiki.lessons.get(edit.lesson_id)):
            yield f"unknown lesson id {clip(edit.lesson_id, 40)!r}"
        elif lesson.project not in ("", run.project):
            yield f"lesson {edit.lesson_id} belongs to another project than run {run.id}"
    if edit.op in ("add", "revise") and not 0 < len(clean_text(edit.text)) <= MAX_LESSON:
        yield f'"text" must be one sentence of at most {MAX_LESSON} characters'
    if edit.scope == "project" and not run.project:
        yield f"run {run.id} belongs to no project; state the lesson without that project's details, or drop it"


def _edit(edit: ProposedEdit, run: Run) -> Edit:
    project = run.project if edit.scope == "project" else ""
    return Edit(edit.op, run, edit.quote, edit.lesson_id, clean_text(redact(edit.text)), project)
