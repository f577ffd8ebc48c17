"""Choosing the lessons to put in front of an agent before it runs a skill."""

import math
from typing import NamedTuple

from workbench.base.text import utf16_length
from workbench.context.frame import Frame
from workbench.graph.related import Relation, refresh_observed, relations
from workbench.index import Index, healing
from workbench.index.served import LessonFacts, Served, best_attested, has_lessons, lesson_facts, served
from workbench.index.skills import skill_facts
from workbench.index.trust import heard_by
from workbench.ranking import lessons
from workbench.skills.locate import Place

NEIGHBOURS_CHECKED = 100
NEIGHBOURS_HEARD = 12
FURTHER_HEARD = 3
UPSTREAM_SHARE = 0.25
SIMILAR_FIT = 0.3
SHORTEST_LINE, SHORTEST_MARKS = 25, 10


class Context(NamedTuple):
    """`text` is the block for the agent, empty when nothing is known. `lessons` are those in it, best first."""

    text: str
    lessons: list[Served]


class Candidate(NamedTuple):
    """A lesson that may be served. `relation` is None for the skill's own."""

    score: float
    lesson: LessonFacts
    relation: Relation | None

    def line(self, frame: Frame) -> str:
        return frame.line(self.lesson.text, self.lesson.seen, self.lesson.heading, self.lesson.id)


@healing
def context(index: Index, skill: str, task: str, budget: int) -> Context:
    index.refresh(*(() if index.hurried else ("tree",)))
    place = index.resolve(skill)
    neighbours = _neighbours(index, place, task)
    names = {other.number: other.id for other in index.places(neighbours)}
    facts = skill_facts(index, [place.number]).get(place.number)
    frame = Frame(place.id, names, chinese=bool(facts and facts.chinese))
    chosen = _fill(_ranked(index, place, neighbours, task, budget), frame, budget)
    text = frame.render([(candidate.relation, candidate.line(frame)) for candidate in chosen])
    return Context(text, served(index, [candidate.lesson.number for candidate in chosen]))


def _neighbours(index: Index, place: Place, task: str) -> dict[int, Relation]:
    """The nearest that have anything to say. A hook does not check other skills' SKILL.md and runs for changes."""
    index.refresh("wiki", "meta", "text", only=[place.number])
    index.refresh("meta")
    if not index.hurried:
        index.refresh("text")
        refresh_observed(index, place)
    near = _trusted(index, place, relations(index, place, NEIGHBOURS_CHECKED, similar=False))
    heard = _heard(index, near, task)
    # Similar skills take longest to find, and are heard only when there is room and their lessons fit a task.
    if task.strip() and len(heard) < NEIGHBOURS_HEARD:
        near = _trusted(index, place, relations(index, place, NEIGHBOURS_CHECKED))
        heard = _heard(index, near, task)
    index.report_errors("meta", "wiki", only=[place.number, *(r.number for r in near[:NEIGHBOURS_HEARD])])
    return heard


def _trusted(index: Index, place: Place, near: list[Relation]) -> list[Relation]:
    trusted = heard_by(index, place, [relation.number for relation in near])
    return [relation for relation in near if relation.number in trusted]


def _heard(index: Index, near: list[Relation], task: str) -> dict[int, Relation]:
    """The nearest that have lessons, upstream ones first, and a few more whose lessons have the task's rare words."""
    index.refresh("wiki", only=[relation.number for relation in near])
    heard: dict[int, Relation] = {}
    further: dict[int, Relation] = {}
    for relation in sorted(near, key=lambda relation: not relation.upstream):
        if len(heard) == NEIGHBOURS_HEARD:
            further[relation.number] = relation
        elif has_lessons(index, relation.number):
            heard[relation.number] = relation
    apt = lessons.aptest_skills(index.db, task, list(further)) if further else []
    return heard | {number: further[number] for number in apt[:FURTHER_HEARD]}


def _ranked(index: Index, place: Place, neighbours: dict[int, Relation], task: str, budget: int) -> list[Candidate]:
    """By fit to the task first; then by nearness, evidence, project and age."""
    owners = [place.number, *neighbours]
    fits = lessons.among(index.db, task, owners)
    best = max((fit.score for fit in fits.values()), default=1)
    numbers = set(fits)
    for owner in owners:
        if owner not in neighbours or neighbours[owner].basis != "similar":
            # As many as could fill the budget if nothing fitted the task, so that a huge wiki is not read whole.
            numbers.update(best_attested(index, owner, budget // SHORTEST_LINE))
    candidates = []
    for lesson in lesson_facts(index, numbers):
        relation = neighbours.get(lesson.skill)
        fit = fits[lesson.number].score / best if lesson.number in fits else 0
        if lesson.promoted and not relation:  # Its SKILL.md has it, which its neighbours do not load.
            continue
        if relation and relation.basis == "similar" and not (fit >= SIMILAR_FIT and fits[lesson.number].close):
            continue
        nearness = 1 if not relation else 0.3 + 0.2 * relation.upstream + 0.3 * min(relation.score, 12) / 12
        evidence = min(math.log2(max(lesson.seen + 2 * lesson.note, 1)), 3) / 3
        standing = 0.1 * evidence + 0.04 * bool(lesson.project) + 0.04 * 0.5 ** (max(lesson.age or 0, 0) / 180)
        candidates.append(Candidate(nearness * (fit + 0.05 + standing), lesson, relation))
    return sorted(candidates, key=lambda candidate: (-candidate.score, candidate.lesson.number))


def _fill(candidates: list[Candidate], frame: Frame, budget: int) -> list[Candidate]:
    """Own lessons take up to half, then upstream ones a share, then the best of the rest. None is ever cut."""
    room = budget - frame.overhead
    chosen: dict[int, Candidate] = {}
    said: set[tuple[str, str]] = set()
    opened: set[int | None] = set()

    def take(offered: list[Candidate], share: float) -> None:
        nonlocal room
        for candidate in offered:
            if share <= 0:
                return
            lesson = candidate.lesson
            if len(lesson.text) + SHORTEST_MARKS >= room or (lesson.heading, lesson.text) in said:
                continue
            source = candidate.relation.number if candidate.relation else None
            cost = utf16_length(candidate.line(frame))
            cost += 0 if source in opened else utf16_length(frame.heading(candidate.relation))
            if cost <= room:
                room, share = room - cost, share - cost
                chosen[lesson.number] = candidate
                said.add((lesson.heading, lesson.text))
                opened.add(source)

    take([candidate for candidate in candidates if not candidate.relation], budget / 2)
    take([c for c in candidates if c.relation and c.relation.upstream], budget * UPSTREAM_SHARE)
    take(candidates, budget)
    return [candidate for candidate in candidates if candidate.lesson.number in chosen]
