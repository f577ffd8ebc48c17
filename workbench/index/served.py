"""The live lessons, as last refreshed: what choosing among them needs, and a lesson as it is handed out.

Nothing here gives a lesson of another project, or one that is held for review.
"""

import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from workbench.index import Index
from workbench.index.database import listed
from workbench.index.pages import FIRST_PAGE
from workbench.index.stamps import stamp
from workbench.skills.locate import Place
from workbench.store.projects import Project, project_folder

if TYPE_CHECKING:
    from workbench.store.wiki.lines import Lesson


class LessonFacts(NamedTuple):
    """`seen` counts its runs, and `age` is the days since the last, if any. `note` says that a person wrote it.

    `skill` is the number of its page. On a private page, `about` is the id of the skill that it was learned with.
    """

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
    scope: str
    about: str
    reach: str
    basis: str
    retaught: bool
    at: str


class Served(NamedTuple):
    """`runs` is its evidence, empty for a note that a person wrote. `heading` is where such a note stands.

    With a `scope` it is on that private page, and `skill` is the skill that it was learned with, if any.
    """

    id: str
    skill: str
    text: str
    runs: list[str]
    project: str
    heading: str
    scope: str = ""
    reach: str = ""
    basis: str = ""
    retaught: bool = False
    at: str = ""

    @classmethod
    def of(cls, lesson: "Lesson", page: Place) -> "Served":
        skill = lesson.skill if page.scope else page.id
        marks = (page.scope, lesson.reach, lesson.basis, lesson.retaught, lesson.at)
        return cls(lesson.id, skill, lesson.text, list(lesson.runs), lesson.project, lesson.heading, *marks)

    @property
    def page(self) -> str:
        return f"@{self.scope}" if self.scope else self.skill

    @property
    def ref(self) -> str:
        """How a run records that it was given this lesson."""
        return f"{self.page}^{self.id}"


def lesson_facts(index: Index, numbers: Iterable[int], project: Project | None = None) -> list[LessonFacts]:
    """Those of these lessons that may be served in `project`, by default the current one."""
    servable, values = _servable(index, project)
    query = f"""SELECT lessons.number, skill, id, text, heading, project, seen, note, promoted,
        julianday('now') - julianday(last_seen), coalesce(scope, ''), about, reach, basis, retaught, at
        FROM lessons LEFT JOIN pages ON pages.number = skill WHERE lessons.number IN {listed(numbers)} AND {servable}"""
    return list(map(LessonFacts._make, index.db.execute(query, values)))


def best_attested(index: Index, skill: int, limit: int, project: Project | None = None) -> list[int]:
    """The numbers of a page's lessons that may be served in `project`, those with most evidence first."""
    servable, values = _servable(index, project)
    query = f"""SELECT number FROM lessons WHERE skill = ? AND {servable}
        ORDER BY min(seen + 2 * note, 8) DESC, project != '' DESC, last_seen DESC, number LIMIT ?"""
    return index.column(query, skill, *values, min(limit, 10**9))


def has_lessons(index: Index, skill: int) -> bool:
    """Whether any may be served here."""
    if skill < FIRST_PAGE and index.column("SELECT 1 FROM lessons WHERE skill = ? AND project = '' LIMIT 1", skill):
        return True
    servable, values = _servable(index)
    return bool(index.column(f"SELECT 1 FROM lessons WHERE skill = ? AND {servable} LIMIT 1", skill, *values))


def lesson_ids(index: Index, skill: int) -> dict[int, str]:
    """By number."""
    return dict(index.db.execute("SELECT number, id FROM lessons WHERE skill = ?", (skill,)))


def lesson_counts(index: Index, only: Iterable[int] | None = None) -> dict[int, int]:
    """For each page that has any lesson, or `only` for these."""
    condition = "" if only is None else f"WHERE skill IN {listed(only)}"
    return dict(index.db.execute(f"SELECT skill, count(*) FROM lessons {condition} GROUP BY skill"))


def served(index: Index, numbers: Sequence[int]) -> list[Served]:
    """These lessons, in this order, less those that belong to another project."""
    servable, values = _servable(index)
    query = f"""SELECT lessons.number, lessons.id, coalesce(skills.id, about), text, runs, project, heading,
        coalesce(scope, ''), reach, basis, retaught, at
        FROM lessons LEFT JOIN skills ON skills.number = skill LEFT JOIN pages ON pages.number = skill
        WHERE lessons.number IN {listed(numbers)} AND {servable}"""
    found = {}
    for number, name, skill, text, runs, *rest in index.db.execute(query, values):
        lesson = Served(name, skill, text, json.loads(runs), *rest)
        found[number] = lesson._replace(retaught=bool(lesson.retaught))
    return [found[number] for number in numbers if number in found]


def old_names(index: Index, project: Project | None = None) -> list[str]:
    """The names under which lessons of `project` still stand in skills' wikis, as format 1 kept them."""
    if not (names := index.column("SELECT DISTINCT project FROM lessons WHERE project != ''")):
        return []
    from workbench.store.namesakes import names_meaning

    key = (project or index.current_project).key
    question = (key, stamp(str(index.settings.home / "checkouts")), *names)
    if question not in index.old_names:
        index.old_names[question] = names_meaning(key, names, index.settings)
    return index.old_names[question]


def _servable(index: Index, project: Project | None = None) -> tuple[str, list[str]]:
    """The condition, and its values, that keeps a project's lessons to that project."""
    project = project or index.current_project
    names = old_names(index, project)
    pages = "SELECT number FROM pages WHERE scope = 'me' OR folder = ?"
    condition = f"+project IN (''{', ?' * len(names)}) AND (skill < {FIRST_PAGE} OR skill IN ({pages}))"
    return condition, [*names, str(project_folder(project.key, index.settings))]
