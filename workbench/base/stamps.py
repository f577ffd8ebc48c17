"""Whether a file has changed, and whether a folder is the same. Hooks load this on every event of an open run."""

import os
import sys
from operator import attrgetter

ABSENT = 0
# Any change to a file moves its change time, which no program can set back. Windows has only the other.
time_of = attrgetter("st_ctime_ns" if os.name == "posix" else "st_mtime_ns")
# From <linux/stat.h> and <fcntl.h>.
_AT_FDCWD, _STATX_BTIME, _STATX_SIZE, _BTIME_FIELD = -100, 0x800, 256, slice(80, 92)


def stamp(path: str) -> int:
    try:
        return time_of(os.stat(path)) or 1
    except OSError:
        return ABSENT


def identity(path: str | os.PathLike[str]) -> str:
    """The same for a folder through renames and edits, and different for a new folder in its place.

    A new folder often gets the inode that the old one has just given up, so its time of birth is part of it.
    """
    try:
        status = os.stat(path)
    except OSError:
        return ""
    birth = _birth_on_linux(path) if sys.platform == "linux" else getattr(status, "st_birthtime", "")
    return f"{status.st_ino}:{birth}"


def _birth_on_linux(path: str | os.PathLike[str]) -> str:
    """Only statx(2) tells it, and Python has no call for that."""
    try:
        import ctypes

        answer = ctypes.create_string_buffer(_STATX_SIZE)
        failed = ctypes.CDLL(None).statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, answer)
    except (ImportError, AttributeError, OSError):
        return ""
    return "" if failed else answer.raw[_BTIME_FIELD].hex()
