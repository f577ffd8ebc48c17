"""The first reading of many skills, shared among the processors.

Each worker runs the usual readers on its share, into a small index of its own, whose rows are then copied into the real
one. A share that fails, or that another process has started on meanwhile, is left to be read in the usual way.
"""

import os
import pickle
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from workbench import ranking
from workbench.base.settings import Settings
from workbench.index.database import SKILL_TABLES, create_tables, listed
from workbench.index.fresh import Index
from workbench.index.readers import READERS, read_into
from workbench.skills.locate import Place

MAX_WORKERS = 8
# A worker takes a while to start, and the index is locked while a share is copied.
SMALLEST_SHARE, LARGEST_SHARE = 100, 700
_WORKER = "import sys; sys.path[:] = sys.argv[1:]; from workbench.index.bulk import work; work()"


def read_in_bulk(index: Index) -> None:
    """Every aspect of the skills of which nothing has been read, if they are enough for two workers."""
    places = index.places(_unread(index))
    workers = min(processors(), MAX_WORKERS, len(places) // SMALLEST_SHARE)
    if workers < 2:
        return
    rounds = -(-len(places) // (workers * LARGEST_SHARE))
    size = -(-len(places) // (workers * rounds))
    shares = [places[start : start + size] for start in range(0, len(places), size)]
    skills = index.db.execute("SELECT * FROM skills").fetchall()
    pool = ThreadPoolExecutor(workers)
    try:
        with index.counting("Indexing", len(places)) as tell:
            tell(0)
            results = pool.map(partial(_have_read, index.settings, skills), shares)
            for number, (share, image) in enumerate(zip(shares, results, strict=True), 1):
                if image:
                    _copy(index, share, image)
                tell(min(number * size, len(places)))
    finally:
        pool.shutdown(cancel_futures=True)


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def work() -> None:
    """A worker: its job comes on stdin, and its index leaves on stdout."""
    import gc

    gc.disable()
    settings, skills, share = pickle.load(sys.stdin.buffer)
    db = sqlite3.connect(":memory:")
    create_tables(db)
    for table, columns in ranking.TERM_TABLES.items():  # Only the real index needs to search them.
        db.executescript(f"DROP TABLE {table}_counts; DROP TABLE {table}; CREATE TABLE {table} ({columns})")
    db.executemany(f"INSERT INTO skills VALUES ({', '.join('?' * len(skills[0]))})", skills)
    for aspect in reversed(READERS):  # Ranking then meets a skill's runs and cues before its text, and works once.
        for place in share:
            read_into(db, aspect, place, settings)
    db.commit()
    sys.stdout.buffer.write(db.serialize())


def _unread(index: Index) -> list[int]:
    """A new skill is watched under an empty path, for each aspect, until that is read."""
    query = f"""SELECT skill FROM watched WHERE aspect IN ({", ".join("?" * len(READERS))}) AND path = ''
        GROUP BY skill HAVING count(*) = {len(READERS)}"""
    return index.column(query, *READERS)


def _have_read(settings: Settings, skills: list[tuple[object, ...]], share: list[Place]) -> bytes:
    job = pickle.dumps((settings, skills, share))
    try:
        command = [sys.executable, "-P", "-c", _WORKER, *sys.path]
        return subprocess.run(command, input=job, capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return b""


def _copy(index: Index, share: list[Place], image: bytes) -> None:
    numbers = {place.number for place in share}
    index.db.execute("ATTACH ':memory:' AS share")
    try:
        index.db.deserialize(image, name="share")
        with index.writing() as db:
            if not numbers.issubset(_unread(index)):
                return
            # Each worker numbers its lessons from 1.
            (last,) = index.column("SELECT coalesce(max(number), 0) FROM main.lessons")
            for table, column in (("lessons", "number"), ("lesson_terms", "rowid")):
                db.execute(f"UPDATE share.{table} SET {column} = -{column} - ?", (last,))
                db.execute(f"UPDATE share.{table} SET {column} = -{column}")
            db.execute(f"DELETE FROM main.watched WHERE path = '' AND skill IN {listed(numbers)}")
            for table in ("watched", *SKILL_TABLES, *ranking.SKILL_TABLES):
                db.execute(f"INSERT INTO main.{table} SELECT * FROM share.{table}")
            for table, columns in ranking.TERM_TABLES.items():
                db.execute(f"INSERT INTO main.{table} (rowid, {columns}) SELECT rowid, * FROM share.{table}")
    finally:
        index.db.execute("DETACH share")
