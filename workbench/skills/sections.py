"""What the body of a SKILL.md declares: a description to fall back on, parameters and return values."""

import re
from collections.abc import Iterator
from itertools import groupby

from workbench.skills.markdown import Line, list_item
from workbench.skills.records import Parameter
from workbench.skills.yaml_block import Problem

TYPES = {
    alias: names[0]
    for names in (
        ("string", "str"),
        ("integer", "int"),
        ("number", "float", "double"),
        ("boolean", "bool"),
        ("array", "list"),
        ("object", "map", "dict"),
    )
    for alias in names
}
ENTRY = r"(?i)`([\w.-]++)`\s*+[(（]\s*+(\w++)\s*+(?:[,，]\s*+(required|optional)\s*+)?[)）]\s*+[:：](.*)"
NOT_PROSE = r"\s*+(?:\||<[/!a-zA-Z]|\[?!\[|[-=*_ ]{3,}+$|\[[^\]]*+\]:|>\s*+(?:\[!|$)|$)"


def section(lines: list[Line], title: str, levels: range = range(1, 7)) -> list[Line]:
    """What stands under the headings that match `title`, whatever their case, number, emoji or closing colon."""
    pattern = re.compile(rf"(?i)[\W\d_]*+(?:[一二三四五六七八九十]+、\s*+)?(?:{title})\s*+(?:[(（].*|\W*+)")
    found, level = [], 0
    for line in lines:
        if line.level and (not level or line.level <= max(level, 2)):
            level = line.level if line.level in levels and pattern.fullmatch(line.text) else 0
        elif level:
            found.append(line)
    return found


def fallback_description(lines: list[Line]) -> str:
    """The `## 描述` or `## Description` section, or else the first paragraph of prose, on one line."""
    named = section(lines, "(?:技能|功能)?描述|description")
    first_item = (item for line in named if (item := list_item(line.text)))
    return next(_paragraphs(named), "") or next(first_item, "") or next(_paragraphs(lines), "")


def _paragraphs(lines: list[Line]) -> Iterator[str]:
    for is_prose, group in groupby(_prose(lines), bool):
        if is_prose:
            yield " ".join(group)


def _prose(lines: list[Line]) -> Iterator[str]:
    """Each line of prose, and an empty string for every other line."""
    in_comment = in_item = False
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        text = line.text.strip()
        in_comment = in_comment or text.startswith("<!--")
        in_item = list_item(line.text) is not None or (in_item and bool(text) and not line.level)
        underlined = following is not None and re.fullmatch(r"={3,}\s*", following.text)
        is_heading = line.level or underlined
        if is_heading or in_comment or in_item or re.match(NOT_PROSE, text):
            yield ""
        else:
            yield text.lstrip("> ")
        in_comment = in_comment and "-->" not in text


def typed_entries(lines: list[Line], title: str) -> tuple[list[Parameter], list[Problem]]:
    """The entries of `## Parameters` or `## Returns`, and a problem for each bullet outside the grammar."""
    entries, problems = [], []
    for line in section(lines, title, range(2, 3)):
        if line.level or not line.text.startswith(("- ", "* ", "+ ")):
            continue
        match = re.fullmatch(ENTRY, line.text[2:].strip())
        if not match:
            message = f"this entry of {title} is left out; write it as - `name` (type, required): text"
            problems.append(Problem(line.number, "warning", message))
        elif match[2].lower() not in TYPES:
            message = f"`{match[1]}` has the unknown type `{match[2]}`; use {', '.join(dict.fromkeys(TYPES.values()))}"
            problems.append(Problem(line.number, "warning", message))
        else:
            required = (match[3] or "").lower() == "required"
            entries.append(Parameter(match[1], TYPES[match[2].lower()], required, match[4].strip()))
    return entries, problems
