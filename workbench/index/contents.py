"""What each wiki held when it was last read: every lesson but the retracted, whether it is served or not."""

import marshal
import sqlite3

from workbench.base.tuples import NamedTuple
from workbench.index import Index


class ListedLesson(NamedTuple):
    """`about` is the id of its skill, if any. `state` is `live`, `promoted` or `retired`."""

    id: str
    about: str
    heading: str
    text: str
    runs: tuple[str, ...]
    state: str
    project: str


def listed_on(db: sqlite3.Connection, page: int) -> list[ListedLesson]:
    """In the page's order."""
    found = db.execute("SELECT contents FROM wikis WHERE skill = ?", (page,))
    return [ListedLesson._make(lesson) for (contents,) in found for lesson in marshal.loads(contents)]


def wiki_checksums(index: Index) -> dict[int, int]:
    """By page, of all that its lessons were last read from. A page with problems has none."""
    return dict(index.db.execute("SELECT skill, checksum FROM wikis WHERE checksum IS NOT NULL"))
