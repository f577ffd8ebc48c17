"""When background work is next due, as the time of an empty file, so that any hook can tell with one look."""

import os
import time

from workbench.base.home import make_folder


def due_at(home: str | os.PathLike[str]) -> float | None:
    """None when nothing waits."""
    try:
        return os.stat(os.path.join(home, "alarm")).st_mtime
    except OSError:
        return None


def set_alarm(home: str | os.PathLike[str], seconds: float | None) -> None:
    """Due after this many seconds, or with None never."""
    path = os.path.join(make_folder(home), "alarm")
    with open(path, "ab"):
        os.utime(path, (time.time(), time.time() + (seconds or 0)))
    if seconds is None:
        os.unlink(path)
