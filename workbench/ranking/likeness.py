"""Which skills read alike, judged by a short gist of each: its head, its commonest terms and its commonest pairs."""

from __future__ import annotations

import marshal
import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice, pairwise
from sys import intern

from workbench.base.tuples import NamedTuple
from workbench.ranking.postings import Postings, leaders, rarity
from workbench.ranking.words import is_unspaced, spellings, terms, weight, words
from workbench.skills.locate import Place

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

    from workbench.ranking.postings import Key

GIST_TERMS, GIST_PAIRS = 150, 120
# A skill is listed under its commonest terms, and looks for others by fewer of them.
LISTED_TERMS, ASKED_TERMS, HEAD_TERMS = 80, 32, 64
HEAD_COUNTS_AS = 3
HEAD, TERMS, PAIRS = 0.3, 0.3, 0.4
BUDGET, CANDIDATES = 1000, 20
LEAST = 0.1
# In a family such as `doca-*` all read alike, so the one whose name's words a skill keeps using goes ahead.
SPOKEN_OF, MAX_FAMILY = 0.25, 200
# Vectors have this length and whole numbers, so that thousands of them are light in memory.
_LENGTH = 250
# The file table and the labels that `wb new` gives every skill, which would make all of them alike.
_FRAME = r"(?m)^## (?:(?:Files|目录文件说明)\n(?:\n|\|.*)*+|(?:Triggers|Steps|触发条件|步骤)$)|^- (?:English:|中文：)"
_FRAMED_TEXT = 20_000
# The stem of `$ARGUMENTS`, which is half of what a short command says.
_PLACEHOLDER = "argument"

Vector = dict[str, int]


class Gist(NamedTuple):
    name: str
    head: Vector
    terms: Vector
    pairs: Vector


class Alike(NamedTuple):
    """A skill that reads like another. `words` are telling ones that the two share."""

    skill: int
    words: list[str]


def put(db: sqlite3.Connection, place: Place, head_text: str, body_words: list[str], body_text: str) -> None:
    if "[[" in body_text:
        body_words = words(re.sub(_FRAME, "", body_text[:_FRAMED_TEXT]))
    head = _topical(words(head_text))
    whole = head * HEAD_COUNTS_AS + _topical(body_words)
    pairs = [(" ".join(pair), count) for pair, count in _commonest(pairwise(whole), GIST_PAIRS)]
    gist = Gist(
        place.id,
        _vector(_commonest(head, GIST_TERMS)),
        _vector(_commonest(whole, GIST_TERMS)),
        _vector(pairs),
    )
    asked = list(islice(gist.terms, ASKED_TERMS))
    Postings(db, "gist_terms").put(place.number, dict.fromkeys([*gist.head, *islice(gist.terms, LISTED_TERMS)]))
    written = spellings(f"{head_text} {body_text[:1500]}", asked)
    shown = {term: written.get(term, term) for term in asked if term in written or is_unspaced(term)}
    row = (
        place.number,
        " ".join(words(os.path.basename(place.folder))),
        marshal.dumps(tuple(gist)),
        marshal.dumps(shown),
    )
    db.execute("REPLACE INTO gists VALUES (?, ?, ?, ?)", row)


class Likeness:
    """Keep one of these to ask about many skills: it remembers what it has read."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db, self.postings = db, Postings(db, "gist_terms")
        self.size = db.execute("SELECT count(*) FROM skills").fetchone()[0]
        self._gists: dict[int, Gist] = {}
        self._families: dict[str, dict[int, set[str]]] = {}

    def similar(self, skill: int, limit: int) -> list[Alike]:
        """Best first."""
        row = self.db.execute(
            "SELECT spellings, base FROM gists JOIN skills ON number = skill WHERE skill = ?", (skill,)
        ).fetchone()
        if not row:
            return []
        spellings, base = row
        gist, shown = self._gist(skill), marshal.loads(spellings)
        marks, head = self._by_rarity(gist.terms, ASKED_TERMS), self._by_rarity(gist.head, HEAD_TERMS)
        votes: dict[int, float] = {}
        self.postings.tally(votes, marks, BUDGET)
        votes.pop(skill, None)
        spoken_of = self._spoken_of(base, gist)[:CANDIDATES]
        scores = {}
        for other in {*self._most_voted(votes, max(CANDIDATES, limit)), *spoken_of} - {skill}:
            its = self._gist(other)
            text = TERMS * _dot(gist.terms, its.terms) + PAIRS * _dot(gist.pairs, its.pairs)
            if (likeness := HEAD * _dot(head, its.head) + text) >= LEAST:
                scores[other] = round(likeness + SPOKEN_OF * (other in spoken_of), 6)
        telling = [term for term in leaders(marks) if term in shown]
        return [
            Alike(other, [shown[t] for t in telling if t in self._gist(other).terms][:4])
            for other in sorted(scores, key=lambda other: (-scores[other], self._gist(other).name))[:limit]
        ]

    def _spoken_of(self, name: str, gist: Gist) -> list[int]:
        """The skills whose names start with the same word as this one, and have no word that its gist lacks."""
        family, hyphen, _ = name.partition("-")
        if hyphen and family not in self._families:
            query = "SELECT number, name_words FROM skills JOIN gists ON skill = number WHERE base > ? AND base < ?"
            members = self.db.execute(f"{query} ORDER BY base LIMIT {MAX_FAMILY}", (f"{family}-", f"{family}."))
            self._families[family] = {number: set(named.split()) for number, named in members}
        members_of = self._families[family] if hyphen else {}
        return [number for number, named in members_of.items() if len(named) > 1 and named <= gist.terms.keys()]

    def _most_voted(self, votes: dict[int, float], limit: int) -> list[int]:
        """Equal votes go by id, since numbers differ from one index to the next."""
        least = min(sorted(votes.values(), reverse=True)[:limit], default=0)
        numbers = ",".join(str(other) for other, vote in votes.items() if vote >= least)
        by_id = self.db.execute(f"SELECT number FROM skills WHERE number IN ({numbers}) ORDER BY key, id")
        return leaders({other: votes[other] for (other,) in by_id}, limit)

    def _by_rarity(self, vector: Vector, limit: int) -> dict[str, float]:
        weights = {term: vector[term] * rarity(self.postings.count(term), self.size) for term in islice(vector, limit)}
        scale = _LENGTH / (math.hypot(*weights.values()) or 1)
        return {term: scale * value for term, value in weights.items()}

    def _gist(self, skill: int) -> Gist:
        if skill not in self._gists:
            (blob,) = self.db.execute("SELECT gist FROM gists WHERE skill = ?", (skill,)).fetchone()
            self._gists[skill] = Gist(*marshal.loads(blob))
        return self._gists[skill]


def _dot(one: Mapping[str, float], other: Vector) -> float:
    return sum([one[term] * other[term] for term in one.keys() & other.keys()]) / _LENGTH**2


def _commonest(items: Iterable[Key], limit: int) -> list[tuple[Key, int]]:
    return Counter(items).most_common()[:limit]  # Sorting them all is quicker than the heap that a limit brings.


def _vector(kept: list[tuple[str, int]]) -> Vector:
    counts = [count for _, count in kept]
    scale = _LENGTH / math.sqrt(sum(counts) or 1)
    lengths = {count: round(scale * math.sqrt(count)) for count in set(counts)}
    return {intern(term): lengths[count] for term, count in kept}


def _topical(found: list[str]) -> list[str]:
    every = terms(found)
    kept = {term for term in set(every) - {_PLACEHOLDER} if len(term) > 1 and weight(term) == 1 and not term.isdigit()}
    return list(filter(kept.__contains__, every))
