"""Finding every place where the text of a run or a lesson has been copied."""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

from workbench.base.files import FileFault, is_inside, text_or_nothing
from workbench.base.settings import Settings
from workbench.skills.locate import Place
from workbench.steering.withdrawing import blank_rows, quotes
from workbench.store.drafted import noted_results
from workbench.store.editing import edit_wiki
from workbench.store.moving import leave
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


def clear_conclusions(page: Place, settings: Settings, lessons: list[Lesson], taught_by: set[RunId]) -> None:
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


def erase_results(settings: Settings, runs: set[str], lessons: list[Lesson]) -> Iterator[Path]:
    """Each iteration with an eval drafted from these. It goes whole, since its totals and notes quote every eval."""

    def is_drafted_from_them(metadata: Path) -> bool:
        with suppress(ValueError, LookupError, TypeError):
            task = json.loads(text_or_nothing(metadata))
            return task["eval_name"] in runs or quotes("\n".join(task["assertions"]), lessons)
        return False

    for iteration in noted_results(settings):
        if any(map(is_drafted_from_them, iteration.glob("*/eval_metadata.json"))):
            remove_tree(iteration)
            yield iteration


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
