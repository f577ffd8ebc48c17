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
from workbench.index.database import Database, drop_reserves, insert, insert_row, listed
from workbench.index.stamps import UNKNOWN, changed, settled_stamp, source_stamps, stamp_all
from workbench.ranking import skills
from workbench.skills.locate import Place
from workbench.store.refs import id_of
from workbench.store.runs import Run, RunId, dated_folders, raw_folders, read_run, run_folder, runs_of, secretly_named
from workbench.store.verdicts import Verdict, read_verdict

MAX_REQUEST = 2000
_MAX_FILES = 20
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
        insert_row(db, "days", skill=place.number, path=_RETRACTIONS, stamp=len(retracted))
    edited = {os.path.dirname(path) for _, path in changed(db, "runs", key)}
    stale = {path for path in now if now[path] == UNKNOWN or now[path] != before.get(path) or path in edited}

    query = "SELECT id, stamp FROM runs WHERE skill = ? AND day = ?"
    again = stale | (before.keys() - now.keys())
    known = {run: value for day in again for run, value in db.execute(query, (place.number, day))}
    found = {run: at for path in stale for run, at in runs_of(days[path]).items() if RunId(run).key not in retracted}
    unread = [run for run, folder in found.items() if known.get(run) != _run_stamp(run, folder, stamp)]
    gone = [(place.number, run) for run in {*known.keys() - found.keys(), *unread}]
    found_wrong = _found_wrong(db, place.number) if gone else []
    for table, column in _RUN_TABLES.items():
        db.executemany(f"DELETE FROM {table} WHERE skill = ? AND {column} = ?", gone)
    for run in unread:
        _put_run(db, place, RunId(run), found[run])
    if gone:
        skills.put_requests(db, place.number)
        if _found_wrong(db, place.number) != found_wrong:  # Such a lesson is not recalled, but its wiki is as it was.
            with suppress(OSError):
                drop_reserves(settings)
    db.executemany("DELETE FROM days WHERE skill = ? AND path = ?", [(place.number, path) for path in again])
    insert(db, "days", [(place.number, path, now[path]) for path in stale])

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


def origin_of(db: sqlite3.Connection, place: Place, run_id: RunId) -> str:
    """What a lesson's run was asked and which files it touched: words that a later task is likely to share."""
    if run_id.skill:
        query = "SELECT id, folder, store, root, rel, number FROM skills WHERE id = ?"
        for name, folder, store, root, rel, number in db.execute(query, (run_id.skill,)):
            place = Place(name, folder, store, root, rel, number=number)
    query = "SELECT day, stamp, request, files FROM runs JOIN run_facts USING (skill, id) WHERE skill = ? AND id = ?"
    for day, taken, request, files in db.execute(query, (place.number, run_id.local)):
        if taken == _run_stamp(run_id.local, day if run_id.by_hand else os.path.join(day, run_id.name), stamp):
            return f"{request}{files}"
    with suppress(FileFault):
        if folder := run_folder(place, run_id.local):
            run = read_run(run_id.local, folder)
            return f"{run.input[:MAX_REQUEST]}{_first_files(run)}"
    return ""


def _found_wrong(db: sqlite3.Connection, skill: int) -> list[tuple[str, str]]:
    return db.execute("SELECT run, lesson FROM verdicts WHERE skill = ? AND kind = 'wrong'", (skill,)).fetchall()


def _first_files(run: Run) -> str:
    return "".join(f"\n{path}" for path in (*run.files_read[:_MAX_FILES], *run.files_written[:_MAX_FILES]))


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


def _put_run(db: sqlite3.Connection, place: Place, run_id: RunId, folder: str) -> None:
    taken, fault = _run_stamp(run_id, folder, settled_stamp), ""
    try:
        run = read_run(run_id, folder)
    except FileFault as error:
        run, taken = Run(run_id, place.raw / run_id, run_id.day), UNKNOWN
        fault = json.dumps(Diagnostic(error.path, 0, "error", error.fault))
    verdict = read_verdict(folder)
    own_row = verdict if run.captured else None  # Any other run has its row in the wiki.
    insert_row(
        db,
        "runs",
        skill=place.number,
        id=run_id,
        day=folder if run_id.by_hand else os.path.dirname(folder),
        stamp=taken,
        follow_ups=len(run.follow_ups),
        fault=fault,
        content=run.content,
        compiled=own_row.follow_ups if own_row else None,
        offline=own_row.offline if own_row else None,
    )
    _put_facts(db, place.number, run, verdict or Verdict())
    _put_counts(db, place.number, run, verdict)


def _put_facts(db: sqlite3.Connection, skill: int, run: Run, verdict: Verdict) -> None:
    insert_row(
        db,
        "run_facts",
        skill=skill,
        id=run.id,
        time=run.time,
        outcome=run.outcome,
        project=run.project,
        origin=run.origin,
        injected=json.dumps(run.injected),
        request=run.input[:MAX_REQUEST],
        project_key=run.project_key,
        provider=run.provider,
        corrected=verdict.corrected,
        topic=verdict.topic,
        files=_first_files(run),
    )
    for wrote, paths in ((False, run.files_read), (True, run.files_written)):
        # A relative path means one file only within its project.
        whole = {path if os.path.isabs(path) else f"{run.project}/{path}" for path in paths}
        insert(db, "run_files", [(skill, run.id, path, wrote) for path in whole])
    if run.errors:
        from workbench.index.tallies import error_keys

        insert(db, "run_errors", [(skill, run.id, error) for error in error_keys(run.errors)])


def _put_counts(db: sqlite3.Connection, skill: int, run: Run, verdict: Verdict | None) -> None:
    known = verdict or Verdict()
    insert_row(
        db,
        "run_counts",
        skill=skill,
        run=run.id,
        judged=verdict is not None,
        corrected=known.corrected,
        repeated=known.repeated,
        followed=len(known.followed),
        ignored=len(known.ignored),
        wrong=len(known.wrong),
        told=len(run.injected),
        tokens=known.tokens,
    )
    if verdict:
        at, kinds = utc_stamp(run.instant), {"followed": known.followed, "ignored": known.ignored, "wrong": known.wrong}
        judged = {(skill, run.id, id_of(ref), kind, at) for kind, refs in kinds.items() for ref in refs}
        insert(db, "verdicts", list(judged))
