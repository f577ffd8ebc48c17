"""The index file: its tables, and getting past one that is missing, damaged, busy or from another version."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from functools import wraps

from workbench import ranking
from workbench.base.errors import WorkbenchError
from workbench.base.home import file_key
from workbench.base.settings import Settings

TYPE_CHECKING = False
if not TYPE_CHECKING:
    import _sqlite3 as sqlite3  # All that `sqlite3` adds is for dates, and loading those costs a tenth of a bare start.
else:
    import sqlite3
    from typing import Any, Concatenate, ParamSpec, TypeVar

    D = TypeVar("D", bound="Database")
    P = ParamSpec("P")
    R = TypeVar("R")

# Raise this when a table, or what a reader puts in one, changes.
VERSION = 27
# The folder, beside the index files, of what is laid out from them for recall.
RESERVES = "reserves"
# Private pages are numbered from here, far beyond any skill.
FIRST_PAGE = 1 << 40
UNUSED_DAYS = 60
LONG_WORK = 200
BRIEF_CACHE_PAGES = 64

SCHEMA = f"""
CREATE TABLE watched (aspect TEXT, skill INT, path TEXT, stamp INT, PRIMARY KEY (aspect, skill, path)) WITHOUT ROWID;
CREATE INDEX known_stale ON watched (aspect) WHERE stamp < 0;
CREATE TABLE listings (path TEXT PRIMARY KEY, listing BLOB) WITHOUT ROWID;
CREATE TABLE skills (number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT, folder TEXT, store TEXT, root TEXT, rel TEXT,
    plugin TEXT, key TEXT, base TEXT);
CREATE INDEX skills_by_key ON skills (key);
CREATE INDEX skills_by_id ON skills (id);
CREATE INDEX skills_by_root ON skills (root);
CREATE INDEX skills_by_base ON skills (base);
CREATE TABLE shadowed (id TEXT, folder TEXT);
CREATE TABLE heads (skill INTEGER PRIMARY KEY, name TEXT, alias TEXT, description TEXT, status TEXT, enabled INT,
    model_invocable INT, fork INT, chinese INT, requires TEXT, tokens INT);
CREATE INDEX heads_by_alias ON heads (alias);
CREATE TABLE problems (skill INT, aspect TEXT, path TEXT, line INT, severity TEXT, message TEXT);
CREATE INDEX problems_by_skill ON problems (skill, aspect);
CREATE TABLE terms (skill INT, field TEXT, term TEXT, written TEXT, PRIMARY KEY (skill, field, term)) WITHOUT ROWID;
CREATE INDEX terms_by_term ON terms (field, term);
CREATE TABLE links (skill INT, aspect TEXT, target TEXT, base TEXT, PRIMARY KEY (skill, aspect, target)) WITHOUT ROWID;
CREATE INDEX links_by_base ON links (base);
CREATE TABLE runs (skill INT, id TEXT, day TEXT, stamp INT, follow_ups INT, fault TEXT, content TEXT,
    compiled INT, offline INT, PRIMARY KEY (skill, id)) WITHOUT ROWID;
CREATE INDEX runs_by_day ON runs (skill, day, id, stamp);
CREATE TABLE days (skill INT, path TEXT, stamp INT, PRIMARY KEY (skill, path)) WITHOUT ROWID;
CREATE TABLE run_facts (skill INT, id TEXT, time TEXT, outcome TEXT, project TEXT, origin TEXT, injected TEXT,
    request TEXT, project_key TEXT, provider TEXT, corrected INT, topic TEXT, files TEXT, UNIQUE (skill, id));
CREATE TABLE verdicts (skill INT, run TEXT, lesson TEXT, kind TEXT, at TEXT, PRIMARY KEY (skill, run, lesson, kind))
    WITHOUT ROWID;
CREATE INDEX verdicts_by_lesson ON verdicts (lesson, kind, at);
CREATE TABLE run_counts (skill INT, run TEXT, judged INT, corrected INT, repeated INT, followed INT, ignored INT,
    wrong INT, told INT, tokens INT, PRIMARY KEY (skill, run)) WITHOUT ROWID;
CREATE TABLE run_errors (skill INT, run TEXT, error TEXT, PRIMARY KEY (skill, run, error)) WITHOUT ROWID;
CREATE TABLE run_files (skill INT, run TEXT, path TEXT, wrote INT, PRIMARY KEY (skill, run, path, wrote)) WITHOUT ROWID;
CREATE INDEX run_files_by_path ON run_files (path, wrote);
CREATE TABLE memos (skill INTEGER PRIMARY KEY, key TEXT, value BLOB);
CREATE TABLE wikis (skill INTEGER PRIMARY KEY, checksum INT, rows BLOB, contents BLOB);
CREATE TABLE lessons (number INTEGER PRIMARY KEY, skill INT, id TEXT, seen INT, last_seen TEXT, project TEXT,
    note INT, promoted INT, heading TEXT, text TEXT, runs TEXT, about TEXT, reach TEXT, basis TEXT, retaught INT,
    at TEXT, overrides TEXT, lineage TEXT, learned TEXT, cues TEXT, contested INT);
CREATE TABLE held AS SELECT *, 0 AS overtaken FROM lessons;
CREATE INDEX lessons_by_skill ON lessons (skill, number, project, promoted);
CREATE INDEX private_lessons ON lessons (skill, about, at, overrides) WHERE skill >= {FIRST_PAGE};
CREATE INDEX lessons_always_told ON lessons (skill, reach) WHERE reach != '' OR retaught;
CREATE INDEX lessons_by_project ON lessons (project) WHERE project != '';
CREATE TABLE pages (number INTEGER PRIMARY KEY, scope TEXT, folder TEXT UNIQUE);
"""
# The tables with a `skill` column, which lose their rows when a skill goes.
SKILL_TABLES = (
    "heads",
    "memos",
    "problems",
    "terms",
    "links",
    "runs",
    "days",
    "run_facts",
    "run_counts",
    "run_errors",
    "run_files",
    "verdicts",
    "wikis",
    "lessons",
    "held",
)

# SQLite's errors for a file that cannot be used just now, and those that it also gives for a faulty statement.
_UNAVAILABLE = ("SQLITE_BUSY", "SQLITE_LOCKED", "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANT")
_REFUSED = ("SQLITE_ERROR", "SQLITE_CONSTRAINT", "SQLITE_MISMATCH", "SQLITE_TOOBIG")


def listed(numbers: Iterable[int]) -> str:
    """What follows `IN`. There may be more numbers than a statement can have parameters."""
    return f"({','.join(map(str, numbers))})"


def insert(db: sqlite3.Connection, table: str, rows: Sequence[Sequence[object]]) -> None:
    """Each row has a value for every column, and takes the place of any with its key."""
    if rows:
        db.executemany(f"REPLACE INTO {table} VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)


def insert_row(db: sqlite3.Connection, table: str, /, **columns: object) -> None:
    insert(db, f"{table} ({', '.join(columns)})", [tuple(columns.values())])


class Database:
    """One connection, opened on first use. `identity` is whatever makes one index differ from another.

    It `is_brief` in a process that ends within a moment, so that all it asks counts as one query.
    """

    def __init__(self, settings: Settings, identity: str, patience: float, is_brief: bool = False) -> None:
        self.settings, self.patience, self.is_brief = settings, patience, is_brief
        name = identity.encode("utf-8", "replace")
        self.file: str | None = settings.in_home("index", f"{file_key(name)}.sqlite")
        self._read_only: str | None = None  # The file, if memory is to start as a copy of it.
        self.depth = 0
        self._worked_out: dict[str, Any] = {}
        # Given a label, opens a function to be told the work done and the total. It is used only for long work.
        self.progress: Callable[[str], AbstractContextManager[Callable[[int, int], None]]] | None = None
        self._connection: sqlite3.Connection | None = None

    @property
    def db(self) -> sqlite3.Connection:
        if self._connection is None:
            self._open()
        assert self._connection is not None
        return self._connection

    @contextmanager
    def counting(self, label: str, total: int) -> Iterator[Callable[[int], None]]:
        """Gives a function to be told how many of `total` skills are done."""
        if not self.progress or total < LONG_WORK:
            yield lambda _: None
            return
        with self.progress(label) as tell:
            yield lambda done: tell(done, total)

    def once(self, subject: str, work: Callable[[], R]) -> R:
        """It is worked out once in a query, and afresh for the next, or when the index has been written to."""
        if not (self.depth or self.is_brief):
            return work()
        if subject not in self._worked_out:
            self._worked_out[subject] = work()
        answer: R = self._worked_out[subject]
        return answer

    def column(self, query: str, *values: object) -> list[Any]:
        return [value for (value,) in self.db.execute(query, values)]

    @contextmanager
    def reading(self) -> Iterator[None]:
        """For very many small queries and no change, since each would otherwise take and drop a lock."""
        self.db.execute("BEGIN")
        with self.db:
            yield

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        db = self.db
        db.execute("BEGIN IMMEDIATE")
        with db:
            yield db
        self._worked_out = {}

    def write_if_free(self, statement: str, *values: object) -> None:
        """For what only saves work next time, and so is not worth waiting or failing for."""
        self.db.execute("PRAGMA busy_timeout = 0")
        with suppress(sqlite3.OperationalError):
            self.db.execute(statement, values)
        self.db.execute(f"PRAGMA busy_timeout = {int(self.patience * 1000)}")

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection, self._worked_out = None, {}

    def recover(self, error: sqlite3.Error) -> None:
        """A damaged file is thrown away. One that is busy or cannot be written is left, and memory stands in.

        A statement that fails on a sound index is wb's own mistake, which no rebuild would mend: it is raised.
        """
        name = getattr(error, "sqlite_errorname", "")
        misused = isinstance(error, sqlite3.ProgrammingError | sqlite3.InterfaceError)
        if misused or (name.startswith(_REFUSED) and self._is_sound()):
            raise error
        self.close()
        if self.file and not name.startswith(_UNAVAILABLE):
            _remove(self.file)
        else:
            self._read_only = self.file if name.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")) else None
            self.file = None

    def _is_sound(self) -> bool:
        query = "SELECT sql FROM sqlite_master ORDER BY name"
        with closing(sqlite3.connect(":memory:")) as model, suppress(sqlite3.Error):
            create_tables(model)
            has_every_table = self.db.execute(query).fetchall() == model.execute(query).fetchall()
            return has_every_table and self.column("PRAGMA integrity_check(1)") == ["ok"]
        return False

    def purge(self) -> None:
        """Delete every index in the home, so that no erased text lingers in a free page."""
        self.close()
        for path in (self.settings.home / "index").glob("*.sqlite"):
            _remove(str(path))
            if path.exists():
                _empty(str(path))
        drop_reserves(self.settings)

    def _open(self) -> None:
        version = VERSION * 1000 + ranking.VERSION
        if self.file and not os.path.exists(self.file):
            self._make_room()
        db = self._connection = sqlite3.connect(
            self.file or ":memory:", timeout=self.patience, isolation_level=None, check_same_thread=False
        )
        if self._read_only:
            _copy(self._read_only, db)
            self._read_only = None
        db.execute("PRAGMA synchronous = OFF")
        if self.is_brief:  # It reads few pages twice, and memory that is reused is cheaper than new.
            db.execute(f"PRAGMA cache_size = {BRIEF_CACHE_PAGES}")
        found = db.execute("PRAGMA user_version").fetchone()[0]
        if found and found != version:
            raise sqlite3.DatabaseError("the index is from another version")
        if not found:
            db.execute("PRAGMA journal_mode = WAL")
            with self.writing():
                if not db.execute("PRAGMA user_version").fetchone()[0]:
                    create_tables(db)
                    db.execute(f"PRAGMA user_version = {version}")

    def _make_room(self) -> None:
        try:
            folder = self.settings.folder("index")
            for path in (*folder.glob("*.sqlite"), *folder.glob(f"{RESERVES}/*")):
                with suppress(FileNotFoundError):
                    if time.time() - path.stat().st_mtime > UNUSED_DAYS * 86400:
                        _remove(str(path))
        except OSError:
            self.file = None


def create_tables(db: sqlite3.Connection) -> None:
    try:
        for statement in (SCHEMA + ranking.SCHEMA).split(";\n"):
            db.execute(statement)
    except sqlite3.OperationalError as error:
        if "no such module" not in str(error):
            raise
        raise WorkbenchError(
            f"this Python's SQLite ({sqlite3.sqlite_version}) was built without FTS5, which wb's index needs; "
            "install wb with another Python, such as one from python.org or `uv python install`"
        ) from None


def _copy(file: str, memory: sqlite3.Connection) -> None:
    """So that a command in an agent's sandbox need not read every skill again. If it fails, memory stays empty."""
    from pathlib import Path

    with suppress(OSError, sqlite3.Error):
        # With no log beside it nobody is writing, and SQLite would otherwise want to make one.
        how = "mode=ro" if os.path.exists(f"{file}-wal") else "immutable=1"
        with closing(sqlite3.connect(f"{Path(file).as_uri()}?{how}", uri=True, timeout=1)) as source:
            source.execute("SELECT 1 FROM sqlite_master")  # Raises if it is busy, where a backup would wait for ever.
            source.backup(memory)


def drop_reserves(settings: Settings) -> None:
    """Each is laid out again when it is next needed."""
    for path in (settings.home / "index" / RESERVES).glob("*"):
        path.unlink(missing_ok=True)


def _remove(file: str) -> None:
    for suffix in ("-wal", "-shm", ""):
        with suppress(OSError):
            os.unlink(file + suffix)


def _empty(file: str) -> None:
    """Windows deletes no file that another process has open, as `wb mcp` may have. That process then heals."""
    script = """PRAGMA writable_schema = ON; DELETE FROM sqlite_master; PRAGMA writable_schema = RESET;
        PRAGMA user_version = 0; VACUUM"""
    with suppress(sqlite3.Error), closing(sqlite3.connect(file, timeout=10, isolation_level=None)) as db:
        db.executescript(script)
        is_busy, *_ = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if not is_busy:
            return
    raise WorkbenchError(f"{file}: is in use and may still hold erased text; stop other wb programs and delete it")


def healing(query: Callable[Concatenate[D, P], R]) -> Callable[Concatenate[D, P], R]:
    """Run `query` again on a rebuilt index if this one fails.

    The query must refresh what it reads, resolve its own skills, and change nothing outside the index.
    """

    @wraps(query)
    def attempt(index: D, /, *args: P.args, **kwargs: P.kwargs) -> R:
        index.depth += 1
        try:
            for _ in range(3 if index.depth == 1 else 0):
                try:
                    return query(index, *args, **kwargs)
                except sqlite3.Error as error:
                    index.recover(error)
            return query(index, *args, **kwargs)
        finally:
            index.depth -= 1
            if not (index.depth or index.is_brief):
                index._worked_out = {}

    return attempt
