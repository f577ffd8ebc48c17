"""A whole wiki, read: its lessons, its compiled runs and its retractions. Reading never raises on content."""

import os
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import chain
from pathlib import Path
from unicodedata import normalize

from workbench.agents.libraries import AGENT_FOLDERS
from workbench.base.errors import Diagnostic
from workbench.base.files import BOM, MAX_WIKI, FileFault, plain, read_exact
from workbench.base.text import digest, one_line, without_colours
from workbench.skills.locate import Place, page_in
from workbench.skills.repositories import check_page_link
from workbench.store.runs import RunId
from workbench.store.wiki.lines import Lesson, Row, Tombstone, join, lesson_id, parse_tombstone
from workbench.store.wiki.markup import spellings
from workbench.store.wiki.notes import Note, hidden_lines, read_notes, warns
from workbench.store.wiki.reading import WrittenLesson, find_records
from workbench.store.wiki.reteaching import taught_anew
from workbench.store.wiki.rivals import as_second_wording, overtaken, was_reworded_meanwhile
from workbench.store.wiki.rows import parse_row
from workbench.store.wiki.wording import as_sentences, loose_key, repeats_lost_text, wording_key

_AGENT_FILES = ("claude.md", "claude.local.md", "agents.md", "gemini.md", "skill.md", "readme.md")


class Wiki:
    """`lessons` holds live and retired lessons by id, and nothing that was retracted.

    `shipped` is the wiki that a read-only skill came with. It is read as part of this one and never written.
    """

    def __init__(self, text: str, shipped: "Wiki | None" = None) -> None:
        self.source = text
        self.separator = "\r" if "\r" in text and "\n" not in text else "\n"
        self.exact_lines = text.removeprefix(BOM).split(self.separator)
        self.lines = list(map(without_colours, self.exact_lines)) if "\x1b" in text else self.exact_lines
        self.rows: dict[str, Row] = dict(shipped.rows) if shipped else {}
        self.tombstones: set[Tombstone] = set(shipped.tombstones) if shipped else set()
        self.conflicts: list[int] = []
        # Where things stand on this page, as line numbers from 0.
        self.lesson_lines: dict[str, list[int]] = {}
        self.last_lines: dict[int, int] = {}  # By the first line of a lesson, which may be wrapped.
        self.row_lines: dict[str, list[int]] = {}
        self.tombstone_lines: list[int] = []
        self.notes: dict[str, list[Note]] = {}

        records, self.prose = self._read_own_lines()
        visible, self.hidden = hidden_lines(self.prose)
        self.retracted = {mark for stone in self.tombstones for mark in stone.marks}
        self.written: dict[str, Lesson] = dict(shipped.written) if shipped else {}
        records = [record for record in records if record.first not in self.hidden]
        self._add_notes(visible, {record.lesson.id for record in records})
        self._add_records(records)
        self.lessons = {name: standing for name, lesson in self.written.items() if (standing := self._standing(lesson))}
        self.taught_anew = taught_anew(self)
        self.lessons |= self.taught_anew

    def live(self) -> list[Lesson]:
        """One that a rival correction has overtaken is `held`, though its line does not say so."""
        lost = overtaken(self.lessons)
        return [one._replace(held=True) if one.id in lost else one for one in self.lessons.values() if not one.retired]

    def forms(self, lesson: Lesson) -> list[Lesson]:
        """The lesson, and then its earlier wordings on this page."""
        forms = {lesson.id: lesson}
        while (earlier := self.lessons.get(lesson.replaces)) and earlier.retired and earlier.id not in forms:
            forms[earlier.id] = lesson = earlier
        return list(forms.values())

    def has_retracted(self, name: str) -> bool:
        """Whether the lesson with this id has a tombstone. For a run, see `is_retracted`."""
        return f"lesson {name}" in self.retracted

    def has_had(self, name: str) -> bool:
        """Whether a lesson has this id, or had it until it was retracted."""
        return name in self.written or self.has_retracted(name)

    def is_retracted(self, run_id: str) -> bool:
        return bool(self.tombstones) and f"run {RunId(run_id).key}" in self.retracted

    def forbids(self, text: str, project: str = "") -> bool:
        """Whether `text` repeats a retracted lesson. `project` is the one that it is meant for, if any."""
        if not self.tombstones:
            return False
        if f"key {wording_key(text)}" in self.retracted:
            return True
        projects = {"", project, *self._projects}

        def was_retracted(wording: str, stones: Iterable[Tombstone]) -> bool:
            names = {_note_id(wording), *(lesson_id(wording, one) for one in projects)}
            return any(stone.key and stone.id.partition("-")[0] in names for stone in stones)

        if any(was_retracted(sentence, self.tombstones) for sentence in as_sentences(text)):
            return True
        # A format 1 tombstone's key fits a lesson's correction too, but its id is a digest of the lesson itself.
        if f"key {(key := loose_key(text))}" not in self.retracted:
            return False
        fitting = [stone for stone in self.tombstones if stone.key == key]
        return repeats_lost_text(text, lambda wording: was_retracted(wording, fitting))

    @cached_property
    def _projects(self) -> set[str]:
        return {lesson.project or lesson.salt for lesson in self.written.values()}

    def diagnostics(self, path: Path) -> list[Diagnostic]:
        message = "has git conflict markers; keep the lines of both sides and delete the markers"
        found = [Diagnostic(str(path), number + 1, "error", message) for number in self.conflicts]
        for name, numbers in self.lesson_lines.items() if self.tombstones else ():
            if name not in self.lessons and self.written[name].text and not self.written[name].note:
                message = (
                    f"a merge brought back a retracted line, which is not served; retract {name} again to remove it"
                )
                found.append(Diagnostic(str(path), numbers[0] + 1, "warning", message))
        return found

    def _add_notes(self, visible: str, recorded: set[str]) -> None:
        """The same words under another heading are another note. One that is struck out anywhere is out."""
        notes, with_codes = read_notes(visible), self._notes_with_codes(visible)
        struck = {(note.text, note.heading) for note in notes if note.struck}
        known = {name for name in (*recorded, *(stone.id for stone in self.tombstones)) if name.startswith("n")}
        for note in (note for note in notes if (note.text, note.heading) not in struck):
            # What wb has recorded about a note still holds after a formatter has changed its marks.
            earlier = map(one_line, chain(spellings(note.wrapped), with_codes.get(note.first, ()))) if known else ()
            named = (text for text in earlier if {_note_id(text), _note_id(f"{note.heading}\n{text}")} & known)
            name = _note_id(text := next(named, note.text))
            if name in self.notes and self.notes[name][0].heading != note.heading:
                name = _note_id(f"{note.heading}\n{text}")
            self.notes.setdefault(name, []).append(note)
            self.written.setdefault(name, Lesson(name, note.text, note=True, heading=note.heading, line=note.first + 1))

    def _notes_with_codes(self, visible: str) -> dict[int, list[str]]:
        """By their first line, with what a terminal's codes leave in them. An id may be a digest of that."""
        if self.lines is self.exact_lines:
            return {}
        lines = (exact if line else "" for line, exact in zip(visible.split("\n"), self.exact_lines, strict=False))
        return {note.first: [note.text] for note in read_notes("\n".join(lines))}

    def _add_records(self, records: list[WrittenLesson]) -> None:
        """Where two people have reworded one lesson differently, the second wording is a lesson of its own.

        So is a rewording of the line that someone else has meanwhile replaced.
        """
        versions: dict[str, list[Lesson]] = {}
        wordings: dict[str, str] = {}
        replaced = {record.lesson.replaces for record in records}
        retired = {one.id: one for one, *_ in records if one.retired and one.id in replaced}
        for lesson, first, last, named in records:
            if not named:
                lesson = lesson._replace(id=self._lost_id(lesson, versions))
            reworded = lesson.text and lesson.by_hand and lesson.id not in self.notes and not lesson.retired
            is_second = reworded and wordings.setdefault(lesson.id, lesson.text) != lesson.text
            if is_second or (reworded and lesson.id in retired and was_reworded_meanwhile(lesson, retired[lesson.id])):
                lesson = as_second_wording(lesson)
            underneath = [self.written[lesson.id]] if lesson.id in self.written else []
            versions.setdefault(lesson.id, underneath).append(lesson)
            self.lesson_lines.setdefault(lesson.id, []).append(first)
            self.last_lines[first] = last
        self.written |= {name: join(lessons) for name, lessons in versions.items()}

    def _lost_id(self, lesson: Lesson, above: dict[str, list[Lesson]]) -> str:
        """The id that a line had: a retired note's, or its text's, in the generation after any that it follows."""
        if lesson.retired and _note_id(lesson.text) in self.notes:
            return _note_id(lesson.text)

        def follows(old: Lesson) -> bool:
            return old.retired and (lesson.replaces != old.replaces or set(lesson.runs).isdisjoint(old.runs))

        name, generation = lesson.id, 1
        while any(map(follows, above.get(name, []))):
            generation += 1
            name = f"{lesson.id}-{generation}"
        return name

    def _standing(self, lesson: Lesson) -> Lesson | None:
        """The lesson without retracted evidence. A merge can bring a line back, but its tombstone still wins."""
        if not lesson.text:
            return None
        if not self.tombstones:
            return lesson
        runs = tuple(run for run in lesson.runs if not self.is_retracted(run))
        unfounded = lesson.runs and not (runs or lesson.note or lesson.dictated)
        is_banned = not lesson.vouched and self.forbids(sense(lesson), lesson.project)
        gone = unfounded or is_banned or self.has_retracted(lesson.id)
        return None if gone else lesson._replace(runs=runs)

    def _read_own_lines(self) -> tuple[list[WrittenLesson], str]:
        """wb's lines count wherever they are, even in an unclosed fence. Returns them, and the page without them."""
        records, rest, in_conflict = list(find_records(self.lines)), [], False
        taken = {number for record in records for number in range(record.first, record.last + 1)}
        for number, line in enumerate(self.lines):
            if number in taken:
                pass
            elif line.lstrip()[:1] == "|" and (found := parse_row(line)):
                run, row, is_own = found
                self.rows[run] = _furthest(self.rows[run], row) if run in self.rows else row
                self.row_lines.setdefault(run, []).append(number)
                if not is_own:  # A person's row may cite a run and be a note all the same.
                    rest.append(line.rstrip("\r"))
                    continue
            elif "<!-- wb " in line and (stone := parse_tombstone(line)):
                self.tombstones.add(stone)
                self.tombstone_lines.append(number)
            elif line.startswith(("<<<<<<<", ">>>>>>>")) and not line[7:8].strip():
                if not in_conflict:
                    self.conflicts.append(number)
                in_conflict = line[0] == "<"
            elif not in_conflict:
                rest.append(line.rstrip("\r"))
                continue
            rest.append("")
        return records, "\n".join(rest).rstrip("\n")


def sense(lesson: Lesson) -> str:
    """What is compared to find repeats. Under a heading such as "Never", a note says the opposite of its words."""
    return lesson.shown if lesson.heading and warns(lesson.heading) else lesson.text


def _note_id(text: str) -> str:
    return "n" + digest(normalize("NFC", text), 7)


def needs_compiling(row: Row | None, follow_ups: int, for_model: bool, content: str = "") -> bool:
    """`content` is the digest of a hand-written run as it is now. A row that has none cannot tell of an edit."""
    if row is None:
        return True
    edited = bool(content and row.content) and content != row.content
    return edited or row.follow_ups < follow_ups or (for_model and row.offline)


def _furthest(one: Row, other: Row) -> Row:
    return max(other, one, key=lambda row: (row.follow_ups, not row.offline, bool(row.content)))


def read_page(path: Path, library: str) -> str:
    """A wiki's exact text, or nothing if there is none.

    A link to a note elsewhere is followed. A third party's skill could as well link to a key file or to the
    agent's own instructions, to have them served or written to, so such targets are refused.
    """
    if path.is_symlink():
        check_page_link(path)
        target = Path(os.path.realpath(path))
        home = Path(os.path.realpath(library))
        hidden = any(p.name.startswith(".") and not home.is_relative_to(p) for p in (target, *target.parents))
        is_an_agents = not set(target.parts).isdisjoint(AGENT_FOLDERS)
        elsewhere = not target.is_relative_to(home) and (not target.exists() or is_an_agents)
        if target.suffix.lower() != ".md" or target.name.lower() in _AGENT_FILES or hidden or elsewhere:
            raise FileFault(path, f"links to {target}, which is not a notes page; link to an ordinary .md file")
    try:
        return read_exact(path, MAX_WIKI)
    except FileNotFoundError:
        return ""


def shipped_wiki(place: Place) -> Wiki | None:
    return Wiki(read_page(page_in(place.folder, "wiki.md"), place.root)) if place.store != place.folder else None


def read_wiki(place: Place) -> Wiki:
    """Raises FileFault for a file that cannot be read as UTF-8 text within the limit."""
    return Wiki(read_page(place.wiki, place.root), shipped_wiki(place))


def retractions_in(text: str) -> Wiki:
    """A wiki of a page's tombstones alone, which is quick to read however long the page is."""
    text = without_colours(text)
    lines = "\n" + plain(text) if "<!-- wb retracted " in text else ""
    return Wiki("\n".join(re.findall("\n[-*+>.)0-9 \t]*(<!-- wb retracted .*)", lines)))


def read_retractions(place: Place) -> Wiki:
    return retractions_in("\n".join(read_page(page_in(source, "wiki.md"), place.root) for source in place.sources))
