"""Finding every place where the text of a run or a lesson has been copied."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from workbench.base.files import FileFault, is_inside, text_or_nothing
from workbench.base.settings import Settings
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.steering.undoing import FOLDER as UNDO_FOLDER
from workbench.steering.withdrawing import blank_rows, full_name, quotes
from workbench.store.drafted import noted_results
from workbench.store.editing import edit_wiki
from workbench.store.moving import leave
from workbench.store.private import every_page
from workbench.store.remembered import remembered
from workbench.store.run_folders import remove_tree
from workbench.store.runs import Run, RunId, dated_folders, read_run, runs_of, runs_under
from workbench.store.verdicts import read_verdict, write_verdict
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson

# A short request such as "go on" comes again and again, so only a near one is taken for the same turn.
_SHORT_REQUEST = 20
_SOON, _ONE_TURN = timedelta(minutes=2), timedelta(hours=1)


def same_turn(run: Run, skill: str, pages: list[Place]) -> list[tuple[Place, RunId]]:
    """Other skills' runs that hold the same words, because one prompt started them all."""
    others = (page for page in pages if page.id != skill and not page.scope)
    return [(page, RunId(other.id)) for page in others for other in _runs_near(run, page) if _are_twins(run, other)]


def pages_everywhere(index: Index) -> list[Place]:
    """Here and in other projects, and last the copies in the home, those of deleted skills too."""
    known = remembered(index.settings)
    here = [*index.all_places(), *every_page(index.settings)]
    pages: dict[str, Place] = {}
    for page in (*here, *filter(None, (one.live for one in known)), *(one.kept for one in known)):
        pages.setdefault(os.path.realpath(page.store), page)
    return list(pages.values())


@contextmanager
def unless_faulty(index: Index) -> Iterator[None]:
    """One page that cannot be changed does not keep the others from it."""
    try:
        yield
    except FileFault as fault:
        index.remark(f"{fault}; when that is mended, retract again")


def erase_traces(index: Index, gone: list[tuple[str, Lesson]], runs: set[RunId]) -> None:
    """All that may quote these runs, or these lessons. Each lesson comes after the id of the page that it was on."""
    lessons, home = [lesson for _, lesson in gone], index.settings.home
    taught_by = {full_name(run, lesson, page) for page, lesson in gone for run in lesson.runs}
    for page in pages_everywhere(index) if gone else ():
        with unless_faulty(index):
            _clear_conclusions(page, index.settings, lessons, taught_by)
    for iteration in noted_results(index.settings):  # Each goes whole, since its totals and notes quote every eval.
        if any(_is_drafted_from(task, runs, lessons) for task in iteration.glob("*/eval_metadata.json")):
            remove_tree(iteration)
            index.remark(f"{iteration} held evals that were drafted from it, so it is erased too")
    for folder in (home / "pages", home / "drafts", home / UNDO_FOLDER, *home.glob("safety/*/conflicts")):
        remove_tree(folder)
    (home / "history").unlink(missing_ok=True)  # What was typed at the prompt of `wb run`.
    index.purge()


def _clear_conclusions(page: Place, settings: Settings, lessons: list[Lesson], taught_by: set[RunId]) -> None:
    """Of the runs that taught these lessons, which may put them in other words, and of any run that quotes them."""
    own = {run.local for run in taught_by if run.skill == page.id}
    text = text_or_nothing(page.wiki)
    if any(run in text for run in own) or quotes(text.replace("\\", ""), lessons):
        edit_wiki(page, settings, partial(_blank, lessons=lessons, own=own))
    for run, folder in runs_under(str(page.raw)).items() if is_inside(page.raw, page.store) else ():
        if verdict := read_verdict(folder):
            said = [verdict.topic, verdict.conclusion, *(remark.text for remark in verdict.noticed)]
            if run in own or quotes("\n".join(said), lessons):
                write_verdict(Path(folder), verdict._replace(topic="", conclusion="", noticed=()))


def _is_drafted_from(metadata: Path, runs: set[RunId], lessons: list[Lesson]) -> bool:
    with suppress(ValueError, LookupError, TypeError):
        task = json.loads(text_or_nothing(metadata))
        return task["eval_name"] in runs or quotes("\n".join(task["assertions"]), lessons)
    return False


def _blank(draft: Draft, lessons: list[Lesson], own: set[RunId]) -> None:
    moved = {(lesson.replaces, lesson.text) for lesson in lessons}  # Each left a struck line where it had been.
    leave(draft, [old for old in draft.lessons.values() if old.retired and (old.id, old.text) in moved])
    blank_rows(draft, (run for run in draft.rows if run in own or quotes(" ".join(draft.cells(run) or ()), lessons)))


def _runs_near(run: Run, page: Place) -> Iterator[Run]:
    with suppress(OverflowError):
        days = {str((run.instant + timedelta(days=offset)).date()) for offset in (-1, 0, 1)}
        for day in (day for day in dated_folders(str(page.raw)) if day.name in days):
            for name, folder in runs_of(day).items():
                with suppress(FileFault):
                    yield read_run(name, folder)


def _are_twins(run: Run, other: Run) -> bool:
    """A captured request is the prompt, then the skill's own arguments as another paragraph."""
    prompt, other_prompt = (one.input.partition("\n\n")[0] for one in (run, other))
    if not (run.captured or other.captured) or prompt != other_prompt:
        return False
    gap = abs(run.instant - other.instant)
    if run.summary and run.summary == other.summary and (prompt or gap <= _SOON):
        return gap <= _ONE_TURN or len(prompt) >= _SHORT_REQUEST
    return bool(prompt) and gap <= (_SOON if len(prompt) < _SHORT_REQUEST else _ONE_TURN)
