"""Where and what a skill was when wb last wrote for it, so that a replaced or moved folder is known for a fact."""

import json
import os
import sys
from pathlib import Path

from workbench.base.tuples import NamedTuple
from workbench.skills.locate import Place, page_in
from workbench.skills.roots import project_root

# From <linux/stat.h> and <fcntl.h>.
_AT_FDCWD, _STATX_BTIME, _STATX_SIZE, _BTIME_FIELD = -100, 0x800, 256, slice(80, 92)


class Sighting(NamedTuple):
    """`id`, `rel` and `plugin` are the `Place`'s. `folder` and `repository` (its library's `.git`, if any) are
    identities, and `stamp` changes whenever SKILL.md is written."""

    id: str = ""
    rel: str = ""
    plugin: str = ""
    folder: str = ""
    repository: str = ""
    stamp: int = 0


def sight(place: Place) -> Sighting:
    identities = (identity(place.folder), identity(project_root(os.path.dirname(place.folder)) / ".git"))
    return Sighting(place.id, place.rel, place.plugin, *identities, skill_stamp(place))


def read_sighting(path: Path, default: Sighting) -> Sighting:
    try:
        return Sighting(**json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError):
        return default


def skill_page(place: Place) -> Path:
    usual = Path(place.folder, "SKILL.md")
    return usual if usual.exists() else page_in(place.folder, "skill.md")


def skill_stamp(place: Place) -> int:
    try:
        return skill_page(place).stat().st_ctime_ns
    except OSError:
        return 0


def identity(path: str | Path) -> str:
    """The same for a folder through renames and edits, and different for a new folder in its place.

    A new folder often gets the inode that the old one has just given up, so its time of birth is part of it.
    """
    try:
        status = os.stat(path)
    except OSError:
        return ""
    birth = _birth_on_linux(path) if sys.platform == "linux" else getattr(status, "st_birthtime", "")
    return f"{status.st_ino}:{birth}"


def _birth_on_linux(path: str | Path) -> str:
    """Only statx(2) tells it, and Python has no call for that."""
    try:
        import ctypes

        answer = ctypes.create_string_buffer(_STATX_SIZE)
        failed = ctypes.CDLL(None).statx(_AT_FDCWD, os.fsencode(path), 0, _STATX_BTIME, answer)
    except (ImportError, AttributeError, OSError):
        return ""
    return "" if failed else answer.raw[_BTIME_FIELD].hex()
