"""Which skills read alike, judged by a short gist of each: its head, its commonest words and its commonest phrases."""

import marshal
import math
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from sys import intern
from typing import NamedTuple

from workbench.knowledge.ranking.postings import Postings, leaders, rarity
from workbench.knowledge.ranking.words import terms, verbatim, weight, words

GIST_TERMS, GIST_PAIRS, LISTED_TERMS, ASKED_TERMS = 200, 150, 80, 40
HEAD_COUNTS_AS = 3
HEAD, TERMS, PAIRS = 0.3, 0.3, 0.4
BUDGET, CANDIDATES = 1000, 20
LEAST = 0.1
# Vectors have this length and whole numbers, so that thousands of them are light in memory.
_LENGTH = 250

Vector = dict[str, int]


class Gist(NamedTuple):
    head: Vector
    terms: Vector
    pairs: Vector


def put(db: sqlite3.Connection, skill: int, head_text: str, body_words: list[str], body_text: str) -> None:
    head = _topical(words(head_text))
    whole = head * HEAD_COUNTS_AS + _topical(body_words)
    pairs = {" ".join(pair): count for pair, count in Counter(pairwise(whole)).most_common(GIST_PAIRS)}
    gist = Gist(_vector(Counter(head)), _vector(Counter(whole)), _vector(Counter(pairs)))
    listed = dict.fromkeys([*gist.head, *list(gist.terms)[:LISTED_TERMS]])
    Postings(db, "gist_terms").put(skill, listed)
    written = sorted(set(verbatim(f"{head_text} {body_text[:2000]}".casefold())), key=lambda w: (-len(w), w))
    spellings = {found[0]: word for word in written if len(found := words(word)) == 1 and found[0] in listed}
    db.execute("REPLACE INTO gists VALUES (?, ?, ?)", (skill, marshal.dumps(tuple(gist)), marshal.dumps(spellings)))


class Likeness:
    """Keep one of these to ask about many skills: it remembers what it has read."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db, self.postings = db, Postings(db, "gist_terms")
        self.size = db.execute("SELECT count(*) FROM skills").fetchone()[0]
        self._gists: dict[int, Gist] = {}

    def similar(self, skill: int, limit: int) -> list[tuple[int, float, list[str]]]:
        """Best first: each one's number, its likeness from 0 to 1, and telling words that the two share."""
        row = self.db.execute("SELECT spellings FROM gists WHERE skill = ?", (skill,)).fetchone()
        if not row:
            return []
        gist, spellings = self._gist(skill), marshal.loads(row[0])
        marks = self._by_rarity(gist.terms, list(gist.terms)[:ASKED_TERMS])
        head = self._by_rarity(gist.head, list(gist.head)[: ASKED_TERMS * 2])
        votes: dict[int, float] = {}
        self.postings.tally(votes, marks, BUDGET)
        votes.pop(skill, None)
        scores = {}
        for other in leaders(votes, max(CANDIDATES, limit)):
            its = self._gist(other)
            text = TERMS * _dot(gist.terms, its.terms) + PAIRS * _dot(gist.pairs, its.pairs)
            scores[other] = round(min(HEAD * _dot(head, its.head) + text, 1), 6)
        telling = [term for term in leaders(marks) if term in spellings or not term.isascii()]
        return [
            (other, scores[other], [spellings.get(t, t) for t in telling if t in self._gist(other).terms][:4])
            for other in leaders(scores, limit)
            if scores[other] >= LEAST
        ]

    def _by_rarity(self, vector: Vector, kept: Iterable[str]) -> dict[str, float]:
        weights = {term: vector[term] * rarity(self.postings.count(term), self.size) for term in kept}
        scale = _LENGTH / (math.hypot(*weights.values()) or 1)
        return {term: scale * value for term, value in weights.items()}

    def _gist(self, skill: int) -> Gist:
        if skill not in self._gists:
            (blob,) = self.db.execute("SELECT gist FROM gists WHERE skill = ?", (skill,)).fetchone()
            self._gists[skill] = Gist(*marshal.loads(blob))
        return self._gists[skill]


def _dot(one: Mapping[str, float], other: Vector) -> float:
    return sum([one[term] * other[term] for term in one.keys() & other.keys()]) / _LENGTH**2


def _vector(counts: Counter[str]) -> Vector:
    """Commonest first."""
    kept = counts.most_common(GIST_TERMS)
    scale = _LENGTH / math.sqrt(sum(count for _, count in kept) or 1)
    return {intern(term): round(scale * math.sqrt(count)) for term, count in kept}


def _topical(found: list[str]) -> list[str]:
    every = terms(found)
    kept = {term for term in set(every) if len(term) > 1 and weight(term) == 1 and not term.isdigit()}
    return list(filter(kept.__contains__, every))
