"""The lessons that a skill may be told, each with whose it is to that skill and how far it is to be believed."""

from __future__ import annotations

import math
from zlib import crc32

from workbench.base.text import shown
from workbench.base.tuples import NamedTuple
from workbench.context.sources import Sources
from workbench.graph.related import Relation
from workbench.index import Index
from workbench.index.served import (
    NO_RECORD,
    LessonFacts,
    Record,
    is_kept_privately,
    is_unconfirmed,
    overridden,
    promoted_texts,
    records,
)
from workbench.index.skills import skills_with_ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal

    # A lesson is about this skill, one upstream, another neighbour or a similar one; or else it is the user's or the
    # project's and was learned elsewhere.
    Kinship = Literal["own", "upstream", "neighbour", "similar", "elsewhere"]

_TRUST = {"user": 1.0, "tool": 0.8, "agent": 0.0}
# A lesson's standing decides among those that fit a task equally. These add up to less than a good fit does.
FOR_BASIS, FOR_EVIDENCE, FOR_FOLLOWED, FOR_PRIVATE, FOR_RECENT = 0.3, 0.15, 0.15, 0.05, 0.05
HALF_LIFE_DAYS = 180


class Candidate(NamedTuple):
    """`relation` ties the skill to the one that the lesson is about. `page` is the id of the lesson's page.

    It is an exception to the line of the skill's SKILL.md that it `sets_aside`, if any.
    """

    lesson: LessonFacts
    page: str
    kinship: Kinship
    relation: Relation | None
    record: Record
    in_project: bool
    sets_aside: str = ""

    @property
    def ref(self) -> str:
        return f"{self.page}^{self.lesson.id}"

    @property
    def wording(self) -> int:
        """A checksum of what it says, which is negative for a warning about a line of SKILL.md."""
        # A formatter swaps the two marks of emphasis, and escapes them.
        text = shown(self.lesson.heading, self.lesson.text).replace("_", "*").replace("\\*", "*")
        checksum = crc32(text.encode())
        return checksum if self.lesson.lineage else -checksum

    @property
    def is_unconfirmed(self) -> bool:
        return is_unconfirmed(self.lesson.basis, self.lesson.seen)

    @property
    def is_disputed(self) -> bool:
        """A run found it wrong, and nothing has borne it out since. The user's own words yield only to the user."""
        is_users = self.lesson.basis == "user" or self.lesson.note
        return self.record.is_wrong_since(self.lesson.at) and not is_users

    @property
    def is_always_told(self) -> bool:
        if self.is_disputed or self.is_unconfirmed:
            return False
        if self.kinship == "own":
            return bool(self.lesson.reach or self.lesson.retaught or self.sets_aside)
        return self.lesson.reach == "all" and bool(self.kinship != "similar" or self.lesson.scope or self.in_project)

    @property
    def nearness(self) -> float:
        if self.kinship == "own":
            return 1
        if self.kinship == "elsewhere" or not self.relation:
            return 0.6
        return 0.3 + 0.2 * self.relation.upstream + 0.3 * min(self.relation.score, 12) / 12

    @property
    def standing(self) -> float:
        """What it is worth before any task is known."""
        lesson, record = self.lesson, self.record
        basis = 1.0 if lesson.reach or lesson.retaught else 0.5 if lesson.note else _TRUST.get(lesson.basis, 0.3)
        evidence = min(math.log2(max(lesson.seen, 1)), 2) / 2
        # One that applied and was ignored is needed as much as one that was followed.
        followed = min(math.log2(1 + record.followed + record.ignored), 3) / 3
        recent = math.pow(0.5, max(lesson.age or 0, 0) / HALF_LIFE_DAYS)
        is_private = bool(lesson.scope or lesson.project)
        return (
            FOR_BASIS * basis
            + FOR_EVIDENCE * evidence
            + FOR_FOLLOWED * followed
            + FOR_PRIVATE * is_private
            + FOR_RECENT * recent
        )


def candidates(index: Index, sources: Sources, lessons: list[LessonFacts]) -> list[Candidate]:
    """Those of these lessons that the skill may be told at all."""
    own = sources.own
    wanted = {lesson.skill for lesson in lessons}
    names = {page.number: page.id for page in index.places(wanted)}
    names |= skills_with_ids(index, {lesson.about for lesson in lessons if lesson.scope})
    by_name = {names[number]: relation for number, relation in sources.relations.items() if number in names}
    known, exceptions = records(index, [lesson.id for lesson in lessons]), overridden(index, sources.private)
    promoted = promoted_texts(index, own.number) if exceptions else {}
    found = []
    for lesson in lessons:
        about = lesson.about if lesson.scope else names[lesson.skill]
        in_project, relation = lesson.skill in sources.project, by_name.get(about)
        kinship = "own" if about == own.id else _kinship(relation, is_for_all=bool(lesson.scope) or in_project)
        one = Candidate(lesson, names[lesson.skill], kinship, relation, known.get(lesson.id, NO_RECORD), in_project)
        is_in_instructions = lesson.promoted and kinship == "own"  # Its neighbours do not load that SKILL.md.
        stays_at_home = kinship != "own" and (one.is_unconfirmed or one.is_disputed)
        has_exception = exceptions and _has_exception(lesson, exceptions)
        is_false_warning = not lesson.lineage and is_kept_privately(index, sources.private, lesson)
        if not (is_in_instructions or stays_at_home or has_exception or is_false_warning):
            found.append(one._replace(sets_aside=promoted[lesson.overrides]) if lesson.overrides in promoted else one)
    return found


def _has_exception(lesson: LessonFacts, exceptions: dict[str, int]) -> bool:
    return any(exceptions.get(name, lesson.skill) != lesson.skill for name in lesson.lineage.split())


def _kinship(relation: Relation | None, is_for_all: bool) -> Kinship:
    if relation and relation.upstream:
        return "upstream"
    if is_for_all or not relation:
        return "elsewhere"
    return "similar" if relation.basis == "similar" else "neighbour"
