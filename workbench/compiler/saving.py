"""Writing a reply to the pages as they are by then. The model was called without any lock."""

from collections import Counter
from typing import NamedTuple

from workbench.base.files import locked
from workbench.base.text import digest
from workbench.compiler.edits import Editor, pages_of
from workbench.compiler.pages import Pages
from workbench.compiler.rebuilding import forget_runs, pages_taught_by, rebuildable
from workbench.compiler.reply import Judged, Reply
from workbench.compiler.rows import Rows
from workbench.store.ledgers import SAID
from workbench.store.refs import first_id, id_of
from workbench.store.runs import Run
from workbench.store.safety import SafetyCopy


class Applied(NamedTuple):
    """The runs that were `judged`, how many edits had each outcome, and the refs of the lessons `learned`."""

    judged: list[Judged]
    outcomes: Counter[str]
    learned: list[str]

    def plus(self, other: "Applied") -> "Applied":
        return Applied(self.judged + other.judged, self.outcomes + other.outcomes, self.learned + other.learned)


NOTHING = Applied([], Counter(), [])


def apply_reply(reply: Reply, pages: Pages, rows: Rows) -> Applied:
    """In memory. A run that was compiled or retracted while the model was thinking is passed over."""
    due = {one.run.id: one for one in reply.runs if rows.is_pending(one.run, for_model=not reply.offline)}
    editor = Editor(pages, rows)
    edits = sorted((edit for edit in reply.edits if edit.run.id in due), key=lambda edit: edit.run.instant)
    outcomes = Counter(map(editor.apply, edits))
    judged = [Judged(run, verdict._replace(taught=tuple(editor.taught[run.id]))) for run, verdict in due.values()]
    for one in judged:
        rows.put_shared(one)
    return Applied(judged, outcomes, editor.learned)


def save_replies(replies: list[Reply], reading: Pages, afresh: list[Run]) -> Applied:
    """What the runs in `afresh` have taught before is forgotten first."""
    own, settings = reading.own, reading.index.settings
    touched = [own, *pages_taught_by(afresh, reading)]
    touched += [page for reply in replies for edit in reply.edits for page in pages_of(edit, reading)]

    def change(pages: Pages) -> tuple[Rows, Applied]:
        forgotten = rebuildable(afresh, pages, for_model=not replies[0].offline) if afresh else []
        if forgotten:
            forget_runs(forgotten, pages)
        rows, applied = Rows(pages, frozenset(run.id for run in forgotten)), NOTHING
        for reply in replies:
            applied = applied.plus(apply_reply(reply, pages, rows))
        return rows, applied

    # The private rows are written after the pages' own locks are gone, so another lock covers both.
    with locked(settings.folder("locks") / f"rows-{digest(own.store, 16)}.lock"):
        rows, applied = reading.saving(touched, change)
        for one in applied.judged:
            rows.put_private(one)
    taught = (teaching for one in applied.judged for teaching in one.verdict.taught)
    SAID.add(settings, (first_id(id_of(teaching.lesson)) for teaching in taught if teaching.basis == "user"))
    SafetyCopy(own, settings).keep_runs((one.run.id, one.run.path) for one in applied.judged)
    return applied
