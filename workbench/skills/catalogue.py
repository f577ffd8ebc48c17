"""The catalogue of skills for a system prompt, what text costs in context, and what fits in Claude Code's listing."""

import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import NamedTuple
from unicodedata import category, east_asian_width

from workbench.base.text import one_line, utf16_length

# Claude Code's listing, in columns: its budget on models with a 1M and a 200K context, and what its own skills take.
LISTING_BUDGET = 30_000
SMALL_LISTING_BUDGET = 8_000
BUNDLED_COST = 6_314
MAX_LISTED_DESCRIPTION = 1_536
MAX_LISTED_FIRST_LINE = 100
USUAL_FRACTION = 0.01


class Row(NamedTuple):
    """One skill in a catalogue. `location` is the path of its SKILL.md, or empty to leave that out."""

    id: str
    description: str
    location: str = ""


def as_xml(rows: Iterable[tuple[str, str, str]]) -> str:
    """The `<available_skills>` block of the Agent Skills specification, or nothing if there are no rows."""
    skills = "".join(
        f"<skill>\n{_element('name', name)}{_element('description', one_line(description))}"
        f"{_element('location', location) if location else ''}</skill>\n"
        for name, description, location in rows
    )
    return f"<available_skills>\n{skills}</available_skills>\n" if skills else ""


def _element(tag: str, text: str) -> str:
    return f"<{tag}>{escape(text if text.isprintable() else one_line(text), quote=False)}</{tag}>\n"


def as_markdown(rows: Iterable[tuple[str, str, str]]) -> str:
    """A `## Available Skills` list with one line for each row, or nothing if there are none."""
    lines = "".join(
        f"- **{_escaped(name)}**: {_escaped(description)}{f' ({_code(location)})' if location else ''}\n"
        for name, description, location in rows
    )
    return f"## Available Skills\n\n{lines}" if lines else ""


def _escaped(text: str) -> str:
    """One line that Markdown shows as written. An underscore inside a word has no meaning, so it stays bare."""
    return re.sub(r"[\\`*\[\]<]|&(?=#?\w+;)|~(?=~)|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def _code(text: str) -> str:
    text = text if text.isprintable() else one_line(text)
    ticks = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"`{text}`"


def estimate_tokens(text: str) -> int:
    """A rough count: a token for four ASCII characters, for two of another alphabet, or for one Chinese character."""
    ascii_length = len(text.encode("ascii", "ignore"))
    # UTF-8 spends two bytes on a letter of most alphabets, and three on a Chinese character.
    extra_bytes = len(text.encode("utf-8", "replace")) - len(text)
    return -(-(ascii_length + 2 * extra_bytes) // 4)


def listed_as(folder: str, text: str) -> tuple[str, str]:
    """The name and description under which Claude Code lists the SKILL.md with this plain text."""
    from workbench.skills.header import read_header

    header = read_header(text)
    name, description, when = (
        value.strip() if isinstance(value := header.data.get(key), str) else ""
        for key in ("name", "description", "when_to_use")
    )
    description = description or header.body.lstrip().partition("\n")[0].lstrip("# ")[:MAX_LISTED_FIRST_LINE]
    return folder if name in ("", folder) else f"{folder} ({name})", f"{description} - {when}" if when else description


def listing_cost(name: str, description: str = "") -> int:
    """What one skill takes of Claude Code's listing budget, with its description or by name only.

    Claude Code counts terminal columns, so a Chinese character costs two. `listed_as` gives both arguments, with
    the `when_to_use` that it appends.
    """
    listed = re.sub(r"[\t\n\r]+", " ", description.strip()).replace("<", "&lt;").replace(">", "&gt;")
    if utf16_length(listed) > MAX_LISTED_DESCRIPTION:
        units = listed.encode("utf-16-le", "replace")[: 2 * (MAX_LISTED_DESCRIPTION - 1)]
        listed = units.decode("utf-16-le", "ignore") + "…"
    return _columns(f"- {name}: {listed}" if listed else f"- {name}") + 1


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if east_asian_width(c) in "WF" else category(c) not in ("Mn", "Me", "Cf") for c in text)


def described(descriptions: Mapping[str, str], budget: int = LISTING_BUDGET) -> list[str]:
    """The skills that keep their description when all of `descriptions` are installed; the rest get a name only.

    Give them in Claude Code's order: the most used first, then alphabetically. One that does not fit is passed
    over, so a shorter one after it still may.
    """
    extras = {name: listing_cost(name, text) - listing_cost(name) for name, text in descriptions.items()}
    return _within(extras, budget - BUNDLED_COST - sum(map(listing_cost, descriptions)))


def fitting(descriptions: Mapping[str, str], budget: int = LISTING_BUDGET) -> list[str]:
    """Which skills to install, taking them in the order given, so that every one keeps its description."""
    return _within({name: listing_cost(name, text) for name, text in descriptions.items()}, budget - BUNDLED_COST)


def _within(costs: dict[str, int], room: int) -> list[str]:
    kept = []
    for name, cost in costs.items():
        if cost <= room:
            room -= cost
            kept.append(name)
    return kept
