"""An output file as the page shows it. Nothing here can run: Markdown loses its raw HTML, and the rest is data."""

import csv
import io
from base64 import b64encode
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from workbench.base.files import FileFault, size_text
from workbench.base.text import shorten
from workbench.evals.tasks.contents import MAX_FILE, MAX_ROWS, SHEETS, Sheet, bounded_sheet, read_output, read_sheets
from workbench.skills.header import read_header

MAX_SHOWN = 300_000
IMAGES = {f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif", "bmp")}
IMAGES |= {".jpg": "image/jpeg", ".svg": "image/svg+xml"}
_DELIMITERS = {".csv": ",", ".tsv": "\t"}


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
        return _tables(read_sheets(path))
    whole = read_output(path)
    text = shorten(whole, MAX_SHOWN)
    if suffix in (".md", ".markdown"):
        return {"kind": "markdown", "text": text, "html": _rendered(text)}
    if suffix in (".html", ".htm"):
        return {"kind": "html", "text": text}
    if suffix in _DELIMITERS:
        with suppress(csv.Error):
            rows = islice(csv.reader(io.StringIO(whole), delimiter=_DELIMITERS[suffix]), MAX_ROWS + 1)
            return _tables([bounded_sheet("", list(rows))]) | {"text": text}
    return {"kind": "text", "text": text}


def _tables(sheets: list[Sheet]) -> dict[str, Any]:
    return {"kind": "sheets", "sheets": [sheet._asdict() for sheet in sheets]}


def _rendered(text: str) -> str:
    """Frontmatter is set as code, since Markdown would take it for a heading."""
    markdown = MarkdownIt("js-default", {"html": False})
    body = read_header(text).body if text.startswith("---\n") else text
    header = text.removesuffix(body) if text.endswith(body) else ""
    indented = "".join(f"    {line}\n" for line in header.splitlines())
    return str(markdown.render(indented) + markdown.render(text[len(header) :]))
