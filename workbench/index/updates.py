"""Knowing, for the price of one stat, that nothing has happened to a skill since it was last looked after."""

import os

from workbench.base.stamps import stamp
from workbench.index import Index, healing
from workbench.index.stamps import settled_stamp, watch
from workbench.skills.locate import Place

ASPECT = "looked after"


@healing
def may_have_changed(index: Index, place: Place) -> bool:
    """Whatever replaces, moves or renames a skill gives its SKILL.md another path or another stamp."""
    query = "SELECT path, stamp FROM watched WHERE aspect = ? AND skill = ?"
    path, known = index.db.execute(query, (ASPECT, place.number)).fetchone() or ("", 0)
    return os.path.dirname(path) != place.folder or stamp(path) != known


@healing
def note_looked_after(index: Index, skill_files: dict[int, str]) -> None:
    """Takes each skill's SKILL.md, by the skill's number."""
    with index.writing() as db:
        for number, path in skill_files.items():
            watch(db, ASPECT, number, {path: settled_stamp(path)})
