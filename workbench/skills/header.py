"""Frontmatter of SKILL.md, meta.md and run summaries: read leniently, and edited without touching other bytes."""

import json
import re
from typing import Any

from workbench.base.errors import WorkbenchError
from workbench.base.files import BOM, newline_of, plain
from workbench.base.tuples import NamedTuple
from workbench.skills.yaml_block import Block, Problem, match_key, read_block

TELLING_KEYS = ("name", "description")
BOUNDARY = r"(?m)^-{3,}[ \t]*$"
# Blank lines, a title and comments are all that may stand above a misplaced block.
PREAMBLE = r"(?:[ \t]*+\n|#[^\n]*+\n|<!--(?s:.*?)-->[ \t]*+\n)*+"


class Header(NamedTuple):
    """Every scalar in `data` is a string, as written. Line numbers count from 1; `body` starts on `body_line`."""

    data: dict[str, Any]
    body: str
    body_line: int
    lines: dict[str, int]
    problems: list[Problem]
    found: bool


class _Frontmatter(NamedTuple):
    """A block of YAML at `text[start:end]`, with the body at `text[body:]`."""

    block: Block
    start: int
    end: int
    body: int


def read_header(text: str) -> Header:
    """Split plain text (no BOM, `\\n` endings) into frontmatter and body. Never raises.

    A block below a title counts as frontmatter only if it has all of `TELLING_KEYS`.
    """
    located = _locate(text)
    if located is None:
        return Header({}, text, 1, {}, [], False)
    return _header(located.block, _line_at(text, located.start), text[located.body :], _line_at(text, located.body))


def load_mapping(block: str) -> Header:
    """Read bare YAML, with no `---` lines and no body. Never raises."""
    return _header(read_block(block), 1, "", _line_at(block, len(block)))


def replace_value(exact_text: str, key: str, value: str | list[str]) -> str:
    """The text with one top-level value set, and every other byte as it was. A missing key or block is added.

    Raises WorkbenchError if the result would not read back as that value with the other keys unchanged.
    """
    text = plain(exact_text)
    located = _locate(text)
    start, end, insert = _splice(text, located, key, as_yaml(value))
    start, end = _exact_offset(exact_text, start), _exact_offset(exact_text, end)
    result = exact_text[:start] + insert.replace("\n", newline_of(exact_text)) + exact_text[end:]
    if read_header(plain(result)).data != (located.block.data if located else {}) | {key: value}:
        raise WorkbenchError(f"`{key}` cannot be set without disturbing the rest of the frontmatter; set it by hand")
    return result


def _splice(text: str, located: _Frontmatter | None, key: str, written: str) -> tuple[int, int, str]:
    """The stretch of `text` to replace, and what to put there."""
    if located is None:
        return 0, 0, f"---\n{key}: {written}\n---\n"
    block = text[located.start : located.end]
    entry = {entry.key: entry for entry in located.block.entries}.get(key)
    if entry is None and block.lstrip().startswith("{"):
        inside = text.index("{", located.start) + 1
        return inside, inside, f'"{key}": {written}, '
    if entry is None:
        indent = re.search(r"(?m)^( *+)[^\s#]", block)
        line = f"{indent[1] if indent else ''}{key}: {written}"
        return located.end, located.end, f"{line}\n" if text[located.end - 1] == "\n" else f"\n{line}"
    # A value that began on a later line moves up to its key, unless a comment stands between them.
    lead = block[: entry.start].rstrip()
    if lead.count("\n") > entry.row or "#" in lead.rpartition("\n")[2].partition(":")[2].rpartition(",")[2]:
        return located.start + entry.start, located.start + entry.end, f" {written}"
    gap = block[len(lead) : entry.start]
    return located.start + len(lead), located.start + entry.end, (gap if gap and "\n" not in gap else " ") + written


def as_yaml(value: str | list[str]) -> str:
    """One line that every YAML reader takes for exactly this value: plain if that is safe, else double-quoted."""
    import yaml

    if isinstance(value, list):
        return f"[{', '.join(map(as_yaml, value))}]"
    is_plain = re.fullmatch(r"[^\W_][^:#,?\[\]{}]*(?<! )", value) and value.isprintable() and "---" not in value
    if is_plain and yaml.SafeLoader("").resolve(yaml.ScalarNode, value, (True, False)).endswith(":str"):
        return value
    quoted = "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(value, ensure_ascii=False))
    return re.sub("-(?=--)", r"\\x2d", quoted)  # Some readers end the frontmatter at any `---`.


def _exact_offset(exact_text: str, offset: int) -> int:
    """Where an offset into the plain text lies in the text with its BOM and line endings."""
    offset += exact_text.startswith(BOM)
    for ending in re.finditer("\r\n", exact_text):
        if ending.start() >= offset:
            break
        offset += 1
    return offset


def _header(block: Block, first_line: int, body: str, body_line: int) -> Header:
    lines = {entry.key: first_line + entry.row for entry in block.entries}
    return Header(block.data, body, body_line, lines, block.problems, True)


def _line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _locate(text: str) -> _Frontmatter | None:
    opening = re.match(rf"({PREAMBLE})-{{3,}}[ \t]*\n", text)
    if not opening:
        return None
    located = _delimit(text, opening.end())
    if located is None or not opening[1]:
        return located
    if opening[1].strip() and not all(key in located.block.data for key in TELLING_KEYS):
        return None
    message = "the frontmatter does not start on line 1, so other readers miss it; move it to the top"
    located.block.problems.insert(0, Problem(_line_at(text, opening.end(1)), "warning", message))
    return located


def _delimit(text: str, start: int) -> _Frontmatter | None:
    first_line = _line_at(text, start)
    closing = re.compile(BOUNDARY).search(text, start)
    closed = None
    if closing:
        block = read_block(text[start : closing.start()], first_line)
        closed = _Frontmatter(block, start, closing.start(), min(closing.end() + 1, len(text)))
        if block.valid:
            return closed
    end = start + _leading_keys_length(text[start : closing.start() if closing else None])
    if end == start or (closing and not _is_body(text[end : closing.start()])):
        return closed
    block = read_block(text[start:end], first_line)
    block.problems.insert(0, Problem(first_line - 1, "warning", "the frontmatter is never closed; add a `---` line"))
    return _Frontmatter(block, start, end, end)


def _leading_keys_length(text: str) -> int:
    """How much of `text` is keys and their indented or listed values."""
    length = position = 0
    for line in text.split("\n"):
        follows_value = 0 < length == position
        position += len(line) + 1
        if not line.strip():
            continue
        is_value = (length and line[0] in " \t") or (follows_value and line.startswith("- "))
        if not (match_key(line) or is_value):
            break
        length = position
    return min(length, len(text))


def _is_body(text: str) -> bool:
    """Whether the lines before a `---` are Markdown, which makes that line a rule and not the frontmatter's end."""
    return text.startswith(("\n", "#")) and bool(text.strip()) and not re.search(r"(?m)^[a-z][\w-]*+:(\s|$)", text)
