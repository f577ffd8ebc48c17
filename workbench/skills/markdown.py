"""The little Markdown that wb's parsers share: code, headings, list items and wiki-links, all in linear time."""

import re
from collections.abc import Iterator

from workbench.base.tuples import NamedTuple


class Line(NamedTuple):
    """A line outside fenced code. `level` is that of its heading, or 0; a heading's `text` is its title."""

    number: int
    level: int
    text: str


def lines_with_fences(text: str) -> Iterator[tuple[str, re.Match[str] | None]]:
    """Each line with the fence that opened its block, fence lines included. An unclosed block runs to the end."""
    opener, fence, column = None, "", 0
    for line in text.split("\n"):
        if opener is not None:
            yield line, opener
            if fence in line and not line.strip().strip(fence[0]) and line.index(fence) < column + 4:
                opener = None
            continue
        if ("```" in line or "~~~" in line) and (
            match := re.match(r"\s*+(?:(?:[-*+]|\d+[.)]) ++)?(`{3,}+(?!.*`)|~{3,})", line)
        ):
            opener, fence, column = match, match[1], match.start(1)
        yield line, opener


def code_spans(line: str) -> list[tuple[int, int]]:
    """The start and end of each piece of inline code in one line, backticks included."""
    runs = [match.span() for match in re.finditer("`+", line)]
    closers: dict[int, int] = {}
    latest: dict[int, int] = {}
    for start, end in reversed(runs):
        if end - start in latest:
            closers[start] = latest[end - start]
        latest[end - start] = end
    spans, position = [], 0
    for start, _ in runs:
        if start >= position and start in closers and line[start - 1 : start] != "\\":
            position = closers[start]
            spans.append((start, position))
    return spans


def without_code(text: str) -> str:
    """The text with fenced lines emptied and inline code turned to spaces, so that line numbers stay right."""
    if "`" not in text and "~~~" not in text:
        return text
    return "\n".join("" if fenced else _without_spans(line) for line, fenced in lines_with_fences(text))


def _without_spans(line: str) -> str:
    if "`" not in line:
        return line
    parts: list[str] = []
    position = 0
    for start, end in code_spans(line):
        parts += line[position:start], " " * (end - start)
        position = end
    return "".join(parts) + line[position:]


def wikilinks(text: str) -> list[tuple[int, str]]:
    """The line number and target of each `[[link]]` outside code, without its `|label` or `#heading`."""
    if "[[" not in text:
        return []
    return [
        (number, target)
        for number, line in enumerate(without_code(text).split("\n"), 1)
        if "[[" in line
        for link in re.findall(r"\[\[([^\[\]]++)\]\]", line)
        if (target := link.partition("|")[0].partition("#")[0].removesuffix("\\").strip())
    ]


def heading(line: str) -> tuple[int, str]:
    """The level and title of a `#` heading, or level 0 and the line itself."""
    if "#" in line[:4] and (match := re.match(r" {0,3}(#{1,6})(?:\s|$|(?=[\u4e00-\u9fff])(?<=##))", line)):
        title = line[match.end() :].strip()
        unclosed = title.rstrip("#")
        return len(match[1]), unclosed.rstrip() if unclosed.endswith(" ") else title
    return 0, line


def list_item(line: str) -> str | None:
    """The text of a bulleted or numbered item, or None if the line is not one."""
    match = re.match(r"\s*+(?:(?:[-*+•]|\d{1,9}[.)])\s|(?:[-•]|\d{1,9}[.)])(?=[^\x00-\x7f])|\d{1,9}[、．）])", line)
    return line[match.end() :].strip() if match else None


def outline(text: str, first_line: int = 1) -> list[Line]:
    """The lines of `text` with their headings told apart. Fenced lines are blank."""
    return [
        Line(number, 0, "") if opener else Line(number, *heading(line))
        for number, (line, opener) in enumerate(lines_with_fences(text), first_line)
    ]
