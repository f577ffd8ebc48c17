"""Reading a page's lessons into the index. Only those that have changed are made searchable again."""

import json
import marshal
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import cache, partial
from typing import NamedTuple
from zlib import crc32

from workbench.base.errors import Diagnostic
from workbench.base.files import FileFault
from workbench.base.settings import Settings
from workbench.index.contents import ListedLesson, listed_on
from workbench.index.database import insert, insert_row
from workbench.index.run_reader import origin_of
from workbench.index.stamps import settled_stamp, source_stamps
from workbench.ranking import lessons
from workbench.skills.locate import Place
from workbench.store.refs import first_id
from workbench.store.runs import RunId
from workbench.store.safety import SafetyCopy
from workbench.store.strays import deciding_files, strays
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.page import Wiki, read_page
from workbench.store.wiki.promotion import PromotedLine, as_served, is_in_force, read_promoted_lines
from workbench.store.wiki.reteaching import contested

_Redact = Callable[[str], str]


class _LessonRow(NamedTuple):
    """The columns of `lessons` and of `held`, after the number."""

    skill: int
    id: str
    seen: int
    last_seen: str
    project: str
    note: bool
    promoted: bool
    heading: str
    text: str
    runs: str
    about: str
    reach: str
    basis: str
    retaught: bool
    at: str
    overrides: str
    lineage: str
    learned: str
    cues: str
    contested: bool = False


def read_wiki(db: sqlite3.Connection, place: Place, settings: Settings) -> tuple[dict[str, int], list[Diagnostic]]:
    stamps, copy = source_stamps(place, "wiki.md"), SafetyCopy(place, settings)
    if place.in_team:
        stamps[str(copy.personal_wiki)] = settled_stamp(str(copy.personal_wiki))
    path, in_instructions = place.wiki, dict[str, PromotedLine]()
    try:
        beneath, own = copy.underlay(), read_page(path, place.root)
        if not place.scope and any("promoted" in text or "wb retracted" in text for text in (beneath, own)):
            from workbench.skills.parse import skill_file

            instructions = str(skill_file(place.path))
            stamps[instructions] = settled_stamp(instructions)
            in_instructions = read_promoted_lines(place, settings.max_skill_bytes)
        checksum = crc32("\0".join([beneath, own, repr(in_instructions)]).encode())
        if db.execute("SELECT 1 FROM wikis WHERE skill = ? AND checksum = ?", (place.number, checksum)).fetchone():
            return stamps, []
        wiki = Wiki(own, Wiki(beneath) if beneath else None)
        problems = wiki.diagnostics(path)
    except FileFault as error:
        wiki, in_instructions, problems = Wiki(""), {}, [Diagnostic(error.path, 0, "error", error.fault)]

    stored = db.execute(f"SELECT number, {', '.join(_LessonRow._fields)} FROM lessons WHERE skill = ?", (place.number,))
    numbers = {_LessonRow._make(row): number for number, *row in stored}
    redacted = _redactor(db, place, {row.cues for row in numbers})
    served = as_served(wiki, in_instructions, place.id)
    in_order = sorted(wiki.lessons.values(), key=lambda lesson: lesson.line)
    if only_in := strays(place, in_order, settings):
        stamps |= {file: settled_stamp(file) for file in deciding_files(place, only_in.values(), settings)}
        served, in_order = (
            [one._replace(project=only_in.get(one.id, one.project)) for one in listed] for listed in (served, in_order)
        )
    in_doubt = {one.id for pair in contested(wiki) for one in (pair.correction, pair.rival)}
    rows = {_row(one, place, wiki, redacted)._replace(contested=one.id in in_doubt): one for one in served}
    _put_lessons(db, place, wiki, numbers, rows)
    compiled = marshal.dumps({run: tuple(row) for run, row in wiki.rows.items()})
    contents = marshal.dumps([tuple(_listed(lesson, place, in_instructions, redacted)) for lesson in in_order])
    rests_on = None if problems or only_in else checksum
    insert_row(db, "wikis", skill=place.number, checksum=rests_on, rows=compiled, contents=contents)
    return stamps, problems


def _redactor(db: sqlite3.Connection, place: Place, clean: set[str]) -> _Redact:
    """A text that the index already has was redacted on its way in, so after an edit only what is new is searched."""
    clean = {"", *clean, *(text for one in listed_on(db, place.number) for text in (one.heading, one.text))}

    @cache
    def redacted(text: str) -> str:
        if text in clean:
            return text
        from workbench.base.secrets import redact

        return redact(text)

    return redacted


def _put_lessons(
    db: sqlite3.Connection, place: Place, wiki: Wiki, numbers: dict[_LessonRow, int], now: dict[_LessonRow, Lesson]
) -> None:
    """`numbers` has the rows that the index had."""
    db.execute("DELETE FROM held WHERE skill = ?", (place.number,))
    # One that is held though its line does not say so has been overtaken.
    insert(db, "held", [(None, *row, not wiki.lessons[one.id].held) for row, one in now.items() if one.held])
    wanted = {row: lesson for row, lesson in now.items() if not lesson.held}
    # Before any is dropped, so that a lesson that has changed has a higher number than it had.
    (first,) = db.execute("SELECT coalesce(max(number), 0) + 1 FROM lessons").fetchone()
    for row in numbers.keys() - wanted:
        lessons.drop(db, numbers[row])
        db.execute("DELETE FROM lessons WHERE number = ?", (numbers[row],))
    origin = cache(partial(origin_of, db, place))
    added = [row for row in wanted if row not in numbers]
    insert(db, "lessons", [(number, *row) for number, row in enumerate(added, first)])
    for number, row in enumerate(added, first):
        runs = wanted[row].runs
        telling = dict.fromkeys(RunId(run).with_skill(row.about) for run in (*runs[:1], *runs[-3:]))
        text = f"{row.heading} {row.text}".strip()
        lessons.put(db, number, place.number, text, row.cues, "\n".join(map(origin, telling)))
    lessons.put_page(db, place.number)


def _row(lesson: Lesson, place: Place, wiki: Wiki, redacted: _Redact) -> _LessonRow:
    # A warning about a line of SKILL.md has no forms, so no exception hides it.
    forms = wiki.forms(lesson) if lesson.id in wiki.lessons and not wiki.lessons[lesson.id].retired else []
    return _LessonRow(
        skill=place.number,
        id=lesson.id,
        seen=len(lesson.runs),
        last_seen=lesson.last_seen,
        project=lesson.project,
        note=lesson.note,
        promoted=lesson.promoted,
        heading=redacted(lesson.heading),
        text=redacted(lesson.text),
        runs=json.dumps(lesson.runs),
        about=lesson.skill,
        reach=lesson.reach,
        # What a person has reworded no longer rests on the run's word, and yields only to theirs.
        basis="user" if forms and wiki.lessons[lesson.id].by_hand and not lesson.note else lesson.basis,
        retaught=lesson.retaught,
        at=lesson.at,
        # A private lesson may have taken the place of one on another page.
        overrides=first_id(forms[-1].replaces) if forms and place.scope else "",
        lineage=" ".join(sorted(first_id(form.id) for form in forms)),
        learned=_learned_at(lesson, wiki.lessons),
        cues=redacted("\n".join(lesson.cues)),
    )


def _listed(lesson: Lesson, place: Place, in_instructions: dict[str, PromotedLine], redacted: _Redact) -> ListedLesson:
    if lesson.promoted and not place.scope:
        lesson = lesson._replace(promoted=is_in_force(lesson, in_instructions))
    heading, text = redacted(lesson.heading), redacted(lesson.text)
    return ListedLesson(lesson.id, lesson.about(place), heading, text, lesson.runs, lesson.state, lesson.project)


def _learned_at(lesson: Lesson, on_its_page: dict[str, Lesson]) -> str:
    """The local time of the first run that taught this wording, or else of when a person gave it."""
    earlier = on_its_page.get(lesson.replaces)
    inherited = earlier.runs if earlier and earlier.text != lesson.text else ()
    if first := RunId(min((run for run in lesson.runs if run not in inherited), default="")):
        return first.day if first.by_hand else f"{first.day}T{first.name.partition('-')[0]}"
    with suppress(ValueError, OverflowError):
        return f"{datetime.fromisoformat(lesson.at).astimezone():%Y-%m-%dT%H%M%S}"
    return ""
