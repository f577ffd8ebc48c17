"""What a wiki's lessons come to beside the SKILL.md that some were promoted into.

An installer can replace that file, and a later run can correct a lesson, so the wiki's mark alone settles nothing.
"""

import re

from workbench.base.files import FileFault, read_text
from workbench.base.text import clip, is_chinese, one_line
from workbench.base.tuples import NamedTuple
from workbench.skills.locate import Place
from workbench.store.wiki.lines import Lesson, lesson_id
from workbench.store.wiki.markup import unescape, unwrap
from workbench.store.wiki.page import Wiki
from workbench.store.wiki.reading import lead_of
from workbench.store.wiki.rivals import overtaken
from workbench.store.wiki.wording import wording_key

_MARK = r"<!-- wb lesson ([\w-]+) -->"
_WARNING = (
    "This line in the SKILL.md of {skill} no longer holds; do not follow it: “{old}”",
    "{skill} 的 SKILL.md 中这一行已不再成立，不要照做：“{old}”",
)
_INSTEAD = (" Instead: {new}", " 现在应当：{new}")


class PromotedLine(NamedTuple):
    """`number` is the line with the mark, counted from 1."""

    number: int
    text: str


def promoted_lines(instructions: str) -> dict[str, PromotedLine]:
    """The lines of a SKILL.md that came from lessons, by the lesson's id. A formatter may have wrapped them."""
    found: dict[str, PromotedLine] = {}
    paragraph: list[str] = []
    for number, line in enumerate(instructions.split("\n") if "<!-- wb lesson " in instructions else [], 1):
        lead, (words, *marks) = lead_of(line), re.split(_MARK, line)
        if lead or (words.strip() and paragraph[-1:] == [""]):
            paragraph = []
        paragraph.append("" if line.startswith("#") and not marks else words.removeprefix(lead).strip())
        if marks:
            text = one_line(unescape(unwrap("\n".join(filter(None, paragraph)))))
            found |= dict.fromkeys(marks[::2], PromotedLine(number, text))
            paragraph = []
    return found


def read_promoted_lines(place: Place, limit: int) -> dict[str, PromotedLine]:
    """None for a private page, or where SKILL.md cannot be read."""
    from workbench.skills.parse import skill_file

    try:
        return {} if place.scope else promoted_lines(read_text(skill_file(place.path), limit))
    except (FileFault, OSError):
        return {}


def is_in_force(lesson: Lesson, lines: dict[str, PromotedLine]) -> bool:
    """Whether SKILL.md tells the agent this lesson. If a person has reworded it, the line must have those words."""
    line = lines.get(lesson.id)
    if not (lesson.promoted and line and line.text):
        return False
    return lesson.note or not lesson.by_hand or wording_key(line.text) == wording_key(lesson.text)


def outdated_lines(wiki: Wiki, lines: dict[str, PromotedLine]) -> dict[str, PromotedLine]:
    """Those whose lesson has since been corrected, overtaken, retired or retracted, and has not come back."""
    lost = overtaken(wiki.lessons) if lines else set()

    def is_outdated(name: str, line: PromotedLine) -> bool:
        lesson = wiki.lessons.get(name)
        if not lesson:
            return wiki.has_retracted(name) or (name in wiki.written and bool(wiki.written[name].text))
        return lesson.retired or name in lost or (lesson.by_hand and lesson_id(line.text) == name.partition("-")[0])

    outdated = {name: line for name, line in lines.items() if line.text and is_outdated(name, line)}
    live = wiki.live() if outdated else []
    standing = {wording_key(one.text) for one in live if not one.project and one.id not in lost}
    return {name: line for name, line in outdated.items() if standing.isdisjoint(_wordings(wiki, name, line))}


def as_served(wiki: Wiki, lines: dict[str, PromotedLine], skill: str) -> list[Lesson]:
    """The live lessons, `promoted` only while SKILL.md has them, and a warning for each line there that is outdated."""
    lessons = {one.id: _as_promoted(one, lines) if one.promoted else one for one in wiki.live()}
    held = [lessons.pop(name) for name in list(lessons) if lessons[name].held]  # A warning may take the same id.
    for name, line in outdated_lines(wiki, lines).items():
        chinese, heir = is_chinese(line.text), _heir(wiki, name)
        text = _WARNING[chinese].format(skill=skill, old=clip(line.text, 300))
        text += _INSTEAD[chinese].format(new=heir.shown) if heir else ""
        lessons[name] = Lesson(name, text, heir.runs if heir else (), reach="skill")
    return [*lessons.values(), *held]


def _as_promoted(lesson: Lesson, lines: dict[str, PromotedLine]) -> Lesson:
    """Its neighbours are told what SKILL.md says, since that is the line which a person keeps up from then on."""
    if not is_in_force(lesson, lines):
        return lesson._replace(promoted=False)
    text = re.sub(r"\\(?=[$@])", "", lines[lesson.id].text).replace("! `", "!`")  # These only disarm it in SKILL.md.
    return lesson if wording_key(text) == wording_key(lesson.shown) else lesson._replace(text=text, heading="")


def _wordings(wiki: Wiki, name: str, line: PromotedLine) -> set[str]:
    """The keys of what the line says. Where it was reworded as it was promoted, its retired lesson says that too."""
    lesson = wiki.lessons.get(name)
    is_reworded = lesson_id(line.text) != name.partition("-")[0]
    return {
        wording_key(line.text),
        wording_key(lesson.text if lesson and lesson.retired and is_reworded else line.text),
    }


def _heir(wiki: Wiki, name: str) -> Lesson | None:
    """The latest wording of a lesson, if everyone may be told it."""
    lessons = wiki.lessons | {one.id: one for one in wiki.live()}
    heirs = {one.replaces: one for one in lessons.values() if not (one.project or one.held)}
    lesson = lessons.get(name)
    while (not lesson or lesson.retired) and name in heirs:
        lesson = heirs.pop(name)
        name = lesson.id
    return lesson if lesson and not (lesson.retired or lesson.held) else None
