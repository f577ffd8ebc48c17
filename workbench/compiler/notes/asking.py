"""Asking a model which notes are lessons, and whose each is."""

import json
import re
from typing import Literal

from pydantic import Field

from workbench.base.templates import render
from workbench.base.text import clip, fold
from workbench.compiler.notes.reading import NoteEntry
from workbench.models import Model
from workbench.models.model import BadReply
from workbench.models.replies import ModelReply
from workbench.store.wiki.lines import MAX_LESSON

SYSTEM = "You file a person's notes as lessons for their agent. Reply with JSON only."
MAX_NOTE = 6000


class ProposedLesson(ModelReply):
    note: int
    text: str = Field(min_length=2, max_length=MAX_LESSON)
    skill: str = ""
    scope: Literal["skill", "project", "me", ""] = ""
    cues: tuple[str, ...] = ()


class ProposedLessons(ModelReply):
    lessons: list[ProposedLesson]


def ask(model: Model, entries: list[NoteEntry], skills: dict[str, str], project: str) -> list[ProposedLesson]:
    """`skills` has the description of each that a note may be about. Notes are numbered from 1."""
    notes = [
        {"note": number, "under": one.heading, "text": clip(f"{one.text} {one.details}", MAX_NOTE)}
        for number, one in enumerate(entries, 1)
    ]

    def check(reply: ProposedLessons) -> list[ProposedLesson]:
        for choice in reply.lessons:
            if not 1 <= choice.note <= len(entries):
                raise BadReply(f"there is no note {choice.note}")
            if choice.skill not in ("", *skills):
                raise BadReply(f"note {choice.note}: {choice.skill!r} is not one of the skills")
            entry = entries[choice.note - 1]
            said = fold(f"{entry.heading} {entry.text} {entry.details}")
            facts = (fact.strip("`") for fact in re.findall(r"`[^`]+`|\d+", fold(choice.text)))
            if invented := next((fact for fact in facts if fact not in said), ""):
                raise BadReply(f"note {choice.note} does not have {invented!r}")
        return reply.lessons

    material = json.dumps({"project": project, "skills": skills, "notes": notes}, ensure_ascii=False, indent=1)
    return model.ask(SYSTEM, render(__file__, "filing.md.j2", material=material), ProposedLessons, check)
