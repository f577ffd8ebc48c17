"""The lessons that background work has learned, as they stand when the user is told. One that has gone is left out."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.settings import Settings
from workbench.index import Index
from workbench.notices import mailbox
from workbench.skills.locate import Place
from workbench.store.refs import id_of, page_of
from workbench.store.safety import SafetyCopy
from workbench.store.wiki.lines import Lesson


class NewLesson(NamedTuple):
    """`elsewhere` is the folder where it was learned, if its page does not apply here."""

    page: str
    lesson: Lesson
    elsewhere: str


def post_learned(index: Index, refs: Iterable[str], session: str) -> None:
    """`session` is the conversation that taught them."""
    by_page: dict[str, list[str]] = {}
    for ref in refs:
        by_page.setdefault(page_of(ref), []).append(id_of(ref))
    for page, ids in by_page.items():
        letter = {"place": index.page(page), "ids": ids, "cwd": str(index.cwd)}
        mailbox.post(index.settings.home, f"{mailbox.LEARNED}.{session}.{os.urandom(4).hex()}", letter)
    if by_page and index.settings.review:
        mailbox.post(index.settings.home, mailbox.REVIEW, {})


def read_learned(index: Index, letter: dict[str, Any]) -> Iterator[NewLesson]:
    place = Place(*letter["place"])
    lessons = _live_lessons(place, index.settings)
    elsewhere = "" if _applies_here(index, place) else letter["cwd"]
    return (NewLesson(place.id, lessons[name], elsewhere) for name in letter["ids"] if name in lessons)


def _live_lessons(place: Place, settings: Settings) -> dict[str, Lesson]:
    with suppress(WorkbenchError):
        lessons = SafetyCopy(place, settings).wiki().lessons
        return {name: lesson for name, lesson in lessons.items() if not lesson.retired}
    return {}


def _applies_here(index: Index, place: Place) -> bool:
    with suppress(WorkbenchError):
        index.refresh("tree")
        return index.page(place.id).store == place.store
    return False
