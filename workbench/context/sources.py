"""Whose lessons a skill hears: its own, its neighbours', the private pages' and those of the project's skills."""

from workbench.base.tuples import NamedTuple
from workbench.graph.related import Relation, refresh_observed, relations
from workbench.index import Index
from workbench.index.served import with_lessons
from workbench.index.skills import not_yet_read, project_skills, skill_count
from workbench.index.trust import heard_by
from workbench.ranking import lessons
from workbench.skills.locate import Place

NEIGHBOURS_CHECKED = 100
NEIGHBOURS_HEARD = 12
FURTHER_HEARD = 3
# A hook has time to look at this many files.
CHECKED_IN_A_HURRY = 2000


class Sources(NamedTuple):
    """The pages that have lessons, by number, besides the skill's `own`.

    `near` are its nearest neighbours. `far` are the other neighbours and the `project`'s other skills, too many to
    read, which are heard only for a lesson with the task's rare words or one that is told to every skill.
    """

    own: Place
    near: list[int]
    far: list[int]
    private: list[int]
    project: set[int]
    relations: dict[int, Relation]

    @property
    def upstream(self) -> list[int]:
        return [number for number, relation in self.relations.items() if relation.upstream]

    def worth_reading(self, index: Index, task: str) -> list[int]:
        apt = lessons.aptest_skills(index.db, task, self.far) if len(self.far) > FURTHER_HEARD else self.far
        return [self.own.number, *self.private, *self.near, *apt[:FURTHER_HEARD]]


def sources_for(index: Index, place: Place) -> Sources:
    """Refreshed, but a hook does not check other skills' SKILL.md and runs for changes."""
    index.refresh("wiki", "meta", "text", only=[place.number])
    index.refresh("meta", only=_may_be_tied(index, place))
    if not index.hurried:
        index.refresh("text")
        refresh_observed(index, place)
    related = relations(index, place, NEIGHBOURS_CHECKED, similar=False)
    speaking = _speaking(index, place, [one.number for one in sorted(related, key=lambda one: not one.upstream)])
    if len(speaking) < NEIGHBOURS_HEARD:  # Similar skills take longest to find, so only when there is room.
        related = relations(index, place, NEIGHBOURS_CHECKED)
        speaking += _speaking(index, place, [one.number for one in related if one.basis == "similar"])
    private = [page.number for page in index.private_pages()]
    index.refresh("wiki", only=private)
    project = _speaking(index, place, [number for number in project_skills(index) if number != place.number])
    index.report_errors("meta", "wiki", only=[place.number, *private, *(r.number for r in related[:NEIGHBOURS_HEARD])])
    near = speaking[:NEIGHBOURS_HEARD]
    far = [number for number in dict.fromkeys(speaking + project) if number not in near]
    return Sources(place, near, far, private, set(project), {one.number: one for one in related})


def _may_be_tied(index: Index, place: Place) -> list[int] | None:
    """The skills whose meta.md is checked, or None for all.

    In a very large library a hook checks new skills and known neighbours. So a tie that has been cut is never used,
    and one that another skill has gained waits for the next command or background process.
    """
    if not index.hurried or skill_count(index) <= CHECKED_IN_A_HURRY:
        return None
    known = relations(index, place, NEIGHBOURS_CHECKED, similar=False)
    return [*not_yet_read(index, "meta"), *(one.number for one in known)]


def _speaking(index: Index, listener: Place, numbers: list[int]) -> list[int]:
    """Those that have lessons and may tell them, in their order."""
    if not numbers:
        return []
    index.refresh("wiki", only=numbers)
    trusted = heard_by(index, listener, with_lessons(index, numbers))
    return [number for number in numbers if number in trusted]
