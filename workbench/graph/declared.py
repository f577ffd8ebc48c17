"""The declared scores of a whole library, without ever listing the pairs of a term that thousands of skills share.

Skills are positions from 0. A set of them is an integer with one bit each, so that a hub costs one operation.
"""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from workbench.graph.related import MEETINGS, Tie
from workbench.index.ties import DeclaredTerm
from workbench.skills.meta import FIELDS

Term = tuple[str, str]  # A field and a folded term.


class Overlap(NamedTuple):
    """What two skills' terms amount to. `pull` is the score with common terms counting for less."""

    score: int
    pull: float
    ties: tuple[Tie, ...]


class Declarations:
    """In `rows`, a skill is its position."""

    def __init__(self, skills: int, rows: Iterable[DeclaredTerm]) -> None:
        self.terms: list[dict[Term, str]] = [{} for _ in range(skills)]
        self.holders: dict[Term, list[int]] = {}
        for skill, field, term, written in sorted(rows):
            self.terms[skill][field, term] = written
            self.holders.setdefault((field, term), []).append(skill)
        # For each skill, the terms that it meets in other skills, with the field that it has them in and the weight.
        self.meets = [
            {
                (theirs, term): (mine, written, weight)
                for mine, theirs, weight in MEETINGS
                for (field, term), written in terms.items()
                if field == mine and (theirs, term) in self.holders
            }
            for terms in self.terms
        ]
        self._mask = lru_cache(4096)(lambda term: sum(1 << skill for skill in self.holders[term]))
        self._sum = lru_cache(4096)(self._summed)

    def between(self, this: int, other: int) -> Overlap:
        """As `this` sees it."""
        theirs = self.terms[other]
        return self._sum(tuple([(term, met) for term, met in self.meets[this].items() if term in theirs]))

    def written(self, skill: int) -> dict[str, list[str]]:
        """A skill's terms, under every field."""
        return {field: [text for term, text in self.terms[skill].items() if term[0] == field] for field in FIELDS}

    def count_pairs(self) -> int:
        """How many pairs have a score."""
        return sum(mask.bit_count() for skill in range(len(self.terms)) for mask in self._levels(skill).values()) // 2

    def partners(self, skill: int) -> list[int]:
        """Every later skill with which this one has a score."""
        return sorted({other for term in self.meets[skill] for other in self.holders[term] if other > skill})

    def strongest(self, skill: int, limit: int) -> list[int]:
        """Among equal scores, rarer terms first, then the next skills in order, so that none is a false hub."""
        return list(islice(self._by_strength(skill), limit))

    def _by_strength(self, skill: int) -> Iterator[int]:
        rarest = sorted(self.meets[skill], key=lambda term: len(self.holders[term]))
        for _, level in sorted(self._levels(skill).items(), reverse=True):
            for term in rarest:
                both = level & self._mask(term)
                level ^= both
                yield from (skill + other for other in _members(both >> skill))
                yield from _members(both & ((1 << skill) - 1))

    def _levels(self, skill: int) -> dict[int, int]:
        """Each score that this skill has with others, and with whom."""
        levels = {0: ((1 << len(self.terms)) - 1) ^ (1 << skill)}
        for term, (_, _, weight) in self.meets[skill].items():
            mask = self._mask(term)
            for score in sorted(levels, reverse=True):
                if both := levels[score] & mask:
                    levels[score] ^= both
                    levels[score + weight] = levels.get(score + weight, 0) | both
        del levels[0]
        return levels

    def _summed(self, shared: tuple[tuple[Term, tuple[str, str, int]], ...]) -> Overlap:
        written: dict[str, list[str]] = {}
        score, pull = 0, 0.0
        for term, (field, text, weight) in shared:
            written.setdefault(field, []).append(text)
            score += weight
            pull += weight / math.sqrt(max(len(self.holders[term]), len(self.holders[field, term[1]])) / 2)
        return Overlap(score, pull, tuple(Tie("declared", field, what) for field, what in written.items()))


def _members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest
