"""What is in a run's outputs, for the grader, the comparator and the viewer. Links are never followed."""

import html
import os
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from workbench.agents.trials import CONFIGURATION
from workbench.base.files import MIB, FileFault, read_text, size_text
from workbench.base.secrets import redact
from workbench.base.text import clip, shorten
from workbench.evals.tasks.workspace import natural_order

MAX_FILE = 20 * MIB
MAX_UNPACKED = 100 * MIB
MAX_ROWS, MAX_COLUMNS = 500, 60
MAX_FILES_JUDGED = 200
SHEETS = (".xlsx", ".xlsm")
_DOCUMENT_PARTS = {".docx": r"word/document\.xml", ".pptx": r"ppt/slides/slide\d+\.xml"}
_BY_PRODUCTS = (CONFIGURATION, ".git", ".venv", "node_modules", "__pycache__", ".DS_Store")
# What a document's markup means as text, in the order in which it is replaced.
_MARKUP_AS_TEXT = (
    (r"<w:(?:instrText|delText)\b[^<>]*>[^<]*", ""),
    (r"<w:tab ?/>|(?:</w:p>|<w:p(?: [^<>]*)?/>)\s*</w:tc>(?!\s*</w:tr>)", "\t"),
    (r"</[wa]:p>|<w:p(?: [^<>]*)?/>|<(?:w:br|w:cr|a:br)\b[^<>]*>", "\n"),
    (r"<w:noBreakHyphen ?/>", "-"),
    (r"<[^<>]*>", ""),
)
# Given a number and its cell's format, the text to show, or None for the exact value.
NumberFormatter = Callable[[float, str], str | None]


class Sheet(NamedTuple):
    """`cut` says that the sheet has more rows or columns than these."""

    name: str
    rows: list[list[str]]
    cut: bool


def files_in(folder: Path) -> dict[str, Path]:
    """The regular files under `folder`, by relative path."""
    found = {}
    for parent, folders, names in () if folder.is_symlink() else os.walk(folder):
        folders[:] = [name for name in folders if name not in _BY_PRODUCTS]
        for path in (Path(parent, name) for name in names if name not in _BY_PRODUCTS):
            if path.is_file() and not path.is_symlink():
                found[path.relative_to(folder).as_posix()] = path
    return {name: found[name] for name in sorted(found, key=natural_order)}


def read_output(path: Path) -> str:
    """The text of a text file, workbook, Word document or slide deck. Anything else raises FileFault."""
    suffix = path.suffix.lower()
    if suffix in SHEETS:
        drawings = count_drawings(path)
        unseen = [f"[… and {drawings} charts or pictures, which cannot be shown as text …]"] * bool(drawings)
        return "\n\n".join([*map(_sheet_text, read_sheets(path)), *unseen])
    if suffix in _DOCUMENT_PARTS:
        return _document_text(path, _DOCUMENT_PARTS[suffix])
    if suffix == ".pdf" or "\0" in (text := read_text(path, MAX_FILE)):
        raise FileFault(path, "is not text")
    return text


def read_sheets(path: Path, formatted: NumberFormatter | None = None) -> list[Sheet]:
    """Each cell's value, exact unless `formatted`, or its formula where no program has calculated one yet."""
    from openpyxl import load_workbook  # type: ignore[import-untyped]

    with (
        _office_file(path),
        warnings.catch_warnings(action="ignore"),
        closing(load_workbook(path, read_only=True, data_only=True)) as values,
        closing(load_workbook(path, read_only=True)) as formulas,
    ):
        return [
            _sheet(one, other, formatted) for one, other in zip(values.worksheets, formulas.worksheets, strict=True)
        ]


def count_drawings(path: Path) -> int:
    """The charts and pictures in an Office file."""
    with _office_file(path) as archive:
        return sum(bool(re.fullmatch(r"\w+/(charts/chart(Ex)?\d+\.xml|media/.+)", name)) for name in archive.namelist())


def bounded_sheet(name: str, rows: list[list[str]]) -> Sheet:
    cut = len(rows) > MAX_ROWS or any(len(row) > MAX_COLUMNS for row in rows)
    return Sheet(name, [row[:MAX_COLUMNS] for row in rows[:MAX_ROWS]], cut)


def for_judging(files: dict[str, Path], budget: int) -> list[dict[str, Any]]:
    """The files as a model is shown them, in `budget` characters. What small files leave over goes to large ones."""
    entries = [_entry(name, path) for name, path in islice(files.items(), MAX_FILES_JUDGED)]
    texts = sorted((entry for entry in entries if "text" in entry), key=lambda entry: len(entry["text"]))
    for done, entry in enumerate(texts):
        entry["text"] = excerpt(entry["text"], budget // (len(texts) - done))
        budget -= len(entry["text"])
    left_out = len(files) - len(entries)
    return entries + [{"not_shown": f"{left_out} more files"}] * bool(left_out)


def excerpt(text: str, limit: int) -> str:
    """Secrets go before the last cut, and before JSON escapes make them harder to recognise."""
    return shorten(redact(shorten(text, limit + MIB)), limit)


def _entry(name: str, path: Path) -> dict[str, Any]:
    entry = {"name": name, "bytes": path.stat().st_size}
    try:
        return entry | {"text": read_output(path)}
    except FileFault as fault:
        return entry | {"not_shown": f"the file {fault.fault.partition(';')[0]}"}


@contextmanager
def _office_file(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED:
                raise FileFault(path, f"unpacks to over {size_text(MAX_UNPACKED)}")
            yield archive
    except FileFault:
        raise
    except Exception as error:  # A damaged file makes openpyxl raise almost anything.
        raise FileFault(path, f"is damaged ({clip(str(error), 100)})") from None


def _sheet(values: Any, formulas: Any, formatted: NumberFormatter | None) -> Sheet:
    rows = []
    for sheet in (values, formulas):
        sheet.reset_dimensions()  # The size that a file declares is often wrong.
    both = zip(values.iter_rows(), formulas.iter_rows(values_only=True), strict=True)
    for calculated, written in islice(both, MAX_ROWS + 1):
        cells = islice(zip(calculated, written, strict=True), MAX_COLUMNS + 1)
        rows.append([_cell(cell, formula, formatted) for cell, formula in cells])
    return bounded_sheet(values.title, rows)


def _cell(cell: Any, formula: Any, formatted: NumberFormatter | None) -> str:
    value = formula if cell.value is None else cell.value
    if formatted and type(value) in (int, float) and (shown := formatted(value, cell.number_format)) is not None:
        return shown
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float):
        return f"{value:.15g}"
    return "" if value is None else str(getattr(value, "text", value))


def _sheet_text(sheet: Sheet) -> str:
    cut = [f"[… shortened to {MAX_ROWS} rows and {MAX_COLUMNS} columns …]"] * sheet.cut
    return "\n".join([f"Sheet: {sheet.name}", *map("\t".join, sheet.rows), *cut])


def _document_text(path: Path, parts: str) -> str:
    with _office_file(path) as archive:
        names = sorted((name for name in archive.namelist() if re.fullmatch(parts, name)), key=natural_order)
        markup = "\n".join(archive.read(name).decode() for name in names)
    for pattern, text in _MARKUP_AS_TEXT:
        markup = re.sub(pattern, text, markup)
    return html.unescape(markup).strip()
