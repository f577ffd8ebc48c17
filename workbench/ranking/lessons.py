"""How well each lesson fits a text. A lesson is known by its own words and by those of the runs that taught it."""

from __future__ import annotations

from collections import Counter
from functools import cache, lru_cache
from itertools import chain, islice

from workbench.base.tuples import NamedTuple
from workbench.ranking.postings import Postings, all_of, leaders, rarity
from workbench.ranking.words import PATH_MARK, ends, path_terms, telling, terms, weight, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

MAX_TEXT, MAX_ORIGIN_TERMS = 8000, 200
# Up to READ_WHOLE lessons are all scored. Of more, the text's rarer terms pick the CANDIDATES that are.
READ_WHOLE, CANDIDATES, MAX_LOOKED_UP, BUDGET = 1000, 150, 80, 10_000
MAX_GLANCE, RARE = 300, 100
IN_ORIGIN, IN_BOTH, IN_PATH = 0.8, 1.3, 1.25


class Fit(NamedTuple):
    """`shared` counts the text's telling terms that were met; `close` says that they are too many to be chance."""

    score: float
    shared: int
    close: bool


class Met(NamedTuple):
    """Each by lesson: the wanted terms in its text, those in its origin, and how many terms it has in all."""

    in_text: dict[int, set[str]]
    in_origin: dict[int, set[str]]
    sizes: dict[int, int]


def put(db: sqlite3.Connection, number: int, skill: int, text: str, cues: str, origin: str) -> None:
    """`cues` count as its own words. `origin` is the input and the file paths of the runs that taught the lesson."""
    row = (number, " ".join(dict.fromkeys(_terms(text) + _terms(cues))), f"{_owner(skill)} {_origin_terms(origin)}")
    db.execute("INSERT INTO lesson_terms (rowid, text, origin) VALUES (?, ?, ?)", row)


def drop(db: sqlite3.Connection, number: int) -> None:
    Postings(db, "lesson_terms").drop(number)


def fit(db: sqlite3.Connection, text: str, skills: list[int] | None, limit: int) -> dict[int, float]:
    """The best lessons of these skills, or of all, by number and best first. Those that fit nothing are left out."""
    fits = _everywhere(db, text, limit) if skills is None else among(db, text, skills)
    scores = {number: fit.score for number, fit in fits.items()}
    return {number: scores[number] for number in leaders(scores, limit)}


def among(db: sqlite3.Connection, text: str, skills: list[int]) -> dict[int, Fit]:
    """These skills' lessons that share a telling term, the first skill's before all.

    Terms weigh by their rarity among just these skills' lessons.
    """
    text = ends(text, MAX_TEXT)
    wanted = _terms(text)
    met = _met(db, _worth_reading(db, wanted, skills) if wanted else [], set(wanted))
    holders = Counter(chain.from_iterable(map(set.union, met.in_text.values(), met.in_origin.values())))
    return _scored(met, {term: _weight(term) * rarity(n, len(met.sizes)) ** 0.5 for term, n in holders.items()}, text)


def own_terms(db: sqlite3.Connection, numbers: list[int]) -> dict[int, list[str]]:
    """Those of each lesson's text and cues."""
    rows = db.execute(f"SELECT rowid, text FROM lesson_terms WHERE rowid IN ({','.join(map(str, numbers))})")
    return {number: text.split() for number, text in rows}


def aptest_skills(db: sqlite3.Connection, text: str, skills: list[int]) -> list[int]:
    """Which of these skills have a lesson with the text's rare terms, best first. It reads no lesson."""
    wanted = sorted(telling(words(ends(text, MAX_GLANCE))))
    votes, left = dict[int, float](), 10 * RARE
    for holders in sorted(Postings(db, "lesson_terms").of_rare_terms(wanted, RARE), key=len):
        left -= len(holders)
        for number in holders if left >= 0 else ():
            votes[number] = votes.get(number, 0) + 1 / len(holders)
    query = f"""SELECT number, skill FROM lessons WHERE number IN ({",".join(map(str, votes))})
        AND +skill IN ({",".join(map(str, skills))})"""
    owners = dict(db.execute(query))
    return list(dict.fromkeys(owners[number] for number in leaders(votes) if number in owners))


def _worth_reading(db: sqlite3.Connection, wanted: list[str], skills: list[int]) -> list[int]:
    numbers: list[int] = []
    crowded = []
    for skill in skills:
        room = READ_WHOLE - len(numbers)
        rows = db.execute("SELECT number FROM lessons WHERE skill = ? LIMIT ?", (skill, room + 1)).fetchall()
        if len(rows) <= room:
            numbers += [number for (number,) in rows]
        else:
            crowded.append(skill)
    for group in ([skill for skill in crowded if skill == skills[0]], [s for s in crowded if s != skills[0]]):
        if group:
            postings = Postings(db, "lesson_terms", within=[_owner(skill) for skill in group])
            numbers += _voted(postings, _rarities(db, postings, wanted[: MAX_LOOKED_UP // 2]), CANDIDATES)
    return numbers


def _everywhere(db: sqlite3.Connection, text: str, limit: int) -> dict[int, Fit]:
    text, postings = ends(text, MAX_TEXT), Postings(db, "lesson_terms")
    weights = _rarities(db, postings, _terms(text)[:MAX_LOOKED_UP])
    return _scored(_met(db, _voted(postings, weights, max(limit, CANDIDATES)), set(weights)), weights, text)


def _rarities(db: sqlite3.Connection, postings: Postings, wanted: list[str]) -> dict[str, float]:
    size = db.execute("SELECT count(*) FROM lessons").fetchone()[0]
    return {term: _weight(term) * rarity(postings.count(term), size) for term in wanted if postings.count(term)}


def _voted(postings: Postings, weights: dict[str, float], limit: int) -> list[int]:
    """Those with most votes, and those whose own text has every term: votes cannot tell text from origin."""
    votes: dict[int, float] = {}
    postings.tally(votes, weights, BUDGET)
    return leaders(votes, limit) + (postings.holders(f"text: ({all_of(weights)})", limit) if weights else [])


def _met(db: sqlite3.Connection, numbers: list[int], wanted: set[str]) -> Met:
    @cache  # The lessons that one run taught share their origin.
    def read_origin(origin: str) -> tuple[set[str], int]:
        held = origin.split()
        return wanted.intersection(held), len(held)

    # FTS5 keeps the rows in this plain table, which is read in half the time that its own takes.
    query = f"SELECT id, c0, c1 FROM lesson_terms_content WHERE id IN ({','.join(map(str, numbers))})"
    rows = {row[0]: row for row in db.execute(query)}
    in_text, in_origin, sizes = {}, {}, {}
    for number, text, origin in map(rows.__getitem__, numbers):
        own = text.split()
        in_text[number] = wanted.intersection(own)
        in_origin[number], origin_size = read_origin(origin)
        sizes[number] = len(own) + origin_size
    return Met(in_text, in_origin, sizes)


def _scored(met: Met, weights: dict[str, float], text: str) -> dict[int, Fit]:
    """A term counts once, however often it stands. A lesson that itself says most of the text goes far ahead."""
    sizes = list(islice(met.sizes.values(), CANDIDATES))
    usual = sum(sizes) / len(sizes) if sizes else 1
    about = telling(words(text))
    most_by_chance = 0.6 * len(about) ** 0.5
    fits = {}
    for number, size in met.sizes.items():
        own, origin = met.in_text[number], met.in_origin[number]
        if shared := len((own | origin) & about):
            score = sum([weights[term] * (IN_BOTH if term in origin else 1) for term in own])
            score += IN_ORIGIN * sum(map(weights.__getitem__, origin - own))
            score *= 1 + 2 * (len(own & about) / len(about)) ** 2
            fits[number] = Fit(round(score / (1 + size / usual), 9), shared, shared > most_by_chance)
    return fits


def _weight(term: str) -> float:
    return IN_PATH if term.startswith(PATH_MARK) else weight(term)


def _owner(skill: int) -> str:
    """A term that no text gives."""
    return f"#{skill}"


def _terms(text: str) -> list[str]:
    """Those of paths first, then those of the opening and the close, so that a cut spares them."""
    opening = terms(words(ends(text, 300))) if len(text) > 600 else []
    return list(dict.fromkeys(path_terms(text)[:30] + opening + terms(words(text))))


@lru_cache(maxsize=32)
def _origin_terms(origin: str) -> str:
    return " ".join(_terms(origin)[:MAX_ORIGIN_TERMS])
