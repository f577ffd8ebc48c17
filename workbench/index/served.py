"""The live lessons, as last refreshed: what choosing among them needs, and a lesson as it is handed out.

Nothing here gives a lesson of another project, or one that is held for review.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence

from workbench.base.stamps import stamp
from workbench.base.tuples import NamedTuple
from workbench.index import Index
from workbench.index.database import FIRST_PAGE, listed
from workbench.skills.locate import Place
from workbench.store.projects import Project, home_project, project_folder
from workbench.store.refs import first_id

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.store.wiki.lines import Lesson


class LessonFacts(NamedTuple):
    """`seen` counts its runs, and `age` is the days since the last, if any. `note` says that a person wrote it.

    `skill` is the number of its page. On a private page, `about` is the id of the skill that it was learned with.
    `lineage` has the `first_id` of each of its forms, and `overrides` that of a rule which it is an exception to.
    A warning about a line of SKILL.md has no lineage.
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
    has_cues: bool
    lineage: str
    overrides: str


class Record(NamedTuple):
    """What became of a lesson in the runs that were given it. `wrong_at` and `ignored_at` are the last times."""

    followed: int = 0
    ignored: int = 0
    wrong: int = 0
    wrong_at: str = ""
    ignored_at: str = ""

    def is_wrong_since(self, at: str) -> bool:
        """`at` is when the lesson was last borne out, which settles any doubt from before."""
        return bool(self.wrong_at) and self.wrong_at >= at


NO_RECORD = Record()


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
    def of(cls, lesson: Lesson, page: Place) -> Served:
        skill = lesson.about(page)
        marks = (page.scope, lesson.reach, lesson.basis, lesson.retaught, lesson.at)
        return cls(lesson.id, skill, lesson.text, list(lesson.runs), lesson.project, lesson.heading, *marks)

    @property
    def page(self) -> str:
        return f"@{self.scope}" if self.scope else self.skill

    @property
    def ref(self) -> str:
        """How a run records that it was given this lesson."""
        return f"{self.page}^{self.id}"


def is_unconfirmed(basis: str, runs: int) -> bool:
    """It rests on the agent's account in one run, and nothing has borne it out."""
    return basis == "agent" and runs < 2


def lesson_facts(index: Index, numbers: Iterable[int], project: Project | None = None) -> list[LessonFacts]:
    """Those of these lessons that may be served in `project`, by default the current one."""
    here, values = servable(index, project)
    query = f"""SELECT lessons.number, skill, id, text, heading, project, seen, note, promoted,
        julianday('now') - julianday(last_seen), coalesce(scope, ''), about, reach, basis, retaught, at, cues != '',
        lineage, overrides
        FROM lessons LEFT JOIN pages ON pages.number = skill WHERE lessons.number IN {listed(numbers)} AND {here}"""
    return list(map(LessonFacts._make, index.db.execute(query, values)))


def best_attested(index: Index, skill: int, limit: int, project: Project | None = None) -> list[int]:
    """The numbers of a page's lessons that may be served in `project`, those with most evidence first."""
    here, values = servable(index, project)
    query = f"""SELECT number FROM lessons WHERE skill = ? AND {here}
        ORDER BY reach != '' DESC, basis IN ('user', 'tool') DESC, min(seen + 2 * note, 8) DESC, project != '' DESC,
        last_seen DESC, number LIMIT ?"""
    return index.column(query, skill, *values, min(limit, 10**9))


def always_told(index: Index, pages: list[int]) -> list[int]:
    """The numbers of these pages' lessons that have a reach, or had to be taught again."""
    return index.column(f"SELECT number FROM lessons WHERE skill IN {listed(pages)} AND (reach != '' OR retaught)")


def told_to_all(index: Index, pages: list[int]) -> list[int]:
    """The numbers of these pages' lessons that are for every skill."""
    condition = "(reach != '' OR retaught) AND reach = 'all'"  # The first half lets SQLite use its index of them.
    return index.column(f"SELECT number FROM lessons WHERE skill IN {listed(pages)} AND {condition}")


def taught_with(index: Index, pages: list[int], skills: list[int] | None, limit: int) -> list[int]:
    """The numbers of these private pages' latest lessons that were learned with one of `skills`, or with any."""
    about = "" if skills is None else f"AND about IN (SELECT id FROM skills WHERE number IN {listed(skills)})"
    query = f"SELECT number FROM lessons WHERE {_on_private(pages)} {about} ORDER BY at DESC, number LIMIT ?"
    return index.column(query, min(2 * limit, 10**9))


def lessons_on(index: Index, pages: list[int]) -> list[int]:
    return index.column(f"SELECT number FROM lessons WHERE skill IN {listed(pages)}")


def overridden(index: Index, pages: list[int]) -> dict[str, int]:
    """The ids of the general lessons to which one of these private pages has an exception, each with that page."""
    query = f"SELECT overrides, skill FROM lessons WHERE {_on_private(pages)} AND overrides != ''"
    return dict(index.db.execute(query))


def is_kept_privately(index: Index, pages: list[int], warning: LessonFacts) -> bool:
    """Whether the lesson whose line in SKILL.md is warned of stands, in the same words, on one of these pages."""
    name = first_id(warning.id)
    texts = index.column(f"SELECT text FROM lessons WHERE {_on_private(pages)} AND instr(id, ?) = 1", name)
    if not texts:
        return False
    from workbench.store.wiki.lines import lesson_id

    return any(lesson_id(text) == name or f"“{text}”" in warning.text for text in texts)


def _on_private(pages: list[int]) -> str:
    """The first half lets SQLite answer from its index of private lessons, without reading them."""
    return f"skill >= {FIRST_PAGE} AND skill IN {listed(pages)}"


def promoted_texts(index: Index, skill: int) -> dict[str, str]:
    """What its SKILL.md says, by the id of each promoted lesson and of its earlier forms."""
    rows = index.db.execute("SELECT lineage, text FROM lessons WHERE skill = ? AND promoted", (skill,))
    return {name: text for lineage, text in rows for name in lineage.split()}


def records(index: Index, ids: list[str]) -> dict[str, Record]:
    """For those of the lessons with these ids on which any run has a verdict."""
    query = """SELECT lesson, sum(kind = 'followed'), sum(kind = 'ignored'), sum(kind = 'wrong'),
        max(CASE kind WHEN 'wrong' THEN at ELSE '' END), max(CASE kind WHEN 'ignored' THEN at ELSE '' END)
        FROM verdicts WHERE lesson IN (SELECT value FROM json_each(?)) GROUP BY lesson"""
    return {lesson: Record(*counts) for lesson, *counts in index.db.execute(query, (json.dumps(ids),))}


def cues_of(index: Index, numbers: list[int]) -> dict[int, list[str]]:
    rows = index.db.execute(f"SELECT number, cues FROM lessons WHERE number IN {listed(numbers)} AND cues != ''")
    return {number: cues.split("\n") for number, cues in rows}


def with_lessons(index: Index, pages: list[int]) -> list[int]:
    """Those of these skills that have a lesson that may be served here."""
    here, values = servable(index)
    exists = f"EXISTS (SELECT 1 FROM lessons WHERE skill = skills.number AND {here})"
    return index.column(f"SELECT number FROM skills WHERE number IN {listed(pages)} AND {exists}", *values)


def servable_count(index: Index, pages: Iterable[int], own: int) -> int:
    """How many lessons of these pages may be served here, less those that the SKILL.md of `own` has."""
    here, values = servable(index)
    query = f"SELECT count(*) FROM lessons WHERE skill IN {listed(pages)} AND {here} AND NOT (promoted AND skill = ?)"
    return int(index.column(query, *values, own)[0])


def wiki_stamps(index: Index, pages: list[int]) -> list[tuple[str, int]]:
    """The files that these pages were read from, as they were then."""
    query = f"SELECT path, stamp FROM watched WHERE aspect = 'wiki' AND skill IN {listed(pages)}"
    return index.db.execute(query).fetchall()


def newest_number(index: Index) -> int:
    """A lesson that is added or changed from now on gets a higher one."""
    return int(index.column("SELECT coalesce(max(number), 0) FROM lessons")[0])


def lesson_ids(index: Index, skill: int) -> dict[int, str]:
    """By number."""
    return dict(index.db.execute("SELECT number, id FROM lessons WHERE skill = ?", (skill,)))


def lesson_counts(index: Index, only: Iterable[int] | None = None) -> dict[int, int]:
    """For each page that has any lesson, or `only` for these."""
    condition = "" if only is None else f"WHERE skill IN {listed(only)}"
    return dict(index.db.execute(f"SELECT skill, count(*) FROM lessons {condition} GROUP BY skill"))


def private_counts(index: Index) -> dict[str, int]:
    """How many lessons on the private pages that apply here were learned with each skill, by its id."""
    pages = [page.number for page in index.private_pages()]
    index.refresh("wiki", only=pages)
    return dict(index.db.execute(f"SELECT about, count(*) FROM lessons WHERE skill IN {listed(pages)} GROUP BY about"))


def served(index: Index, numbers: Sequence[int]) -> list[Served]:
    """These lessons, in this order, less those that belong to another project."""
    project = index.current_project
    here, values = servable(index, project)
    query = f"""SELECT lessons.number, lessons.id, coalesce(skills.id, about), text, runs, project, heading,
        coalesce(scope, ''), reach, basis, retaught, at
        FROM lessons LEFT JOIN skills ON skills.number = skill LEFT JOIN pages ON pages.number = skill
        WHERE lessons.number IN {listed(numbers)} AND {here}"""
    found = {}
    for number, name, skill, text, runs, *rest in index.db.execute(query, values):
        lesson = Served(name, skill, text, json.loads(runs), *rest)
        name = project.name if lesson.scope == "project" else lesson.project
        found[number] = lesson._replace(project=name, retaught=bool(lesson.retaught))
    return [found[number] for number in numbers if number in found]


def old_names(index: Index, project: Project | None = None) -> list[str]:
    """The names under which lessons of `project` still stand in skills' wikis, as format 1 kept them."""
    if not (names := index.column("SELECT DISTINCT project FROM lessons WHERE project != ''")):
        return []
    from workbench.store.namesakes import names_meaning

    key = (project or index.current_project).key
    question = (key, stamp(index.settings.in_home("checkouts")), *names)
    if question not in index.old_names:
        index.old_names[question] = names_meaning(key, names, index.settings)
    return index.old_names[question]


def own_marked(index: Index, project: Project) -> list[tuple[int, str]]:
    """The skills that live in `project` and have lessons marked as its own, each with the name in the mark."""
    query = "SELECT DISTINCT skill, project FROM lessons INDEXED BY lessons_by_project WHERE project != ''"
    if not (marked := index.db.execute(query).fetchall()):
        return []
    from workbench.store.namesakes import is_own_name

    question = (project.key, *marked)
    if question not in index.own_marked:
        places = index.places({skill for skill, _ in marked})
        own = {place.number: place for place in places if home_project(place, index.settings) == project.key}
        index.own_marked[question] = [
            (skill, name) for skill, name in marked if skill in own and is_own_name(name, own[skill], index.settings)
        ]
    return index.own_marked[question]


def servable(index: Index, project: Project | None = None) -> tuple[str, list[str]]:
    """The condition, and its values, that keeps a project's lessons to that project."""
    project = project or index.current_project
    return index.once(f"servable {project.key}", lambda: _servable(index, project))


def _servable(index: Index, project: Project) -> tuple[str, list[str]]:
    names = [*old_names(index, project), project.key]  # The key marks a lesson whose skill is outside its repository.
    pages = "SELECT number FROM pages WHERE scope = 'me' OR folder = ?"
    own = [(skill, name) for skill, name in own_marked(index, project) if name not in names]
    marks = [f"+project IN (''{', ?' * len(names)})", *(f"(+skill = {skill} AND +project = ?)" for skill, _ in own)]
    condition = f"({' OR '.join(marks)}) AND (skill < {FIRST_PAGE} OR skill IN ({pages}))"
    return condition, [*names, *(name for _, name in own), project_folder(project.key, index.settings)]
