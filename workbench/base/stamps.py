"""A number that changes whenever a file does. Hooks load this on every event of an open run."""

import os
from operator import attrgetter

ABSENT = 0
# Any change to a file moves its change time, which no program can set back. Windows has only the other.
time_of = attrgetter("st_ctime_ns" if os.name == "posix" else "st_mtime_ns")


def stamp(path: str) -> int:
    try:
        return time_of(os.stat(path)) or 1
    except OSError:
        return ABSENT
