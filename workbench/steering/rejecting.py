"""Retracting so that it can be undone. A lesson that was never accepted gives back the place that it took."""

from collections.abc import Iterator
from functools import partial

from workbench.index import Index
from workbench.index.served import Served
from workbench.skills.locate import Place
from workbench.steering.finding import pages_with
from workbench.steering.retraction import Retraction, retract
from workbench.steering.undoing import LessonChange, put_back, record
from workbench.store.editing import edit_wiki, open_draft
from workbench.store.refs import id_of
from workbench.store.runs import RunId
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.rivals import overtaken


def take_back(index: Index, name: str, skill: str, erase: bool) -> Retraction:
    """Wherever `name` is. Neither erasing nor the retraction of a run can be undone."""
    changes: list[LessonChange] = []
    done, freed = [], list[Served]()
    for page in pages_with(index, name, skill):
        draft = open_draft(page, index.settings, chinese=False)
        lesson = draft.lessons.get(id_of(name))
        going = draft.repeats(lesson) if lesson else []
        done.append(retract(index, page, name, erase))
        changes += [LessonChange(page, one, None) for one in going]
        if lost := overtaken(draft.lessons):  # The user must hear that a correction which had lost is told now.
            now = open_draft(page, index.settings, chinese=False).live()
            freed += [Served.of(one, page) for one in now if one.id in lost and not one.held]
        if lesson and lesson.held and not lesson.retired:
            changes += _give_back(index, page, going)
    return done[0]._replace(
        withdrawn=[lesson for one in done for lesson in one.withdrawn],
        restored=done[0].restored + freed + [Served.of(one.after, one.page) for one in changes if one.after],
        undo="" if erase else record(index.settings, "retracted", changes),
    )


def _give_back(index: Index, page: Place, rejected: list[Lesson]) -> Iterator[LessonChange]:
    """The lessons that only the `rejected` ones had displaced. A revision may be on another page than they are."""
    skills = (place for lesson in rejected if lesson.skill for place in index.find(lesson.skill))
    runs = {RunId(run).local for lesson in rejected for run in lesson.runs}

    def revive(home: Place, old: Lesson, draft: Draft) -> LessonChange:
        known = set(draft.lessons)
        back = put_back(draft, old._replace(replaces=old.id, retired=False, retired_by=()))
        return LessonChange(home, back if back.id in known else None, back)

    for home in {one.store: one for one in (page, *skills, *index.private_pages())}.values():
        lessons = open_draft(home, index.settings, chinese=False).lessons
        for old in filter(None, (lessons.get(lesson.replaces) for lesson in rejected)):
            if old.retired_by and runs.issuperset(RunId(run).local for run in old.retired_by):
                yield edit_wiki(home, index.settings, partial(revive, home, old))
