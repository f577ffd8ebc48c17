"""A request, prepared once to be compared with many skills."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property
from itertools import islice

from workbench.ranking.postings import Postings, leaders, rarity
from workbench.ranking.topics import topic, topics, with_kin
from workbench.ranking.words import (
    characters,
    ends,
    flow,
    is_unspaced,
    phrases,
    sayings,
    spellings,
    starts,
    telling,
    terms,
    triples,
    verbatim,
    weight,
    words,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

MAX_TEXT, MAX_TERMS, MAX_PHRASES = 3000, 150, 48
# In a longer request, what lies between the opening and the close is mostly pasted material.
ASKING, PASTED = 400, 0.25
BUDGET = 5000
BODY_VOTE = 0.7


class Request:
    """`for_heads` and `for_bodies` are its terms as unit vectors, weighted by their rarity there, weightiest first.

    `telling` terms are evidence on their own. `kindred` has those and the ones that only suggest a skill.
    """

    def __init__(self, db: sqlite3.Connection, text: str) -> None:
        self.text = ends(text, MAX_TEXT)
        self._heads, self._bodies = Postings(db, "head_terms"), Postings(db, "body_terms")
        self._size = db.execute("SELECT count(*) FROM skills").fetchone()[0]
        asking = ends(text, ASKING)
        found, self._asked, written = words(self.text), words(asking), verbatim(asking.casefold())
        self.said = f" {' '.join(sayings(self.text))} "
        self.phrases = {phrase: set(terms(phrase.split())) for phrase in phrases(self._asked)[:MAX_PHRASES]}
        self.wording = list(dict.fromkeys([flow([word]) for word in written] + phrases(written)))[:MAX_PHRASES]
        self.telling = telling(found)
        self.kindred = {*self.telling, *starts(self.telling), *topics(found), *characters(found)}
        self.for_heads = self._unit(with_kin, found, self._heads.count)
        self.for_bodies = self._unit(terms, found, lambda term: max(self._bodies.count(term), self._heads.count(term)))

    def candidates(self) -> list[int]:
        """The skills that hold any of its rarer terms, likeliest first."""
        votes: dict[int, float] = {}
        self._heads.tally(votes, self.for_heads, BUDGET)
        self._bodies.tally(votes, {term: BODY_VOTE * share for term, share in self.for_bodies.items()}, BUDGET)
        return leaders(votes)

    def as_written(self, met: list[str]) -> list[str]:
        """The request's own words for these terms, in the terms' order. Characters that overlap are joined again."""
        found: list[str] = []
        text, sources = self._sources
        spans = [(text.find(sources.get(term, term)), sources.get(term, term)) for term in met]
        covered = {start + offset for start, part in spans if is_unspaced(part) for offset in range(len(part))}
        for start, part in spans:
            end = start + len(part)
            while is_unspaced(part) and start - 1 in covered:
                start -= 1
            while is_unspaced(part) and end in covered:
                end += 1
            found.append(text[start:end])
        return list(dict.fromkeys(found))

    @cached_property
    def _sources(self) -> tuple[str, dict[str, str]]:
        """The request's words, and for each stem, start and topic the one that it came from."""
        pieces = verbatim(self.text)
        unspaced = list(filter(is_unspaced, pieces))
        written = spellings(self.text) | {part: part for part in terms(unspaced) + triples(unspaced) if topic(part)}
        sources = {kin: word for term, word in written.items() for kin in (*starts([term]), topic(term)) if kin}
        return " ".join(pieces), sources | written

    def _unit(
        self, analyse: Callable[[list[str]], list[str]], found: list[str], holders: Callable[[str], int]
    ) -> dict[str, float]:
        """A term that no skill holds is left out, but still counts towards the length."""
        asked = dict.fromkeys(analyse(self._asked), 1.0)
        stress = asked | {term: PASTED for term in analyse(found) if term not in asked}
        kept = islice(stress, max(MAX_TERMS, len(asked)))
        weights = {term: stress[term] * weight(term) * rarity(holders(term), self._size) for term in kept}
        length = math.hypot(*weights.values())
        return {term: weights[term] / length for term in leaders(weights) if holders(term)}
