"""Which rows hold a term. The full-text tables serve only as inverted lists; all scoring is done outside them."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3
    from typing import TypeVar

    Key = TypeVar("Key")

# Rarity is reckoned as if the library had this many more entries, so that in one of three it still means something.
IMAGINED_ROWS = 20
FEW_TERMS = 8


class Postings:
    """One full-text table, or its rows that hold any term of `within`.

    It remembers what it has looked up, so it must not outlive a change to the table.
    """

    def __init__(self, db: sqlite3.Connection, table: str, within: Sequence[str] = ()) -> None:
        self.db, self.table = db, table
        self._within = f" AND ({' OR '.join(all_of([term]) for term in within)})" if within else ""
        self._counts: dict[str, int] = {}
        self._holders: dict[tuple[str, int], list[int]] = {}

    def put(self, row: int, terms: Iterable[str]) -> None:
        self.db.execute(f"REPLACE INTO {self.table} (rowid, terms) VALUES (?, ?)", (row, " ".join(terms)))

    def drop(self, row: int) -> None:
        self.db.execute(f"DELETE FROM {self.table} WHERE rowid = ?", (row,))

    def count(self, term: str) -> int:
        if term not in self._counts:
            if self._within:
                found = self.db.execute(f"SELECT count(*) FROM {self.table}(?)", (all_of([term]) + self._within,))
            else:
                found = self.db.execute(f"SELECT doc FROM {self.table}_counts WHERE term = ?", (term,))
            self._counts[term] = sum(count for (count,) in found)
        return self._counts[term]

    def holders(self, expression: str, limit: int) -> list[int]:
        if (expression, limit) not in self._holders:
            query = f"SELECT group_concat(rowid) FROM (SELECT rowid FROM {self.table}(?) LIMIT ?)"
            found = self.db.execute(query, (expression + self._within, min(limit, sys.maxsize))).fetchone()[0]
            self._holders[expression, limit] = list(map(int, found.split(","))) if found else []
        return self._holders[expression, limit]

    def of_rare_terms(self, terms: Iterable[str], most: int) -> list[list[int]]:
        """The holders of each of these terms that at `most` so many rows hold."""
        holders = f"SELECT rowid FROM {self.table}(wanted.value) LIMIT ?1 + 1"
        if_rare = f"SELECT CASE WHEN count(*) <= ?1 THEN group_concat(rowid) END FROM ({holders})"
        phrases = json.dumps([all_of([term]) for term in terms])
        rows = self.db.execute(f"SELECT ({if_rare}) FROM json_each(?2) AS wanted", (most, phrases))
        return [list(map(int, found.split(","))) for (found,) in rows if found]

    def tally(self, votes: dict[int, float], weights: Mapping[str, float], budget: int) -> None:
        """Give each row the weights of its terms, rarest term first, until `budget` entries have been read.

        If that leaves out some of only a few terms, they are tried together: common ones can still single out a row.
        """
        known = sorted(filter(self.count, weights), key=self.count)
        groups: list[list[str]] = []
        left = budget
        for term in known:
            left -= self.count(term)
            if left >= 0 or not groups:
                groups.append([term])
        if len(groups) < len(known) <= FEW_TERMS:
            groups.append(known)
        for group in groups:
            vote = sum(weights[term] for term in group)
            for row in self.holders(all_of(group), budget):
                votes[row] = votes.get(row, 0) + vote


def rarity(holders: int, rows: int) -> float:
    return math.log((rows + IMAGINED_ROWS) / (holders + 0.5))


def all_of(terms: Iterable[str]) -> str:
    return " AND ".join(f'"{term}"' for term in terms)


def leaders(scores: Mapping[Key, float], limit: int | None = None) -> list[Key]:
    """Highest first; equal ones keep their order."""
    return sorted(scores, key=scores.__getitem__, reverse=True)[:limit]
