"""The three kinds of line that wb writes in a wiki, and how each is read back.

    - TEXT [[skill/raw/RUN/summary|DATE]] <!-- wb project=acme --> ^ID
    | DATE | TOPIC | CONCLUSION | [[skill/raw/RUN/summary\\|NAME]] +2 (offline) <!-- wb content=HASH --> |
    <!-- wb retracted lesson=ID key=HASH runs=KEY,KEY -->

A link to another skill's run is labelled `DATE · SKILL`. The label says so, not the path, which a rename outdates.
Each line stands alone, so that a line-by-line git merge cannot damage one. No text can pass for the marks after it.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from workbench.base.text import digest, one_line

MAX_LESSON = 2000
_CODE = r"(`[^`]*`)"
_RUN = r"raw/(\d{4}-\d\d-\d\d[^/\]|)`\\\n]*(?:/\d{6}-[^/\]|)`\\\n]+)?)"
_NOT_IN_LINKS = str.maketrans(dict.fromkeys("#|^[]`\\", " "))
_QUOTED_IN_LINKS = {ord(c): f"%{ord(c):02X}" for c in "%#|^[]()<>`\\"}
_QUOTED = _QUOTED_IN_LINKS | {ord(" "): "%20", ord(","): "%2C", ord("\u3000"): "%E3%80%80", ord("\xa0"): "%C2%A0"}
_WEAKEST_FIRST = ("agent", "", "stated", "tool", "user")
_FLAGS = ("promoted", "retaught", "held")


class Lesson(NamedTuple):
    """One lesson, live or retired.

    `runs` is its evidence, and `project` the only project where it is served, if any. A `note` is something a
    person wrote, found under `heading`; wb records what happens to it on a line of its own.

    Evidence from another skill's run is `RUN|skill`. On a private page, `skill` is the skill that the lesson was
    learned with, and a bare run is that skill's. `reach` is "", "skill" or "all". `cues` are searched, never served.
    `basis` is "user", "tool", "stated" or "agent", which is unconfirmed. A `held` lesson waits for review, and a
    `retaught` one had to be taught again. `at` is the UTC instant of its latest evidence or change.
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
    skill: str = ""
    reach: str = ""
    cues: tuple[str, ...] = ()
    basis: str = ""
    retaught: bool = False
    held: bool = False
    at: str = ""

    @property
    def by_hand(self) -> bool:
        """Whether a person wrote or reworded it. A compiled lesson's id is a digest of its first wording."""
        return self.note or self.id.partition("-")[0] != lesson_id(self.text, self.project)

    @property
    def last_seen(self) -> str:
        return max(self.runs, default="")[:10]


class Row(NamedTuple):
    """How far a run has been compiled: how many follow-ups were seen, and whether without a model.

    `content` is a short digest, in letters and digits, of what a hand-written run said when it was compiled.
    """

    follow_ups: int = 0
    offline: bool = False
    content: str = ""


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
    """One lesson from the lines with its id, in whatever order they stand.

    Evidence is joined. Retirement, a person's wording and the strongest basis win. The latest decides the rest.
    """
    if len(versions) == 1:
        return versions[0]
    latest = max(versions, key=lambda one: (one.at, one.reach, one.cues, one.held, one.skill))
    # A person's own lines say nothing of a note's basis; only wb's line does.
    recorded = [one for one in versions if not one.note or one.runs or one.basis] or versions

    def joined(field: str) -> tuple[str, ...]:
        return tuple(sorted({_seen_from(latest, run, one) for one in versions for run in getattr(one, field)}))

    return max(versions, key=lambda one: (one.note, bool(one.text), one.by_hand))._replace(
        runs=joined("runs"),
        project=max(one.project for one in versions),
        replaces=max(one.replaces for one in versions),
        retired=any(one.retired for one in versions),
        retired_by=joined("retired_by"),
        promoted=any(one.promoted for one in versions),
        skill=latest.skill,
        reach=latest.reach,
        cues=latest.cues,
        basis=strongest(one.basis for one in recorded),
        retaught=any(one.retaught for one in versions),
        held=latest.held,
        at=latest.at,
    )


def strongest(bases: Iterable[str]) -> str:
    """The user's words outweigh a tool's output, then a stated summary, then the agent's own account."""
    return max(bases, key=lambda basis: _WEAKEST_FIRST.index(basis) if basis in _WEAKEST_FIRST else -1)


def _seen_from(lesson: Lesson, run: str, source: Lesson) -> str:
    """How `lesson` names a run that `source` cites. On a private page the two may belong to different skills."""
    if lesson.skill == source.skill:
        return run
    local, _, skill = run.partition("|")
    skill = skill or source.skill
    return local if skill in ("", lesson.skill) else f"{local}|{skill}"


def lesson_id(text: str, project: str = "") -> str:
    return digest(f"{project}\n{text}")


def clean_text(text: str) -> str:
    """A lesson's text as it is stored: one line that cannot open a code fence."""
    return re.sub("`{3,}", "`", one_line(text))


def format_lesson(lesson: Lesson, base: str, chinese: bool, base_of: Callable[[str], str] = str) -> str:
    """`base` is the skill's path from the library root, and `base_of` gives another skill's.

    A live note's line has no text: the person's own has it.
    """
    fields = lesson_fields(lesson)
    text = escape(lesson.text)
    if lesson.retired:
        text = f"~~{text}~~"
    elif lesson.note:
        under = f" · {escape(lesson.heading[:40])}" if lesson.heading else ""
        text, fields = f"（手写笔记{under}）" if chinese else f"(a note written by hand{under})", [*fields, "note"]
    comment = [f"<!-- {' '.join(['wb', *fields])} -->"] if fields or not lesson.runs else []
    links = []
    for local, _, other in (run.partition("|") for run in lesson.runs):
        label = f"{local[:10]} · {other.translate(_QUOTED)}" if other else local[:10]
        skill = other or lesson.skill
        links.append(run_link(local, base_of(skill) if skill else base, label))
    return " ".join(["-", text, *links, *comment, f"^{lesson.id}"])


def lesson_fields(lesson: Lesson) -> list[str]:
    """What goes in the comment on a lesson's line."""
    values = {
        "project": [lesson.project],
        "skill": [lesson.skill],
        "replaces": [lesson.replaces],
        "retired-by": list(lesson.retired_by),
        "reach": [lesson.reach],
        "basis": [lesson.basis],
        "at": [lesson.at],
        "cues": [one_line(cue) for cue in lesson.cues],
    }
    written = {name: ",".join(item.translate(_QUOTED) for item in items if item) for name, items in values.items()}
    flags = [flag for flag in _FLAGS if getattr(lesson, flag)]
    return [*(f"{name}={value}" for name, value in written.items() if value), *flags]


def parse_lesson(line: str, number: int) -> Lesson | None:
    """Links and comments in a lesson's text are escaped or in code, so any others on the line are its marks.

    What a person has typed between or after the marks joins the text.
    """
    line = line.strip()
    marks = [mark for mark in _lesson_marks().finditer(line) if not mark["code"]]
    names = re.findall(r"\s\^([A-Za-z0-9-]+)(?![A-Za-z0-9-])", line[marks[-1].end() :]) if marks else []
    if not names or line[:2] not in ("- ", "* ", "+ "):
        return None
    name, runs = names[-1], [_linked_run(mark) for mark in marks if mark["run"]]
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
        retired_by=_listed(fields.get("retired-by", "")),
        promoted="promoted" in fields,
        line=number,
        skill=_unquote(fields.get("skill", "")),
        reach=fields.get("reach", ""),
        cues=_listed(fields.get("cues", "")),
        basis=fields.get("basis", ""),
        retaught="retaught" in fields,
        held="held" in fields,
        at=fields.get("at", ""),
    )


def _linked_run(link: re.Match[str]) -> str:
    run, (day, _, skill) = _unquote(link["run"]), link["label"].partition(" · ")
    return f"{run}|{_unquote(skill)}" if skill and day == run[:10] else run


def _listed(value: str) -> tuple[str, ...]:
    return tuple(_unquote(item) for item in value.split(",") if item)


@cache
def _lesson_marks() -> re.Pattern[str]:
    run = r"[0-9]{4}-[^\[\]|`/]+(?:/[^\[\]|`/]+)?"
    link = rf"\[\[(?:[^\[\]|`]*/)?raw/(?P<run>{run})/summary(?:\.md)?\|(?P<label>[^\[\]`]*)\]\]"
    return re.compile(rf"(?P<code>`[^`]*`)|(?<=\s)(?:{link}|<!-- wb (?P<fields>[^<>`]*)-->)")


def format_row(run: str, topic: str, conclusion: str, row: Row, base: str) -> str:
    marks = (f" +{row.follow_ups}" if row.follow_ups else "") + (" (offline)" if row.offline else "")
    marks += f" <!-- wb content={row.content} -->" if row.content else ""
    cells = [escape(clean_text(cell)).replace("|", "&#124;") or "—" for cell in (topic, conclusion)]
    link = run_link(run, base, run.rpartition("/")[2]).replace("|", "\\|")
    return f"| {run[:10]} | {cells[0]} | {cells[1]} | {link}{marks} |"


@lru_cache(maxsize=1 << 15)  # One compile reads a page before and after, and most of a long page is rows.
def parse_row(line: str) -> tuple[str, Row, bool] | None:
    """The run that a table line links to, and whether wb wrote the line. People's rows count, however they link."""
    if own := _own_row().fullmatch(line):
        run, label, follow_ups, offline, content = own.groups("")
        run = _unquote(run)
        row = Row(int(follow_ups or 0), bool(offline), content) if follow_ups or offline or content else _DONE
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
    marks = r"(?: \+([0-9]{1,4}))?( \(offline\))?(?: <!-- wb content=(\w+) -->)?"
    return re.compile(rf"\|(?:[^|]*+\|){{3}} {link}{marks} *\|\s*")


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
