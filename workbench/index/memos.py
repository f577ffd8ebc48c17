"""Keeping lint's slow work on each skill until what it was made from changes. It must hold no secret."""

import marshal
from collections.abc import Callable
from typing import NamedTuple, TypeVar, cast

from workbench.base.stamps import stamp
from workbench.base.text import digest
from workbench.index import Index
from workbench.index.database import insert, listed

T = TypeVar("T")
# Another installation may do the work otherwise.
_INSTALLED = stamp(__file__)


class Memo(NamedTuple):
    key: str
    value: bytes


def recalled(kept: Memo | None, made_from: str, work: Callable[[], T]) -> tuple[T, Memo | None]:
    """The result, which is made of plain built-in values, and a memo of it if `kept` was not one.

    `made_from` stands for everything that `work` depends on.
    """
    key = digest(f"{_INSTALLED} {made_from}", 32)
    if kept and kept.key == key:
        return cast(T, marshal.loads(kept.value)), None
    result = work()
    return result, Memo(key, marshal.dumps(result))  # type: ignore[arg-type]


def memos_of(index: Index, skills: list[int]) -> dict[int, Memo]:
    query = f"SELECT skill, key, value FROM memos WHERE skill IN {listed(skills)}"
    return {skill: Memo(key, value) for skill, key, value in index.db.execute(query)}


def keep_memos(index: Index, memos: dict[int, Memo]) -> None:
    if memos:
        with index.writing() as db:
            insert(db, "memos", [(skill, *memo) for skill, memo in memos.items()])
