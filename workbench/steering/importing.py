"""Saving the lessons that were planned from notes files, as one action that can be undone."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from workbench.base.dates import utc_stamp
from workbench.base.settings import Settings
from workbench.base.text import digest
from workbench.index.served import Served
from workbench.steering.undoing import LessonChange, record
from workbench.store.editing import edit_wiki
from workbench.store.imported import Filed, note_import
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson


class ImportedNotes(NamedTuple):
    """`skipped` lessons were on their page already, or had been corrected or retracted there."""

    added: list[Served]
    skipped: int
    undo: str


def save_filed(settings: Settings, lessons: Sequence[Filed], keys: Sequence[str]) -> ImportedNotes:
    """Notes may be old, so they count as stated, and not as the user's last word."""
    by_page: dict[str, list[Filed]] = {}
    for lesson in lessons:
        by_page.setdefault(lesson.page.store, []).append(lesson)
    changes = [one for filed in by_page.values() for one in edit_wiki(filed[0].page, settings, partial(_add, filed))]
    token = record(settings, "imported", changes)
    if keys:
        note_import(settings, token or digest(keys[0]), keys)
    added = [Served.of(change.after, change.page) for change in changes if change.after]
    return ImportedNotes(added, len(lessons) - len(added), token)


def _add(filed: list[Filed], draft: Draft) -> list[LessonChange]:
    changes = []
    for one in filed:
        if not (draft.repeats(one.text) or draft.forbids(one.text)):
            lesson = Lesson(draft.free_id(one.text, ""), one.text, cues=one.cues, basis="stated", at=utc_stamp())
            draft.put(lesson := lesson._replace(skill=one.skill if one.scope else ""))
            changes.append(LessonChange(one.page, None, lesson))
    return changes
