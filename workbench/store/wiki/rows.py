"""A row of the run index: which run it links to, and how far that run has been compiled.

| DATE | TOPIC | CONCLUSION | [[skill/raw/RUN/summary\\|NAME]] +2 (offline) <!-- wb content=HASH --> |
"""

import re
from functools import cache, lru_cache

from workbench.base.tuples import NamedTuple
from workbench.store.runs import RunId
from workbench.store.wiki.lines import Row, clean_text, link_text, run_link, unquote
from workbench.store.wiki.markup import escape_fully, needs_full_unescape, unescape, unescape_fully

_RUN = r"raw/(\d{4}-\d\d-\d\d[^/\]|)`\\\n]*(?:/\d{6}-[^/\]|)`\\\n]+)?)"
_DONE = Row()


class RowLine(NamedTuple):
    """A table line that links to a `run`. It `is_own` if wb wrote it."""

    run: str
    row: Row
    is_own: bool


def format_row(run: str, topic: str, conclusion: str, row: Row, base: str) -> str:
    texts = [clean_text(cell) for cell in (topic, conclusion)]
    written = [escape_fully(text) for text in texts]
    fields = [f"content={row.content}"] if row.content else []
    fields += ["escaped"] if any(map(needs_full_unescape, written, texts)) else []
    marks = (f" +{row.follow_ups}" if row.follow_ups else "") + (" (offline)" if row.offline else "")
    marks += f" <!-- wb {' '.join(fields)} -->" if fields else ""
    cells = [cell.replace("|", "&#124;") or "—" for cell in written]
    link = run_link(run, base, RunId(run).name).replace("|", "\\|")
    return f"| {RunId(run).day} | {cells[0]} | {cells[1]} | {link}{marks} |"


@lru_cache(maxsize=1 << 15)  # One compile reads a page before and after, and most of a long page is rows.
def parse_row(line: str) -> RowLine | None:
    """People's rows count, however they link."""
    if own := _own_row().fullmatch(line):
        run, label, follow_ups, offline, content = own.groups("")
        run = unquote(run)
        row = Row(int(follow_ups or 0), bool(offline), content) if follow_ups or offline or content else _DONE
        return RowLine(run, row, run.endswith(label) or label == link_text(RunId(run).name))
    start, found = len(line), None
    while not found and (start := line.rfind("raw/", 0, start)) >= 0:
        found = _row_link().match(line, start)
    if not found:
        return None
    return RowLine(unquote(found[1].rstrip()), Row(int(found[2] or 0), bool(found[3])), False)


def row_cells(line: str) -> tuple[str, str]:
    """The topic and conclusion in one of wb's own rows."""
    read = unescape_fully if re.search(r" escaped --> *\|\s*$", line) else unescape
    topic, conclusion = (read(cell.strip().replace("&#124;", "|")) for cell in line.split("|")[2:4])
    return topic, conclusion


@cache
def _own_row() -> re.Pattern[str]:
    """Four cells, the last a link whose label is the name of the run's folder."""
    link = rf"\[\[(?:[^|/]*+/)*?{_RUN}/summary\\\|([^\]]*+)\]\]"
    marks = r"(?: \+([0-9]{1,4}))?( \(offline\))?(?: <!-- wb(?: content=(\w+))?(?: escaped)? -->)?"
    return re.compile(rf"\|(?:[^|]*+\|){{3}} *{link}{marks} *\|\s*")


@cache
def _row_link() -> re.Pattern[str]:
    return re.compile(_RUN + r"(?:[^\]]*\]\](?: \+([0-9]{1,4}))?( \(offline\))?)?")
