"""What people wrote in a wiki, read as lessons: list items, paragraphs, table rows and code, under any heading."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.base.text import fold, one_line
from workbench.skills.markdown import lines_with_fences

LESSON_HEADINGS = ("lessons", "跨次积累")
INDEX_HEADINGS = ("run index", "执行索引")
_OTHER_INDEX_HEADINGS = ("runs", "run log", "run history", "execution index", "执行记录", "运行记录", "运行索引")
_ITEM = r"(\s*)(?:[-*+•]\s+|[0-9]{1,3}(?:[.)]\s+|[、．）]\s*))(?:\[[ xX]\]\s+)?(.*)"
_PLACEHOLDER = (
    r"\[[^\[\]]*\]|【[^【】]*】|\{\{.*\}\}|<[^<>]*>|\W*"
    r"|[(（]?(?:todo|tbd|n/a|none|(?:nothing|none|no \w+)(?: \w+)? yet|to be (?:filled|added|written).*"
    r"|无|暂无.{0,8}|待(?:补充|填写|积累).{0,8}|.{0,20}后(?:再|自动)?(?:填写|填充|补充))[.。]?[)）]?"
)


class Note(NamedTuple):
    """`first` and `last` are its lines, counted from 0."""

    text: str
    heading: str
    first: int
    last: int


def heading_of(line: str) -> str | None:
    stripped = line.lstrip("\ufeff ")
    title = stripped.lstrip("#")
    is_heading = 0 < len(stripped) - len(title) <= 6 and title[:1] in (" ", "\t", "\u3000", "\r", "")
    return title.strip().rstrip("#").strip() if is_heading else None


def cells_of(line: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]


def is_rule(line: str) -> bool:
    """A table's separator, a horizontal rule or a heading's underline."""
    return len(line.strip()) >= 3 and not line.strip("-=*_|: \t\r")


def list_item(line: str) -> tuple[int, str] | None:
    """The indentation and text of a list item."""
    found = re.match(_ITEM, line)
    return (len(found[1].expandtabs(4)), found[2].strip()) if found and not is_rule(line) else None


def read_notes(text: str) -> list[Note]:
    """`text` is a plain page on which wb's own lines are blank."""
    if not any(
        line and line[0] != "#" and not is_rule(line) and not is_index_header(line) for line in text.split("\n")
    ):
        return []
    notes = (note._replace(text=one_line(note.text)) for note in _Reader().read(_visible(text)))
    return [note for note in notes if _says_something(note.text)]


def is_index_header(line: str) -> bool:
    cells = [cell.strip().lower() for cell in line.strip().strip("|").split("|")]
    return cells in (["date", "topic", "conclusion", "run"], ["日期", "主题", "核心结论", "文件"])


def _says_something(text: str) -> bool:
    struck = text.startswith("~~") and text.endswith("~~")
    return not struck and not re.fullmatch(_PLACEHOLDER, text.strip("*_ "), re.IGNORECASE)


def _visible(text: str) -> str:
    """The page without frontmatter, comments and private parts, every line still in its place."""
    hidden = (
        r"\A\s*---[ \t]*\n(?=[\w-]+:)(?:[^\n]*\n){1,200}?---[ \t]*$|(`[^`\n]*`)"
        r"|<!--.*?(?:-->|\Z)|<private>.*?(?:</private>|\Z)|(?<!\S)%%(?:[^%]|%(?!%))*+%%"
    )
    return re.sub(hidden, lambda m: m[1] or "\n" * m[0].count("\n"), text, flags=re.S | re.M | re.I)


class _Reader:
    """One pass over the lines. A block stays open while later lines may continue it."""

    def __init__(self) -> None:
        self.heading = ""
        self.in_index = False
        self.columns: list[str] = []
        self.parents: list[tuple[int, str]] = []
        self.block: list[str] = []
        self.code: list[str] = []
        self.label = ""
        self.first = self.last = 0

    def read(self, text: str) -> Iterator[Note]:
        lines = list(lines_with_fences(text))
        for number, (line, fenced) in enumerate(lines):
            following = lines[number + 1][0] if number + 1 < len(lines) else ""
            if fenced:
                yield from self._code(number, line)
                continue
            line = re.sub(r"^(?:\s*>)+ ?(?:\[!\w+\][-+]?)?", "", line) if ">" in line else line
            if self.code or not line.strip():
                # A line that ends in a colon waits for the code that it introduces.
                if self.code or not self._introduces():
                    yield from self._close()
                self.columns = []
            if line.strip():
                yield from self._line(number, line, following)
        yield from self._close()

    def _code(self, number: int, line: str) -> Iterator[Note]:
        if not self.code and not self._introduces():
            yield from self._close()
            self.first, self.label = number, self.heading
        self.code.append("" if line.lstrip().startswith(("```", "~~~")) else line.strip())
        self.last = number

    def _line(self, number: int, line: str, following: str) -> Iterator[Note]:
        title, item = heading_of(line), list_item(line)
        if title is None and not item and not self.block and re.fullmatch(r"={3,}\s*", following):
            title = line.strip()
        if title is not None:
            yield from self._close()
            self.in_index = fold(title) in INDEX_HEADINGS + _OTHER_INDEX_HEADINGS
            generic = line.startswith("# ") or self.in_index or fold(title) in LESSON_HEADINGS
            self.heading, self.parents, self.columns = "" if generic else title, [], []
        elif is_rule(line):
            yield from self._close()
        elif "|" in line and "|" in following and is_rule(following):
            yield from self._close()
            self.columns = cells_of(line)
        elif "|" in line and (self.columns or line.lstrip().startswith("|")):
            yield from self._close()
            yield from self._row(number, cells_of(line))
        elif item:
            yield from self._item(number, *item)
        elif self.block and self.last == number - 1:
            self.block.append(line.strip())
            self.last = number
        else:
            yield from self._close()
            self.parents = []
            self._open(number, line, self.heading)

    def _item(self, number: int, indent: int, text: str) -> Iterator[Note]:
        if self._introduces() and not self.parents:
            self.parents, self.block = [(-1, self.block[-1])], self.block[:-1]
        elif self._introduces() and indent > self.parents[-1][0]:
            self.block = []  # It only labels the items under it.
        yield from self._close()
        self.parents = [parent for parent in self.parents if parent[0] < indent]
        label = self.parents[-1][1].strip("*_").rstrip(":：").strip("*_") if self.parents else self.heading
        self.parents.append((indent, text))
        if not (self.in_index and re.match(r"\W*\d{4}[-/.年]\d", text)):
            self._open(number, text, label)

    def _row(self, number: int, cells: list[str]) -> Iterator[Note]:
        is_log = bool(self.columns) and fold(self.columns[0]) in ("date", "日期") and not self.heading
        if not self.in_index and not is_log:
            columns = self.columns + [""] * len(cells)
            pairs = [f"{name}: {cell}" if name else cell for name, cell in zip(columns, cells, strict=False) if cell]
            if any(_says_something(cell) for cell in cells):
                yield Note("; ".join(pairs), self.heading, number, number)

    def _open(self, number: int, text: str, label: str) -> None:
        self.block, self.label, self.first, self.last = [text.strip()], label, number, number

    def _introduces(self) -> bool:
        return bool(self.block) and self.block[-1].rstrip("*_").endswith((":", "："))

    def _close(self) -> Iterator[Note]:
        code = " ⏎ ".join(filter(None, self.code))
        if text := " ".join([*self.block, f"`{code}`" if code else ""]).strip():
            yield Note(re.sub(r" \^[\w-]+$", "", text), one_line(self.label), self.first, self.last)
        self.block, self.code = [], []
