"""The run index: how far each run has been compiled, and recording that.

A captured run's row is private, so that using a skill leaves its repository clean. A run that was archived or written
on purpose has its row in wiki.md, and so has a captured one that changed that page anyway.
"""

from workbench.base.files import is_inside
from workbench.compiler.offline import is_offline_conclusion
from workbench.compiler.pages import Pages
from workbench.compiler.reply import Judged
from workbench.store.refs import page_of
from workbench.store.runs import Run, RunId
from workbench.store.verdicts import Verdict, read_verdict, write_verdict
from workbench.store.wiki.lines import Row
from workbench.store.wiki.page import needs_compiling


class Rows:
    """The rows of the skill that `pages` is for. Those of the runs to be compiled `afresh` are disregarded."""

    def __init__(self, pages: Pages, afresh: frozenset[str] = frozenset()) -> None:
        self.pages, self.afresh = pages, afresh
        self.draft = pages.draft(pages.own)

    def of(self, run: Run) -> Row | None:
        shared = self.draft.rows.get(run.id)
        verdict = read_verdict(run.path) if run.captured and run.id not in self.afresh else None
        private = verdict and Row(verdict.follow_ups, verdict.offline)
        return max(filter(None, (shared, private)), key=lambda row: (row.follow_ups, not row.offline), default=None)

    def is_pending(self, run: Run, for_model: bool) -> bool:
        waits = needs_compiling(self.of(run), len(run.follow_ups), for_model, run.content)
        return waits and not self.draft.is_retracted(run.id)

    def was_edited(self, run: Run) -> bool:
        """Whether a person has changed a run that they wrote since it was compiled."""
        row = self.of(run)
        return bool(row and row.content and row.content != run.content)

    def put_shared(self, judged: Judged) -> None:
        """Give the run its row in wiki.md, if it is to have one."""
        run, verdict = judged
        pages_taught = {page_of(teaching.lesson) for teaching in verdict.taught}
        if run.captured and self._has_own_folder(run) and self.pages.own.id not in pages_taught:
            return
        topic, conclusion = self._cells(judged)
        taught_privately = run.scope in ("project", "me") or any(page.startswith("@") for page in pages_taught)
        cells, is_at_home = f"{topic}\n{conclusion}", self.pages.index.owns(self.pages.own, run)
        if taught_privately or (not is_at_home and self.pages.marks(run).found_in(cells)):
            topic, conclusion = "", conclusion if is_offline_conclusion(conclusion) else ""
        self.draft.put_row(run.id, topic, conclusion, Row(verdict.follow_ups, verdict.offline, run.content))

    def _cells(self, judged: Judged) -> tuple[str, str]:
        """A conclusion by a model or a person stands until a model has read something that it does not cover."""
        run, verdict = judged
        before, cells = self.draft.rows.get(run.id), self.draft.cells(run.id)
        is_outdated = bool(before and not verdict.offline and (run.follow_ups or self.was_edited(run)))
        if cells and not is_offline_conclusion(cells[1]) and not is_outdated:
            return cells
        if cells and before and verdict.offline:
            return verdict.topic, cells[1]
        return verdict.topic, verdict.conclusion

    def put_private(self, judged: Judged) -> None:
        """After the wikis are saved, so that a run is never marked as compiled without its lessons."""
        run, verdict = judged
        if not self._has_own_folder(run):
            return
        before = None if run.id in self.afresh else read_verdict(run.path)
        if before:
            verdict = _joined(before, verdict)
        if run.captured or not verdict.offline or verdict.corrected or verdict.taught:
            write_verdict(run.path, verdict)

    def _has_own_folder(self, run: Run) -> bool:
        """Not a person's folder, which git does not ignore, nor one that a read-only skill came with."""
        return not RunId(run.id).by_hand and is_inside(run.path, self.pages.own.store)


def _joined(before: Verdict, now: Verdict) -> Verdict:
    """A second look sees the whole run again, but one without a model does not undo a model's judgement."""
    if now.offline:
        corrected = before.corrected or now.corrected
        now = before._replace(follow_ups=now.follow_ups, offline=True, corrected=corrected, taught=now.taught, tokens=0)
    return now._replace(taught=tuple(dict.fromkeys(before.taught + now.taught)), tokens=before.tokens + now.tokens)
