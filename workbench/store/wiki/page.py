"""A whole wiki, read: its lessons, its compiled runs and its retractions. Reading never raises on content."""

import os
import re
from pathlib import Path
from unicodedata import normalize

from workbench.base.errors import Diagnostic
from workbench.base.files import BOM, MAX_WIKI, FileFault, plain, read_exact
from workbench.base.text import digest
from workbench.skills.locate import Place, page_in
from workbench.store.runs import run_key
from workbench.store.wiki.lines import (
    Lesson,
    Row,
    Tombstone,
    join,
    parse_lesson,
    parse_row,
    parse_tombstone,
)
from workbench.store.wiki.notes import Note, hidden_lines, read_notes
from workbench.store.wiki.wording import wording_key

_AGENT_FILES = ("claude.md", "claude.local.md", "agents.md", "gemini.md", "skill.md", "readme.md")


class Wiki:
    """`lessons` holds live and retired lessons by id, and nothing that was retracted.

    `shipped` is the wiki that a read-only skill came with. It is read as part of this one and never written.
    """

    def __init__(self, text: str, shipped: "Wiki | None" = None) -> None:
        self.source = text
        self.separator = "\r" if "\r" in text and "\n" not in text else "\n"
        self.lines = text.removeprefix(BOM).split(self.separator)
        self.rows: dict[str, Row] = dict(shipped.rows) if shipped else {}
        self.tombstones: set[Tombstone] = set(shipped.tombstones) if shipped else set()
        self.conflicts: list[int] = []
        # Where things stand on this page, as line numbers from 0.
        self.lesson_lines: dict[str, list[int]] = {}
        self.row_lines: dict[str, list[int]] = {}
        self.tombstone_lines: list[int] = []
        self.notes: dict[str, list[Note]] = {}

        records, self.prose = self._read_own_lines()
        visible, self.hidden = hidden_lines(self.prose)
        self.retracted = {mark for stone in self.tombstones for mark in stone.marks}
        self.written: dict[str, Lesson] = dict(shipped.written) if shipped else {}
        self._add_notes(read_notes(visible))
        self._add_records([record for record in records if record.line - 1 not in self.hidden])
        self.lessons = {name: standing for name, lesson in self.written.items() if (standing := self._standing(lesson))}

    def live(self) -> list[Lesson]:
        return [lesson for lesson in self.lessons.values() if not lesson.retired]

    def is_retracted(self, run_id: str) -> bool:
        return bool(self.tombstones) and f"run {run_key(run_id)}" in self.retracted

    def forbids(self, text: str) -> bool:
        """Whether `text` repeats a retracted lesson."""
        return bool(self.tombstones) and f"key {wording_key(text)}" in self.retracted

    def is_pending(self, run_id: str, follow_ups: int, for_model: bool, content: str = "") -> bool:
        return needs_compiling(self.rows.get(run_id), follow_ups, for_model, content) and not self.is_retracted(run_id)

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

    def _add_notes(self, notes: list[Note]) -> None:
        """The same words under another heading are another note. One that is struck out anywhere is out."""
        struck = {(note.text, note.heading) for note in notes if note.struck}
        for note in (note for note in notes if (note.text, note.heading) not in struck):
            name = _note_id(note.text)
            if name in self.notes and self.notes[name][0].heading != note.heading:
                name = _note_id(f"{note.heading}\n{note.text}")
            self.notes.setdefault(name, []).append(note)
            self.written.setdefault(name, Lesson(name, note.text, note=True, heading=note.heading, line=note.first + 1))

    def _add_records(self, records: list[Lesson]) -> None:
        """Where two people have reworded one lesson differently, the second wording is a lesson of its own."""
        versions: dict[str, list[Lesson]] = {}
        wordings: dict[str, str] = {}
        for record in records:
            reworded = record.text and record.by_hand and record.id not in self.notes and not record.retired
            if reworded and wordings.setdefault(record.id, record.text) != record.text:
                record = record._replace(id=f"{record.id}-{digest(record.text, 4)}")
            versions.setdefault(record.id, [self.written[record.id]] if record.id in self.written else []).append(
                record
            )
            self.lesson_lines.setdefault(record.id, []).append(record.line - 1)
        self.written |= {name: join(lessons) for name, lessons in versions.items()}

    def _standing(self, lesson: Lesson) -> Lesson | None:
        """The lesson without retracted evidence. A merge can bring a line back, but its tombstone still wins."""
        if not lesson.text:
            return None
        if not self.tombstones:
            return lesson
        runs = tuple(run for run in lesson.runs if not self.is_retracted(run))
        unfounded = lesson.runs and not runs and not lesson.note
        gone = unfounded or f"lesson {lesson.id}" in self.retracted or self.forbids(lesson.text)
        return None if gone else lesson._replace(runs=runs)

    def _read_own_lines(self) -> tuple[list[Lesson], str]:
        """wb's lines count wherever they are, even in an unclosed fence. Returns them, and the page without them."""
        records, rest, in_conflict = [], [], False
        for number, line in enumerate(self.lines):
            if line.lstrip()[:1] == "|" and (found := parse_row(line)):
                run, row, is_own = found
                self.rows[run] = _furthest(self.rows[run], row) if run in self.rows else row
                self.row_lines.setdefault(run, []).append(number)
                if not is_own:  # A person's row may cite a run and be a note all the same.
                    rest.append(line.rstrip("\r"))
                    continue
            elif "^" in line and (lesson := parse_lesson(line, number + 1)):
                records.append(lesson)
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
        target = Path(os.path.realpath(path))
        home = Path(os.path.realpath(library))
        hidden = any(p.name.startswith(".") and not home.is_relative_to(p) for p in (target, *target.parents))
        elsewhere = not target.is_relative_to(home) and (not target.exists() or ".claude" in target.parts)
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
    return Wiki("\n".join(re.findall("\n(<!-- wb retracted .*)", "\n" + plain(text))))


def read_retractions(place: Place) -> Wiki:
    return retractions_in("\n".join(read_page(page_in(source, "wiki.md"), place.root) for source in place.sources))
