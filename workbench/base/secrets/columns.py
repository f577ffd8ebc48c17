"""Secrets known by the heading of their column, in a Markdown table, CSV or cells pasted from a spreadsheet."""

import re
from collections.abc import Iterator

from workbench.base.secrets.findings import Spot
from workbench.base.secrets.values import is_code, is_placeholder, is_plain_word, looks_chosen

_HEADINGS = ("password", "passwd", "secret", "api key", "api_key", "access key", "密码", "口令", "密钥")
_PADDING = ' \r"`*\ufeff'


def column_secrets(text: str, lower: str) -> Iterator[Spot]:
    """The secrets in `text`, given also in small letters."""
    if "\n" not in text:
        return
    position = 0
    for start in sorted({start for heading in _HEADINGS for start in _lines_with(heading, lower)}):
        end = _line_end(text, start)
        # In Markdown, only the row above the rule holds headings.
        separators = "|" if "--" in text[end : end + 8] else "\t,;"
        for separator in separators if start >= position else "":
            headings = _headings(lower[start:end], separator)
            for heading, position, cell in _cells_below(text, end + 1, headings, separator):
                value = cell.strip(_PADDING)
                if heading.endswith(_HEADINGS) and _is_secret(
                    value, in_data=separator != "|" and not cell.startswith(" ")
                ):
                    first = position + cell.index(value)
                    yield Spot("password", first, first + len(value))


def _is_secret(value: str, in_data: bool) -> bool:
    """A table that someone typed may be documentation, so a word in it is no password. In exported data it is."""
    is_word = in_data and value.isascii() and value.isalpha() and not is_plain_word(value)
    return (is_word or looks_chosen(value)) and not is_placeholder(value) and not is_code(value)


def _lines_with(word: str, lower: str) -> Iterator[int]:
    end = 0
    while (position := lower.find(word, end)) >= 0:
        yield lower.rfind("\n", 0, position) + 1
        end = _line_end(lower, position)


def _line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return end if end >= 0 else len(text)


def _headings(line: str, separator: str) -> list[str]:
    """The line's cells, if all are short names and one names a secret. A list of arguments in code is indented."""
    if separator not in line or (separator != "|" and line.startswith((" ", "\t"))):
        return []
    cells = [cell.strip(_PADDING) for cell in line.split(separator)]
    if sum(map(bool, cells)) < 2 or not any(cell.endswith(_HEADINGS) for cell in cells):
        return []
    return cells if all(re.fullmatch(r"[\w #/.-]{0,30}", cell) for cell in cells) else []


def _cells_below(text: str, start: int, headings: list[str], separator: str) -> Iterator[tuple[str, int, str]]:
    """The heading, position and text of each cell in the rows from `start` to the end of the table."""
    while headings and start < len(text):
        cells = _row_at(text, start, separator)
        if len(cells) == len(headings):
            yield from ((heading, cell.start(), cell[0]) for heading, cell in zip(headings, cells, strict=True))
        elif separator == "|" or any(cell[0].strip() for cell in cells):
            return
        start = cells[-1].end() + 1


def _row_at(text: str, start: int, separator: str) -> list[re.Match[str]]:
    """The cells of a row. One in quotes may hold separators and line breaks."""
    pattern = re.compile(rf'(?: ?"[^"]{{0,2000}}+"){{0,20}}+[^{separator}\n]*+')
    cells = []
    while cell := pattern.match(text, start):
        cells.append(cell)
        if not text.startswith(separator, cell.end()):
            break
        start = cell.end() + 1
    return cells
