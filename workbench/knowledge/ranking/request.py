"""A request, prepared once to be compared with many skills."""

import math
import sqlite3
from collections.abc import Callable
from itertools import islice

from workbench.knowledge.ranking.postings import Postings, leaders, rarity
from workbench.knowledge.ranking.topics import topic, topics, with_kin
from workbench.knowledge.ranking.words import (
    ends,
    flow,
    is_unspaced,
    phrases,
    sayings,
    starts,
    telling,
    terms,
    verbatim,
    weight,
    words,
)

MAX_TEXT, MAX_TERMS, MAX_COUNTED, MAX_PHRASES = 3000, 200, 80, 48
# In a longer request, what lies between the opening and the close is mostly pasted material.
ASKING, PASTED = 400, 0.25
BUDGET = 5000
BODY_VOTE = 0.7


class Request:
    """`for_heads` and `for_bodies` are its terms as unit vectors, weighted by their rarity there, weightiest first."""

    def __init__(self, db: sqlite3.Connection, text: str) -> None:
        self.text = ends(text, MAX_TEXT)
        self._heads, self._bodies = Postings(db, "head_terms"), Postings(db, "body_terms")
        self._size = db.execute("SELECT count(*) FROM skills").fetchone()[0]
        asking = ends(text, ASKING)
        found, self._asked, written = words(self.text), words(asking), verbatim(asking.casefold())
        self.said = f" {' '.join(sayings(self.text))} "
        self.phrases = list(dict.fromkeys(phrases(self._asked) + phrases(found)))[:MAX_PHRASES]
        self.wording = list(dict.fromkeys([flow([word]) for word in written] + phrases(written)))[:MAX_PHRASES]
        about = telling(found)
        self.telling = {*about, *starts(about), *topics(found)}
        self.for_heads = self._unit(with_kin, found, self._heads.count)
        self.for_bodies = self._unit(terms, found, lambda term: max(self._bodies.count(term), self._heads.count(term)))
        self.needles = {term: flow([term]) for term in islice(self.for_bodies, MAX_COUNTED)}

    def candidates(self) -> list[int]:
        """The skills that hold any of its rarer terms, likeliest first."""
        votes: dict[int, float] = {}
        self._heads.tally(votes, self.for_heads, BUDGET)
        self._bodies.tally(votes, {term: BODY_VOTE * share for term, share in self.for_bodies.items()}, BUDGET)
        return leaders(votes)

    def as_written(self, met: list[str]) -> list[str]:
        """The request's own words for these terms, in the terms' order."""
        pieces = dict.fromkeys(verbatim(self.text))
        rank = {term: position for position, term in enumerate(met)}
        parts = (part for piece in pieces for part in (_covered(piece, met) if is_unspaced(piece) else [piece]))
        found: dict[frozenset[int], str] = {}
        for part in parts:
            found.setdefault(frozenset(rank[term] for term in with_kin(words(part)) if term in rank), part)
        return [found[ranks] for ranks in sorted(filter(None, found), key=min)]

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


def _covered(run: str, met: list[str]) -> list[str]:
    """The stretches of unspaced text that are made of these terms."""
    kept, wanted = [" "] * len(run), set(met)
    if wanted.isdisjoint(with_kin([run])):
        return []
    for size in (1, 2, 3):
        for start in range(len(run) - size + 1):
            part = run[start : start + size]
            if part in wanted or topic(part) in wanted:
                kept[start : start + size] = part
    return "".join(kept).split()
