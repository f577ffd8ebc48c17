"""Keeping the result of slow work on one skill until what it was made from changes. It must hold no secret."""

import marshal
from collections.abc import Callable
from typing import TypeVar, cast

from workbench.base.stamps import stamp
from workbench.base.text import digest
from workbench.index import Index

T = TypeVar("T")
# Another installation may do the work otherwise.
_INSTALLED = stamp(__file__)


def memo(index: Index, skill: int, purpose: str, made_from: str, work: Callable[[], T]) -> T:
    """`made_from` stands for everything that `work` depends on. The result is made of plain built-in values."""
    key = digest(f"{_INSTALLED} {made_from}", 32)
    if kept := index.column("SELECT value FROM memos WHERE skill = ? AND purpose = ? AND key = ?", skill, purpose, key):
        return cast(T, marshal.loads(kept[0]))
    result = work()
    value = marshal.dumps(result)  # type: ignore[arg-type]
    index.db.execute("REPLACE INTO memos VALUES (?, ?, ?, ?)", (skill, purpose, key, value))
    return result


def wiki_checksums(index: Index) -> dict[int, int]:
    """By page, of all that its lessons were last read from. A page with problems has none."""
    return dict(index.db.execute("SELECT skill, checksum FROM wikis WHERE checksum IS NOT NULL"))
