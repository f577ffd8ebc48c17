"""Tidying one skill's lessons: merging rewordings, settling contradictions and adding cues. No text is rewritten."""

from collections import Counter
from functools import partial
from typing import Any, NamedTuple

from workbench.base.callbacks import Approve, get_approval
from workbench.base.errors import ModelError, WorkbenchError
from workbench.compiler.batching import in_batches
from workbench.compiler.nearest import nearest, shown
from workbench.compiler.pages import Located, Pages
from workbench.compiler.prompt import ModelRequest, fill_in
from workbench.compiler.tidy.journal import TidyJournal, undo_changes
from workbench.index import Index
from workbench.models import Model
from workbench.skills.locate import Place

BATCH_LESSONS, BATCH_CHARACTERS = 60, 16_000
MAX_CALLS = 10
# Background work spends a call when this many lessons lack cues, or have never been compared with the rest.
WORTH_CUES, WORTH_COMPARING = 5, 25


class Tidied(NamedTuple):
    """`pending` lessons have not been looked at yet. `undone` counts those that were put back as they had been."""

    skill: str
    merged: int = 0
    retired: int = 0
    cued: int = 0
    skipped: int = 0
    undone: int = 0
    pending: int = 0
    calls: int = 0


class Tidying:
    """A skill's lessons are those on its own page, and the private ones that were learned with it or with none."""

    def __init__(self, index: Index, place: Place) -> None:
        self.index, self.place, self.journal = index, place, TidyJournal(place, index.settings)

    def is_worth_a_call(self) -> bool:
        due = self._due(self._pages())
        return len(due) >= WORTH_COMPARING or sum(not one.lesson.cues for one in due) >= WORTH_CUES

    def plan(self) -> Tidied:
        due = self._due(self._pages())
        return Tidied(self.place.id, pending=len(due), calls=min(len(_batches(due)), MAX_CALLS))

    def run(self, model: Model | None, approve: Approve | None = None, max_calls: int = MAX_CALLS) -> Tidied:
        from workbench.compiler.tidy.changes import ProposedTidying, check_tidying

        if not model:
            raise ModelError("tidying needs a model; set one up, or use --prompt and --apply. `wb lint` finds repeats")
        calls, before = min(self.plan().calls, max_calls), model.calls
        get_approval(approve, calls)
        outcomes: Counter[str] = Counter()
        for number in range(calls):
            pages = self._pages()
            for batch in _batches(self._due(pages))[:1]:
                asked = model.ask(*self._prompt(pages, batch), ProposedTidying, partial(check_tidying, pages))
                outcomes += self._save(asked, pages, [one.ref for one in batch], goes_on=number > 0)
        return self._result(outcomes)._replace(calls=model.calls - before)

    def prompt(self) -> str:
        """The request for the next batch, or nothing if every lesson has been looked at."""
        pages = self._pages()
        return "\n".join(part for batch in _batches(self._due(pages))[:1] for part in self._prompt(pages, batch))

    def apply(self, data: Any) -> Tidied:
        """Take a reply to `prompt` that was written elsewhere."""
        from workbench.compiler.checking import rejecting
        from workbench.compiler.tidy.changes import ProposedTidying, check_tidying
        from workbench.models.replies import read_reply

        pages = self._pages()
        with rejecting(self.place.id):
            proposed = check_tidying(pages, read_reply(data, ProposedTidying))
        looked_at = [one.ref for batch in _batches(self._due(pages))[:1] for one in batch]
        return self._result(self._save(proposed, pages, looked_at, goes_on=False))

    def undo(self) -> Tidied:
        """Take back the latest tidying that changed anything. Its lessons are not tidied again."""
        pages = self._pages()
        with self.journal.editing() as entries:
            entries.rounds = list(filter(None, entries.rounds))
            if not entries.rounds:
                raise WorkbenchError(f"{self.place.id}: there is no tidying to undo")
            changes = entries.rounds.pop()
            if any(change.project not in ("", self.index.current_project.key) for change in changes):
                raise WorkbenchError(f"{self.place.id}: the latest tidying was in another project; undo it there")
            touched = [one.page for change in changes if (one := pages.locate(change.ref, None))]
            refs = pages.saving(touched, lambda fresh: undo_changes(changes, fresh))
            entries.seen += refs
        return self._result(Counter(undone=len(refs)))

    def _save(self, proposed: Any, pages: Pages, looked_at: list[str], goes_on: bool) -> Counter[str]:
        from workbench.compiler.tidy.changes import apply_tidying, named_in

        touched = [one.page for edit in proposed.edits for ref in named_in(edit) if (one := pages.locate(ref, None))]
        with self.journal.editing() as entries:
            outcomes, changes = pages.saving(touched, lambda fresh: apply_tidying(proposed, fresh))
            entries.record(looked_at, changes, goes_on)
        return outcomes

    def _prompt(self, pages: Pages, batch: list[Located]) -> ModelRequest:
        texts, refs = [one.lesson.shown for one in batch], {one.ref for one in batch}
        nearby = [shown(one, pages) for one in nearest(pages, None, texts) if one.ref not in refs]
        lessons = [shown(one, pages) for one in batch]
        for lesson, one in zip(lessons, batch, strict=True):
            lesson.marks["cues"] = "" if one.lesson.cues else "missing"
        templates = ("tidy/instructions.md.j2", "tidy/request.md.j2")
        return fill_in(templates, pages, None, "".join(texts), lessons=lessons, nearby=nearby)

    def _due(self, pages: Pages) -> list[Located]:
        seen = set(self.journal.read().seen)
        own = (self.place, *pages.private(None).values())
        live = (Located(page, lesson) for page in own for lesson in pages.draft(page).live() if not lesson.project)
        live = (one for one in live if pages.applies(one, None))
        return [one for one in live if one.skill in (self.place.id, "") and one.ref not in seen]

    def _result(self, outcomes: Counter[str]) -> Tidied:
        counts: dict[str, Any] = dict(outcomes)
        return Tidied(self.place.id, pending=len(self._due(self._pages())), **counts)

    def _pages(self) -> Pages:
        return Pages(self.index, self.place)


def _batches(due: list[Located]) -> list[list[Located]]:
    return list(in_batches(due, BATCH_LESSONS, BATCH_CHARACTERS, lambda one: len(one.lesson.shown)))
