"""What waits to be said, as a small file each, so that a hook with nothing to say only looks into an empty folder.

Nothing here holds a lesson's or a run's text. A lesson is read from its wiki when it is announced.
"""

import json
import os
import time
from contextlib import suppress

from workbench.base.home import make_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Home = str | os.PathLike[str]

# The kinds of letter. A name is a kind, and may go on with a dot and more.
LEARNED, TROUBLE, REVIEW = "learned", "trouble", "review"
# It ends the name of a letter that was read out where no person was watching, and so still waits for one.
UNSEEN = "~"
DAY = 86400
KEPT_DAYS = 14


def waiting(home: "Home") -> list[str]:
    """The names of the letters. Raises OSError if the home cannot be used."""
    try:
        return sorted(name for name in os.listdir(_path(home, "waiting")) if not name.startswith("."))
    except FileNotFoundError:
        return []


def due(home: "Home", session: str, is_start: bool, is_watched: bool) -> list[str]:
    """The letters for a conversation. After its start, these are only the ones that came too late for that."""
    later = () if is_start else (REVIEW, f"{LEARNED}.{session}.")
    return [name for name in waiting(home) if not name.startswith(later) and (is_watched or UNSEEN not in name)]


def post(home: "Home", name: str, content: "Any") -> None:
    """A notice that cannot be kept never stops the work."""
    with suppress(OSError):
        folder = make_folder(home, "notices", "waiting")
        draft = os.path.join(folder, f".{os.urandom(4).hex()}")
        with open(draft, "w", encoding="ascii") as file:
            json.dump(content, file)
        os.replace(draft, os.path.join(folder, name))


def take(home: "Home", name: str) -> "Any":
    """Its content, for only one of the conversations that start together; else None."""
    path = _path(home, "waiting", name)
    with suppress(OSError, ValueError):
        with open(path, "rb") as file:
            data = file.read()
        os.unlink(path)
        return json.loads(data)
    return None


def post_trouble(home: "Home", kind: str, **details: object) -> None:
    """`kind` names a sentence in `wording`, and `details` fill it in."""
    post(home, f"{TROUBLE}.{kind}", details)


def withdraw_trouble(home: "Home", *kinds: str) -> None:
    """It has passed before anyone was told."""
    for kind in kinds:
        take(home, f"{TROUBLE}.{kind}")
        take(home, f"{TROUBLE}.{kind}{UNSEEN}")


def forget_old_letters(home: "Home") -> None:
    for name in waiting(home):
        with suppress(OSError):
            if name != REVIEW and time.time() - os.stat(_path(home, "waiting", name)).st_mtime > KEPT_DAYS * DAY:
                take(home, name)


def is_first_today(home: "Home", subject: str) -> bool:
    """True at most once in 24 hours for a subject. Where that cannot be recorded it is never true."""
    path = _path(home, "said", subject.encode("utf-8", "replace").hex()[:200])
    with suppress(OSError):
        if 0 <= time.time() - os.stat(path).st_mtime + 2 < DAY:
            return False
    with suppress(OSError):
        make_folder(home, "notices", "said")
        with open(path, "wb"):
            os.utime(path)
        return True
    return False


def _path(home: "Home", *parts: str) -> str:
    return os.path.join(home, "notices", *parts)
