"""Forgetting what runs have taught, on every page, so that they can be compiled afresh."""

from collections.abc import Iterable

from workbench.compiler.offline import is_offline_conclusion
from workbench.compiler.pages import Located, Pages
from workbench.compiler.rows import Rows
from workbench.skills.locate import Place
from workbench.store.runs import Run, RunId
from workbench.store.verdicts import Verdict, read_verdict
from workbench.store.wiki.draft import Draft


def sealed_runs(draft: Draft) -> set[str]:
    """The keys of runs that taught something which a person then retracted or struck out."""
    struck = (lesson for lesson in draft.lessons.values() if lesson.retired and not lesson.retired_by)
    retracted = {key for stone in draft.tombstones for key in stone.runs}
    return retracted | {RunId(run).key for lesson in struck for run in lesson.runs}


def pages_taught_by(runs: Iterable[Run], pages: Pages) -> list[Place]:
    """Every page on which these runs may have left a mark."""
    found = [pages.own]
    for run in runs:
        names = {teaching.lesson.rpartition("^")[0] for teaching in (read_verdict(run.path) or Verdict()).taught}
        found += pages.private(run).values()
        found += filter(None, (pages.named(name, run) for name in sorted(names)))
    return list(dict.fromkeys(found))


def rebuildable(runs: list[Run], pages: Pages, for_model: bool) -> list[Run]:
    """Those of `runs` that can be compiled afresh without undoing a correction.

    Without a model, that excludes whatever a model compiled. A run whose lesson was retracted, or retired by a run
    that stays as it is, would only teach it again.
    """
    taught = pages_taught_by(runs, pages)
    sealed = {key for page in taught for key in sealed_runs(pages.draft(page))}
    rows = Rows(pages)
    chosen = {run.id for run in runs if RunId(run.id).key not in sealed and (for_model or _is_offline(run, rows))}
    retired = [found for found in _lessons_on(taught, pages) if found.lesson.retired_by]

    def overruled() -> set[str]:
        found: set[str] = set()
        for one in retired:
            retiring = pages.own_runs(one.lesson.retired_by, one.skill) & chosen
            if len(retiring) < len(one.lesson.retired_by):
                found |= pages.own_runs(one.lesson.runs, one.skill)
        return found & chosen

    while stay := overruled():
        chosen -= stay
    return [run for run in runs if run.id in chosen]


def _is_offline(run: Run, rows: Rows) -> bool:
    """Whether no model has ever judged it."""
    row, cells, verdict = rows.of(run), rows.draft.cells(run.id), read_verdict(run.path)
    conclusions = [*(cells[1:] if cells else ()), *([verdict.conclusion] if verdict else ())]
    return not row or (row.offline and all(map(is_offline_conclusion, conclusions)))


def forget_runs(runs: list[Run], pages: Pages) -> None:
    """Make the pages as they would be had these runs not been compiled, but for what people wrote or promoted."""
    ids = {run.id for run in runs}
    for run in ids:
        pages.draft(pages.own).drop_row(run)
    for found in _lessons_on(pages_taught_by(runs, pages), pages):
        draft, lesson = pages.draft(found.page), found.lesson
        if (lesson.by_hand or lesson.promoted or lesson.vouched) and not lesson.note:
            continue
        gone = {cited for cited in (*lesson.runs, *lesson.retired_by) if pages.own_runs([cited], found.skill) & ids}
        evidence = tuple(run for run in lesson.runs if run not in gone)
        retired_by = tuple(run for run in lesson.retired_by if run not in gone)
        was_struck_by_hand = lesson.retired and not lesson.retired_by
        if lesson.runs and not evidence and not lesson.note:
            draft.drop(lesson.id)
        elif gone:
            retired = was_struck_by_hand or bool(retired_by)
            draft.put(lesson._replace(runs=evidence, retired_by=retired_by, retired=retired, at=""))


def _lessons_on(taught: list[Place], pages: Pages) -> list[Located]:
    return [Located(page, lesson) for page in taught for lesson in pages.draft(page).lessons.values()]
