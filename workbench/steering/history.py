"""A lesson with its evidence and what has happened to it."""

from collections import Counter
from pathlib import Path
from typing import Literal, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.secrets import redact
from workbench.base.text import clip, did_you_mean, shown
from workbench.index import Index
from workbench.index.listing import RunFacts, run_facts
from workbench.skills.locate import Place
from workbench.store.projects import known_project
from workbench.store.refs import id_of, ref_to
from workbench.store.runs import RunId, run_folder
from workbench.store.safety import SafetyCopy
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.page import Wiki
from workbench.store.wiki.promotion import is_in_force, read_promoted_lines

State = Literal["live", "promoted", "retired", "retracted"]


class LessonRecord(NamedTuple):
    """A lesson as its wiki has it. `line` is where, and `by_hand` whether a person wrote or reworded it.

    With a `scope` it is on that private page, and `skill` is the skill that it was learned with, if any.
    """

    id: str
    skill: str
    text: str
    runs: list[str]
    state: State
    project: str
    by_hand: bool
    line: int
    heading: str = ""
    scope: str = ""

    @property
    def ref(self) -> str:
        return ref_to(self.id, self.skill, self.scope)

    @property
    def shown(self) -> str:
        return shown(self.heading, self.text)


class Evidence(NamedTuple):
    """A run that bears on a lesson. `path` is None, and the rest empty, where this machine lacks the run."""

    run: str
    path: Path | None
    outcome: str
    request: str


class History(NamedTuple):
    """`earlier` and `later` are the wordings before and after. `injected` counts the runs given it, by outcome."""

    id: str
    skill: str
    text: str
    state: State
    project: str
    evidence: list[Evidence]
    retired_by: list[Evidence]
    earlier: list[LessonRecord]
    later: list[LessonRecord]
    injected: dict[str, int]
    heading: str = ""
    scope: str = ""

    @property
    def shown(self) -> str:
        return shown(self.heading, self.text)


def lesson_records(index: Index, place: Place) -> list[LessonRecord]:
    """Every lesson on one page but the retracted, in the page's order."""
    lessons = sorted(_wiki(index, place).lessons.values(), key=lambda one: one.line)
    project = _project_name(index, place)
    return [_record(place, lesson, project) for lesson in lessons]


def learned_with(index: Index, place: Place) -> list[LessonRecord]:
    """The lessons on a page. A skill's are followed by the private ones that were learned with it and apply here."""
    pages = [] if place.scope else index.private_pages()
    private = (record for page in pages for record in lesson_records(index, page))
    return lesson_records(index, place) + [record for record in private if record.skill == place.id]


def history(index: Index, place: Place, name: str) -> History:
    wiki, name = _wiki(index, place), id_of(name)
    if name not in wiki.lessons:
        if wiki.has_had(name):
            return History(name, place.id, "", "retracted", "", [], [], [], [], {})
        hint = did_you_mean(name, list(wiki.lessons)) or f" `wb show {place.id} --lessons` lists them."
        raise WorkbenchError(f"{place.id} has no lesson {name!r}.{hint}")
    lesson, everything = wiki.lessons[name], run_facts(index)
    facts = {(run.skill, run.id): run for run in everything}
    project = _project_name(index, place)
    record = _record(place, lesson, project)

    def evidence(cited: str) -> Evidence:
        run, skill = RunId(cited).local, RunId(cited).skill or record.skill
        folder = next((run_folder(owner, run) for owner in index.find(skill)), None) if skill else None
        known = facts.get((skill, run))
        return Evidence(cited, folder, outcome_of(known) if known else "", clip(known.request, 200) if known else "")

    def chain(next_of: dict[str, str]) -> list[LessonRecord]:
        names = [name]
        while (following := next_of.get(names[-1], "")) in wiki.lessons and following not in names:
            names.append(following)
        return [_record(place, wiki.lessons[other], project) for other in names[1:]]

    injected = dict(Counter(outcome_of(run) for run in everything if name in ids_given(run)))
    earlier = chain({one.id: one.replaces for one in wiki.lessons.values()})
    later = chain({one.replaces: one.id for one in wiki.lessons.values()})
    found = ([*map(evidence, lesson.runs)], [*map(evidence, lesson.retired_by)], earlier, later, injected)
    return History(name, record.skill, record.text, record.state, record.project, *found, record.heading, place.scope)


def outcome_of(run: RunFacts) -> str:
    """A run that the agent finished is no success if the user had to put it right."""
    return "corrected" if run.corrected else run.outcome


def ids_given(run: RunFacts) -> set[str]:
    """Without their pages: a lesson may have moved since, or its skill been renamed."""
    return {id_of(ref) for ref in run.injected}


def _wiki(index: Index, place: Place) -> Wiki:
    """The skill's wiki, in which a lesson counts as promoted only while SKILL.md has it."""
    wiki = SafetyCopy(place, index.settings).wiki()
    promoted = [lesson for lesson in wiki.lessons.values() if lesson.promoted and not place.scope]
    lines = read_promoted_lines(place, index.settings.max_skill_bytes) if promoted else {}
    wiki.lessons |= {lesson.id: lesson._replace(promoted=is_in_force(lesson, lines)) for lesson in promoted}
    return wiki


def _project_name(index: Index, page: Place) -> str:
    if page.scope != "project":
        return ""
    key, here = page.path.name, index.current_project
    return here.name if key == here.key else known_project(key, index.settings).name


def _record(place: Place, lesson: Lesson, project: str) -> LessonRecord:
    return LessonRecord(
        id=lesson.id,
        skill=lesson.about(place),
        text=redact(lesson.text),
        runs=list(lesson.runs),
        state=lesson.state,
        project=project or lesson.project,
        by_hand=lesson.by_hand,
        line=lesson.line,
        heading=redact(lesson.heading),
        scope=place.scope,
    )
