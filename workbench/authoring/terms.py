"""What makes a good term in meta.md: it says something, few skills share it, and all of them spell it alike."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from math import sqrt

from workbench.base.text import fold
from workbench.index.ties import DeclaredTerm
from workbench.ranking.words import is_unspaced, singular, verbatim
from workbench.skills.meta import FIELDS

DATA_FIELDS = ("data_produces", "data_consumes")
MAX_TERM = 80


def kind_of(field: str) -> str:
    """Fields of one kind share their terms."""
    return "data" if field in DATA_FIELDS else field


def hub_size(skills: int) -> int:
    """The most skills that can share a term before it stops telling them apart."""
    return max(8, round(2 * sqrt(skills)))


def _units(term: str) -> list[str]:
    """Words, and single Chinese characters. A version stays whole, since `3.1` is not `31`."""
    found = verbatim(re.sub(r"(?<=\d)\.(?=\d)", "point", fold(term)))
    return [unit for word in found for unit in (word if is_unspaced(word) else [singular(word)])]


def spelling(term: str) -> str:
    """The same for terms that differ only in case, spacing, hyphens and plurals."""
    return "".join(_units(term))


def near_pairs(terms: Iterable[str], at_the_ends: bool) -> Iterator[tuple[str, str]]:
    """Pairs that are spelled alike, or where the first is the second with a letter or a word more.

    The extra word must stand inside, unless `at_the_ends`. Each term looks up its own shortenings, so the work
    grows with the number of terms and not of pairs.
    """
    known: dict[str, str] = {}
    for term in terms:
        if (first := known.setdefault(spelling(term), term)) != term and spelling(term):
            yield term, first
    for term in known.values():
        shorter = _shortenings(term, at_the_ends) if len(term) <= MAX_TERM else ()
        yield from ((term, known[key]) for key in dict.fromkeys(shorter) if key in known)


def _shortenings(term: str, at_the_ends: bool) -> Iterator[str]:
    units = _units(term)
    is_file = bool(re.search(r"\.[a-z]{2,4}$", term))
    for start in range(len(units)):
        for end in range(start + 1, min(start + (1 if units[start].isascii() else 2), len(units)) + 1):
            kept, dropped = units[:start] + units[end:], "".join(units[start:end])
            words_kept = sum(1 if unit.isascii() else 0.5 for unit in kept) - is_file
            is_inside = start > 0 and end < len(units)
            if words_kept >= 2 and dropped.isalpha() and (at_the_ends or is_inside):
                yield "".join(kept)
        word = units[start]
        for letter in range(1, len(word) - 1) if len(word) >= 7 and word.isalpha() else ():
            yield "".join([*units[:start], word[:letter], word[letter + 1 :], *units[start + 1 :]])


class Vocabulary:
    """The terms that a library uses, each in the spelling that it met first."""

    def __init__(self, declared: Iterable[DeclaredTerm]) -> None:
        self.uses: dict[str, Counter[str]] = {field: Counter() for field in FIELDS}
        self._written: dict[tuple[str, str], str] = {}
        for one in declared:
            self.add(one.field, one.written)

    def known(self, field: str, term: str) -> str | None:
        return self._written.get((kind_of(field), spelling(term)))

    def add(self, field: str, term: str) -> str:
        """The term as the library spells it."""
        written = self._written.setdefault((kind_of(field), spelling(term)), term)
        self.uses[field][written] += 1
        return written
