"""Applying a checked reply to a wiki. These rules hold whoever proposed the edits."""

from collections import Counter
from collections.abc import Iterable
from typing import Protocol

from workbench.compiler.offline import is_offline_conclusion
from workbench.compiler.reply import Edit, Reply, quotes
from workbench.store.runs import Run, run_key
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson, Row, lesson_id
from workbench.store.wiki.wording import wording_key


class Background(Protocol):
    """What the edits need to know beyond the page."""

    def given(self, run: Run) -> dict[str, str]:
        """The text of the lessons that a run was given, by `skill^id`."""

    def project_of(self, run: str) -> str | None:
        """None for a run that this machine lacks."""


def apply_reply(draft: Draft, reply: Reply, background: Background) -> Counter[str]:
    """Returns how many `runs` were indexed, and how many edits were `added`, `confirmed`, `revised`, `retired` or
    `skipped`. A run that was compiled or retracted while the model was thinking is passed over."""
    due = {
        row.run.id: row
        for row in reply.runs
        if draft.is_pending(row.run.id, len(row.run.follow_ups), for_model=not reply.offline)
    }
    editor = _Editor(draft, background)
    edits = sorted((edit for edit in reply.edits if edit.run.id in due), key=lambda edit: edit.run.id)
    counts = Counter(editor.apply(edit) for edit in edits)
    for run, topic, conclusion in due.values():
        # A conclusion by a model or a person stands until a model has read a follow-up that it does not cover.
        before, cells = draft.rows.get(run.id), draft.cells(run.id)
        is_outdated = before and not reply.offline and run.follow_ups
        if cells and not is_offline_conclusion(cells[1]) and not is_outdated:
            topic, conclusion = cells
        elif cells and before and reply.offline:
            conclusion = cells[1]
        draft.put_row(run.id, topic, conclusion, Row(len(run.follow_ups), reply.offline))
    counts["runs"] = len(due)
    return counts


def sealed_runs(draft: Draft) -> set[str]:
    """The keys of runs that taught something which a person then retracted or struck out."""
    struck = (lesson for lesson in draft.lessons.values() if lesson.retired and not lesson.retired_by)
    return {key for stone in draft.tombstones for key in stone.runs} | {run_key(r) for s in struck for r in s.runs}


def rebuildable(draft: Draft, runs: Iterable[str], for_model: bool) -> list[str]:
    """Those of `runs` that can be compiled afresh without undoing a correction.

    Without a model, that excludes whatever a model compiled. A run whose lesson was retracted, or retired by a run
    that stays as it is, would only teach it again.
    """
    sealed = sealed_runs(draft)

    def is_offline(run: str) -> bool:
        cells = draft.cells(run)
        return run not in draft.rows or (draft.rows[run].offline and (not cells or is_offline_conclusion(cells[1])))

    chosen = {run for run in runs if run_key(run) not in sealed and (for_model or is_offline(run))}
    retired = [lesson for lesson in draft.lessons.values() if lesson.retired_by]
    while stay := chosen & {run for one in retired if not chosen.issuperset(one.retired_by) for run in one.runs}:
        chosen -= stay
    return sorted(chosen)


def forget_runs(draft: Draft, runs: set[str]) -> None:
    """Make the page as it would be had these runs not been compiled, but for what people wrote or promoted."""
    for run in runs:
        draft.drop_row(run)
    for lesson in list(draft.lessons.values()):
        evidence = tuple(run for run in lesson.runs if run not in runs)
        retired_by = tuple(run for run in lesson.retired_by if run not in runs)
        if lesson.note or not (lesson.by_hand or lesson.promoted):
            changed = lesson._replace(runs=evidence, retired_by=retired_by)
            changed = changed._replace(retired=lesson.retired and bool(retired_by or not lesson.retired_by))
            if lesson.runs and not evidence and not lesson.note:
                draft.drop(lesson.id)
            elif changed != lesson:
                draft.put(changed)


class _Editor:
    def __init__(self, draft: Draft, background: Background) -> None:
        self.draft, self.background, self.sealed = draft, background, sealed_runs(draft)

    def apply(self, edit: Edit) -> str:
        if edit.op == "add":
            return self._add(edit, edit.project)
        if not (lesson := self.draft.lessons.get(edit.lesson)):
            return "skipped"
        if edit.op == "confirm" or (edit.text and wording_key(edit.text) == wording_key(lesson.text)):
            return self._repeat(lesson, edit)
        # An older run, imported late, does not overrule a newer one. A follow-up that it has gained since may.
        if edit.run.id[:10] < lesson.last_seen and not (edit.run.id in self.draft.rows and self._is_news(edit)):
            return "skipped"
        if edit.op == "revise" and edit.project and not lesson.project and not self._is_local(lesson, edit.project):
            return self._add(edit, edit.project)  # An exception for one project leaves the rule to the others.
        if edit.op == "revise" and self._add(edit, edit.project or lesson.project, lesson.id) == "skipped":
            return "skipped"
        self._retire(lesson, edit)
        return "revised" if edit.op == "revise" else "retired"

    def _add(self, edit: Edit, project: str, replaces: str = "") -> str:
        if self.draft.forbids(edit.text):
            return "skipped"
        same = [lesson for lesson in self.draft.repeats(edit.text) if lesson.project in ("", project)]
        if live := next((lesson for lesson in same if not lesson.retired), None):
            outcome = self._repeat(live, edit)
            return "confirmed" if replaces else outcome
        # A lesson that was retired, or reworded by a person, returns only on the word of a newer run.
        same += filter(None, [self.draft.lessons.get(lesson_id(edit.text, project))])
        outdated = any(
            edit.run.id[:17] < max(old.retired_by, default="")[:17] or edit.run.id in old.runs for old in same
        )
        if (outdated and not self._is_news(edit)) or self._is_echo(edit, edit.text) or self._is_sealed(edit):
            return "skipped"
        self.draft.put(Lesson(self.draft.free_id(edit.text, project), edit.text, (edit.run.id,), project, replaces))
        return "added"

    def _repeat(self, lesson: Lesson, edit: Edit) -> str:
        """The same words again confirm a lesson, or say that it belongs to the one project that it came from."""
        if lesson.retired or lesson.project or not edit.project or not self._is_local(lesson, edit.project):
            return self._confirm(lesson, edit)
        self._retire(lesson, edit)
        name, runs = self.draft.free_id(lesson.text, edit.project), tuple(sorted({*lesson.runs, edit.run.id}))
        self.draft.put(Lesson(name, lesson.text, runs, edit.project, lesson.id))
        return "revised"

    def _retire(self, lesson: Lesson, edit: Edit) -> None:
        if not lesson.retired or lesson.retired_by:
            self.draft.put(lesson._replace(retired=True, retired_by=tuple(sorted({*lesson.retired_by, edit.run.id}))))

    def _is_local(self, lesson: Lesson, project: str) -> bool:
        return not lesson.note and all(self.background.project_of(run) == project for run in lesson.runs)

    def _confirm(self, lesson: Lesson, edit: Edit) -> str:
        if lesson.retired or edit.run.id in lesson.runs or self._is_echo(edit, lesson.text):
            return "skipped"
        self.draft.put(lesson._replace(runs=tuple(sorted((*lesson.runs, edit.run.id)))))
        return "confirmed"

    def _is_echo(self, edit: Edit, text: str) -> bool:
        """The run was given this lesson, and only the agent's own words, not the user's or a tool's, repeat it."""
        run = edit.run
        if not run.injected or wording_key(text) not in map(wording_key, self.background.given(run).values()):
            return False
        return not quotes(edit.quote, run.input, run.errors, *(turn.user for turn in run.follow_ups))

    def _is_sealed(self, edit: Edit) -> bool:
        """What was compiled before may not teach the retracted lesson again in other words. A new follow-up may."""
        return run_key(edit.run.id) in self.sealed and not self._is_news(edit)

    def _is_news(self, edit: Edit) -> bool:
        """Whether the evidence is in a follow-up that has not been compiled."""
        seen = self.draft.rows.get(edit.run.id, Row()).follow_ups
        return quotes(edit.quote, *(side for turn in edit.run.follow_ups[seen:] for side in turn))
