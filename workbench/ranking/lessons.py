"""How well each lesson fits a text. A lesson is known by its own words and by those of the runs that taught it."""

from __future__ import annotations

import marshal
from collections import Counter
from functools import lru_cache
from itertools import chain, islice

from workbench.base.tuples import NamedTuple
from workbench.ranking.concordance import Concordance, Lookup, concordance_of
from workbench.ranking.postings import FEW_TERMS, Postings, all_of, leaders, rarity
from workbench.ranking.words import PATH_MARK, ends, path_terms, telling, terms, weight, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    import sqlite3

MAX_TEXT, MAX_ORIGIN_TERMS = 8000, 200
# Up to READ_WHOLE lessons are all scored. Of more, the text's rarer terms pick the CANDIDATES that are.
READ_WHOLE, CANDIDATES, MAX_LOOKED_UP, BUDGET = 2000, 150, 80, 10_000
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


class PageTerms(NamedTuple):
    """A page's lessons, in the order of their numbers. The concordance has their texts, and then each distinct origin.

    `origins` has the position there of each lesson's origin, and `sizes` how many terms it has in all.
    """

    concordance: Concordance
    origins: list[int]
    sizes: list[int]


def put(db: sqlite3.Connection, number: int, skill: int, text: str, cues: str, origin: str) -> None:
    """`cues` count as its own words. `origin` is the input and the file paths of the runs that taught the lesson."""
    row = (number, " ".join(dict.fromkeys(_terms(text) + _terms(cues))), f"{_owner(skill)} {_origin_terms(origin)}")
    db.execute("INSERT INTO lesson_terms (rowid, text, origin) VALUES (?, ?, ?)", row)


def drop(db: sqlite3.Connection, number: int) -> None:
    Postings(db, "lesson_terms").drop(number)


def put_page(db: sqlite3.Connection, skill: int) -> None:
    """Called once the page's lessons have been put and dropped. Of one too long to read whole, only that is kept."""
    numbers = [n for (n,) in db.execute("SELECT number FROM lessons WHERE skill = ? LIMIT ?", (skill, READ_WHOLE + 1))]
    if not numbers:
        db.execute("DELETE FROM concordances WHERE skill = ?", (skill,))
        return
    page = marshal.dumps(tuple(_page_terms(db, sorted(numbers)))) if len(numbers) <= READ_WHOLE else None
    db.execute("REPLACE INTO concordances VALUES (?, ?, ?)", (skill, len(numbers), page))


def _page_terms(db: sqlite3.Connection, numbers: list[int]) -> PageTerms:
    texts, origins = zip(*_terms_of(db, numbers).values(), strict=True)
    positions = {origin: len(texts) + n for n, origin in enumerate(dict.fromkeys(origins))}
    sizes = [len(text.split()) + len(origin.split()) for text, origin in zip(texts, origins, strict=True)]
    return PageTerms(concordance_of([*texts, *positions]), [positions[origin] for origin in origins], sizes)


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
    met = _met_on_pages(db, wanted, skills if wanted else [])
    holders = Counter(chain.from_iterable(map(set.union, met.in_text.values(), met.in_origin.values())))
    return _scored(met, {term: _weight(term) * rarity(n, len(met.sizes)) ** 0.5 for term, n in holders.items()}, text)


def concordance_for(db: sqlite3.Connection, numbers: list[int]) -> Concordance:
    """Of these lessons' texts and cues."""
    return concordance_of(text for text, _ in _terms_of(db, numbers).values())


def aptest_skills(db: sqlite3.Connection, text: str, skills: list[int]) -> list[int]:
    """Which of these skills have a lesson with the text's rare terms, best first. It reads no lesson."""
    wanted = sorted(telling(words(ends(text, MAX_GLANCE))))
    votes, left = dict[int, float](), 10 * RARE
    for holders in sorted(Postings(db, "lesson_terms").of_rare_terms(wanted, RARE), key=len):
        left -= len(holders)
        for number in holders if left >= 0 else ():
            votes[number] = votes.get(number, 0) + 1 / len(holders)
    # The plus has SQLite go through its index of these skills' lessons, which is quicker than reading each one.
    query = f"""SELECT number, skill FROM lessons WHERE skill IN ({",".join(map(str, skills))})
        AND +number IN ({",".join(map(str, votes))})"""
    owners = dict(db.execute(query)) if votes else {}
    return list(dict.fromkeys(owners[number] for number in leaders(votes) if number in owners))


def _met_on_pages(db: sqlite3.Connection, wanted: list[str], skills: list[int]) -> Met:
    met, lookup, crowded = Met({}, {}, {}), Lookup(wanted), []
    # One statement gives a page and its lessons' numbers, since another process may change both between two.
    numbers = "SELECT group_concat(number) FROM lessons WHERE skill = ?1"
    query = f"SELECT page, ({numbers}) FROM concordances WHERE skill = ?1 AND lessons <= ?2"
    for skill in skills:
        if row := db.execute(query, (skill, READ_WHOLE - len(met.sizes))).fetchone():
            stored, joined = row
            _meet_page(met, PageTerms._make(marshal.loads(stored)), sorted(map(int, joined.split(","))), lookup)
        elif db.execute("SELECT 1 FROM concordances WHERE skill = ?", (skill,)).fetchone():
            crowded.append(skill)
    for group in ([skill for skill in crowded if skill == skills[0]], [s for s in crowded if s != skills[0]]):
        if group:
            postings = Postings(db, "lesson_terms", within=[_owner(skill) for skill in group])
            weights = _rarities(db, postings, wanted[: MAX_LOOKED_UP // 2])
            _meet_lessons(db, met, _voted(postings, weights, CANDIDATES), set(wanted))
    return met


def _everywhere(db: sqlite3.Connection, text: str, limit: int) -> dict[int, Fit]:
    text, postings = ends(text, MAX_TEXT), Postings(db, "lesson_terms")
    weights = _rarities(db, postings, _terms(text)[:MAX_LOOKED_UP])
    met = Met({}, {}, {})
    _meet_lessons(db, met, _voted(postings, weights, max(limit, CANDIDATES)), set(weights))
    return _scored(met, weights, text)


def _rarities(db: sqlite3.Connection, postings: Postings, wanted: list[str]) -> dict[str, float]:
    size = db.execute("SELECT count(*) FROM lessons").fetchone()[0]
    return {term: _weight(term) * rarity(postings.count(term), size) for term in wanted if postings.count(term)}


def _voted(postings: Postings, weights: dict[str, float], limit: int) -> list[int]:
    """Those with most votes, and those whose own text has all the rarest terms: votes cannot tell text from origin."""
    votes: dict[int, float] = {}
    postings.tally(votes, weights, BUDGET)
    rarest = sorted(weights, key=postings.count)[:FEW_TERMS]
    return leaders(votes, limit) + (postings.holders(f"text: ({all_of(rarest)})", limit) if rarest else [])


def _meet_page(met: Met, page: PageTerms, numbers: list[int], lookup: Lookup) -> None:
    """Add all the lessons of one page, which have these `numbers`."""
    found: list[set[str]] = [set() for _ in range(max(page.origins) + 1)]
    for term, positions in lookup.holders_in(page.concordance).items():
        for position in positions:
            found[position].add(term)
    met.in_text.update(zip(numbers, found, strict=False))
    met.in_origin.update(zip(numbers, map(found.__getitem__, page.origins), strict=True))
    met.sizes.update(zip(numbers, page.sizes, strict=True))


def _meet_lessons(db: sqlite3.Connection, met: Met, numbers: list[int], wanted: set[str]) -> None:
    for number, (text, origin) in _terms_of(db, numbers).items():
        own, of_origin = text.split(), origin.split()
        met.in_text[number], met.in_origin[number] = wanted.intersection(own), wanted.intersection(of_origin)
        met.sizes[number] = len(own) + len(of_origin)


def _terms_of(db: sqlite3.Connection, numbers: list[int]) -> dict[int, tuple[str, str]]:
    """Those of each lesson's text and of its origin, in the order asked. A lesson that has just gone has none."""
    query = f"SELECT rowid, text, origin FROM lesson_terms WHERE rowid IN ({','.join(map(str, numbers))})"
    found = {number: (text, origin) for number, text, origin in db.execute(query)}
    return {number: found.get(number, ("", "")) for number in numbers}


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
