"""Corrections of one lesson that were made apart, and that a merge has put on one page."""

from collections import defaultdict

from workbench.store.wiki.lines import Lesson


def overtaken(lessons: dict[str, Lesson]) -> set[str]:
    """The ids of the live lessons that have lost to another correction of a lesson which they descend from."""
    # By the lesson that was corrected and the project it was for: each live descendant, with the heir it comes through.
    families: dict[tuple[str, str], list[tuple[Lesson, Lesson]]] = defaultdict(list)
    for live in (one for one in lessons.values() if one.replaces and not (one.retired or one.held)):
        heir: Lesson | None = live
        passed = set()
        while heir and heir.replaces and heir.id not in passed:
            passed.add(heir.id)
            families[heir.replaces, live.project].append((live, heir))
            heir = lessons.get(heir.replaces)
    lost = set()
    for family in (family for family in families.values() if len(family) > 1):
        _, winner = max(family, key=lambda pair: _weight(pair[0]))
        lost |= {live.id for live, heir in family if not _came_together(heir, winner)}
    return lost


def _weight(lesson: Lesson) -> tuple[bool, str, str, str]:
    """The later wins, but as in compiling, only the user's word overrules the user's."""
    is_deliberate = lesson.is_users or lesson.vouched or lesson.basis == "stated"
    return is_deliberate, lesson.at, max(lesson.runs, default=""), lesson.id


def _came_together(heir: Lesson, other: Lesson) -> bool:
    """One run may split a lesson in two."""
    return heir.id == other.id or not heir.own_evidence.isdisjoint(other.own_evidence)
