"""A small change to SKILL.md that writes lessons into it: one line for each, marked with the lesson's id."""

import json
import re
from difflib import unified_diff
from itertools import pairwise
from typing import NamedTuple

from workbench.authoring.instructions import MarkdownFile, as_instruction
from workbench.authoring.steps import end_of_instructions
from workbench.base.secrets import find_personal_data, find_secrets, redact
from workbench.base.templates import render
from workbench.base.text import clip
from workbench.models import BadReply, Model
from workbench.skills.markdown import Line, list_item
from workbench.skills.steps import OPENING_MARK
from workbench.store.wiki.lines import Lesson

MAX_EDITS = 5
MAX_LINES_SHOWN = 1000
_HEADINGS = ("Learned from use", "经验要点")


class LineEdit(NamedTuple):
    """`text` follows `line`, or with `replace` takes its place. Line 0 is the section for promoted lessons."""

    lesson: str
    op: str
    line: int
    text: str


def verbatim_edits(lessons: list[Lesson]) -> list[LineEdit]:
    return [LineEdit(lesson.id, "add", 0, lesson.shown) for lesson in lessons[:MAX_EDITS]]


def model_edits(model: Model, page: MarkdownFile, lessons: list[Lesson]) -> list[LineEdit]:
    """The model words each lesson and chooses its place. It may leave any out."""
    from workbench.authoring.replies import Placements

    anchors = _anchors(page)
    shown = [
        {"line": line.number, "text": redact(page.line(line.number))[:2000], "open": line.number in anchors}
        for line in page.body[:MAX_LINES_SHOWN]
        if page.line(line.number).strip()
    ]
    offered = [{"lesson": lesson.id, "text": lesson.shown, "runs": len(lesson.runs)} for lesson in lessons]
    prompt = json.dumps({"instructions": shown, "lessons": offered}, ensure_ascii=False)
    system = render(__file__, "promote.md.j2", most=MAX_EDITS)

    def check(reply: Placements) -> list[LineEdit]:
        return _checked([LineEdit(**edit.model_dump()) for edit in reply.edits], anchors, lessons)

    return model.ask(system, prompt, Placements, check)


def patched(page: MarkdownFile, edits: list[LineEdit]) -> str:
    anchors = _anchors(page)
    after: dict[int, list[str]] = {}
    for edit in sorted(edits, key=lambda edit: edit.op != "replace"):
        if edit.line:
            after.setdefault(edit.line, []).extend(_placed(anchors[edit.line], edit))
    page = MarkdownFile(page.spliced(after, frozenset(edit.line for edit in edits if edit.op == "replace")))
    items = [f"- {_marked(edit)}" for edit in edits if not edit.line]
    return _in_own_section(page, items) if items else page.exact


def diff(before: str, after: str, name: str) -> str:
    old, new = ([line.rstrip("\r\n") for line in MarkdownFile(text).lines] for text in (before, after))
    return "".join(f"{line}\n" for line in unified_diff(old, new, f"a/{name}", f"b/{name}", lineterm=""))


def _marked(edit: LineEdit) -> str:
    return f"{as_instruction(edit.text)} <!-- wb lesson {edit.lesson} -->"


def _anchors(page: MarkdownFile) -> dict[int, Line]:
    """The lines that a model may follow or replace: prose that ends there, outside code, tables and wb's own lines."""
    lines = [*page.body[: end_of_instructions(page) - page.header.body_line + 1], Line(0, 1, "")]

    def is_authors_prose(line: Line) -> bool:
        is_wbs = "<!--" in line.text or page.line(line.number - 1).strip() == OPENING_MARK
        return bool(re.match(r"\s*+[^\s|<>=]", line.text)) and not (is_wbs or line.level or find_secrets(line.text))

    return {
        line.number: line for line, after in pairwise(lines) if is_authors_prose(line) and _ends_here(line, after, page)
    }


def _ends_here(line: Line, following: Line, page: MarkdownFile) -> bool:
    """Whether a new line after it would part it from nothing that it introduces or continues in."""
    if line.text.rstrip().endswith((":", "：")):
        return False
    is_sibling = list_item(following.text) is not None and _indent(following.text) <= _indent(line.text)
    return bool(following.level) or is_sibling or not page.line(following.number).strip()


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _placed(anchor: Line, edit: LineEdit) -> list[str]:
    """A replacement keeps the line's bullet or number. An addition to a numbered step goes under it."""
    item = list_item(anchor.text)
    lead = anchor.text[: anchor.text.rindex(item)] if item else anchor.text[: _indent(anchor.text)]
    if edit.op == "replace":
        return [lead + _marked(edit)]
    if not item:
        return ["", lead + _marked(edit)]
    return [(" " * len(lead) + "- " if lead.strip()[0].isdigit() else lead) + _marked(edit)]


def _in_own_section(page: MarkdownFile, items: list[str]) -> str:
    heading = next((line for line in page.body if line.level and line.text in _HEADINGS), None)
    end = end_of_instructions(page)
    if heading:
        ends = (line.number - 1 for line in page.body if line.level and line.number > heading.number)
        end = min(next(ends, len(page.lines)), end if end >= heading.number else len(page.lines))
    while end > 0 and not page.line(end).strip():
        end -= 1
    if heading and list_item(page.line(end)) is not None:
        return page.spliced({end: items})
    return page.spliced({end: page.apart(end, items if heading else [f"## {_HEADINGS[page.chinese]}", "", *items])})


def _checked(proposed: list[LineEdit], anchors: dict[int, Line], lessons: list[Lesson]) -> list[LineEdit]:
    if len(proposed) > MAX_EDITS:
        raise BadReply(f'"edits" must be a list of at most {MAX_EDITS}')
    unused = {lesson.id: lesson.shown for lesson in lessons}
    edits: list[LineEdit] = []
    for edit in proposed:
        if edit.lesson not in unused:
            raise BadReply(f"{clip(edit.lesson, 40)!r} is not an offered lesson, or is used twice")
        if edit.line not in anchors and (edit.op, edit.line) != ("add", 0):
            raise BadReply(f"the edit for {edit.lesson} must add at line 0, or add to or replace an open line")
        if edit.op == "replace" and any((other.op, other.line) == ("replace", edit.line) for other in edits):
            raise BadReply(f"line {edit.line} is replaced twice")
        room = 200 + 2 * len(unused.pop(edit.lesson)) + (len(anchors[edit.line].text) if edit.op == "replace" else 0)
        text = list_item(edit.text) or edit.text
        if not 0 < len(text) <= room or find_secrets(text) or find_personal_data(text):
            raise BadReply(f"the text for {edit.lesson} must have 1 to {room} characters and no private data")
        edits.append(edit._replace(text=text))
    return edits
