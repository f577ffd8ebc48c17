"""Reading a transcript that has one JSON object a line. It is streamed, and senseless lines are passed over."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from workbench.base.files import MIB

JsonRow = dict[str, Any]
# A longer row is a tool's result, such as an image.
MAX_ROW = 8 * MIB
# A last turn with no ending that is younger than this may still be going on.
LIVE_SECONDS = 3600


def lines_in(path: Path) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while line := file.readline(MAX_ROW):
            if len(line) < MAX_ROW or line.endswith(b"\n"):
                yield line
            else:
                while line and not line.endswith(b"\n"):
                    line = file.readline(MAX_ROW)


def parsed(lines: Iterable[bytes]) -> Iterator[JsonRow]:
    for line in lines:
        with suppress(ValueError, RecursionError):
            if isinstance(row := json.loads(line.decode("utf-8-sig", "replace")), dict):
                yield row


def time_of(timestamp: object) -> float:
    """An ISO time in seconds, or 0."""
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(str(timestamp)).timestamp()
    return 0
