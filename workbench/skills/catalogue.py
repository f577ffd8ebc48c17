"""The catalogue of skills for a system prompt, and what text costs in context."""

import re
from collections.abc import Iterable
from html import escape
from typing import NamedTuple

from workbench.base.text import one_line


class CatalogueRow(NamedTuple):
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
