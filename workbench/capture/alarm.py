"""When background work is next due and whether it is compiling, as empty files that a hook can read with one look."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from workbench.base.home import make_folder

# If the process that a hook started has not done its work by then, a later hook starts another.
RETRY_SECONDS = 120
# A mark that is older was left by a process that was killed.
LONGEST_COMPILE, LONGEST_START = 600, 30


def due_at(home: str | os.PathLike[str]) -> float | None:
    """None when nothing waits."""
    try:
        return os.stat(os.path.join(home, "alarm")).st_mtime
    except OSError:
        return None


def set_alarm(home: str | os.PathLike[str], seconds: float | None) -> None:
    """Due after this many seconds, or with None never."""
    path = os.path.join(make_folder(home), "alarm")
    with suppress(FileNotFoundError):  # Another process has just found that nothing waits.
        if seconds is None:
            os.unlink(path)
            return
        with open(path, "ab"):
            os.utime(path, (time.time(), time.time() + seconds))


def call_archiver(home: str | os.PathLike[str]) -> bool:
    """False if one has just been called and has yet to look, so that it will find this work too."""
    path = os.path.join(home, "called")
    with suppress(FileNotFoundError):
        if time.time() - os.stat(path).st_mtime < LONGEST_START:
            return False
    with open(path, "wb"):
        return True


def archiver_looks(home: str | os.PathLike[str]) -> None:
    with suppress(FileNotFoundError):
        os.unlink(os.path.join(home, "called"))


def is_compiling(home: str | os.PathLike[str]) -> bool:
    try:
        return time.time() - os.stat(os.path.join(home, "compiling")).st_mtime < LONGEST_COMPILE
    except OSError:
        return False


@contextmanager
def compiling(home: str | os.PathLike[str]) -> Iterator[None]:
    path = os.path.join(home, "compiling")
    with open(path, "wb"):
        pass
    try:
        yield
    finally:
        os.unlink(path)
