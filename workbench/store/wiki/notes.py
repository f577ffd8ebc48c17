"""What people wrote in a wiki, read as lessons: list items, paragraphs, table rows and code, under any heading.

A note keeps the headings and labels that it stands under, since "Never" above an item is half of what it says.
"""

import re
from collections.abc import Iterator

from workbench.base.text import clip, fold, one_line
from workbench.base.tuples import NamedTuple
from workbench.skills.markdown import heading, lines_with_fences, list_item
from workbench.store.wiki.bookkeeping import is_bookkeeping, without_entry_id
from workbench.store.wiki.markup import unwrap, with_special_names

LESSON_HEADINGS = ("lessons", "跨次积累")
INDEX_HEADINGS = (
    "run index",
    "执行索引",
    "run log",
    "run history",
    "execution index",
    "执行记录",
    "运行记录",
    "运行索引",
)
_LONGEST_LABEL = 60
_LATER = r"(?:运行|执行|多次|积累).{0,16}后(?:再|自动)?(?:填写|填充|补充)"
_PLACEHOLDER = (
    r"\[[^\[\]]*\]|\{\{.*\}\}|<[^<>]*>|\W*|!?\[\[[^\[\]]*\]\]|!\[[^\[\]]*\]\(.*\)|\[[^\[\]]*\]\(#.*\)"
    r"|[(（【]?(?:todo|tbd|n/a|none|(?:nothing|none|no \w+)(?: \w+)? yet|to be (?:filled|added|written)(?: in| later)*"
    rf"|无|暂无(?:记录|内容|经验|积累|数据)?|待(?:补充|填写|积累)|{_LATER})[.。…]*[)）】]?"
)


class Note(NamedTuple):
    """`first` and `last` are its lines, counted from 0. A `struck` note has been crossed out.

    `wrapped` is its text exactly as it stands, with its line breaks.
    """

    text: str
    heading: str
    first: int
    last: int
    struck: bool = False
    wrapped: str = ""


def is_index_heading(title: str) -> bool:
    return fold(title) == "runs" or any(name in fold(title) for name in INDEX_HEADINGS)


def is_lesson_heading(title: str) -> bool:
    return fold(title).strip(":： ") in LESSON_HEADINGS


def is_index_header(line: str) -> bool:
    cells = [cell.strip().lower() for cell in line.strip().strip("|").split("|")]
    return cells in (["date", "topic", "conclusion", "run"], ["日期", "主题", "核心结论", "文件"])


def cells_of(line: str) -> list[str]:
    return [cell.strip().replace("\\|", "|") for cell in re.split(r"(?<!\\)\|", line.strip().strip("|"))]


def is_rule(line: str) -> bool:
    """A table's separator, a horizontal rule or a heading's underline."""
    return len(line.strip()) >= 3 and not line.strip("-=*_|: \t\r")


def item_of(line: str) -> tuple[int, str] | None:
    """The indentation and text of a list item."""
    text = None if is_rule(line) else list_item(line)
    if text is None:
        return None
    return len(line[: len(line) - len(line.lstrip())].expandtabs(4)), re.sub(r"^\[[ xX]\]\s+", "", text)


def hidden_lines(text: str) -> tuple[str, set[int]]:
    """The page without frontmatter, comments and private parts, and the numbers of the lines wholly within them."""
    if "<" not in text and "%%" not in text and not text.lstrip().startswith("---"):
        return text, set()
    # A comment that is never closed hides nothing.
    inline = r"(?:[^%\n]|\n(?![ \t]*(?:[-*+#|\n]|[0-9]+[.)])))*+"
    comment = rf"<!--(?:(?!<!--|-->).)*+-->|^%%[ \t]*\n(?:(?!^%%).)*+%%|(?<!\S)%%{inline}%%(?!\S)"
    hidden = rf"\A\s*---[ \t]*\n(?=[\w-]+:)(?:[^\n]*\n){{1,200}}?---[ \t]*$|(?P<code>`[^`\n]*`)|{comment}"
    numbers: set[int] = set()
    found = re.finditer(hidden, text, re.S | re.M)
    text = _blanked(text, [one.span() for one in found if not one["code"]], numbers)
    if "<private" in text.lower():
        from workbench.base.secrets import private_passages, small_letters

        text = _blanked(text, [(one.start, one.end) for one in private_passages(small_letters(text))], numbers)
    return text, numbers


def _blanked(text: str, spans: list[tuple[int, int]], numbers: set[int]) -> str:
    """Only the line breaks of `spans` are kept. The lines wholly within them are added to `numbers`."""
    pieces, line, position = [], 0, 0
    for start, end in spans:
        line, breaks = line + text.count("\n", position, start), text.count("\n", start, end)
        runs_out = end == len(text) and text[-1] not in ">%"
        numbers.update(range(line + 1, line + breaks + runs_out))
        pieces += [text[position:start], "\n" * breaks]
        line, position = line + breaks, end
    return "".join(pieces) + text[position:]


def read_notes(text: str) -> list[Note]:
    """`text` is a plain page on which wb's own lines and the hidden ones are blank."""
    lines = text.split("\n")
    if not any(
        line and line[:2] not in ("# ", "##") and not (is_rule(line) or is_index_header(line)) for line in lines
    ):
        return []
    notes = map(_as_read, _NoteReader().read(text))
    return [note for note in notes if _says_something(note.text) and not is_bookkeeping(note.text, note.heading)]


def _as_read(note: Note) -> Note:
    note = _unstruck(note._replace(text=one_line(unwrap(note.text)), wrapped=note.text))
    return note._replace(text=with_special_names(note.text))


def _unstruck(note: Note) -> Note:
    """Without what is crossed out. A note that is crossed out but for a remark in brackets says nothing now."""
    if "~~" not in note.text:
        return note
    if whole := re.fullmatch(r"~~((?:(?!~~).)+)~~\W*?(?:[(（].*)?", note.text):
        return note._replace(text=whole[1], struck=True)
    return note._replace(text=one_line(re.sub(r"(`[^`]*`)|~~[^~]+~~", r"\1", note.text)))


def _says_something(text: str) -> bool:
    return not re.fullmatch(_PLACEHOLDER, text.strip("*_ "), re.IGNORECASE)


def _as_label(text: str) -> str:
    return clip(with_special_names(text[:400]).strip("*_").rstrip(":：").strip("*_"), _LONGEST_LABEL)


def _last_sentence(lines: list[str]) -> tuple[str, str]:
    """A paragraph without the sentence that introduces a list, and that sentence, wherever the lines were wrapped."""
    if len(lines) > 1 and len(lines[-2]) < 30:  # No formatter ends a line so early.
        return "\n".join(lines[:-1]), lines[-1]
    text = "\n".join(lines)
    ends = re.finditer(r"[.!?]\s+(?=[A-Z*_])|[。！？]\s*", text) if len(unwrap(text)) > _LONGEST_LABEL else ()
    start = max((end.end() for end in ends), default=0)
    before, sentence = text[:start], text[start:]
    return before, unwrap(text if warns(before) and not warns(sentence) else sentence)


class _NoteReader:
    """One pass over the lines. A block stays open while later lines may continue it."""

    def __init__(self) -> None:
        self.headings: list[tuple[int, str]] = []
        self.parents: list[tuple[int, str]] = []
        self.has_title = self.in_index = False
        self.columns: list[str] = []
        self.block: list[str] = []
        self.code: list[str] = []
        self.label = ""
        self.first = self.last = 0

    def read(self, text: str) -> Iterator[Note]:
        lines = list(lines_with_fences(text))
        for number, (line, fenced) in enumerate(lines):
            if fenced:
                yield from self._code(number, line)
                continue
            line = re.sub(r"^(?:\s*>)+ ?(?:\[!\w+\][-+]?)?", "", line) if ">" in line else line
            if self.code or not line.strip():
                # A line that ends in a colon waits for the code or the list that it introduces.
                if self.code or not self._introduces():
                    yield from self._close()
                self.columns = []
            if line.strip():
                yield from self._line(number, line, lines[number + 1][0] if number + 1 < len(lines) else "")
        yield from self._close()

    def _code(self, number: int, line: str) -> Iterator[Note]:
        if not self.code and not self._introduces():
            yield from self._close()
            self.first, self.label = number, self._under()
        self.code.append("" if line.lstrip().startswith(("```", "~~~")) else line.strip())
        self.last = number

    def _line(self, number: int, line: str, following: str) -> Iterator[Note]:
        (level, title), item = heading(line), item_of(line)
        # A short line that is underlined is a heading, unless it ends as a sentence does.
        stands_alone = not (level or item or self.block)
        if stands_alone and is_rule(following) and re.fullmatch(r"[^|]{0,60}[^|.!。！ ] *", line):
            level = {"=": 1, "-": 2}.get(following.strip()[0], 0)
        if level:
            yield from self._close()
            self._enter(level, _as_label(without_entry_id(title.strip())))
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
            if self.parents and self.parents[-1][0] >= 0 and len(self.block) < 4:
                self.parents[-1] = self.parents[-1][0], _as_label(unwrap("\n".join(self.block)))
            self.last = number
        else:
            yield from self._close()
            self.parents = []
            self._open(number, line)

    def _enter(self, level: int, title: str) -> None:
        """The page's title says nothing of what is under it, unless it warns."""
        is_title = level == 1 and not self.has_title and not warns(title)
        self.has_title, self.parents, self.columns = True, [], []
        self.headings = [*(above for above in self.headings if above[0] < level), (level, "" if is_title else title)]
        self.in_index = any(is_index_heading(above) for _, above in self.headings)

    def _under(self) -> str:
        titles = (title for _, title in self.headings if title and not (self.in_index or is_lesson_heading(title)))
        return " › ".join([*titles, *(label for _, label in self.parents[:4])])

    def _item(self, number: int, indent: int, text: str) -> Iterator[Note]:
        if self._introduces() and not self.parents:
            before, label = _last_sentence(self.block)
            self.parents, self.block = [(-1, _as_label(label))], [before]
        elif self._introduces() and indent > self.parents[-1][0]:
            self.block = []  # It only labels the items under it.
        yield from self._close()
        while self.parents and self.parents[-1][0] >= indent:
            self.parents.pop()
        if not (self.in_index and _is_date(text)):
            self._open(number, text)
        self.parents.append((indent, _as_label(text)))

    def _row(self, number: int, cells: list[str]) -> Iterator[Note]:
        """Dated rows are a log of runs when they link to them, or stand under no heading of their own."""
        is_log = _is_date(cells[0]) and not any(title for _, title in self.headings)
        links_run = any("raw/" in cell for cell in cells) and (_is_date(cells[0]) or not self.columns)
        if not (self.in_index or is_log or links_run) and any(map(_says_something, cells)):
            columns = self.columns[: len(cells)] + [""] * len(cells)
            pairs = [f"{name}: {cell}" if name else cell for name, cell in zip(columns, cells, strict=False) if cell]
            self.parents = []
            yield Note("; ".join(pairs), self._under(), number, number)

    def _open(self, number: int, text: str) -> None:
        self.block, self.label, self.first, self.last = [text.strip()], self._under(), number, number

    def _introduces(self) -> bool:
        last = self.block[-1] if self.block else ""
        is_bold = len(self.block) == 1 and bool(re.fullmatch(r"(\*\*|__)[^*]{0,60}[^.!。！*]\1", last))
        return is_bold or last.rstrip("*_").endswith((":", "："))

    def _close(self) -> Iterator[Note]:
        code = " ⏎ ".join(filter(None, self.code))
        if text := " ".join(["\n".join(self.block), f"`{code}`" if code else ""]).strip():
            yield Note(re.sub(r"(?<=[.!?。！？)）])\s\^[A-Za-z0-9-]+$", "", text), self.label, self.first, self.last)
        self.block, self.code = [], []


def warns(text: str) -> bool:
    """Whether a heading or label turns the items under it into things not to do."""
    return bool(
        re.search(r"(?i)\b(?:never|not|avoid|don['’]?ts?|wrong|forbidden)\b|不要|不能|不可|禁止|避免|严禁|切勿", text)
    )


def _is_date(text: str) -> bool:
    return bool(re.match(r"\W{0,4}[0-9]{4}[-/.年][0-9]", text))
