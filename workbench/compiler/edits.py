"""Applying a checked reply to a wiki. These rules hold whoever proposed the edits."""

from collections import Counter
from collections.abc import Callable

from workbench.compiler.reply import Edit, Reply, quotes
from workbench.knowledge.runs import Run, run_key
from workbench.knowledge.wiki.draft import Draft
from workbench.knowledge.wiki.lines import Lesson, Row
from workbench.knowledge.wiki.wording import wording_key

# The text of the lessons that a run was given, by `skill^id`.
Given = Callable[[Run], dict[str, str]]


def apply_reply(draft: Draft, reply: Reply, given: Given) -> Counter[str]:
    """Returns how many `runs` were indexed, and how many edits were `added`, `confirmed`, `revised`, `retired` or
    `skipped`. A run that was compiled or retracted while the model was thinking is passed over."""
    due = {
        row.run.id: row
        for row in reply.runs
        if draft.is_pending(row.run.id, len(row.run.follow_ups), for_model=not reply.offline)
    }
    editor = _Editor(draft, given)
    edits = sorted((edit for edit in reply.edits if edit.run.id in due), key=lambda edit: edit.run.id)
    counts = Counter(editor.apply(edit) for edit in edits)
    for run, topic, conclusion in due.values():
        draft.put_row(run.id, topic, conclusion, Row(len(run.follow_ups), reply.offline))
    counts["runs"] = len(due)
    return counts


def sealed_runs(draft: Draft) -> set[str]:
    """The keys of runs that taught something which a person then retracted or struck out."""
    struck = (lesson for lesson in draft.lessons.values() if lesson.retired and not lesson.retired_by)
    return {key for stone in draft.tombstones for key in stone.runs} | {run_key(r) for s in struck for r in s.runs}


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
    def __init__(self, draft: Draft, given: Given) -> None:
        self.draft, self.given, self.sealed = draft, given, sealed_runs(draft)

    def apply(self, edit: Edit) -> str:
        if edit.op == "add":
            return self._add(edit, edit.project)
        if not (lesson := self.draft.lessons.get(edit.lesson)):
            return "skipped"
        if edit.op == "confirm" or (edit.text and wording_key(edit.text) == wording_key(lesson.text)):
            return self._confirm(lesson, edit)
        if edit.run.id[:10] < lesson.last_seen:  # An older run, imported late, does not overrule a newer one.
            return "skipped"
        if edit.op == "revise" and self._add(edit, edit.project or lesson.project, lesson.id) == "skipped":
            return "skipped"
        if not lesson.retired or lesson.retired_by:
            retired_by = tuple(sorted({*lesson.retired_by, edit.run.id}))
            self.draft.put(lesson._replace(retired=True, retired_by=retired_by))
        return "revised" if edit.op == "revise" else "retired"

    def _add(self, edit: Edit, project: str, replaces: str = "") -> str:
        if self.draft.forbids(edit.text):
            return "skipped"
        same = [lesson for lesson in self.draft.repeats(edit.text) if lesson.project in ("", project)]
        if live := next((lesson for lesson in same if not lesson.retired), None):
            outcome = self._confirm(live, edit)
            return "confirmed" if replaces else outcome
        # A retired lesson returns only on the word of a run that is newer than its retirement.
        outdated = any(
            edit.run.id[:17] < max(old.retired_by, default="")[:17] or edit.run.id in old.runs for old in same
        )
        if outdated or self._is_echo(edit, edit.text) or self._is_sealed(edit):
            return "skipped"
        self.draft.put(Lesson(self.draft.free_id(edit.text, project), edit.text, (edit.run.id,), project, replaces))
        return "added"

    def _confirm(self, lesson: Lesson, edit: Edit) -> str:
        if lesson.retired or edit.run.id in lesson.runs or self._is_echo(edit, lesson.text):
            return "skipped"
        self.draft.put(lesson._replace(runs=tuple(sorted((*lesson.runs, edit.run.id)))))
        return "confirmed"

    def _is_echo(self, edit: Edit, text: str) -> bool:
        """The run was given this lesson, and only the agent's own words, not the user's or a tool's, repeat it."""
        run = edit.run
        if not run.injected or wording_key(text) not in map(wording_key, self.given(run).values()):
            return False
        return not quotes(edit.quote, run.input, run.errors, *(turn.user for turn in run.follow_ups))

    def _is_sealed(self, edit: Edit) -> bool:
        """What was compiled before may not teach the retracted lesson again in other words. A new follow-up may."""
        if run_key(edit.run.id) not in self.sealed:
            return False
        seen = self.draft.rows.get(edit.run.id, Row()).follow_ups
        return not quotes(edit.quote, *sum(edit.run.follow_ups[seen:], ()))
