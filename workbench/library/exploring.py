"""Reading a library: its skills, their neighbours and their lessons."""

from __future__ import annotations

import builtins
from typing import TYPE_CHECKING

from workbench.base.errors import UsageError
from workbench.library.core import Core

if TYPE_CHECKING:
    from workbench.knowledge.context import Context
    from workbench.knowledge.history import History, LessonRecord
    from workbench.knowledge.listing import Entry, RunFacts
    from workbench.knowledge.match import Match
    from workbench.knowledge.related import Related
    from workbench.knowledge.served import Served
    from workbench.skills.records import Skill


class Exploring(Core):
    def context(self, skill: str, task: str = "", budget: int | None = None) -> Context:
        """The lessons to read before running `skill` on `task`: its own and its neighbours'.

        The block never exceeds `budget`, in UTF-16 units, which defaults to the `budget` setting.
        """
        from workbench.knowledge.context import context

        budget = _not_negative("budget", self.settings.budget if budget is None else budget)
        return context(self.index, self.place(skill).id, task, budget)

    def discover(self, skill: str, limit: int | None = 10) -> Related:
        """Related skills, strongest first, with the reasons. A `limit` of None gives all."""
        from workbench.knowledge.related import discover

        return discover(self.index, self.place(skill).id, limit and _not_negative("limit", limit))

    def search(self, words: str, limit: int = 10) -> builtins.list[Served]:
        """Lessons from every wiki, best first. The words are plain text, never search syntax."""
        from workbench.knowledge.search import search

        return search(self.index, words, _not_negative("limit", limit))

    def match(self, request: str, limit: int = 5) -> builtins.list[Match]:
        """The skills that fit a request, best first."""
        from workbench.knowledge.match import match

        return match(self.index, request, _not_negative("limit", limit))

    def list(self) -> builtins.list[Entry]:
        """Every skill, by id, with its status and counts."""
        from workbench.knowledge.listing import entries

        return entries(self.index)

    def entry(self, skill: str) -> Entry:
        """One row of `list`."""
        from workbench.knowledge.listing import entries

        return entries(self.index, self.place(skill).id)[0]

    def skill(self, skill: str) -> Skill:
        """A skill's SKILL.md, parsed."""
        from workbench.skills.parse import parse_skill

        return parse_skill(self.place(skill).path, self.settings.max_skill_bytes)

    def runs(self, skill: str | None = None) -> builtins.list[RunFacts]:
        """The runs of one skill or of all, oldest first."""
        from workbench.knowledge.listing import run_facts

        return run_facts(self.index, skill and self.place(skill).id)

    def lessons(self, skill: str) -> builtins.list[LessonRecord]:
        """What a skill's wiki holds, retired lessons included."""
        from workbench.knowledge.history import lesson_records

        return lesson_records(self.index, self.place(skill))

    def lesson(self, skill: str, id: str) -> History:
        """A lesson's evidence and history."""
        from workbench.knowledge.history import history

        return history(self.index, self.place(skill), id)


def _not_negative(name: str, value: int) -> int:
    if value < 0:
        raise UsageError(f"the {name} cannot be negative")
    return value
