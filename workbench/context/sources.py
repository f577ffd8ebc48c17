"""Whose lessons a skill hears: its own, its neighbours', the private pages' and those of the project's skills."""

from workbench.base.tuples import NamedTuple
from workbench.graph.related import Relation, fresh_relations, with_similar
from workbench.index import Index
from workbench.index.served import with_lessons
from workbench.index.skills import project_skills
from workbench.index.trust import heard_by
from workbench.ranking import lessons
from workbench.skills.locate import Place

NEIGHBOURS_CHECKED = 100
NEIGHBOURS_HEARD = 12
FURTHER_HEARD = 3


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
    index.refresh("wiki", only=[place.number])
    related = fresh_relations(index, place, NEIGHBOURS_CHECKED, similar=False)
    speaking = _speaking(index, place, [one.number for one in sorted(related, key=lambda one: not one.upstream)])
    if len(speaking) < NEIGHBOURS_HEARD:  # Similar skills take longest to find, so only when there is room.
        related = with_similar(index, place, related, NEIGHBOURS_CHECKED)
        speaking += _speaking(index, place, [one.number for one in related if one.basis == "similar"])
    private = [page.number for page in index.private_pages()]
    index.refresh("wiki", only=private)
    project = _speaking(index, place, [number for number in project_skills(index) if number != place.number])
    index.report_errors("meta", "wiki", only=[place.number, *private, *(r.number for r in related[:NEIGHBOURS_HEARD])])
    near = speaking[:NEIGHBOURS_HEARD]
    far = [number for number in dict.fromkeys(speaking + project) if number not in near]
    return Sources(place, near, far, private, set(project), {one.number: one for one in related})


def _speaking(index: Index, listener: Place, numbers: list[int]) -> list[int]:
    """Those that have lessons and may tell them, in their order."""
    if not numbers:
        return []
    index.refresh("wiki", only=numbers)
    trusted = heard_by(index, listener, with_lessons(index, numbers))
    return [number for number in numbers if number in trusted]
