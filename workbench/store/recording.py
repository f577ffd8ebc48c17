"""Adding a run or a follow-up to a skill: once only, never one that was retracted, and with a safety copy."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, StrPath, is_inside
from workbench.base.settings import Settings
from workbench.skills.locate import Place
from workbench.store.archive import source_key, write_follow_up, write_run
from workbench.store.runs import FollowUp, Run, RunId, find_run, list_runs, read_run, runs_under
from workbench.store.safety import SafetyCopy
from workbench.store.trust import note_run


class Retracted(WorkbenchError):
    """The run was taken back, so it is not recorded again."""


def record(place: Place, settings: Settings, run: Run, when: datetime, attach: Sequence[StrPath], source: str) -> Run:
    copy = SafetyCopy(place, settings)
    if source:
        from workbench.store.editing import skill_lock

        with skill_lock(place, settings):
            if known := recorded_sources(place, settings).get(source_key(source)):
                return read_run(*known)
            if source_key(source) in retracted_sources(place, settings):
                raise Retracted(f"this run of {place.id} was retracted")
            run = write_run(place, settings, run, when, attach, source)
    else:
        run = write_run(place, settings, run, when, attach)
    copy.keep_runs([(run.id, run.path)])
    copy.keep()
    note_run(place, settings, RunId(run.id))
    return run


def record_follow_up(place: Place, settings: Settings, run_id: str, turn: FollowUp, number: int | None) -> bool:
    from workbench.store.editing import skill_lock

    with skill_lock(place, settings):
        if RunId(run_id).key in retracted_sources(place, settings):
            return False
        run = find_run(place, run_id)
        if not is_inside(run.path, place.store):
            raise FileFault(run.path, "is read-only; archive a new run instead")
        wrote = write_follow_up(run, number or len(run.follow_ups) + 1, turn)
        SafetyCopy(place, settings).keep_runs([(run.id, run.path)])
    return wrote


def recorded_sources(place: Place, settings: Settings) -> dict[str, tuple[str, str]]:
    """The id and folder of each standing run by its `source_key`, counting those that wait to be restored."""
    runs = runs_under(str(SafetyCopy(place, settings).raw)) | list_runs(place)
    retracted = retracted_sources(place, settings)
    return {key: (run, folder) for run, folder in runs.items() if (key := RunId(run).key) not in retracted}


def retracted_sources(place: Place, settings: Settings) -> set[str]:
    from workbench.store.wiki.page import read_retractions

    stones = SafetyCopy(place, settings).tombstones()
    with suppress(FileFault):
        stones |= read_retractions(place).tombstones
    return {stone.id for stone in stones if stone.kind == "run"}
