"""Reading one aspect of one skill into the index.

Each reader returns the stamps to watch, taken before it read, and the problems that it met.
"""

import json
import marshal
import re
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING
from zlib import crc32

from workbench.base.errors import Diagnostic
from workbench.base.files import FileFault
from workbench.base.settings import Settings
from workbench.base.text import fold, is_chinese
from workbench.index.run_reader import MAX_REQUEST, read_runs
from workbench.index.stamps import settled_stamp, source_stamps, watch
from workbench.ranking import lessons, skills
from workbench.skills.locate import Place
from workbench.store.runs import RunId, read_run, run_folder

if TYPE_CHECKING:
    from workbench.store.wiki.lines import Lesson

Reading = tuple[dict[str, int], list[Diagnostic]]


def read_text(db: sqlite3.Connection, place: Place, settings: Settings) -> Reading:
    from workbench.base.secrets import redact
    from workbench.skills.catalogue import estimate_tokens
    from workbench.skills.mentions import mentioned_names
    from workbench.skills.parse import parse_skill, skill_file
    from workbench.skills.steps import without_steps

    path = str(skill_file(place.path))
    stamps = {path: settled_stamp(path)}
    skill = parse_skill(place.path, settings.max_skill_bytes, place.is_whole_plugin)
    tokens = estimate_tokens(skill.body)
    skill = skill._replace(description=redact(skill.description), body=redact(without_steps(skill.body)))
    head = (skill.name, fold(skill.name), skill.description, skill.status, skill.enabled, skill.model_invocable)
    more = (skill.fork, is_chinese(f"{skill.description}\n{skill.body}"), json.dumps(skill.requires), tokens)
    db.execute("REPLACE INTO heads VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (place.number, *head, *more))
    mentioned = mentioned_names(f"{skill.description}\n\n{skill.body}")
    _put_links(db, place, "text", mentioned | set(map(fold, skill.requires.skills)))
    skills.put_text(db, place, skill)
    return stamps, list(skill.diagnostics)


def read_meta(db: sqlite3.Connection, place: Place, settings: Settings) -> Reading:
    stamps, cues = source_stamps(place, "meta.md"), skills.cues_of(db, place.number)
    db.execute("DELETE FROM terms WHERE skill = ?", (place.number,))
    linked, problems = set[str](), []
    if not stamps.keys() <= set(place.sources):
        from workbench.skills import meta

        declared = meta.read_meta(place.meta)
        rows = [(place.number, field, fold(term), term) for field, terms in declared.terms.items() for term in terms]
        db.executemany("INSERT INTO terms VALUES (?, ?, ?, ?)", rows)
        linked, problems = {meta.linked_name(target) for _, target in declared.links}, declared.diagnostics
    _put_links(db, place, "meta", linked)
    if skills.cues_of(db, place.number) != cues:
        skills.put_requests(db, place.number)
    return stamps, problems


def read_wiki(db: sqlite3.Connection, place: Place, settings: Settings) -> Reading:
    from workbench.base.secrets import redact
    from workbench.skills.parse import skill_file
    from workbench.store.safety import SafetyCopy
    from workbench.store.wiki import page, promotion

    stamps = source_stamps(place, "wiki.md")
    if place.in_team:
        personal = str(SafetyCopy(place, settings).personal_wiki)
        stamps[personal] = settled_stamp(personal)
    try:
        texts = [SafetyCopy(place, settings).underlay(), page.read_page(place.wiki, place.root)]
        in_instructions = {}
        if not place.scope and any("promoted" in text or "wb retracted" in text for text in texts):
            path = str(skill_file(place.path))
            stamps[path] = settled_stamp(path)
            in_instructions = promotion.read_promoted_lines(place, settings.max_skill_bytes)
        checksum = crc32("\0".join([*texts, repr(in_instructions)]).encode())
        if db.execute("SELECT 1 FROM wikis WHERE skill = ? AND checksum = ?", (place.number, checksum)).fetchone():
            return stamps, []
        wiki = page.Wiki(texts[1], page.Wiki(texts[0]) if texts[0] else None)
        live, problems = promotion.as_served(wiki, in_instructions, place.id), wiki.diagnostics(place.wiki)
    except FileFault as error:
        wiki, live, problems = page.Wiki(""), [], [Diagnostic(error.path, 0, "error", error.fault)]
    rows = {run: tuple(row) for run, row in wiki.rows.items()}
    db.execute(
        "REPLACE INTO wikis VALUES (?, ?, ?)", (place.number, None if problems else checksum, marshal.dumps(rows))
    )

    columns = (
        "id, seen, last_seen, project, note, promoted, heading, text, runs, "
        "about, reach, basis, retaught, at, overrides, lineage, learned, cues"
    )
    known = {
        row[1:]: row[0] for row in db.execute(f"SELECT number, {columns} FROM lessons WHERE skill = {place.number}")
    }
    wanted = {
        (
            *(lesson.id, len(lesson.runs), lesson.last_seen, lesson.project, lesson.note, lesson.promoted),
            *(redact(lesson.heading), redact(lesson.text), json.dumps(lesson.runs)),
            *(lesson.skill, lesson.reach, lesson.basis, lesson.retaught, lesson.at),
            *_descent(lesson, wiki.lessons, is_private=bool(place.scope)),
            *(_learned_at(lesson, wiki.lessons), redact("\n".join(lesson.cues))),
        ): lesson
        for lesson in live
    }
    db.execute("DELETE FROM held WHERE skill = ?", (place.number,))
    for row in [row for row, lesson in wanted.items() if lesson.held]:
        is_overtaken = not wiki.lessons[wanted.pop(row).id].held
        db.execute(f"INSERT INTO held VALUES (NULL, ?, ?{', ?' * len(row)})", (place.number, *row, is_overtaken))
    for row in known.keys() - wanted:
        lessons.drop(db, known[row])
        db.execute("DELETE FROM lessons WHERE number = ?", (known[row],))
    origins: dict[RunId, str] = {}
    for row, lesson in wanted.items():
        if row not in known:
            added = db.execute(f"INSERT INTO lessons VALUES (NULL, ?{', ?' * len(row)})", (place.number, *row))
            cited = [RunId(run).with_skill(lesson.skill) for run in lesson.runs]
            telling = dict.fromkeys((*cited[:1], *cited[-3:]))
            origins |= {run: _origin(db, place, run) for run in telling if run not in origins}
            text = f"{row[6]} {row[7]}".strip()
            origin = "\n".join(origins[run] for run in telling)
            lessons.put(db, added.lastrowid or 0, place.number, text, row[-1], origin)
    lessons.put_page(db, place.number)
    return stamps, problems


READERS: dict[str, Callable[[sqlite3.Connection, Place, Settings], Reading]] = {
    "text": read_text,
    "meta": read_meta,
    "wiki": read_wiki,
    "runs": read_runs,
}


def read_into(db: sqlite3.Connection, aspect: str, place: Place, settings: Settings) -> None:
    stamps, problems = READERS[aspect](db, place, settings)
    watch(db, aspect, place.number, stamps)
    db.execute("DELETE FROM problems WHERE skill = ? AND aspect = ?", (place.number, aspect))
    db.executemany("INSERT INTO problems VALUES (?, ?, ?, ?, ?, ?)", [(place.number, aspect, *one) for one in problems])


def _learned_at(lesson: "Lesson", on_its_page: dict[str, "Lesson"]) -> str:
    """The local time of the first run that taught this wording, or else of when a person gave it."""
    earlier = on_its_page.get(lesson.replaces)
    inherited = earlier.runs if earlier and earlier.text != lesson.text else ()
    if first := RunId(min((run for run in lesson.runs if run not in inherited), default="")):
        return first.day if first.by_hand else f"{first.day}T{first.name.partition('-')[0]}"
    with suppress(ValueError, OverflowError):
        return f"{datetime.fromisoformat(lesson.at).astimezone():%Y-%m-%dT%H%M%S}"
    return ""


def _descent(lesson: "Lesson", on_its_page: dict[str, "Lesson"], is_private: bool) -> tuple[str, str]:
    """The id of the lesson on another page that a private one took the place of, and the ids of all its own forms.

    A warning about a line of SKILL.md has neither, so no exception hides it.
    """
    if lesson.id not in on_its_page or on_its_page[lesson.id].retired:
        return "", ""
    passed = {lesson.id}
    while lesson.replaces in on_its_page and lesson.replaces not in passed:
        lesson = on_its_page[lesson.replaces]
        passed.add(lesson.id)
    return lesson.replaces if is_private else "", " ".join(sorted(passed))


def _put_links(db: sqlite3.Connection, place: Place, aspect: str, targets: set[str]) -> None:
    db.execute("DELETE FROM links WHERE skill = ? AND aspect = ?", (place.number, aspect))
    rows = [(place.number, aspect, target, re.split("[/:]", target)[-1]) for target in targets if target]
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?)", rows)


def _origin(db: sqlite3.Connection, place: Place, run_id: RunId) -> str:
    """What a lesson's run was asked and which files it touched: words that a later task is likely to share."""
    if run_id.skill:
        row = db.execute("SELECT id, folder, store, root, rel FROM skills WHERE id = ?", (run_id.skill,)).fetchone()
        place = Place(*row) if row else place
    with suppress(FileFault):
        if folder := run_folder(place, run_id.local):
            run = read_run(run_id.local, folder)
            return "\n".join([run.input[:MAX_REQUEST], *run.files_read[:20], *run.files_written[:20]])
    return ""
