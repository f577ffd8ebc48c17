"""What a model's reply to a compile prompt looks like, and the checks that it must pass before anything is written."""

import html
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Literal

from pydantic import ConfigDict, Field

from workbench.base.errors import WorkbenchError
from workbench.base.secrets import redact
from workbench.base.text import clip
from workbench.compiler.evidence import basis_of, quotes, replies_of, shows_something, was_objected_to
from workbench.compiler.pages import Located, Pages
from workbench.compiler.reply import Edit, Judged, Reply, clean_cues, index_cell
from workbench.models import BadReply
from workbench.models.replies import PROBLEMS_TOLD, ModelReply
from workbench.store.privacy import Marks
from workbench.store.refs import id_of
from workbench.store.runs import Run, find_run
from workbench.store.verdicts import Remark, Verdict, read_verdict
from workbench.store.wiki.lines import MAX_LESSON, clean_text, strongest

MAX_NOTES, NOTE_CHARACTERS = 3, 200
MAX_EARLIER = 8


class ProposedNote(ModelReply):
    note: str
    scope: str = ""


class ProposedRow(ModelReply):
    model_config = ConfigDict(json_schema_extra={"required": ["run", "topic", "conclusion"]})

    run: str
    topic: str = ""
    conclusion: str = ""
    corrected: bool | None = None
    repeated: bool = False
    followed: list[str] = Field(default_factory=list)
    ignored: list[str] = Field(default_factory=list)
    wrong: list[str] = Field(default_factory=list)
    noticed: list[ProposedNote] = Field(default_factory=list)


class ProposedQuote(ModelReply):
    run: str
    quote: str


class ProposedEdit(ModelReply):
    op: Literal["add", "confirm", "revise", "retire"]
    run: str
    quote: str
    lesson: str = ""
    text: str = ""
    scope: Literal["project", "me", "skill", "everywhere", ""] = ""
    skill: str = ""
    reach: Literal["skill", "all", "none", ""] = ""
    cues: list[str] = Field(default_factory=list)
    refines: bool = False
    earlier: list[ProposedQuote] = Field(default_factory=list)


class Proposed(ModelReply):
    """A model is asked for more keys than a reply written by hand must have."""

    model_config = ConfigDict(json_schema_extra={"required": ["runs", "edits"]})

    runs: list[ProposedRow] = Field(default_factory=list)
    edits: list[ProposedEdit] = Field(default_factory=list)


@contextmanager
def rejecting(skill: str) -> Iterator[None]:
    """Around the checks of a reply that was written elsewhere."""
    try:
        yield
    except BadReply as problem:
        raise BadReply(f"{skill}: the reply was rejected and the wiki is unchanged: {problem}") from None


def check_reply(proposed: Proposed, runs: Mapping[str, Run], pages: Pages, whole_batch: bool) -> Reply:
    """Raises BadReply with every problem at once. `runs` are the pending runs that it may speak of."""
    rows, edits = proposed.runs, proposed.edits
    items: list[ProposedRow | ProposedEdit] = [*rows, *edits]
    for item in items:  # The prompt shows an id as it stands in an attribute.
        item.run = item.run if item.run in runs else html.unescape(item.run)
    for edit in edits:
        edit.lesson = html.unescape(edit.lesson)
    named = {row.run: row for row in rows}
    problems = [f"run {clip(run, 80)!r} is not a pending run" for run in named if run not in runs]
    expected = runs if whole_batch else dict.fromkeys(edit.run for edit in edits if edit.run in runs)
    problems += [f'run {run} is missing from "runs"' for run in expected if run not in named]
    problems += [f"edit {n}: {fault}" for n, edit in enumerate(edits, 1) for fault in _faults(edit, runs, pages)]
    if problems:
        raise BadReply("; ".join(problems[:PROBLEMS_TOLD]))
    judged = [Judged(runs[run], _verdict(row, runs[run], pages)) for run, row in named.items()]
    return Reply(judged, [_edit(edit, runs[edit.run], named[edit.run], pages) for edit in edits])


def _faults(edit: ProposedEdit, runs: Mapping[str, Run], pages: Pages) -> Iterator[str]:
    if not (run := runs.get(edit.run)):
        yield f"run {clip(edit.run, 80)!r} is not a pending run"
        return
    target = _target(edit, run, pages)
    if not basis_of(edit.quote, run):
        yield f"the quote {clip(edit.quote, 60)!r} does not occur in run {run.id}"
    elif not shows_something(edit.quote, f"{edit.text} {target.lesson.text if target else ''}", run):
        yield f"the quote {clip(edit.quote, 60)!r} is too short to show anything; quote the whole phrase"
    if edit.op != "add" and not target:
        yield f"unknown lesson id {clip(edit.lesson, 60)!r}"
    elif target and not pages.applies(target, run):
        yield f"lesson {target.lesson.id} belongs to another project than run {run.id}"
    if edit.op in ("add", "revise") and not 0 < len(clean_text(edit.text)) <= MAX_LESSON:
        yield f'"text" must be one sentence of at most {MAX_LESSON} characters'
    if edit.op == "add" and edit.skill and not _skill_named(edit.skill, run, pages):
        yield f'"skill" must be one of the neighbours, and {clip(edit.skill, 60)!r} is not'
    if edit.scope == "project" and "project" not in pages.private(run):
        yield f"run {run.id} belongs to no known project; state the lesson without that project's details, or drop it"


def _target(edit: ProposedEdit, run: Run, pages: Pages) -> Located | None:
    return None if edit.op == "add" else pages.locate(edit.lesson, run)


def _skill_named(name: str, run: Run, pages: Pages) -> str:
    page = pages.named(html.unescape(name), run)
    return page.id if page and not page.scope else ""


def _verdict(row: ProposedRow, run: Run, pages: Pages) -> Verdict:
    def given(refs: list[str]) -> tuple[str, ...]:
        """A verdict on a lesson that the run was never given says nothing about it."""
        named = {id_of(ref) for ref in refs}
        return tuple(ref for ref in run.injected if id_of(ref) in named)

    def remark(proposed: ProposedNote) -> Remark:
        is_private = "project" in (run.scope, proposed.scope) or bool(pages.marks(run).found_in(proposed.note))
        return Remark(clip(redact(proposed.note), NOTE_CHARACTERS), is_private)

    corrected = was_objected_to(run) if row.corrected is None else row.corrected
    wrong = given(row.wrong)
    return Verdict(
        follow_ups=len(run.follow_ups),
        topic=index_cell(row.topic),
        conclusion=index_cell(row.conclusion),
        corrected=corrected or row.repeated,
        repeated=row.repeated,
        followed=tuple(ref for ref in given(row.followed) if ref not in wrong),
        ignored=given(row.ignored),
        wrong=wrong,
        noticed=tuple(note for note in map(remark, row.noticed) if note.text)[:MAX_NOTES],
    )


def _edit(edit: ProposedEdit, run: Run, row: ProposedRow, pages: Pages) -> Edit:
    basis, earlier = basis_of(edit.quote, run), _earlier_evidence(edit, run, pages)
    is_correction = row.corrected is not False and quotes(edit.quote, *replies_of(run))
    checked = Edit(
        op=edit.op,
        run=run,
        quote=edit.quote,
        basis=strongest([basis, *earlier.values()]),
        lesson=edit.lesson,
        text=clean_text(redact(edit.text)),
        scope="" if edit.scope == "everywhere" else edit.scope,
        skill=_skill_named(edit.skill, run, pages) if edit.skill else "",
        reach=edit.reach,
        cues=clean_cues(edit.cues),
        refines=edit.refines,
        earlier=tuple(earlier),
        again=basis == "user" and (is_correction or row.repeated),
    )
    target = _target(edit, run, pages)
    if run.scope in pages.private(run):  # It was archived as private, so its words go to no wider page.
        scope = "project" if target and target.page.scope == "project" else run.scope
        return checked._replace(scope=scope, cues=() if edit.op == "confirm" else checked.cues)
    return checked if run.scope else _kept_in_project(checked, target, pages.marks(run))


def _kept_in_project(edit: Edit, target: Located | None, marks: Marks) -> Edit:
    """The project's names and paths go on no wider page, whatever scope the reply gives."""
    scope = edit.scope or (target.page.scope if target else "")
    if scope == "project" or (scope == "me" and marks.is_home):
        return edit
    # A correction gives nothing away by repeating what stands on that page already.
    known = target.lesson.text if target and target.page.scope == scope.replace("skill", "") else ""
    if edit.op in ("add", "revise") and marks.found_in(edit.text) - marks.found_in(known):
        return edit._replace(scope="project", unshared=scope == "me")
    return edit._replace(cues=tuple(cue for cue in edit.cues if not marks.found_in(cue)))


def _earlier_evidence(edit: ProposedEdit, run: Run, pages: Pages) -> dict[str, str]:
    """The earlier runs that do have their quote, each with its basis. The edit stands without the others."""
    found = {}
    for cited in edit.earlier[:MAX_EARLIER] if edit.op == "add" else ():
        with suppress(WorkbenchError):
            past = find_run(pages.own, html.unescape(cited.run))
            verdict = read_verdict(past.path) or Verdict()
            is_noted = quotes(cited.quote, *(note.text for note in verdict.noticed))
            basis = basis_of(cited.quote, past) or ("agent" if is_noted else "")
            is_standing = past.id != run.id and not pages.draft(pages.own).is_retracted(past.id)
            if basis and is_standing and shows_something(cited.quote, edit.text, past):
                found[past.id] = basis
    return found
