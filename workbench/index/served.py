"""A lesson as it is handed out."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from workbench.index import Index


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


def served(index: Index, numbers: Sequence[int]) -> list[Served]:
    """These lessons, in this order, less those that belong to another project."""
    query = f"""SELECT lessons.number, lessons.id, skills.id, text, runs, project, heading
        FROM lessons JOIN skills ON skills.number = skill
        WHERE lessons.number IN ({",".join(map(str, numbers))}) AND project IN ('', ?)"""
    rows = {row[0]: row[1:] for row in index.db.execute(query, (index.project,))}
    found = (rows[number] for number in numbers if number in rows)
    return [Served(name, skill, text, json.loads(runs), *rest) for name, skill, text, runs, *rest in found]
