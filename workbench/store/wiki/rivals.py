"""Corrections of one lesson that were made apart, and that a merge has put on one page."""

from collections import defaultdict

from workbench.base.text import digest
from workbench.store.refs import first_id
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.wording import wording_key

_MARK_LENGTH = 4


def overtaken(lessons: dict[str, Lesson]) -> set[str]:
    """The ids of the live lessons that have lost to another correction of a lesson which they descend from."""
    reworded_twice = set(map(reworded_from, lessons)) - {""}
    # By the lesson that was corrected and the project it was for: each live descendant, with the heir it comes through.
    families: dict[tuple[str, str], list[tuple[Lesson, Lesson]]] = defaultdict(list)
    for live in lessons.values():
        heir, passed = None if live.retired or live.held else live, set()
        while heir and heir.id not in passed:
            passed.add(heir.id)
            if ancestor := _ancestor(heir, lessons):
                families[ancestor, live.project].append((live, heir))
            if (first := first_id(heir.id)) != heir.id and first not in lessons:  # It has left, and come back.
                families[first, live.project].append((live, heir))
            if reworded_twice and (line := reworded_from(heir.id) or heir.id) in reworded_twice:
                # Both wordings cite the same runs, which say nothing of either.
                families[f"{line} by hand", live.project].append((live, heir._replace(runs=())))
            heir = lessons.get(heir.replaces)
    lost = set()
    for family in (family for family in families.values() if len(family) > 1):
        _, winner = max(family, key=lambda pair: _weight(pair[0]))
        lost |= {live.id for live, _ in family} - {live.id for live, heir in family if _came_together(heir, winner)}
    return lost


def as_second_wording(lesson: Lesson) -> Lesson:
    """With an id of its own, where two people have reworded one line differently."""
    return lesson._replace(id=f"{lesson.id}-{digest(lesson.text, _MARK_LENGTH)}")


def was_reworded_meanwhile(live: Lesson, other: Lesson) -> bool:
    """Of two lines of one lesson: whether a person reworded one, and the `other` was retired in its first words."""
    is_apart = other.retired and not (other.by_hand or live.retired)
    return is_apart and wording_key(live.text) != wording_key(other.text)


def reworded_from(name: str) -> str:
    """For the id of a second wording, that of the first. Otherwise nothing."""
    first, _, mark = name.rpartition("-")
    return first if len(mark) == _MARK_LENGTH else ""


def _ancestor(lesson: Lesson, lessons: dict[str, Lesson]) -> str:
    """The lesson that it corrects. One that has left the page is known by its wording, under whichever id."""
    return lesson.replaces if lesson.replaces in lessons else first_id(lesson.replaces)


def _weight(lesson: Lesson) -> tuple[bool, str, bool, str, str]:
    """The later wins, but as in compiling, only the user's word overrules the user's."""
    is_deliberate = lesson.is_users or lesson.vouched or lesson.basis == "stated"
    return is_deliberate, lesson.at, lesson.vouched, max(lesson.runs, default=""), lesson.text


def _came_together(heir: Lesson, other: Lesson) -> bool:
    """One run may split a lesson in two."""
    return heir.id == other.id or not heir.own_evidence.isdisjoint(other.own_evidence)
