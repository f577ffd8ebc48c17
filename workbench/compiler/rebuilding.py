"""Forgetting what runs have taught, on every page, so that they can be compiled afresh."""

from collections.abc import Iterable

from workbench.compiler.nearest import neighbours_of
from workbench.compiler.offline import is_offline_conclusion
from workbench.compiler.pages import Located, Pages
from workbench.compiler.rows import Rows
from workbench.skills.locate import Place
from workbench.store.refs import id_of, page_of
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
    found: list[Place | None] = [pages.own]
    unsure: dict[str, Run] = {}  # A run written by hand keeps no record, and a record may have a skill's old name.
    for run in runs:
        names = sorted({page_of(ref) for ref in _taught(run)})
        named = [pages.named(name, run) for name in names]
        found += [*pages.private(run).values(), *named]
        if RunId(run.id).by_hand or not all(named):
            unsure[run.project_key] = run
    near = (pages.named(one.skill, run) for run in unsure.values() for one in neighbours_of(pages, run))
    found += (page for page in near if pages.is_sound(page) and page.wiki.exists())
    return list(dict.fromkeys(filter(None, found)))


def _taught(run: Run) -> list[str]:
    return [teaching.lesson for teaching in (read_verdict(run.path) or Verdict()).taught]


def rebuildable(runs: list[Run], pages: Pages, for_model: bool) -> list[Run]:
    """Those of `runs` that can be compiled afresh without undoing a correction.

    Without a model, that excludes whatever a model compiled or tidied. A run whose lesson was retracted, or retired by
    a run that stays as it is, would only teach it again.
    """
    taught = pages_taught_by(runs, pages)
    sealed = {key for page in taught for key in sealed_runs(pages.draft(page))}
    rows = Rows(pages)
    chosen = {run.id for run in runs if RunId(run.id).key not in sealed and (for_model or _is_offline(run, rows))}
    lessons = _lessons_on(taught, pages)
    retired = [found for found in lessons if found.lesson.retired_by]
    edited = {run.id for run in runs if rows.was_edited(run)}
    for one in () if for_model else lessons:
        if one.lesson.retired_by or one.lesson.cues:
            chosen -= pages.own_runs((*one.lesson.runs, *one.lesson.retired_by), one.skill) - edited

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
    lessons = _lessons_on(pages_taught_by(runs, pages), pages)
    taught = {id_of(ref) for run in runs for ref in _taught(run)}

    def without_these(cited: tuple[str, ...], one: Located) -> tuple[str, ...]:
        return tuple(run for run in cited if not pages.own_runs([run], one.skill) & ids)

    def is_protected(one: Located) -> bool:
        return (one.lesson.by_hand or one.lesson.promoted or one.lesson.vouched) and not one.lesson.note

    def stays(one: Located) -> bool:
        left = without_these(one.lesson.runs, one)
        return is_protected(one) or left == one.lesson.runs or one.lesson._replace(runs=left).is_founded

    def stays_retired(one: Located) -> bool:
        """Its heir stays, or else it was tidying that retired it, which compiling would not do again."""
        is_recorded = not any(RunId(run).by_hand for run in one.lesson.retired_by)
        return one.lesson.id in replaced or (one.page != pages.own and is_recorded and one.lesson.id not in taught)

    replaced = {one.lesson.replaces for one in lessons if stays(one) and not one.lesson.retired}
    for one in lessons:
        draft, lesson = pages.draft(one.page), one.lesson
        evidence = without_these(lesson.runs, one)
        retired_by = lesson.retired_by if stays_retired(one) else without_these(lesson.retired_by, one)
        if not stays(one):
            draft.drop(lesson.id)
        elif (evidence, retired_by) != (lesson.runs, lesson.retired_by) and not is_protected(one):
            was_struck_by_hand = lesson.retired and not lesson.retired_by
            retired = was_struck_by_hand or bool(retired_by)
            draft.put(lesson._replace(runs=evidence, retired_by=retired_by, retired=retired, at=""))


def _lessons_on(taught: list[Place], pages: Pages) -> list[Located]:
    return [Located(page, lesson) for page in taught for lesson in pages.draft(page).lessons.values()]
