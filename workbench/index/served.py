"""The live lessons, as last refreshed: what choosing among them needs, and a lesson as it is handed out."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from workbench.index import Index
from workbench.index.database import listed

# A lesson that belongs to a project is served only there.
_SERVABLE = "project IN ('', ?)"


class LessonFacts(NamedTuple):
    """`seen` counts its runs, and `age` is the days since the last, if any. `note` says that a person wrote it."""

    number: int
    skill: int
    id: str
    text: str
    heading: str
    project: str
    seen: int
    note: bool
    promoted: bool
    age: float | None


class Served(NamedTuple):
    """`runs` is its evidence, empty for a note that a person wrote. `heading` is where such a note stands."""

    id: str
    skill: str
    text: str
    runs: list[str]
    project: str
    heading: str

    @property
    def ref(self) -> str:
        """How a run records that it was given this lesson."""
        return f"{self.skill}^{self.id}"


def lesson_facts(index: Index, numbers: Iterable[int], project: str) -> list[LessonFacts]:
    """Those of these lessons that may be served in `project`."""
    query = f"""SELECT number, skill, id, text, heading, project, seen, note, promoted,
        julianday('now') - julianday(last_seen) FROM lessons WHERE number IN {listed(numbers)} AND {_SERVABLE}"""
    return list(map(LessonFacts._make, index.db.execute(query, (project,))))


def best_attested(index: Index, skill: int, project: str, limit: int) -> list[int]:
    """The numbers of a skill's lessons that may be served in `project`, those with most evidence first."""
    query = f"""SELECT number FROM lessons WHERE skill = ? AND {_SERVABLE}
        ORDER BY min(seen + 2 * note, 8) DESC, project != '' DESC, last_seen DESC, number LIMIT ?"""
    return index.column(query, skill, project, min(limit, 10**9))


def has_lessons(index: Index, skill: int) -> bool:
    """Whether any may be served here."""
    return bool(index.column(f"SELECT 1 FROM lessons WHERE skill = ? AND {_SERVABLE} LIMIT 1", skill, index.project))


def lesson_ids(index: Index, skill: int) -> dict[int, str]:
    """By number."""
    return dict(index.db.execute("SELECT number, id FROM lessons WHERE skill = ?", (skill,)))


def lesson_counts(index: Index, only: Iterable[int] | None = None) -> dict[int, int]:
    """For each skill that has any lesson, or `only` for these."""
    condition = "" if only is None else f"WHERE skill IN {listed(only)}"
    return dict(index.db.execute(f"SELECT skill, count(*) FROM lessons {condition} GROUP BY skill"))


def served(index: Index, numbers: Sequence[int]) -> list[Served]:
    """These lessons, in this order, less those that belong to another project."""
    query = f"""SELECT lessons.number, lessons.id, skills.id, text, runs, project, heading
        FROM lessons JOIN skills ON skills.number = skill
        WHERE lessons.number IN {listed(numbers)} AND {_SERVABLE}"""
    rows = {row[0]: row[1:] for row in index.db.execute(query, (index.project,))}
    found = (rows[number] for number in numbers if number in rows)
    return [Served(name, skill, text, json.loads(runs), *rest) for name, skill, text, runs, *rest in found]
