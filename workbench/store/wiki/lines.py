"""The three kinds of line that wb writes in a wiki, and how each is read back.

    - TEXT [[skill/raw/RUN/summary|DATE]] <!-- wb project=acme --> ^ID
    | DATE | TOPIC | CONCLUSION | [[skill/raw/RUN/summary\\|NAME]] +2 (offline) |
    <!-- wb retracted lesson=ID key=HASH runs=KEY,KEY -->

Each line stands alone, so that a line-by-line git merge cannot damage one. No text can pass for the marks after it.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from workbench.base.text import digest, one_line

MAX_LESSON = 2000
_CODE = r"(`[^`]*`)"
_RUN = r"raw/(\d{4}-\d\d-\d\d[^/\]|)`\\\n]*(?:/\d{6}-[^/\]|)`\\\n]+)?)"
_NOT_IN_LINKS = str.maketrans(dict.fromkeys("#|^[]`\\", " "))
_QUOTED_IN_LINKS = {ord(c): f"%{ord(c):02X}" for c in "%#|^[]()<>`\\"}
_QUOTED = _QUOTED_IN_LINKS | {ord(" "): "%20", ord(","): "%2C"}


class Lesson(NamedTuple):
    """One lesson, live or retired.

    `runs` is its evidence, and `project` the only project where it is served, if any. A `note` is something a
    person wrote, found under `heading`; wb records what happens to it on a line of its own.
    """

    id: str
    text: str
    runs: tuple[str, ...] = ()
    project: str = ""
    replaces: str = ""
    retired: bool = False
    retired_by: tuple[str, ...] = ()
    promoted: bool = False
    note: bool = False
    heading: str = ""
    line: int = 0

    @property
    def by_hand(self) -> bool:
        """Whether a person wrote or reworded it. A compiled lesson's id is a digest of its first wording."""
        return self.note or self.id.partition("-")[0] != lesson_id(self.text, self.project)

    @property
    def last_seen(self) -> str:
        return max(self.runs, default="")[:10]


class Row(NamedTuple):
    """How far a run has been compiled: how many follow-ups were seen, and whether without a model."""

    follow_ups: int = 0
    offline: bool = False


_DONE = Row()


class Tombstone(NamedTuple):
    """A retraction. `kind` is `lesson` or `run`. A lesson's has a digest of its wording and its runs' keys."""

    kind: str
    id: str
    key: str = ""
    runs: tuple[str, ...] = ()

    @property
    def marks(self) -> set[str]:
        """What it forbids: `lesson ID` or `run KEY`, and `key DIGEST`."""
        return {f"{self.kind} {self.id}", f"key {self.key}"}


def join(versions: list[Lesson]) -> Lesson:
    """One lesson from the lines with its id: evidence is joined, and retirement and a person's wording win."""
    if len(versions) == 1:
        return versions[0]
    return max(versions, key=lambda one: (one.note, bool(one.text), one.by_hand))._replace(
        runs=tuple(sorted({run for one in versions for run in one.runs})),
        project=max(one.project for one in versions),
        retired=any(one.retired for one in versions),
        retired_by=tuple(sorted({run for one in versions for run in one.retired_by})),
        promoted=any(one.promoted for one in versions),
    )


def lesson_id(text: str, project: str = "") -> str:
    return digest(f"{project}\n{text}")


def clean_text(text: str) -> str:
    """A lesson's text as it is stored: one line that cannot open a code fence."""
    return re.sub("`{3,}", "`", one_line(text))


def format_lesson(lesson: Lesson, base: str, chinese: bool) -> str:
    """`base` is the skill's path from the library root. A live note's line has no text: the person's own has it."""
    fields = [f"project={lesson.project.translate(_QUOTED)}"] if lesson.project else []
    fields += [f"replaces={lesson.replaces}"] if lesson.replaces else []
    fields += (
        [f"retired-by={','.join(run.translate(_QUOTED) for run in lesson.retired_by)}"] if lesson.retired_by else []
    )
    fields += ["promoted"] if lesson.promoted else []
    text = escape(lesson.text)
    if lesson.retired:
        text = f"~~{text}~~"
    elif lesson.note:
        under = f" · {escape(lesson.heading[:40])}" if lesson.heading else ""
        text, fields = f"（手写笔记{under}）" if chinese else f"(a note written by hand{under})", [*fields, "note"]
    comment = [f"<!-- {' '.join(['wb', *fields])} -->"] if fields or not lesson.runs else []
    return " ".join(["-", text, *(run_link(run, base, run[:10]) for run in lesson.runs), *comment, f"^{lesson.id}"])


def parse_lesson(line: str, number: int) -> Lesson | None:
    """Links and comments in a lesson's text are escaped or in code, so any others on the line are its marks.

    What a person has typed between or after the marks joins the text.
    """
    line = line.strip()
    marks = [mark for mark in _lesson_marks().finditer(line) if not mark["code"]]
    names = re.findall(r"\s\^([A-Za-z0-9-]+)(?![A-Za-z0-9-])", line[marks[-1].end() :]) if marks else []
    if not names or line[:2] not in ("- ", "* ", "+ "):
        return None
    name, runs = names[-1], [_unquote(mark["run"]) for mark in marks if mark["run"]]
    fields = _fields(" ".join(mark["fields"] or "" for mark in marks))
    between = [line[one.end() : other.start()] for one, other in pairwise(marks)]
    text = line[2 : marks[0].start()].strip()
    remark = " ".join([*between, "".join(line[marks[-1].end() :].rsplit(f"^{name}", 1))])
    retired = text.startswith("~~") and "~~" in text[2:] + remark
    if retired:
        text, remark = "".join(text[2:].rsplit("~~", 1)), remark.replace("~~", "")
    return Lesson(
        id=name,
        text="" if "note" in fields else one_line(f"{unescape(text)} {remark}"),
        runs=tuple(sorted(set(runs))),
        project=_unquote(fields.get("project", "")),
        replaces=fields.get("replaces", ""),
        retired=retired,
        retired_by=tuple(_unquote(run) for run in fields.get("retired-by", "").split(",") if run),
        promoted="promoted" in fields,
        line=number,
    )


@cache
def _lesson_marks() -> re.Pattern[str]:
    link = r"\[\[(?:[^\[\]|`]*/)?raw/(?P<run>[0-9]{4}-[^\[\]|`/]+(?:/[^\[\]|`/]+)?)/summary(?:\.md)?\|[^\[\]`]*\]\]"
    return re.compile(rf"(?P<code>`[^`]*`)|(?<=\s)(?:{link}|<!-- wb (?P<fields>[^<>`]*)-->)")


def format_row(run: str, topic: str, conclusion: str, row: Row, base: str) -> str:
    marks = (f" +{row.follow_ups}" if row.follow_ups else "") + (" (offline)" if row.offline else "")
    cells = [escape(clean_text(cell)).replace("|", "&#124;") or "—" for cell in (topic, conclusion)]
    link = run_link(run, base, run.rpartition("/")[2]).replace("|", "\\|")
    return f"| {run[:10]} | {cells[0]} | {cells[1]} | {link}{marks} |"


@lru_cache(maxsize=1 << 15)  # One compile reads a page before and after, and most of a long page is rows.
def parse_row(line: str) -> tuple[str, Row, bool] | None:
    """The run that a table line links to, and whether wb wrote the line. People's rows count, however they link."""
    if own := _own_row().fullmatch(line):
        run, label, follow_ups, offline = own.groups()
        run, row = _unquote(run), Row(int(follow_ups or 0), bool(offline)) if follow_ups or offline else _DONE
        return run, row, run.endswith(label) or label == link_text(run.rpartition("/")[2])
    start, found = len(line), None
    while not found and (start := line.rfind("raw/", 0, start)) >= 0:
        found = _row_link().match(line, start)
    if not found:
        return None
    return _unquote(found[1].rstrip()), Row(int(found[2] or 0), bool(found[3])), False


def row_cells(line: str) -> tuple[str, str]:
    """The topic and conclusion in one of wb's own rows."""
    topic, conclusion = (unescape(cell.strip().replace("&#124;", "|")) for cell in line.split("|")[2:4])
    return topic, conclusion


@cache
def _own_row() -> re.Pattern[str]:
    """Four cells, the last a link whose label is the name of the run's folder."""
    link = rf"\[\[(?:[^|/]*+/)*?{_RUN}/summary\\\|([^\]]*+)\]\]"
    return re.compile(rf"\|(?:[^|]*+\|){{3}} {link}(?: \+([0-9]{{1,4}}))?( \(offline\))? *\|\s*")


@cache
def _row_link() -> re.Pattern[str]:
    return re.compile(_RUN + r"(?:[^\]]*\]\](?: \+([0-9]{1,4}))?( \(offline\))?)?")


def format_tombstone(stone: Tombstone) -> str:
    extra = (f" key={stone.key}" if stone.key else "") + (f" runs={','.join(stone.runs)}" if stone.runs else "")
    return f"<!-- wb retracted {stone.kind}={stone.id}{extra} -->"


def parse_tombstone(line: str) -> Tombstone | None:
    line = line.strip()
    if not (line.startswith("<!-- wb retracted ") and line.endswith("-->")):
        return None
    fields = _fields(line[18:-3])
    kind = "run" if "run" in fields else "lesson"
    runs = tuple(filter(None, fields.get("runs", "").split(",")))
    return Tombstone(kind, fields.get(kind, ""), fields.get("key", ""), runs)


def run_link(run: str, base: str, label: str) -> str:
    """A link by full path from the library root, which Obsidian cannot take for another skill's file."""
    folder = link_text(base) + "/" if base else ""
    return f"[[{folder}raw/{run.translate(_QUOTED_IN_LINKS)}/summary|{link_text(label)}]]"


def link_text(text: str) -> str:
    return one_line(text).translate(_NOT_IN_LINKS).replace("%%", "%")


def escape(text: str) -> str:
    """Markdown that shows `text` as typed, with no link, embed, comment, tag or strike in it. Code is left alone."""
    marks = r"\\(?=[\\\[~%!<])|\[\[+|~~+|^~|~$|%%+|!\[+|<(?=[A-Za-z/!?])"
    return _outside_code(text, lambda part: re.sub(marks, lambda m: "\\" + "\\".join(m[0]), part))


def unescape(text: str) -> str:
    return _outside_code(text, lambda part: re.sub(r"\\([\\\[~%!<])", r"\1", part)) if "\\" in text else text


def _outside_code(text: str, change: Callable[[str], str]) -> str:
    return "".join(part if n % 2 else change(part) for n, part in enumerate(re.split(_CODE, text)))


def _fields(text: str) -> dict[str, str]:
    return {key: value for key, _, value in (field.partition("=") for field in text.split())}


def _unquote(text: str) -> str:
    if "%" not in text:
        return text
    from urllib.parse import unquote

    return unquote(text)
