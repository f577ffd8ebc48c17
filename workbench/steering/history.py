"""A lesson with its evidence and what has happened to it."""

from pathlib import Path
from typing import Literal, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.secrets import redact
from workbench.base.text import clip, did_you_mean
from workbench.index import Index
from workbench.index.listing import RunFacts, run_facts
from workbench.skills.locate import Place
from workbench.store.runs import run_folder
from workbench.store.safety import SafetyCopy
from workbench.store.wiki.lines import Lesson, shown
from workbench.store.wiki.page import Wiki
from workbench.store.wiki.promotion import is_in_force, read_promoted_lines

State = Literal["live", "promoted", "retired", "retracted"]


class LessonRecord(NamedTuple):
    """A lesson as its wiki has it. `line` is where, and `by_hand` whether a person wrote or reworded it."""

    id: str
    skill: str
    text: str
    runs: list[str]
    state: State
    project: str
    by_hand: bool
    line: int
    heading: str = ""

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

    @property
    def shown(self) -> str:
        return shown(self.heading, self.text)


def lesson_records(index: Index, place: Place) -> list[LessonRecord]:
    """Every lesson but the retracted, in the page's order, whatever its project."""
    return [_record(place, lesson) for lesson in sorted(_wiki(index, place).lessons.values(), key=lambda one: one.line)]


def history(index: Index, place: Place, name: str) -> History:
    wiki, name = _wiki(index, place), name.rpartition("^")[2]
    if name not in wiki.lessons:
        if name in wiki.written or f"lesson {name}" in wiki.retracted:
            return History(name, place.id, "", "retracted", "", [], [], [], [], {})
        hint = did_you_mean(name, list(wiki.lessons)) or f" `wb show {place.id} --lessons` lists them."
        raise WorkbenchError(f"{place.id} has no lesson {name!r}.{hint}")
    lesson, everything = wiki.lessons[name], run_facts(index)
    facts = {run.id: run for run in everything if run.skill == place.id}

    def evidence(runs: tuple[str, ...]) -> list[Evidence]:
        known = (facts.get(run) or RunFacts(place.id, run, "", "", "", "", [], "") for run in runs)
        return [Evidence(run.id, run_folder(place, run.id), run.outcome, clip(run.request, 200)) for run in known]

    def chain(next_of: dict[str, str]) -> list[LessonRecord]:
        names = [name]
        while (following := next_of.get(names[-1], "")) in wiki.lessons and following not in names:
            names.append(following)
        return [_record(place, wiki.lessons[other]) for other in names[1:]]

    injected: dict[str, int] = {}
    for run in everything:
        if f"{place.id}^{name}" in run.injected:
            injected[run.outcome] = injected.get(run.outcome, 0) + 1
    earlier = chain({one.id: one.replaces for one in wiki.lessons.values()})
    later = chain({one.replaces: one.id for one in wiki.lessons.values()})
    record = _record(place, lesson)
    found = (evidence(lesson.runs), evidence(lesson.retired_by), earlier, later, injected)
    return History(name, place.id, record.text, record.state, lesson.project, *found, record.heading)


def _wiki(index: Index, place: Place) -> Wiki:
    """The skill's wiki, in which a lesson counts as promoted only while SKILL.md has it."""
    wiki = SafetyCopy(place, index.settings).wiki()
    promoted = [lesson for lesson in wiki.lessons.values() if lesson.promoted]
    lines = read_promoted_lines(place, index.settings.max_skill_bytes) if promoted else {}
    wiki.lessons |= {lesson.id: lesson._replace(promoted=is_in_force(lesson, lines)) for lesson in promoted}
    return wiki


def _record(place: Place, lesson: Lesson) -> LessonRecord:
    state: State = "retired" if lesson.retired else "promoted" if lesson.promoted else "live"
    text, heading = redact(lesson.text), redact(lesson.heading)
    return LessonRecord(
        lesson.id, place.id, text, list(lesson.runs), state, lesson.project, lesson.by_hand, lesson.line, heading
    )
