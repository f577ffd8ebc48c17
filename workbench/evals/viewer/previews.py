"""An output file as the page shows it. Nothing here can run: Markdown loses its raw HTML, and the rest is data."""

import csv
import io
import re
from base64 import b64encode
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, emphasis, strikethrough

from workbench.base.files import FileFault, size_text
from workbench.base.text import shorten
from workbench.evals.tasks.contents import (
    MAX_FILE,
    MAX_ROWS,
    SHEETS,
    Sheet,
    bounded_sheet,
    count_drawings,
    read_output,
    read_sheets,
)
from workbench.evals.viewer.number_formats import formatted
from workbench.skills.header import read_header

MAX_SHOWN = 300_000
IMAGES = {f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")}
IMAGES |= {".jpg": "image/jpeg", ".svg": "image/svg+xml"}
# Where two fit equally well the first wins: `a;1,5` is two cells, with a decimal comma.
_DELIMITERS = {".csv": ";\t,，", ".tsv": "\t"}


def preview(path: Path) -> dict[str, Any]:
    """`kind` says how to show it, and `data` is the whole file in base64. Of kind `none`, `reason` says why."""
    try:
        if path.stat().st_size > MAX_FILE:
            return not_shown(path, f"is over {size_text(MAX_FILE)}")
        data = b64encode(path.read_bytes()).decode()
    except OSError as error:
        return not_shown(path, f"cannot be read ({error.strerror})")
    try:
        return _shown(path, path.suffix.lower()) | {"data": data}
    except FileFault as fault:
        return not_shown(path, fault.fault.partition(";")[0]) | {"data": data}


def not_shown(path: Path, fault: str) -> dict[str, Any]:
    return {"kind": "none", "reason": f"{path.name} {fault}."}


def _shown(path: Path, suffix: str) -> dict[str, Any]:
    if suffix in IMAGES:
        return {"kind": "image", "type": IMAGES[suffix]}
    if suffix == ".pdf":
        return {"kind": "pdf"}
    if suffix in SHEETS:
        return _tables(read_sheets(path, formatted)) | {"drawings": count_drawings(path)}
    whole = read_output(path)
    text = shorten(whole, MAX_SHOWN)
    if suffix in (".md", ".markdown"):
        return {"kind": "markdown", "text": text, "html": _rendered(text)}
    if suffix in (".html", ".htm"):
        return {"kind": "html", "text": text, "html": whole}
    if suffix in _DELIMITERS:
        with suppress(csv.Error):
            return _tables([bounded_sheet("", _rows(whole, _DELIMITERS[suffix]))]) | {"text": text}
    return {"kind": "text", "text": text, "drawings": count_drawings(path) if suffix in (".docx", ".pptx") else 0}


def _rows(text: str, delimiters: str) -> list[list[str]]:
    """Split at the delimiter that Excel's `sep=` line names, or else the one that gives the most regular table."""
    if declared := re.match(r"sep=(.)\n", text, re.IGNORECASE):
        text, delimiters = text[declared.end() :], declared[1]
    tables = [list(islice(csv.reader(io.StringIO(text), delimiter=one), MAX_ROWS + 1)) for one in delimiters]
    return max(tables, key=_regular_rows)


def _regular_rows(rows: list[list[str]]) -> int:
    """How many rows share the commonest width. One cell is no width, and a stray quote shows a wrong split."""
    widths = Counter(len(row) for row in rows if len(row) > 1 and all(cell.count('"') % 2 == 0 for cell in row))
    return max(widths.values(), default=0) or any(len(row) > 1 for row in rows)


def _tables(sheets: list[Sheet]) -> dict[str, Any]:
    return {"kind": "sheets", "sheets": [sheet._asdict() for sheet in sheets]}


def _rendered(text: str) -> str:
    """Frontmatter is set as code, since Markdown would take it for a heading."""
    markdown = MarkdownIt("js-default", {"html": False})
    markdown.inline.ruler.at("emphasis", partial(_in_chinese_too, emphasis.tokenize))
    markdown.inline.ruler.at("strikethrough", partial(_in_chinese_too, strikethrough.tokenize))
    body = read_header(text).body if text.startswith("---\n") else text
    header = text.removesuffix(body) if text.endswith(body) else ""
    indented = "".join(f"    {line}\n" for line in header.splitlines())
    return str(markdown.render(indented) + markdown.render(text[len(header) :]))


def _in_chinese_too(rule: Callable[[StateInline, bool], bool], state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space after `**结论：**`, and Chinese has none. Beside wide characters only spaces count."""
    start, known = state.pos, len(state.delimiters)
    if not rule(state, silent):
        return False
    before, after = state.src[start - 1 : start] or " ", state.src[state.pos : state.pos + 1] or " "
    # An underscore between two letters belongs to a name, such as 周报_一月_终稿.
    if state.src[start] != "_" and any(east_asian_width(one) in "WF" for one in (before, after)):
        for delimiter in state.delimiters[known:]:
            delimiter.open, delimiter.close = not after.isspace(), not before.isspace()
    return True
