"""The known lessons that a prompt shows: those the runs were given, and those they are likeliest to bear on."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from workbench.base.text import clip
from workbench.compiler.pages import Located, Pages
from workbench.graph.related import fresh_relations
from workbench.index import Index, healing
from workbench.index.served import lesson_ids
from workbench.index.skills import project_skills, skill_facts
from workbench.ranking import lessons as ranking
from workbench.skills.locate import Place
from workbench.store.refs import page_of
from workbench.store.runs import Run

NEIGHBOURS_SHOWN = 12
LESSON_CHARACTERS = 24_000
# How many of each kind are shown besides those that were given.
OWN_SHOWN, PRIVATE_SHOWN, OTHERS_SHOWN = 60, 40, 40
MAX_QUERIES = 60


class ShownNeighbour(NamedTuple):
    """`side` is `upstream`, `downstream` or empty."""

    skill: str
    side: str
    description: str


class Shown(NamedTuple):
    """A lesson as a prompt has it. `ref` is what a reply calls it, and `marks` are its attributes."""

    ref: str
    text: str
    marks: dict[str, object]


def neighbours_of(pages: Pages, run: Run | None) -> list[ShownNeighbour]:
    """The nearest, those with a flow of data first."""
    return [one for one in _neighbours(pages.index, pages) if pages.named(one.skill, run)][:NEIGHBOURS_SHOWN]


@lru_cache(maxsize=1)
@healing
def _neighbours(index: Index, pages: Pages) -> list[ShownNeighbour]:
    place = index.resolve(pages.own.id)
    index.refresh("tree")
    near = sorted(fresh_relations(index, place, 100), key=lambda one: (not one.upstream, not one.downstream))
    numbers = [one.number for one in near]
    names, facts = {other.number: other.id for other in index.places(numbers)}, skill_facts(index, numbers)
    sides = ("upstream" if one.upstream else "downstream" if one.downstream else "" for one in near)
    return [
        ShownNeighbour(names[n], side, clip(facts[n].description, 160)) for n, side in zip(numbers, sides, strict=True)
    ]


def given_to(run: Run, pages: Pages) -> list[Located]:
    """The lessons that it was given, live or retired. Their skill may have been renamed since."""

    def located(ref: str) -> Located | None:
        name, _, lesson = ref.rpartition("^")
        is_known = name.startswith("@") or pages.named(name, run)
        names = [name] if is_known else ["", *(one.skill for one in neighbours_of(pages, run))]
        return next(filter(None, (pages.locate(f"{name}^{lesson}", run) for name in names)), None)

    return list(filter(None, map(located, run.injected)))


def nearest(pages: Pages, run: Run | None, texts: list[str], given: Iterable[Located] = ()) -> list[Located]:
    """For `texts` from the project of `run`, as many as a prompt has room for. None is ever cut."""
    others = filter(None, (pages.named(one.skill, run) for one in neighbours_of(pages, run)))
    groups = [
        _ranked([pages.own], pages, run, texts, OWN_SHOWN),
        _ranked(list(pages.private(run).values()), pages, run, texts, PRIVATE_SHOWN),
        _ranked([*others, *_project_skills(pages, run)], pages, run, texts, OTHERS_SHOWN),
    ]
    # The groups take turns, so that long lessons of one kind cannot use up the room.
    in_turn = sorted(((turn, one) for group in groups for turn, one in enumerate(group)), key=lambda entry: entry[0])
    chosen: dict[str, Located] = {}
    room = LESSON_CHARACTERS
    for one in (*given, *(one for _, one in in_turn)):
        if one.ref not in chosen and len(one.lesson.shown) <= room:
            chosen[one.ref] = one
            room -= len(one.lesson.shown)
    return sorted(chosen.values(), key=lambda one: (one.page != pages.own, one.page.id, one.lesson.line))


def _project_skills(pages: Pages, run: Run | None) -> list[Place]:
    """A project's lessons are on the pages of its own skills too, whether those are neighbours or not."""
    index = pages.index
    skills = index.places(project_skills(index))
    return [skill for skill in skills if skill.id != pages.own.id and pages.is_open_to(skill, run)]


def _ranked(group: list[Place], pages: Pages, run: Run | None, texts: list[str], limit: int) -> list[Located]:
    """The group's live lessons that fit any of `texts` best, then those that are always told, then the newest."""
    rank = _ranks(pages.index, [page.id for page in group], texts, limit)
    if len(group) > NEIGHBOURS_SHOWN:
        fitting = {page_of(ref) for ref, place in rank.items() if place < limit // 4}
        group = [page for n, page in enumerate(group) if n < NEIGHBOURS_SHOWN or page.id in fitting]
    found = (Located(page, lesson) for page in dict.fromkeys(group) for lesson in pages.readable(page).values())
    live = [one for one in found if not one.lesson.retired and pages.applies(one, run)]
    live.sort(key=lambda one: one.lesson.at or one.lesson.last_seen, reverse=True)
    live.sort(key=lambda one: min(rank.get(one.ref, limit), limit // 4 if one.lesson.reach else limit))
    return live[:limit]


@healing
def _ranks(index: Index, names: list[str], texts: list[str], limit: int) -> dict[str, int]:
    """Each lesson's best place for any one of `texts`, so that every part of every run brings its own nearest."""
    group = [index.page(name) for name in names]
    numbers = [page.number for page in group]
    index.refresh("wiki", only=numbers)
    refs = {n: f"{page.id}^{name}" for page in group for n, name in lesson_ids(index, page.number).items()}
    rank: dict[str, int] = {}
    for text in texts[:MAX_QUERIES] if len(refs) > limit or len(group) > NEIGHBOURS_SHOWN else ():
        for position, lesson in enumerate(ranking.fit(index.db, text, numbers, limit * 2 // 3)):
            if ref := refs.get(lesson):
                rank[ref] = min(position, rank.get(ref, position))
    return rank


def shown(one: Located, pages: Pages) -> Shown:
    lesson = one.lesson
    sources = {"user": "the user", "tool": "a tool", "agent": "the agent"}
    marks: dict[str, object] = {
        "scope": one.page.scope or ("project" if lesson.project else ""),
        "skill": lesson.skill,
        "reach": lesson.reach,
        "from": "a person" if lesson.note else sources.get(lesson.basis),
        "seen": len(lesson.runs) if len(lesson.runs) > 1 else 0,
        "last": lesson.last_seen or lesson.at.partition("T")[0],
    }
    return Shown(lesson.id if one.page == pages.own else one.ref, lesson.shown, marks)
