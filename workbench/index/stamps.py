"""Telling whether a file has changed from its stats alone."""

from __future__ import annotations

import json
import os
import time
from collections.abc import Iterable

from workbench.base.stamps import ABSENT, stamp, time_of
from workbench.skills.locate import Place, page_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

UNKNOWN = -1


def stamp_all(paths: list[str]) -> list[int]:
    """Most of a command's time in a large library is spent here, so the loop runs in C."""
    stamps: list[int] = []
    rest = map(time_of, map(os.stat, paths))
    while len(stamps) < len(paths):
        try:
            stamps.extend(rest)
        except OSError:
            stamps.append(ABSENT)
    return stamps


def settled_stamp(path: str) -> int:
    """The stamp to remember, taken before the file is read.

    A second edit within one tick of the file system's clock would leave the stats as they are, so a file that has
    only just changed is remembered as unknown and read once more.
    """
    value = stamp(path)
    tick = 20_000_000 if value % 10_000_000 else 2_000_000_000
    return UNKNOWN if abs(time.time_ns() - value) < tick else value


def source_stamps(place: Place, name: str) -> dict[str, int]:
    """For the file of this name in each folder that a skill's knowledge is read from. Where there is none yet, the
    folder is watched for it, since it may come in any letter case."""
    folders = {source: settled_stamp(source) for source in place.sources}
    pages = {source: str(page_in(source, name)) for source in place.sources}
    return dict(
        (page, settled_stamp(page)) if os.path.lexists(page) else (source, folders[source])
        for source, page in pages.items()
    )


def changed(db: sqlite3.Connection, aspect: str, skills: Iterable[int] | None = None) -> list[tuple[int, str]]:
    """The skill and path of each watched file that is not as it was."""
    only = "" if skills is None else f" AND skill IN ({','.join(map(str, skills))})"
    watched = f"FROM watched WHERE aspect = ?{only}"
    # Nearly always nothing has changed, and that is told from two strings sooner than from rows.
    # The separator is not NUL, at which SQLite before 3.37 cuts the string.
    query = f"SELECT group_concat(path, char(1)), json_group_array(stamp) {watched}"
    joined_paths, joined_stamps = db.execute(query, (aspect,)).fetchone()
    if not (known_stamps := json.loads(joined_stamps)):
        return []
    paths = joined_paths.split("\1")
    now = stamp_all(paths)
    if now == known_stamps:
        return []
    by_path = dict(zip(paths, now, strict=True))
    rows = db.execute(f"SELECT skill, path, stamp {watched}", (aspect,))
    return [(skill, path) for skill, path, known in rows if by_path.get(path) != known]


def watch(db: sqlite3.Connection, aspect: str, skill: int, stamps: dict[str, int]) -> None:
    db.execute("DELETE FROM watched WHERE aspect = ? AND skill = ?", (aspect, skill))
    db.executemany("INSERT INTO watched VALUES (?, ?, ?, ?)", [(aspect, skill, *entry) for entry in stamps.items()])
