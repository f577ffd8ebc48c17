"""Printing and asking, the same way in a terminal and in a pipe. Users' text cannot drive the terminal."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

from workbench.base.callbacks import Approve, Progress
from workbench.base.errors import WorkbenchError
from workbench.base.files import MIB, decode, plain, read_text
from workbench.base.records import to_json
from workbench.base.text import count, one_line

ASK_OVER_CALLS = 50
_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), *range(127, 160)], "\ufffd")


def say(text: str = "", end: str = "\n") -> None:
    """A result. In a pipe it is written as it is."""
    sys.stdout.write((text.translate(_CONTROLS) if sys.stdout.isatty() else text) + end)


def remark(text: str) -> None:
    sys.stdout.flush()
    print(text.translate(_CONTROLS), file=sys.stderr)


def emit(value: Any) -> None:
    """A result as JSON."""
    say(to_json(value, indent=2 if sys.stdout.isatty() else None))


def styled(text: str, code: str = "1") -> str:
    """Bold, or another SGR `code`, where that is welcome. Print it with `print`."""
    wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{code}m{text}\x1b[0m" if wanted else text


def table(header: Sequence[str], rows: Sequence[Sequence[object]], whole: bool = False) -> None:
    """Aligned columns, a row a line. In a terminal the last is cut to fit, or with `whole` wrapped, and goes below
    where there is no room."""
    cells = [[one_line(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(_width(row[column]) for row in cells) for column in range(len(header) - 1)]
    screen = _screen()
    for number, row in enumerate(cells):
        start = "".join(cell + " " * (width - _width(cell) + 2) for cell, width in zip(row, widths, strict=False))
        if screen and screen - _width(start) < 24:
            print((str if number else styled)(_cut(start.rstrip(), screen)))
            start = "  "
            if not (number and row[-1]):
                continue
        if whole and number:
            hanging(start, row[-1])
        else:
            print((str if number else styled)((start + _cut(row[-1], screen and screen - _width(start))).rstrip()))


def hanging(start: str, text: str, code: str = "") -> None:
    """`text` after `start`, which may have an SGR `code`. In a terminal it wraps between words, under itself."""
    screen, indent = _screen(), _width(start)
    lines = [one_line(text)]
    if screen and indent + _width(lines[0]) > screen:
        from rich.console import Console
        from rich.text import Text

        below = screen - indent < 30
        indent = 2 if below else indent
        lines = [""] * below + [
            line.plain.rstrip() for line in Text(lines[0]).wrap(Console(), max(screen - indent, 10))
        ]
    print((styled(start, code) if code else start) + ("\n" + " " * indent).join(lines))


def _screen() -> int:
    """The terminal's width, or 0 in a pipe."""
    return (os.get_terminal_size().columns or 80) if sys.stdout.isatty() else 0


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(2 if east_asian_width(c) in "WF" else 1 for c in text)


def _cut(text: str, width: int) -> str:
    if not width or _width(text) <= width:
        return text
    text = text[:width]
    while text and _width(text) >= width:
        text = text[:-1]
    return text + "…"


def text_from(path: Path, limit: int = MIB) -> str:
    """A file's text, or standard input's for `-`."""
    if str(path) == "-":
        return plain(decode(sys.stdin.buffer.read(limit + 1), "standard input", limit))
    try:
        if path.is_fifo():  # As in `--input-file <(command)`.
            with path.open("rb") as pipe:
                return plain(decode(pipe.read(limit + 1), path, limit))
        return read_text(path, limit)
    except FileNotFoundError:
        raise WorkbenchError(f"{path}: no such file") from None


def has_terminal() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()


def offer(question: str, yes: bool) -> bool:
    """Ask, unless `--yes` has answered. With no terminal the offer is declined."""
    if yes or not has_terminal():
        return yes
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes", "是")


def require_consent(question: str, yes: bool) -> None:
    """Before a destructive step."""
    if not offer(question, yes):
        raise WorkbenchError("nothing was changed" if has_terminal() else f"{question} Pass --yes to go ahead.")


def call_approver(yes: bool) -> Approve:
    """Says how many model calls are coming, and on a terminal asks when there are many."""

    def approve(calls: int) -> bool:
        remark(f"This takes about {count(calls, 'model call')}.")
        return calls <= ASK_OVER_CALLS or not has_terminal() or offer("Go ahead?", yes)

    return approve


@contextmanager
def progress_bar(label: str) -> Iterator[Progress]:
    """A function to call with the work done and the total. The bar appears at its first call.

    Without a terminal, work that lasts says so in a line for each tenth.
    """
    if not sys.stderr.isatty():
        started, told = time.monotonic(), set[int]()

        def tell(done: int, total: int) -> None:
            if done and time.monotonic() - started > 2 and (tenth := 10 * done // max(total, 1)) not in told:
                told.add(tenth)
                remark(f"{label}: {done}/{total}")

        yield tell
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task(label)

    def update(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
