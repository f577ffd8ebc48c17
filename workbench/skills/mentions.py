"""Names that a SKILL.md uses in a way that can only mean another skill.

Skills are called `review`, `pricing` and `cold-email`, so a name in a sentence proves nothing. Any name counts in a
skill's path, where it is called a skill, or in a list of skills. A name with a hyphen also counts when it is set as
code, heads an item in bold, or is all that a pointer such as "see" points at. The time taken is linear in the text.
"""

import re
from collections.abc import Iterator

from workbench.base.text import fold
from workbench.skills.markdown import Line, list_item, outline, wikilinks

# Lower case, as names are written: "Review" and "Cold-Email" are prose.
_SLUG = r"[a-z0-9]++(?:[-_][a-z0-9]++)*+"
_COMPOUND = r"[a-z0-9]++(?:[-_][a-z0-9]++)++"
_START = r"(?<![A-Za-z0-9_./:@$#-])"
_NAME = rf"(?:{_SLUG}:)?+[\w-]{{1,64}}+"
_CODE = rf"`/?({_NAME})`"
_QUOTED = rf"(?:\*\*|[「《“\"])({_NAME})(?:\*\*|[」》”\"])"
_SKILL = r"(?: ?(?:这个 ?)?(?:技能|(?i:(?:sub-)?skill)(?![A-Za-z]|[.-][A-Za-z]| (?:of|level|set|gap|tree))))"
_POINTER = r"(?:\b(?i:see|use|using|invoke|load|call|(?:defer|hand off|route) to) |(?:[用见]|交给|参考|参阅) ?)"
_PHRASE_END = r"(?=[,;)，。；）、]|\.(?!\w)|[ \t]*+$| (?:instead|first|for)\b| ?[\u4e00-\u9fff])"
_OTHER_THING = (
    r" ?(?:label|flag|branch|option|field|folder|director|package|tag|job|mode|class|标签|分支|参数|字段|目录)"
)

# Each pattern is tried only on the lines that hold one of its signs, in lower case.
_FORMS = (
    (("/skill.md",), r"(?<![\w.-])((?:[\w-][\w.+-]{0,63}+/){0,6}[\w-]{1,64}+)/(?i:skill\.md)"),
    (("](../",), r"\]\((?:\.\./){1,6}((?:[\w.+-]{1,64}+/){0,6}[\w-]{1,64}+)/?\)"),
    (("skill(",), rf"\bSkill\((?:skill[=:] ?)?[\"']?({_NAME})[\"']?[,)]"),
    (("skill", "技能"), rf"{_CODE}(?:\*\*)?{_SKILL}"),
    (("skill", "技能"), rf"(?:\b(?i:skill)|技能) ?{_CODE}(?!{_OTHER_THING})"),
    (("skill", "技能"), rf"(?:{_POINTER}|\b[Tt]he ){_QUOTED}{_SKILL}"),
    (("skill", "技能"), rf"{_POINTER}(?:the )?({_SLUG}){_SKILL}"),
    (("skill",), rf"\b[Tt]he ({_COMPOUND}){_SKILL}"),
    (("skill", "技能"), rf"(?:调用 ?|{_POINTER}(?<= ))([\u4e00-\u9fff]{{2,20}}?){_SKILL}"),
    (("`",), rf"`/?({_COMPOUND})`(?!{_OTHER_THING})"),
    (("**",), rf"(?:^[ \t]*+(?:[-*+]|\d++\.)|\|)[ \t]*+\*\*({_COMPOUND})\*\*"),
    (("-", "_"), rf"{_POINTER}(?:\*\*)?({_COMPOUND})(?:\*\*|{_PHRASE_END})"),
    ((" /",), rf"(?:{_POINTER}|\b[Rr]un(?:ning)? )/({_COMPOUND})(?![\w/]|\.\w)"),
    ((":",), rf"(?<![\w./:-])/({_SLUG}:{_SLUG})(?![\w/:])"),
    ((":",), rf"{_START}({_SLUG}:{_COMPOUND})(?![\w/:]|\.\w)"),
)
_IN_DESCRIPTION = rf"\bFor [^.]{{1,200}}?, see ({_SLUG})(?:\.(?!\w)|$)"
_SKILLS_TITLE = (
    r"(?i)\b(?:related|other|companion|sibling|complementary|adjacent|see also)\W(?:\w++\W){0,2}?skills?\b"
    r"|(?:相关|关联|配套|依赖|上游|下游|其他)的? ?(?:技能|skill)"
)
_LABEL = 7  # A title that is no heading ranks below all that are.
_SKILLS_COLUMN = r"(?i)\W*+(?:(?:related|use|other) )?(?:skills?(?: name)?|(?:相关|关联)?技能(?:名称?)?)\W*+"
_ITEM = rf"[\s*`\[「《/]*+({_NAME})(?:[*`\]」》]++|\s*+(?:$|[(（:：—–。]|-\s|\.(?!\w)))"
_FOLDER = rf"`(?:\.\./)?((?:{_SLUG}/)?{_COMPOUND})/?`"


def mentioned_names(text: str) -> set[str]:
    """Candidates, folded, in a text that opens with the description. Only those that name a skill become edges.

    One may be a path, or carry the prefix of a plugin as in `superpowers:brainstorming`.
    """
    text = text.replace("\xa0", " ").replace("\u3000", " ")
    lines = [line for line in outline(text) if line.text]
    found = {*re.findall(_IN_DESCRIPTION, text.partition("\n\n")[0]), *_listed(lines), *_tabled(lines)}
    found.update(re.sub(r"(?i)^(\.\./)++|/skill(\.md)?$", "", target) for _, target in wikilinks(text))
    lowered = [(line.text, line.text.lower()) for line in lines]
    with_signs = {
        signs: "\n".join([line for line, lower in lowered if signs[0] in lower or signs[-1] in lower])
        for signs in dict(_FORMS)
    }
    for signs, form in _FORMS:
        found.update(re.findall(form, with_signs[signs], re.MULTILINE))
    return {fold(name) for name in found}


def _listed(lines: list[Line]) -> Iterator[str]:
    """The names that head the items under a title such as "Related Skills", or follow it on its line."""
    within = 0
    for line in lines:
        title = ("skill" in line.text.lower() or "技能" in line.text) and re.search(_SKILLS_TITLE, line.text)
        if line.level:
            within = line.level if title else within if line.level > within else 0
        elif within and (item := list_item(line.text) or line.text.partition("|")[2]):
            yield from (*_names_in(item), *re.findall(_FOLDER, item))
        elif title and (colon := re.match(r"[*\s]*+[:：][*\s]*+", line.text[title.end() :])):
            rest = line.text[title.end() + colon.end() :]
            yield from _names_in(rest)
            within = within or (0 if rest else _LABEL)
        elif within == _LABEL:  # A list under a plain label ends at the next paragraph.
            within = 0


def _tabled(lines: list[Line]) -> Iterator[str]:
    """The names in a table's column that is headed "Skill"."""
    columns: list[int] | None = None
    for line in lines:
        if not line.text.lstrip().startswith("|"):
            columns = None
            continue
        cells = line.text.split("|")
        if columns is None:
            columns = [n for n, cell in enumerate(cells[:20]) if re.fullmatch(_SKILLS_COLUMN, cell)]
        elif columns:
            yield from re.findall(_FOLDER, line.text)
            yield from (name for n in columns if n < len(cells) for name in _names_in(cells[n]))


def _names_in(text: str) -> Iterator[str]:
    """The names that open `text`, as in "a, b: why". A list of abilities, such as "Pricing", has capitals."""
    for part in re.split("[,，、]", text):
        if not (item := re.match(_ITEM, part)) or item[1] != item[1].lower():
            return
        yield item[1]
        if part[item.end() :].strip():
            return
