"""What can tie one skill to another, as last refreshed: terms in meta.md, links, and the files of runs."""

import marshal
import os
from collections.abc import Iterable

from workbench.base.text import fold
from workbench.base.tuples import NamedTuple
from workbench.index import Index
from workbench.index.database import listed
from workbench.skills.locate import Place


class DeclaredTerm(NamedTuple):
    """One term in one field of one skill. `term` is folded."""

    skill: int
    field: str
    term: str
    written: str


class Link(NamedTuple):
    """A name in a skill's `text` or `meta` that may be another skill's. `base` is the last part of `target`."""

    skill: int
    aspect: str
    target: str
    base: str


def in_id_order(index: Index, numbers: Iterable[int]) -> list[int]:
    """Numbers differ from one index to the next, so they must not decide an order."""
    return index.column(f"SELECT number FROM skills WHERE number IN {listed(numbers)} ORDER BY key, id")


def declared_terms(index: Index) -> list[DeclaredTerm]:
    """In an order that does not depend on when the index was built."""
    query = """SELECT skill, field, term, written FROM terms JOIN skills ON number = skill
        WHERE field != 'cues' ORDER BY id, field, term"""
    return list(map(DeclaredTerm._make, index.db.execute(query)))


def term_sharers(index: Index, skill: int, its_field: str, their_field: str) -> dict[str, set[int]]:
    """Each of a skill's terms in `its_field`, as written, with the other skills that have it in `their_field`."""
    query = """SELECT mine.written, group_concat(theirs.skill) FROM terms AS mine
        JOIN terms AS theirs ON theirs.field = ? AND theirs.term = mine.term AND theirs.skill != mine.skill
        WHERE mine.skill = ? AND mine.field = ? GROUP BY mine.term"""
    rows = index.db.execute(query, (their_field, skill, its_field))
    return {term: set(map(int, others.split(","))) for term, others in rows}


def skills_with_meta(index: Index) -> list[int]:
    return index.column("SELECT skill FROM watched WHERE aspect = 'meta' AND stamp")


def skills_called(index: Index, base: str) -> list[Place]:
    """The skills in a folder of this name, or else those that declare it as their name."""
    numbers = index.column("SELECT number FROM skills WHERE base = ?", base)
    numbers = numbers or index.column("SELECT skill FROM heads WHERE alias = ?", base)
    return index.places(numbers) if numbers else []


_NAMES_A_SKILL = """(EXISTS (SELECT 1 FROM skills WHERE base = links.base)
    OR EXISTS (SELECT 1 FROM heads WHERE alias = links.base))"""


def all_links(index: Index) -> list[Link]:
    """Those that name some skill."""
    return list(map(Link._make, index.db.execute(f"SELECT * FROM links WHERE {_NAMES_A_SKILL}")))


def links_around(index: Index, place: Place, max_incoming: int | None) -> list[Link]:
    """A skill's own links that name some skill, then others' that have its name."""
    own = f"SELECT * FROM links WHERE skill = ? AND {_NAMES_A_SKILL} ORDER BY aspect, target"
    incoming = """SELECT links.* FROM links JOIN skills ON number = skill
        WHERE links.base IN (?, (SELECT alias FROM heads WHERE skill = ?)) ORDER BY aspect, key LIMIT ?"""
    asked = (fold(os.path.basename(place.folder)), place.number, -1 if max_incoming is None else max_incoming)
    return list(map(Link._make, [*index.db.execute(own, (place.number,)), *index.db.execute(incoming, asked)]))


def alike(index: Index, skill: int, limit: int) -> list[tuple[int, list[str]]]:
    """The skills that read most like this one, each with words that the two share.

    They are slow to find, and change only when some SKILL.md does, so the answer is kept until then.
    """
    key = f"{limit} {index.column('SELECT edition FROM gists_edition')}"
    if kept := index.column("SELECT found FROM alikes WHERE skill = ? AND key = ?", skill, key):
        found: list[tuple[int, list[str]]] = marshal.loads(kept[0])
        return found
    from workbench.ranking.likeness import Likeness

    found = [(other.skill, other.words) for other in Likeness(index.db).similar(skill, limit)]
    index.write_if_free("REPLACE INTO alikes VALUES (?, ?, ?)", skill, key, marshal.dumps(found))
    return found


def has_touched_files(index: Index, skill: int) -> bool:
    return bool(index.column("SELECT 1 FROM run_files WHERE skill = ? LIMIT 1", skill))


def file_writers(index: Index) -> list[int]:
    """The skills whose runs have written a file."""
    return index.column("SELECT DISTINCT skill FROM run_files WHERE wrote ORDER BY skill")


def files_of(index: Index, skill: int, wrote: bool) -> list[str]:
    """The paths that a skill's runs wrote, or those that they read."""
    return index.column("SELECT DISTINCT path FROM run_files WHERE skill = ? AND wrote = ?", skill, wrote)


def file_name(path: str) -> str:
    """The last part of a run's path, from whichever system."""
    return path.replace("\\", "/").rpartition("/")[2]


def files_passed_on(index: Index, skill: int, wrote: bool) -> list[str]:
    """Those that it wrote and another skill read, or that it read and another wrote."""
    query = """SELECT path FROM (SELECT DISTINCT path FROM run_files WHERE skill = ?1 AND wrote = ?2) AS own
        WHERE EXISTS (SELECT 1 FROM run_files WHERE path = own.path AND wrote = 1 - ?2 AND skill != ?1)"""
    return index.column(query, skill, wrote)


def users_of(index: Index, path: str, wrote: bool, limit: int) -> list[int]:
    """The skills whose runs wrote a file, or those whose runs read it."""
    return index.column("SELECT DISTINCT skill FROM run_files WHERE path = ? AND wrote = ? LIMIT ?", path, wrote, limit)
