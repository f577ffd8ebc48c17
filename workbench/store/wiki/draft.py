"""Changing a wiki by splicing: only the lines of the lessons and rows that change are touched."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property

from workbench.base.files import BOM, newline_of
from workbench.base.secrets import redact
from workbench.base.text import one_line
from workbench.skills.markdown import heading, lines_with_fences
from workbench.store.runs import RunId
from workbench.store.wiki.lines import Lesson, Row, Tombstone, format_lesson, format_tombstone, lesson_fields, lesson_id
from workbench.store.wiki.markup import escape
from workbench.store.wiki.notes import is_index_header, is_index_heading, is_lesson_heading
from workbench.store.wiki.page import Wiki, sense
from workbench.store.wiki.reading import lead_of
from workbench.store.wiki.rivals import overtaken, reworded_from
from workbench.store.wiki.rows import format_row, parse_row, row_cells
from workbench.store.wiki.wording import wording_key

_ENGLISH = ("## Lessons", "## Run index", "| Date | Topic | Conclusion | Run |")
_CHINESE = ("## 跨次积累", "## 执行索引", "| 日期 | 主题 | 核心结论 | 文件 |")
_SEPARATOR = "|---|---|---|---|"


def blank_page(title: str, chinese: bool) -> str:
    """A wiki with nothing in it yet. It has no prose, which would be served as a lesson."""
    lessons, index, header = _CHINESE if chinese else _ENGLISH
    return "\n".join([f"# {escape(one_line(title))}", "", lessons, "", index, "", header, _SEPARATOR, ""])


def written_in_chinese(page: str) -> bool | None:
    """None unless the page has all of wb's headings in one language."""
    found = [chinese for chinese, marks in ((False, _ENGLISH), (True, _CHINESE)) if all(m in page for m in marks)]
    return found[0] if len(found) == 1 else None


class Draft(Wiki):
    """A wiki being edited. Its `lessons`, `rows` and `tombstones` follow the edits, and `text()` is the new page.

    `base` is the skill's path from the library root, for links, and `base_of` gives another skill's.
    `title` and `chinese` shape what is missing.
    """

    def __init__(self, text: str, shipped: Wiki | None, base: str, title: str, chinese: bool) -> None:
        super().__init__(text if text.strip(BOM + " \r\n") else blank_page(title, chinese), shipped)
        self.original, self.base, self.chinese = text, base, chinese
        self.base_of: Callable[[str], str] = str
        # A lesson becomes a line only at the end, however often it changes before that.
        self._replaced: dict[int, str | Lesson | None] = {}
        self._new_lessons: dict[str, str | Lesson] = {}
        self._new_rows: dict[str, str | Lesson] = {}

    @cached_property
    def _by_wording(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for lesson in self.lessons.values():
            names.setdefault(wording_key(sense(lesson)), []).append(lesson.id)
        return names

    @cached_property
    def _ancestors(self) -> set[str]:
        """Some are on another page. A new lesson with such an id would descend from itself."""
        return {lesson.replaces for lesson in self.lessons.values()}

    def repeats(self, said: str | Lesson) -> list[Lesson]:
        """The lessons, live or retired, that say what a text or a lesson says."""
        text = said if isinstance(said, str) else sense(said)
        return [self.lessons[name] for name in self._by_wording.get(wording_key(text), []) if name in self.lessons]

    def free_id(self, text: str, project: str) -> str:
        """The same in every clone, so that a merge joins equal lessons. A lesson that returns gets the next one."""
        base = name = lesson_id(text, project)
        generation = 1
        while self.has_had(name) or name in self._ancestors:
            generation += 1
            name = f"{base}-{generation}"
        return name

    @contextmanager
    def with_its_rivals(self) -> Iterator[None]:
        """Around a lesson's retiring or moving. A correction that had lost to it would otherwise be told again."""
        lost = overtaken(self.lessons)
        yield
        for name in (lost & self.lessons.keys()) - overtaken(self.lessons) if lost else ():
            if not self.lessons[name].retired:
                self.put(self.lessons[name]._replace(retired=True))

    def put(self, lesson: Lesson) -> None:
        if lesson.note:  # Its words may be copied onto a line of ours.
            lesson = lesson._replace(text=redact(lesson.text), heading=redact(lesson.heading))
        if lesson.id not in self.lessons:
            self._by_wording.setdefault(wording_key(sense(lesson)), []).append(lesson.id)
        self.lessons[lesson.id] = self.written[lesson.id] = lesson
        # An untouched note needs no line of ours.
        needed = not lesson.note or lesson.runs or lesson.retired or lesson_fields(lesson)
        self._set(self.lesson_lines.get(lesson.id, []), self._new_lessons, lesson.id, lesson if needed else None)

    def drop(self, name: str) -> None:
        self.lessons.pop(name, None)
        self.written.pop(name, None)
        self._set(self.lesson_lines.get(name, []), self._new_lessons, name, None)

    def drop_note(self, name: str) -> None:
        """Delete a person's own lines. Only erasing does this."""
        for note in self.notes.get(name, []):
            self._replaced.update(dict.fromkeys(range(note.first, note.last + 1)))

    def put_row(self, run: str, topic: str, conclusion: str, row: Row) -> None:
        self.put_row_line(run, row, format_row(run, topic, conclusion, row, self.base))

    def put_row_line(self, run: str, row: Row, line: str) -> None:
        self.rows[run] = row
        self._set(self.own_row_lines(run), self._new_rows, run, line)

    def drop_row(self, run: str, everyones: bool = False) -> None:
        self.rows.pop(run, None)
        self._set(self.row_lines.get(run, []) if everyones else self.own_row_lines(run), self._new_rows, run, None)

    def own_row_lines(self, run: str) -> list[int]:
        return [n for n in self.row_lines.get(run, []) if (line := parse_row(self.lines[n])) and line.is_own]

    def cells(self, run: str) -> tuple[str, str] | None:
        """The topic and conclusion that the page had for a run before any edit."""
        return next((row_cells(self.lines[number]) for number in self.own_row_lines(run)), None)

    def bury(self, stone: Tombstone) -> None:
        if stone not in self.tombstones:
            self.tombstones.add(stone)
            self.retracted |= stone.marks
            self._new_lessons[format_tombstone(stone)] = format_tombstone(stone)

    def retract(self, lesson: Lesson, seal_runs: bool) -> None:
        """With `seal_runs`, the lesson's runs may teach nothing more, so it cannot return in other words."""
        runs = tuple(RunId(run).key for run in lesson.runs) if seal_runs else ()
        self.drop(lesson.id)
        self.bury(Tombstone("lesson", lesson.id, wording_key(sense(lesson)), runs))
        if lesson.retired and any(other.replaces == lesson.id for other in self.lessons.values()):
            # A second, bare tombstone says that its correction was known, so nothing is taught in its place.
            self.bury(Tombstone("lesson", lesson.id))

    def tidy(self) -> None:
        """Undo what a merge did: join lines that share an id, name second wordings, and remove what was retracted."""
        for name, numbers in self.lesson_lines.items():
            written = self.written.get(name)
            standing = written and self._standing(written)
            lacks_its_id = bool(reworded_from(name)) and name not in self.source
            if written and written.text and not standing:
                self.drop(name)
            elif standing and (len(numbers) > 1 or standing != written or lacks_its_id):
                self.put(standing)
        for lesson in self.taught_anew.values():  # What ties it to its rival has just been removed.
            self.put(lesson)
        for run in [run for run in self.rows if self.is_retracted(run)] if self.tombstones else []:
            self.drop_row(run)

    def text(self) -> str:
        if not (self._replaced or self._new_lessons or self._new_rows):
            return self.original
        ending = newline_of(self.source).removesuffix("\n")
        lines: list[str | None] = list(self.exact_lines)
        after = self._insertions()
        if self.exact_lines[-1] and len(lines) - 1 in after:
            lines[-1:] = [self.exact_lines[-1] + ending, ""]
        for number, line in self._replaced.items():
            lines[number] = self._in_place(line, number) + ending if line else None
        for number in sorted(after, reverse=True):
            lines[number + 1 : number + 1] = [line + ending for line in after[number]]
        kept = (line for line in lines if line is not None)
        return (BOM if self.source.startswith(BOM) else "") + self.separator.join(kept)

    def _line(self, line: str | Lesson) -> str:
        return line if isinstance(line, str) else format_lesson(line, self.base, self.chinese, self.base_of)

    def _in_place(self, line: str | Lesson, number: int) -> str:
        """A lesson keeps the indentation, number and check box that a person gave it."""
        if isinstance(line, str) or not (lead := lead_of(self.lines[number])) or line.text.startswith("["):
            return self._line(line)
        return lead + self._line(line).removeprefix("- ")

    def _set(self, numbers: list[int], new: dict[str, str | Lesson], key: str, line: str | Lesson | None) -> None:
        """The first of `numbers` becomes `line` and the rest go. With no line to replace, it is added."""
        for position, number in enumerate(numbers):
            self._replaced[number] = None if position else line
            self._replaced.update(dict.fromkeys(range(number + 1, self.last_lines.get(number, 0) + 1)))
        if line and not numbers:
            new[key] = line
        else:
            new.pop(key, None)

    def _insertions(self) -> dict[int, list[str]]:
        """The new lines, by the line that they follow."""
        lessons_heading, index_heading, header = _CHINESE if self.chinese else _ENGLISH
        end = max(len(self.lines) - 1 - (not self.lines[-1]), 0)
        after: dict[int, list[str]] = {}
        appended: list[str] = []

        def place(
            lines: list[str], spot: int | None, is_home: Callable[[str], bool], title: str, top: list[str]
        ) -> None:
            if spot is None and (spot := self._end_of_section(is_home)) is not None:
                crowded = spot + 1 < len(self.lines) and self.lines[spot + 1].strip()
                lines = ["", *top, *lines, *([""] if crowded else [])]
            if spot is None:
                appended.extend(["", title, "", *top, *lines])
            else:
                after.setdefault(spot, []).extend(lines)

        if self._new_rows:
            rows = list(map(self._line, self._new_rows.values()))
            place(rows, self._end_of_table(), is_index_heading, index_heading, [header, _SEPARATOR])
        if self._new_lessons:
            own = [number for numbers in (*self.lesson_lines.values(), self.tombstone_lines) for number in numbers]
            own = [number for number in own if number not in self.hidden]
            lessons = list(map(self._line, self._new_lessons.values()))
            place(lessons, self._end_of_item(own), is_lesson_heading, lessons_heading, [])
        if appended:
            after.setdefault(end, []).extend(appended)
        return after

    def _end_of_item(self, numbers: list[int]) -> int | None:
        """The last of these lines, or of what a person has indented under it."""
        if not numbers:
            return None
        last = self.last_lines.get(max(numbers), max(numbers))
        while last + 1 < len(self.lines) and self.lines[last + 1][:1] in (" ", "\t") and self.lines[last + 1].strip():
            last += 1
        return last

    def _end_of_table(self) -> int | None:
        headers = [n for n, line in enumerate(self.lines) if "raw/" not in line and "|" in line]
        last = next((number for number in reversed(headers) if is_index_header(self.lines[number])), None)
        while last is not None and last + 1 < len(self.lines) and self.lines[last + 1].lstrip()[:1] == "|":
            last += 1
        return last

    def _end_of_section(self, is_home: Callable[[str], bool]) -> int | None:
        """The last line with anything on it, from the first heading that `is_home` up to the next heading."""
        last = None
        for number, (line, fenced) in enumerate(lines_with_fences("\n".join(self.lines))):
            level, title = (0, "") if fenced or number in self.hidden else heading(line)
            if level and last is not None:
                break
            if (level > 1 and is_home(title)) or (last is not None and line.strip()):
                last = number
        return last
