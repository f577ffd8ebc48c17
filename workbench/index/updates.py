"""Knowing, for the price of two stats, that nothing has happened to a skill since it was last looked after."""

import os

from workbench.base.stamps import stamp
from workbench.index import Index, healing
from workbench.index.stamps import settled_stamp, watch
from workbench.skills.locate import Place

ASPECT = "looked after"


@healing
def may_have_changed(index: Index, place: Place) -> bool:
    """Whatever replaces or moves a skill gives its SKILL.md another path or stamp. Git may take only its wiki."""
    query = "SELECT path, stamp FROM watched WHERE aspect = ? AND skill = ?"
    stamps = dict(index.db.execute(query, (ASPECT, place.number)))
    return place.folder not in map(os.path.dirname, stamps) or any(stamp(path) != stamps[path] for path in stamps)


@healing
def note_looked_after(index: Index, places: list[Place]) -> None:
    from workbench.store.sighting import skill_page

    with index.writing() as db:
        for place in places:
            files = map(str, (skill_page(place), place.wiki))
            watch(db, ASPECT, place.number, {path: settled_stamp(path) for path in files})
