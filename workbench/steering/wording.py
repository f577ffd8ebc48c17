"""Saying what an action did, the same on the command line, over MCP and inside a conversation."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.base.text import count, shown

if TYPE_CHECKING:
    from workbench.index.learned import Learned
    from workbench.steering.remembering import Steered
    from workbench.steering.retraction import Retraction
    from workbench.steering.undoing import Undone

_SOURCES = {"user": "you", "person": "a person", "note": "by hand", "": "a run"}
_ACTION_NOUNS = {"added": "addition", "retracted": "retraction", "imported": "import", "moved": "move"}


def describe_steered(result: Steered) -> str:
    verb = {"added": "Remembered", "known": "Already known"}.get(result.action, result.action.capitalize())
    whose = {"": f"in the wiki of {result.skill}", "me": "privately, for you", "project": "privately, for this project"}
    about = f", about {result.skill}" if result.scope and result.skill else ""
    told = {"": "when it fits", "skill": f"on every run of {result.skill}", "all": "on every run of every skill"}
    return f"{verb}: {result.text} ^{result.id}\nKept {whose[result.scope]}{about}; told {told[result.reach]}."


def describe_retraction(result: Retraction) -> str:
    if result.kind == "lesson" and not result.withdrawn:
        return f"Lesson {result.id} is retracted. It was not being served."
    lines = [f"Retracted {result.kind} {result.id}: {count(len(result.withdrawn), 'lesson')} withdrawn."]
    for word, lessons in (("withdrawn", result.withdrawn), ("back", result.restored)):
        lines += [f"  {word}: {shown(lesson.heading, lesson.text)} ^{lesson.id}" for lesson in lessons]
    return "\n".join(lines)


def describe_undone(result: Undone) -> str:
    lines = [
        f"  {word}: {shown(lesson.heading, lesson.text)} {lesson.ref}"
        for word, lessons in (("gone", result.gone), ("back", result.back))
        for lesson in lessons
    ]
    opening = f"Undid the {_ACTION_NOUNS.get(result.action, 'change')}."
    return "\n".join([opening, *(lines or ["  The lesson has changed since, and stays as it is."])])


def facts_of(lesson: Learned) -> str:
    """All but its text and id, on one line."""
    scope = {"me": "private", "project": "this project"}.get(lesson.scope, "")
    facts = (lesson.learned, lesson.skill, scope, f"source: {source_of(lesson)}", record_of(lesson))
    return " · ".join(filter(None, facts))


def source_of(lesson: Learned) -> str:
    return _SOURCES.get(lesson.source, lesson.source)


def record_of(lesson: Learned) -> str:
    """Its state and its verdicts, such as `pinned, 3 followed`."""
    states = ["held" * lesson.held, lesson.doubt, "pinned" * bool(lesson.reach), "promoted" * lesson.promoted]
    verdicts = (f"{getattr(lesson, kind)} {kind}" for kind in ("followed", "ignored", "wrong") if getattr(lesson, kind))
    return ", ".join([*filter(None, states), *verdicts])
