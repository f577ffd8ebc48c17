"""What is done for a skill unasked: its knowledge comes back after an update, and follows it when it moves."""

from contextlib import suppress

from workbench.base.errors import WorkbenchError
from workbench.index import Index
from workbench.index.updates import note_looked_after
from workbench.skills.locate import Place, kept_name
from workbench.steering.orphans import notices, orphans, predecessor
from workbench.steering.relinking import keep_in_project
from workbench.steering.restore import attach, restore
from workbench.store.conflicts import conflict_copies
from workbench.store.editing import edit_wiki
from workbench.store.remembered import Remembered, under_versions
from workbench.store.safety import SafetyCopy


def bring_back(index: Index, place: Place, gone: list[Remembered] | None = None) -> None:
    """`gone` is `orphans(index)`, for a caller that has many skills. It is kept current."""
    if place.in_team:  # What the user learned elsewhere is not poured into a repository.
        return
    gone = orphans(index) if gone is None else gone
    copy = SafetyCopy(place, index.settings)
    try:
        for version in under_versions(place, index.settings):
            attach(index, place, version)
        if old := predecessor(index, place, gone):
            attach(index, place, old, is_unasked=True)
            gone[:] = [one for one in gone if one != old]
            index.remark(f"{place.id} was {old.source}, and has kept what it learned there")
        elif copy.was_wiped_by_update(copy.vanished()) and (restored := restore(index, place, discard=False)):
            index.remark(f"{place.id} was replaced by an update; wb has brought back {restored.parts}")
        keep_in_project(index, place)
    except (OSError, WorkbenchError) as error:
        index.remark(f"{place.id}: what it learned could not be brought back: {error}")


def keep_all(index: Index) -> dict[str, list[str]]:
    """Look after every skill and bring its safety copy up to date. Returns what is still missing from which."""
    places, gone = index.all_places(), orphans(index)
    for place in places:
        bring_back(index, place.in_main_checkout, gone)
        if conflict_copies(place):
            with suppress(WorkbenchError):
                edit_wiki(place, index.settings, lambda _: None)
    losses = {place.id: lost for place in places if (lost := SafetyCopy(place, index.settings).keep(deep=True))}
    _note_settled(index, [place for place in places if place.id not in losses])
    return losses


def look_after(index: Index, place: Place) -> None:
    """Once its wiki has been written, so that the next hook need not. What is amiss is left for that hook to say."""
    bring_back(index, place.in_main_checkout)
    if not SafetyCopy(place, index.settings).vanished():
        _note_settled(index, [place])


def _note_settled(index: Index, places: list[Place]) -> None:
    note_looked_after(index, [place for place in places if kept_name(place) not in index.team.offers])


def orphan_notices(index: Index) -> list[str]:
    places, gone = index.all_places(), orphans(index)
    return notices(gone, [place for place in places if gone and not SafetyCopy(place, index.settings).seen().id])
