"""The first reading of many skills, shared among the processors.

Each worker runs the usual readers on its share, into a small index of its own, whose rows are then copied into the real
one. A share that another process has started on meanwhile is left to be read in the usual way.
"""

import sqlite3
from contextlib import closing
from functools import partial
from itertools import product

from workbench import ranking
from workbench.base.settings import Settings
from workbench.index.database import SKILL_TABLES, create_tables, insert, listed
from workbench.index.fresh import Index
from workbench.index.readers import READERS, read_into
from workbench.index.workers import in_shares, workers_for
from workbench.skills.locate import Place


def read_in_bulk(index: Index) -> None:
    """Every aspect of the skills of which nothing has been read, if they are enough for workers."""
    places = index.places(_unread(index.db))
    if not (workers_for(len(places)) and hasattr(index.db, "serialize")):  # SQLite before 3.36 may lack it.
        return
    work = partial(_read_share, index.settings, _list_of_skills(index))
    with index.counting("Indexing", len(places)) as tell:
        for share, image in in_shares(work, places, tell):
            _copy(index, share, image)
    # Each share left its own segment of every inverted list, and a query would look in them all.
    for table in ranking.TERM_TABLES:
        index.db.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")


def _list_of_skills(index: Index) -> bytes:
    """A database with only that table, in which a reader finds the skill of a run that a lesson cites."""
    rows = index.db.execute("SELECT id, folder, store, root, rel, number FROM skills")
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE skills (id, folder, store, root, rel, number)")
        insert(db, "skills", rows.fetchall())
        db.commit()
        return db.serialize()


def _read_share(settings: Settings, skills: bytes, share: list[Place]) -> bytes:
    with closing(sqlite3.connect(":memory:")) as db:
        create_tables(db)
        db.executescript("DROP TABLE skills; ATTACH ':memory:' AS library")
        db.deserialize(skills, name="library")
        for table, columns in ranking.TERM_TABLES.items():  # Only the real index needs to search them.
            db.executescript(f"DROP TABLE {table}_counts; DROP TABLE {table}; CREATE TABLE {table} ({columns})")
        for aspect in reversed(READERS):  # Ranking then meets a skill's runs and cues before its text, and works once.
            for place in share:
                read_into(db, aspect, place, settings)
        db.commit()
        return db.serialize()


def _unread(db: sqlite3.Connection, among: set[int] | None = None) -> set[int]:
    """A new skill is watched under an empty path, for each aspect, until that is read."""
    only = "" if among is None else f"AND skill IN {listed(among)}"
    query = f"""SELECT skill FROM main.watched WHERE aspect IN ({", ".join("?" * len(READERS))}) AND path = '' {only}
        GROUP BY skill HAVING count(*) = {len(READERS)}"""
    return {skill for (skill,) in db.execute(query, tuple(READERS))}


def _copy(index: Index, share: list[Place], image: bytes) -> None:
    numbers = {place.number for place in share}
    index.db.execute("ATTACH ':memory:' AS share")
    try:
        index.db.deserialize(image, name="share")
        with index.writing() as db:
            if _unread(db, numbers) != numbers:
                return
            # Each worker numbers its lessons from 1.
            (last,) = index.column("SELECT coalesce(max(number), 0) FROM main.lessons")
            db.execute("UPDATE share.lessons SET number = -number - ?", (last,))
            db.execute("UPDATE share.lessons SET number = -number")
            db.executemany("DELETE FROM main.watched WHERE aspect = ? AND skill = ?", product(READERS, numbers))
            for table in ("watched", *SKILL_TABLES, *ranking.SKILL_TABLES):
                db.execute(f"INSERT INTO main.{table} SELECT * FROM share.{table}")
            for table, columns in ranking.TERM_TABLES.items():
                rowid = f"rowid + {last}" if table == "lesson_terms" else "rowid"
                db.execute(f"INSERT INTO main.{table} (rowid, {columns}) SELECT {rowid}, * FROM share.{table}")
    finally:
        index.db.execute("DETACH share")
