"""Moving lessons from one page to another. They arrive before they leave, so a kill loses none."""

from collections.abc import Sequence

from workbench.base.settings import Settings
from workbench.skills.locate import Place
from workbench.store.editing import edit_wiki
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson, Tombstone, clean_text, join


def arrive(page: Place, settings: Settings, lessons: Sequence[Lesson], stones: Sequence[Tombstone] = ()) -> None:
    """Doing it again changes nothing, and a lesson that has been retracted on `page` stays out."""

    def put(draft: Draft) -> None:
        for stone in stones:
            draft.bury(stone)
        for lesson in lessons:
            if not draft.has_retracted(lesson.id) and not draft.forbids(lesson.text, lesson.salt):
                known = draft.lessons.get(lesson.id)
                draft.put(join([known, lesson]) if known else lesson)

    edit_wiki(page, settings, put)


def leave(draft: Draft, lessons: Sequence[Lesson]) -> None:
    """The tombstone has only the id: no merge brings the line back, and its wording may still be learned here."""
    for lesson in lessons:
        draft.drop(lesson.id)
        draft.drop_note(lesson.id)
        draft.bury(Tombstone("lesson", lesson.id))


def with_new_id(lesson: Lesson) -> Lesson:
    """For a move between pages that may be merged one day, when the tombstone left behind would meet the lesson.

    A note becomes a line of wb's own, with its heading.
    """
    if lesson.note:
        lesson = lesson._replace(text=clean_text(lesson.shown), heading="", note=False)
    base, _, generation = lesson.id.partition("-")
    return lesson._replace(id=f"{base}-{int(generation) + 1 if generation.isdigit() else 2}")
