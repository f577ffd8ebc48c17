"""Reading one aspect of one skill into the index.

Each reader returns the stamps to watch, taken before it read, and the problems that it met.
"""

import json
import marshal
import os
import re
import sqlite3
from collections.abc import Callable
from contextlib import suppress

from workbench.base.errors import Diagnostic
from workbench.base.files import FileFault
from workbench.base.settings import Settings
from workbench.base.text import fold, is_chinese
from workbench.knowledge.index.stamps import UNKNOWN, settled_stamp, stamp
from workbench.knowledge.ranking import lessons, skills
from workbench.knowledge.runs import Run, dated_folders, list_runs, raw_folders, read_run, run_folder
from workbench.skills.locate import Place

MAX_REQUEST = 2000
Reading = tuple[dict[str, int], list[Diagnostic]]


def read_text(db: sqlite3.Connection, place: Place, settings: Settings) -> Reading:
    from workbench.base.secrets import redact
    from workbench.knowledge.mentions import mentioned_names
    from workbench.skills.catalogue import estimate_tokens
    from workbench.skills.parse import parse_skill, skill_file

    path = str(skill_file(place.path))
    stamps = {path: settled_stamp(path)}
    skill = parse_skill(place.path, settings.max_skill_bytes)
    tokens = estimate_tokens(skill.body)
    skill = skill._replace(description=redact(skill.description), body=redact(skill.body))
    head = (skill.name, fold(skill.name), skill.description, skill.status, skill.enabled, skill.model_invocable)
    more = (skill.fork, is_chinese(f"{skill.description}\n{skill.body}"), json.dumps(skill.requires), tokens)
    db.execute("REPLACE INTO heads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (place.number, *head, *more))
    _put_links(db, place, "text", mentioned_names(f"{skill.description}\n\n{skill.body}"))
    skills.put_text(db, place, skill)
    return stamps, list(skill.diagnostics)


def read_meta(db: sqlite3.Connection, place: Place, settings: Settings) -> Reading:
    stamps = _stamps(place, "meta.md")
    db.execute("DELETE FROM terms WHERE skill = ?", (place.number,))
    if not any(stamps.values()):
        _put_links(db, place, "meta", set())
        return stamps, []
    from workbench.knowledge import meta

    declared = meta.read_meta(place.meta)
    rows = [(place.number, field, fold(term), term) for field, terms in declared.terms.items() for term in terms]
    db.executemany("INSERT INTO terms VALUES (?, ?, ?, ?)", rows)
    _put_links(db, place, "meta", {meta.linked_name(target) for _, target in declared.links})
    return stamps, declared.diagnostics


def read_wiki(db: sqlite3.Connection, place: Place, settings: Settings) -> Reading:
    from workbench.base.secrets import redact
    from workbench.knowledge.wiki import page

    stamps = _stamps(place, "wiki.md")
    try:
        wiki = page.read_wiki(place)
        problems = wiki.diagnostics(place.wiki)
    except FileFault as error:
        wiki, problems = page.Wiki(""), [Diagnostic(error.path, 0, "error", error.fault)]
    rows = {run: (row.follow_ups, row.offline) for run, row in wiki.rows.items()}
    db.execute("REPLACE INTO wikis VALUES (?, ?)", (place.number, marshal.dumps(rows)))

    columns = "id, seen, last_seen, project, note, promoted, heading, text, runs"
    known = {
        row[1:]: row[0] for row in db.execute(f"SELECT number, {columns} FROM lessons WHERE skill = {place.number}")
    }
    wanted = {
        (
            *(lesson.id, len(lesson.runs), lesson.last_seen, lesson.project, lesson.note, lesson.promoted),
            *(redact(lesson.heading), redact(lesson.text), json.dumps(lesson.runs)),
        ): lesson
        for lesson in wiki.live()
    }
    for row in known.keys() - wanted:
        lessons.drop(db, known[row])
        db.execute("DELETE FROM lessons WHERE number = ?", (known[row],))
    origins: dict[str, str] = {}
    for row, lesson in wanted.items():
        if row not in known:
            added = db.execute("INSERT INTO lessons VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (place.number, *row))
            telling = dict.fromkeys((*lesson.runs[:1], *lesson.runs[-3:]))
            origins |= {run: _origin(place, run) for run in telling if run not in origins}
            text = f"{row[6]} {row[7]}".strip()
            lessons.put(db, added.lastrowid or 0, place.number, text, "\n".join(origins[run] for run in telling))
    return stamps, problems


def read_runs(db: sqlite3.Connection, place: Place, settings: Settings) -> Reading:
    """wb touches raw/ whenever it adds to it, so only that and the runs made by hand are watched."""
    stamps = _stamps(place, "raw")
    found = _without_retracted(place, list_runs(place))
    for raw in raw_folders(place):
        for day in dated_folders(raw):
            by_hand = day.name in found
            if by_hand or len(day.name) > 10:
                names = ("", "input.md", "summary.md") if by_hand else ("",)
                stamps |= {path: settled_stamp(path) for path in (os.path.join(day.path, name) for name in names)}

    known = dict(db.execute("SELECT id, stamp FROM runs WHERE skill = ?", (place.number,)))
    stale = [run for run, folder in found.items() if known.get(run) != _run_stamp(run, folder, stamp)]
    removed = [(place.number, run) for run in known.keys() - found.keys() | known.keys() & stale]
    for table, column in (("runs", "id"), ("run_facts", "id"), ("run_files", "run")):
        db.executemany(f"DELETE FROM {table} WHERE skill = ? AND {column} = ?", removed)
    for run in stale:
        _put_run(db, place, run, found[run])
    if stale or removed:
        skills.put_requests(db, place.number)
    faults = db.execute("SELECT fault FROM runs WHERE skill = ? AND fault != ''", (place.number,))
    return stamps, [Diagnostic(*json.loads(fault)) for (fault,) in faults]


READERS: dict[str, Callable[[sqlite3.Connection, Place, Settings], Reading]] = {
    "text": read_text,
    "meta": read_meta,
    "wiki": read_wiki,
    "runs": read_runs,
}


def _stamps(place: Place, name: str) -> dict[str, int]:
    return {path: settled_stamp(path) for path in (os.path.join(source, name) for source in place.sources)}


def _put_links(db: sqlite3.Connection, place: Place, aspect: str, targets: set[str]) -> None:
    db.execute("DELETE FROM links WHERE skill = ? AND aspect = ?", (place.number, aspect))
    rows = [(place.number, aspect, target, re.split("[/:]", target)[-1]) for target in targets if target]
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", rows)


def _origin(place: Place, run_id: str) -> str:
    """What a lesson's run was asked and which files it touched: words that a later task is likely to share."""
    with suppress(FileFault):
        if folder := run_folder(place, run_id):
            run = read_run(run_id, folder)
            return "\n".join([run.input[:MAX_REQUEST], *run.files_read[:20], *run.files_written[:20]])
    return ""


def _without_retracted(place: Place, runs: dict[str, str]) -> dict[str, str]:
    from workbench.knowledge.wiki.page import read_retractions

    with suppress(FileFault):
        if runs and (wiki := read_retractions(place)).tombstones:
            return {run: folder for run, folder in runs.items() if not wiki.is_retracted(run)}
    return runs


def _run_stamp(run_id: str, folder: str, take: Callable[[str], int]) -> int:
    if "/" in run_id:
        return take(folder)
    parts = tuple(take(os.path.join(folder, name)) for name in ("", "input.md", "summary.md"))
    return UNKNOWN if UNKNOWN in parts else hash(parts)


def _put_run(db: sqlite3.Connection, place: Place, run_id: str, folder: str) -> None:
    taken, fault = _run_stamp(run_id, folder, settled_stamp), ""
    try:
        run = read_run(run_id, folder)
    except FileFault as error:
        run, taken = Run(run_id, place.raw / run_id, run_id[:10]), UNKNOWN
        fault = json.dumps(Diagnostic(error.path, 0, "error", error.fault))
    db.execute("INSERT INTO runs VALUES (?, ?, ?, ?, ?)", (place.number, run_id, taken, len(run.follow_ups), fault))
    facts = (run.time, run.outcome, run.project, run.origin, json.dumps(run.injected), run.input[:MAX_REQUEST])
    db.execute("INSERT INTO run_facts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (place.number, run_id, *facts))
    files = [(path, False) for path in run.files_read] + [(path, True) for path in run.files_written]
    # A relative path means one file only within its project.
    rows = [(place.number, run_id, p if os.path.isabs(p) else f"{run.project}/{p}", wrote) for p, wrote in files]
    db.executemany("REPLACE INTO run_files VALUES (?, ?, ?, ?)", rows)
