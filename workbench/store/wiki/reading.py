"""Finding wb's lessons on a page that people and formatters have edited: wrapped, numbered, ticked, without ids.

Links and comments in a lesson's text are escaped or in code, so any others on its lines are its marks.
"""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from workbench.base.text import one_line
from workbench.base.tuples import NamedTuple
from workbench.store.runs import RunId
from workbench.store.wiki.lines import UNNAMED_PROJECT, Lesson, lesson_id, read_fields, unquote
from workbench.store.wiki.markup import spellings, unescape, unescape_fully, unwrap, with_special_names

_BULLET = r"[ \t>]*+(?:[-*+]|[0-9]{1,9}[.)])[ \t]++"
_BOX = r"\[[ xX/-]\][ \t]++"
_NAME = r"\s\^([A-Za-z0-9-]+)(?![A-Za-z0-9-])"
_ENDS_IN_NAME = r"(?:\]\]|-->)[^\]>`^]*+\^[A-Za-z0-9-]|^[\s>]*+\^[A-Za-z0-9-]"
# What ends a paragraph, unless it is indented under an item, where a formatter may have wrapped a text at any word.
_OTHER_BLOCK = r"#|\||[-=*_]{3,}\s*$|```|<{7}|>{7}"
_COMMENT_EDGE = r"<!--(?! wb(?! retracted ))|%%|</?private>"


class WrittenLesson(NamedTuple):
    """A lesson as it is written from line `first` to line `last`. One that is not `named` has lost its id."""

    lesson: Lesson
    first: int
    last: int
    named: bool


def lead_of(line: str) -> str:
    """What makes a line a list item: its indentation, bullet or number, and check box."""
    found = re.match(f"{_BULLET}(?:{_BOX})?", line)
    return found[0] if found else ""


def find_records(lines: list[str]) -> Iterator[WrittenLesson]:
    unread = 0
    before: WrittenLesson | None = None
    for number, line in enumerate(lines):
        if number < unread or line[:1] == "|" or not ("/summary" in line or "<!-- wb" in line):
            continue
        first = number
        while first > unread and _continues(lines, first):
            first -= 1
        record, last = _record(lines, first, number), number
        if not (record and record.named):
            record = _record(lines, first, last := _end_of_marks(lines, first, number))
        unread = last + 1
        if record:
            # A merge of wrapped lines can leave the end of a lesson twice. Only its marks count.
            if before and before.lesson.id == record.lesson.id and not lead_of(lines[first]):
                record = record._replace(lesson=record.lesson._replace(text=""))
            yield (before := record)


def _continues(lines: list[str], number: int) -> bool:
    """Whether a line goes on from the one above. A formatter may set the marks apart by a blank line."""
    line, above = lines[number], lines[number - 1]
    if re.match(_BULLET, line):
        return False
    if not line.strip():
        return bool(above.strip()) and number + 1 < len(lines) and _is_indented_mark(lines[number + 1])
    if not above.strip():
        return _is_indented_mark(line)
    return not (_stands_alone(line) or _stands_alone(above))


def _is_indented_mark(line: str) -> bool:
    return bool(re.match(r"\s++(?:<!-- wb (?!retracted )|\[\[[^\]]*/summary|\^)", line))


def _stands_alone(line: str) -> bool:
    return bool(re.match(rf"{_OTHER_BLOCK}|-->\s*$|\s*+(?:{_COMMENT_EDGE})", line))


def _end_of_marks(lines: list[str], first: int, number: int) -> int:
    """The line with the id, or without one, the last that holds a mark. What follows is a person's own."""
    last = number
    while True:
        line = lines[number]
        if "]]" in line or "-->" in line:
            last = number
        if "^" in line and re.search(_ENDS_IN_NAME, line) and _is_complete(lines, first, number):
            return number
        number += 1
        if number == len(lines) or not _continues(lines, number):
            return last


def _is_complete(lines: list[str], first: int, last: int) -> bool:
    """A text may quote something that looks like an id. No lesson is long enough to fill 200 lines with those."""
    return last - first > 200 or bool((record := _record(lines, first, last)) and record.named)


def _record(lines: list[str], first: int, last: int) -> WrittenLesson | None:
    lead = lead_of(lines[first])
    rest = [line.lstrip(" \t>") if ">" in lead else line for line in lines[first + 1 : last + 1]]
    item = "\n".join(filter(None, map(str.strip, [lines[first][len(lead) :], *rest])))
    if not lead and (_stands_alone(item) or re.search(rf"(?<![\\`])(?:{_COMMENT_EDGE})", item)):
        return None
    marks = [mark for mark in _marks().finditer(" " + item.replace("\n", " ")) if mark[0][0] != "`"]
    if not marks or "retracted" in (fields := read_fields(" ".join([mark["fields"] or "" for mark in marks]))):
        return None
    item = f" {item}"
    after = item[marks[-1].end() :]
    name = "".join(re.findall(_NAME, after)[-1:])
    if not name and not _is_ours(marks, after, lead):
        return None
    between = [item[one.end() : other.start()] for one, other in pairwise(marks)]
    remark = " ".join([*between, "".join(after.rsplit(f"^{name}", 1)) if name else after])
    text = item[: marks[0].start()].strip()
    retired = text.startswith("~~") and "~~" in text[2:] + remark
    if retired:
        text, remark = "".join(text[2:].rsplit("~~", 1)), remark.replace("~~", "")
    name, project = name or fields.get("id", ""), unquote(fields.get("project", ""))
    salt = unquote(fields.get("salt", ""))
    if "note" in fields:
        text = ""
    else:
        box = lead[lead.index("[") :] if "[" in lead else ""
        text = one_line(f"{_wording(text, box, 'escaped' in fields, name, project or salt)} {remark}")
    lesson = Lesson(
        id=name or lesson_id(text, project or salt),
        text=text,
        runs=tuple(sorted({_linked_run(mark) for mark in marks if mark["run"]})),
        project=project,
        salt=salt,
        replaces=fields.get("replaces", ""),
        retired=retired,
        retired_by=_listed(fields.get("retired-by", "")),
        promoted="promoted" in fields,
        line=first + 1,
        skill=unquote(fields.get("skill", "")),
        reach=fields.get("reach", ""),
        cues=_listed(fields.get("cues", "")),
        basis=fields.get("basis", ""),
        retaught="retaught" in fields,
        vouched="vouched" in fields,
        dictated="dictated" in fields,
        local=(fields["local"] or UNNAMED_PROJECT) if "local" in fields else "",
        inherited=_listed(fields.get("inherited", "")),
        held="held" in fields,
        at=fields.get("at", ""),
    )
    return WrittenLesson(lesson, first, last, bool(name))


def _is_ours(marks: list[re.Match[str]], after: str, lead: str) -> bool:
    """Without an id, a lesson is known by wb's comment, or as an item that ends in links labelled as wb labels them."""
    if any(mark["run"] is None for mark in marks):
        return True
    ends_in_links = bool(lead) and not after.strip("~ ")
    return ends_in_links and all(RunId(mark["label"]).day == RunId(mark["run"]).day for mark in marks)


def _wording(written: str, box: str, escaped: bool, name: str, project: str) -> str:
    """The text as it was learned, if only a formatter has changed it since. Otherwise, as it reads now."""
    read = unescape_fully if escaped else unescape
    if not (box or written.startswith(("-", "1")) or any(sign in written for sign in "\n*_\\")):
        return read(written)
    now, first_wording = read(unwrap(written)), name.partition("-")[0]
    if lesson_id(now, project) == first_wording:
        return now
    for earlier in map(read, spellings(written)):
        for text in (earlier, box + earlier) if box else (earlier,):
            if lesson_id(text, project) == first_wording:
                return text
    return now if escaped else with_special_names(now)


def _linked_run(link: re.Match[str]) -> str:
    run, (day, _, skill) = unquote(link["run"]), one_line(link["label"]).partition(" · ")
    return f"{run}|{unquote(skill)}" if skill and day == RunId(run).day else run


def _listed(value: str) -> tuple[str, ...]:
    return tuple([unquote(item) for item in value.split(",") if item]) if value else ()


@cache
def _marks() -> re.Pattern[str]:
    """Code, a link to a run, or wb's comment. Each opens with its own sign, since that is quick to search for."""
    run = r"[0-9]{4}-[^\[\]|`/]+(?:/[^\[\]|`/]+)?"
    link = rf"\[(?<=\s.)\[(?:[^\[\]|`]*/)?raw/(?P<run>{run})/summary(?:\.md)?\|(?P<label>[^\[\]`]*)\]\]"
    return re.compile(rf"`[^`]*`|{link}|<(?<=\s.)!-- wb (?P<fields>[^<>`]*)-->")
