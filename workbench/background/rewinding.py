"""Dropping the runs and follow-ups of turns that the user took back, with whatever they have taught."""

import os
from pathlib import Path

from workbench.capture.open_run import OpenRun
from workbench.capture.saving import turn_key
from workbench.compiler.pages import Pages
from workbench.compiler.rebuilding import forget_runs, pages_taught_by, rebuildable
from workbench.index import Index
from workbench.skills.locate import Place
from workbench.steering.retraction import retract
from workbench.store import verdicts
from workbench.store.archive import source_key
from workbench.store.editing import skill_lock
from workbench.store.recording import recorded_sources
from workbench.store.runs import Run, note_change, read_run
from workbench.store.safety import SafetyCopy


def drop_archived(index: Index, place: Place, open_run: OpenRun, taken_back: set[str]) -> None:
    """`taken_back` has the ids of those turns. A run that loses a follow-up is compiled afresh."""
    if not (known := recorded_sources(place, index.settings).get(source_key(open_run.source))):
        return
    run = read_run(*known)
    folders = {run.path, SafetyCopy(place, index.settings).raw / run.id}
    if open_run.prompt_id in taken_back:
        _unlearn(index, place, run, folders)
        retract(index, place, run.id, erase=False)
        return
    numbers: list[int] = []
    for key in (key for prompt_id, key in open_run.archived if prompt_id in taken_back):
        same = [n for n, turn in enumerate(run.follow_ups, 1) if turn_key(turn.user) == key and n not in numbers]
        numbers += same[-1:]
    verdict = verdicts.read_verdict(run.path)
    if verdict and any(number <= verdict.follow_ups for number in numbers):
        _unlearn(index, place, run, folders)
    with skill_lock(place, index.settings):
        for folder in filter(os.path.isdir, folders):
            _remove_follow_ups(folder, numbers, len(run.follow_ups))


def _unlearn(index: Index, place: Place, run: Run, folders: set[Path]) -> None:
    """Unlike a retraction, this leaves the user free to teach the same again."""

    def forget(pages: Pages) -> None:
        forget_runs(rebuildable([run], pages, for_model=True), pages)

    if verdicts.read_verdict(run.path):
        reading = Pages(index, place)
        reading.saving(pages_taught_by([run], reading), forget)
        for folder in folders:
            (folder / verdicts.FILE).unlink(missing_ok=True)


def _remove_follow_ups(folder: Path, numbers: list[int], total: int) -> None:
    """The later ones move up."""
    paths = {number: folder / f"follow-up-{number}.md" for number in range(1, total + 1)}
    for number in numbers:
        paths[number].unlink(missing_ok=True)
    for new, path in enumerate([path for path in paths.values() if path.exists()], 1):
        path.replace(paths[new])
    note_change(folder)
