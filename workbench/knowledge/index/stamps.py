"""Telling whether a file has changed from its stats alone."""

import os
import sqlite3
import time
from collections.abc import Iterable

ABSENT = 0
UNKNOWN = -1


def stamp(path: str) -> int:
    try:
        status = os.stat(path)
    except OSError:
        return ABSENT
    return (status.st_mtime_ns + status.st_ctime_ns + status.st_size) & 0x3FFF_FFFF_FFFF_FFFF


def settled_stamp(path: str) -> int:
    """The stamp to remember, taken before the file is read.

    A second edit within one tick of the file system's clock would leave the stats as they are, so a file that has
    only just changed is remembered as unknown and read once more.
    """
    value = stamp(path)
    try:
        changed = os.stat(path).st_mtime_ns
    except OSError:
        return value
    tick = 20_000_000 if changed % 10_000_000 else 2_000_000_000
    return UNKNOWN if abs(time.time_ns() - changed) < tick else value


def changed(db: sqlite3.Connection, aspect: str, skills: Iterable[int] | None = None) -> list[tuple[int, str]]:
    """The skill and path of each watched file that is not as it was."""
    only = "" if skills is None else f" AND skill IN ({','.join(map(str, skills))})"
    rows = db.execute("SELECT skill, path, stamp FROM watched WHERE aspect = ?" + only, (aspect,)).fetchall()
    return [(skill, path) for skill, path, known in rows if known == UNKNOWN or stamp(path) != known]


def watch(db: sqlite3.Connection, aspect: str, skill: int, stamps: dict[str, int]) -> None:
    db.execute("DELETE FROM watched WHERE aspect = ? AND skill = ?", (aspect, skill))
    db.executemany("INSERT INTO watched VALUES (?, ?, ?, ?)", [(aspect, skill, *entry) for entry in stamps.items()])
