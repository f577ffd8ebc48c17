"""Reading a skill's runs into the index, at a cost that follows what changed and not how many there are.

wb touches raw/ and the day's folder whenever it adds to them. So raw/ is watched, only the days that changed are
listed, and only their changed runs are read. Runs made by hand may be edited, so their files are watched as well.
"""

import json
import os
import sqlite3
from collections.abc import Callable
from contextlib import suppress

from workbench.base.dates import utc_stamp
from workbench.base.errors import Diagnostic
from workbench.base.files import FileFault
from workbench.base.settings import Settings
from workbench.base.stamps import stamp
from workbench.index.database import Database, listed
from workbench.index.stamps import UNKNOWN, changed, settled_stamp, source_stamps, stamp_all
from workbench.ranking import skills
from workbench.skills.locate import Place
from workbench.store.refs import id_of
from workbench.store.runs import Run, RunId, dated_folders, raw_folders, read_run, runs_of, secretly_named
from workbench.store.verdicts import Verdict, read_verdict

MAX_REQUEST = 2000
_RETRACTIONS = ""  # The row of `days` that counts retracted runs: when that changes, every day is listed again.
_LATEST = 500
# Each with its column for the run.
_RUN_TABLES = dict.fromkeys(("runs", "run_facts"), "id")
_RUN_TABLES |= dict.fromkeys(("run_files", "run_counts", "run_errors", "verdicts"), "run")
_HAND_MADE = ("", "input.md", "summary.md")


def read_runs(db: sqlite3.Connection, place: Place, settings: Settings) -> tuple[dict[str, int], list[Diagnostic]]:
    key, stamps = (place.number,), source_stamps(place, "raw")
    before = dict(db.execute("SELECT path, stamp FROM days WHERE skill = ?", key))
    days = {day.path: day for raw in raw_folders(place) for day in dated_folders(raw)}
    retracted = _retracted_keys(place) if days else set()
    now = {path: settled_stamp(path) for path in days}
    if before.pop(_RETRACTIONS, 0) != len(retracted):
        before = dict.fromkeys(before, UNKNOWN)
        db.execute("REPLACE INTO days VALUES (?, ?, ?)", (place.number, _RETRACTIONS, len(retracted)))
    edited = {os.path.dirname(path) for _, path in changed(db, "runs", key)}
    stale = {path for path in now if now[path] == UNKNOWN or now[path] != before.get(path) or path in edited}

    query = "SELECT id, stamp FROM runs WHERE skill = ? AND day = ?"
    again = stale | (before.keys() - now.keys())
    known = {run: value for day in again for run, value in db.execute(query, (place.number, day))}
    found = {run: at for path in stale for run, at in runs_of(days[path]).items() if RunId(run).key not in retracted}
    unread = [run for run, folder in found.items() if known.get(run) != _run_stamp(run, folder, stamp)]
    gone = [(place.number, run) for run in {*known.keys() - found.keys(), *unread}]
    for table, column in _RUN_TABLES.items():
        db.executemany(f"DELETE FROM {table} WHERE skill = ? AND {column} = ?", gone)
    for run in unread:
        _put_run(db, place, run, found[run])
    if gone:
        skills.put_requests(db, place.number)
    db.executemany("DELETE FROM days WHERE skill = ? AND path = ?", [(place.number, path) for path in again])
    db.executemany("INSERT INTO days VALUES (?, ?, ?)", [(place.number, path, now[path]) for path in stale])

    # A day with no run of wb's is a person's, finished or not.
    query = "SELECT id FROM runs WHERE skill = ? AND day = ? ORDER BY id LIMIT 1"
    for path in days:
        (first,) = db.execute(query, (place.number, path)).fetchone() or [""]
        if RunId(first).by_hand:
            stamps |= {file: settled_stamp(file) for file in (os.path.join(path, name) for name in _HAND_MADE)}
    faults = db.execute("SELECT fault FROM runs WHERE skill = ? AND fault != ''", key)
    problems = [Diagnostic(*json.loads(fault)) for (fault,) in faults]
    message = "has a run whose folder's name holds a secret; rename it"
    return stamps, problems + [
        Diagnostic(raw, 0, "error", message) for raw in raw_folders(place) if secretly_named(raw)
    ]


def mark_changed_runs(index: Database, numbers: list[int] | None) -> set[int]:
    """Look at every day and run of all skills, or at every day and the latest runs of these.

    Returns the skills whose runs must be read again.
    """
    only = "" if numbers is None else f" AND skill IN {listed(numbers)}"
    folder = "day || substr(id, instr(id, '/'))"
    latest = "" if numbers is None else f"{only} ORDER BY id DESC LIMIT {_LATEST * len(numbers)}"
    rows = index.db.execute(f"SELECT skill, day, {folder}, stamp FROM runs WHERE instr(id, '/'){latest}")
    watched = [*rows, *index.db.execute(f"SELECT skill, path, path, stamp FROM days WHERE path != ''{only}")]
    now = stamp_all([path for _, _, path, _ in watched])
    stale = {(skill, day) for (skill, day, _, known), value in zip(watched, now, strict=True) if value != known}
    if stale:
        with index.writing() as db:
            db.executemany(f"UPDATE days SET stamp = {UNKNOWN} WHERE skill = ? AND path = ?", stale)
    return {skill for skill, _ in stale}


def _retracted_keys(place: Place) -> set[str]:
    from workbench.store.wiki.page import read_retractions

    with suppress(FileFault):
        return {stone.id for stone in read_retractions(place).tombstones if stone.kind == "run"}
    return set()


def _run_stamp(run_id: str, folder: str, take: Callable[[str], int]) -> int:
    if not RunId(run_id).by_hand:
        return take(folder)
    parts = tuple(take(os.path.join(folder, name)) for name in _HAND_MADE)
    return UNKNOWN if UNKNOWN in parts else hash(parts)


def _put_counts(db: sqlite3.Connection, key: tuple[int, str], run: Run, verdict: Verdict | None) -> None:
    known = verdict or Verdict()
    lessons = map(len, (known.followed, known.ignored, known.wrong, run.injected))
    counts = (verdict is not None, known.corrected, known.repeated, *lessons, known.tokens)
    db.execute("INSERT INTO run_counts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*key, *counts))
    if run.errors:
        from workbench.index.tallies import error_keys

        db.executemany("INSERT INTO run_errors VALUES (?, ?, ?)", [(*key, error) for error in error_keys(run.errors)])


def _put_run(db: sqlite3.Connection, place: Place, run_id: str, folder: str) -> None:
    taken, fault = _run_stamp(run_id, folder, settled_stamp), ""
    try:
        run = read_run(run_id, folder)
    except FileFault as error:
        run, taken = Run(run_id, place.raw / run_id, RunId(run_id).day), UNKNOWN
        fault = json.dumps(Diagnostic(error.path, 0, "error", error.fault))
    day = folder if RunId(run_id).by_hand else os.path.dirname(folder)
    key, verdict = (place.number, run_id), read_verdict(folder)
    private_row = (verdict.follow_ups, verdict.offline) if verdict and run.captured else (None, None)
    state = (day, taken, len(run.follow_ups), fault, run.content, *private_row)
    db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*key, *state))
    facts = (run.time, run.outcome, run.project, run.origin, json.dumps(run.injected), run.input[:MAX_REQUEST])
    more = (run.project_key, run.provider, bool(verdict and verdict.corrected), verdict.topic if verdict else "")
    db.execute("INSERT INTO run_facts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*key, *facts, *more))
    _put_counts(db, key, run, verdict)
    if verdict:
        kinds = {"followed": verdict.followed, "ignored": verdict.ignored, "wrong": verdict.wrong}
        at = utc_stamp(run.instant)
        judged = [(*key, id_of(ref), kind, at) for kind, refs in kinds.items() for ref in refs]
        db.executemany("REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?)", judged)
    files = [(path, False) for path in run.files_read] + [(path, True) for path in run.files_written]
    # A relative path means one file only within its project.
    rows = [(place.number, run_id, p if os.path.isabs(p) else f"{run.project}/{p}", wrote) for p, wrote in files]
    db.executemany("REPLACE INTO run_files VALUES (?, ?, ?, ?)", rows)
