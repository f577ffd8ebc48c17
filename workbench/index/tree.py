"""Keeping the index's list of skills in step with the folders, listing only those that changed."""

import marshal
import os
import sqlite3
from collections.abc import Sequence

from workbench.base.settings import Settings
from workbench.base.text import fold
from workbench.index.database import SKILL_TABLES
from workbench.index.stamps import UNKNOWN, settled_stamp, watch
from workbench.ranking import lessons, skills
from workbench.skills.finding import find_skills
from workbench.skills.locate import Listing, Place, list_folder
from workbench.skills.roots import Root

FILE_ASPECTS = ("text", "meta", "wiki", "runs")


def update_tree(
    db: sqlite3.Connection, roots: Sequence[Root], settings: Settings, stale: list[str], team: dict[str, str]
) -> None:
    """Saving a file changes its folder's time but not its listing, and then nothing more is done."""
    fresh = {path: (settled_stamp(path), list_folder(path)) for path in stale}
    if fresh and all(_stored(db, path) == listing for path, (_, listing) in fresh.items()):
        update = "UPDATE watched SET stamp = ? WHERE aspect IN ('shelves', 'folders') AND skill = 0 AND path = ?"
        db.executemany(update, [(stamp, path) for path, (stamp, _) in fresh.items()])
        return

    query = "SELECT path, stamp, listing FROM watched JOIN listings USING (path) WHERE aspect IN ('shelves', 'folders')"
    known = {path: (stamp, Listing(*marshal.loads(blob))) for path, stamp, blob in db.execute(query)}
    visited: dict[str, dict[str, int]] = {"shelves": {}, "folders": {}}

    def look(path: str, within_a_skill: bool) -> Listing:
        if path not in known and path not in fresh:
            fresh[path] = (settled_stamp(path), list_folder(path))
        stamp, listing = fresh.get(path) or known[path]
        visited["folders" if within_a_skill or listing.is_skill else "shelves"][path] = stamp
        return listing

    places = find_skills(roots, settings, look, team)
    for aspect, stamps in visited.items():
        watch(db, aspect, 0, stamps)
    gone = known.keys() - visited["shelves"].keys() - visited["folders"].keys()
    db.executemany("DELETE FROM listings WHERE path = ?", [(path,) for path in gone])
    db.executemany("REPLACE INTO listings VALUES (?, ?)", [(p, marshal.dumps(tuple(v[1]))) for p, v in fresh.items()])
    _update_skills(db, places)


def _stored(db: sqlite3.Connection, path: str) -> Listing | None:
    row = db.execute("SELECT listing FROM listings WHERE path = ?", (path,)).fetchone()
    return Listing(*marshal.loads(row[0])) if row else None


def _update_skills(db: sqlite3.Connection, places: list[Place]) -> None:
    db.execute("DELETE FROM shadowed")
    db.executemany("INSERT INTO shadowed VALUES (?, ?)", [(p.id, p.folder) for p in places if p.shadowed])
    rows = db.execute("SELECT number, id, folder, store, root, rel, plugin FROM skills")
    known = {Place(*where): number for number, *where in rows}
    wanted = dict.fromkeys(place for place in places if not place.shadowed)
    for gone in known.keys() - wanted:
        _remove_skill(db, known[gone])
    unread = [_add_skill(db, place) for place in wanted if place not in known]
    marks = [(aspect, number, UNKNOWN) for aspect in FILE_ASPECTS for number in unread]
    db.executemany("INSERT INTO watched VALUES (?, ?, '', ?)", marks)


def _add_skill(db: sqlite3.Connection, place: Place) -> int | None:
    """Returns its number."""
    where = (place.id, place.folder, place.store, place.root, place.rel, place.plugin)
    names = (fold(place.id), fold(os.path.basename(place.folder)))
    return db.execute("INSERT INTO skills VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", (*where, *names)).lastrowid


def _remove_skill(db: sqlite3.Connection, number: int) -> None:
    skills.drop(db, number)
    for (lesson,) in db.execute("SELECT number FROM lessons WHERE skill = ?", (number,)).fetchall():
        lessons.drop(db, lesson)
    for table in SKILL_TABLES:
        db.execute(f"DELETE FROM {table} WHERE skill = ?", (number,))
    for aspect in FILE_ASPECTS:
        watch(db, aspect, number, {})
    db.execute("DELETE FROM skills WHERE number = ?", (number,))
