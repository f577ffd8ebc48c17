"""Which page an id means. A person copies an id from anywhere, and should not need to know where the lesson is kept."""

import re
from collections.abc import Iterable
from contextlib import suppress

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault
from workbench.index import Index, healing
from workbench.index.learned import pages_holding
from workbench.index.listing import run_facts
from workbench.skills.locate import Place
from workbench.store.private import every_page
from workbench.store.refs import id_of, page_of
from workbench.store.runs import RunId
from workbench.store.safety import SafetyCopy
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.page import Wiki, read_page


def is_like_an_id(name: str) -> bool:
    return bool(re.fullmatch(r"(?:.*\^)?[0-9a-fn][0-9a-f]{7}(?:-[0-9a-f]+)*", name.strip()))


def live_lesson(index: Index, name: str, skill: str = "") -> tuple[Place, Lesson]:
    """The lesson that an id means, and its page. Where several pages have the id, `skill` may say which."""
    lesson_id = id_of(name)
    named = _holding(index, index.find(skill), lesson_id) if skill and "^" not in name else []
    page = (named or pages_with(index, name))[0]
    lessons = SafetyCopy(page, index.settings).wiki().lessons
    if not (lesson := lessons.get(lesson_id)):
        raise WorkbenchError(f"{name!r} is not a lesson, or has been retracted; `wb lessons` lists those that stand")
    if lesson.retired:
        heir = next((f" by {one.id}" for one in lessons.values() if one.replaces == lesson.id), "")
        raise WorkbenchError(f"{lesson.id} has been replaced{heir}; `wb show {lesson.id}` has its history")
    return page, lesson


@healing
def pages_with(index: Index, name: str, skill: str = "") -> list[Place]:
    """Where the lesson or run `name` is. It may be `PAGE^id`.

    With a skill, these are its wiki and the private pages, since it is told the lessons of each; and if none has the
    lesson, the skill's own page, where `name` may be a run. Without one, it must not be in two skills' wikis.
    """
    page, lesson = page_of(name), id_of(name)
    if page or skill:
        named = index.page(page or skill)
        near = [named] if named.scope else [named, *index.private_pages()]
        elsewhere = (one for one in every_page(index.settings) if one.scope == named.scope or not named.scope)
        return _holding(index, near, lesson) or _holding(index, elsewhere, lesson)[:1] or [named]
    near = [*index.private_pages(), *_skills_that_may_have(index, lesson)]
    found = _holding(index, near, lesson)
    found = found or _holding(index, every_page(index.settings), lesson)[:1] or _with_run(index, name)
    found = found or [one for one in near if _wiki_of(index, one).has_retracted(lesson)][:1]
    if sum(not page.scope for page in found) > 1:
        raise WorkbenchError(f"{name!r} is on several pages; name one first: {', '.join(one.id for one in found)}")
    if not found:
        raise WorkbenchError(f"no lesson or run has the id {name!r}; `wb search WORDS` shows lessons with their ids")
    return found


def _holding(index: Index, pages: Iterable[Place], lesson: str) -> list[Place]:
    return [page for page in pages if lesson in _wiki_of(index, page).lessons]


def _wiki_of(index: Index, page: Place) -> Wiki:
    """Empty if it cannot be read."""
    with suppress(FileFault):
        return SafetyCopy(page, index.settings).wiki()
    return Wiki("")


def _skills_that_may_have(index: Index, lesson: str) -> list[Place]:
    """Those where it stands. One that is retired or retracted is not in the index, so then every wiki is read."""
    index.refresh("tree", "wiki")
    if standing := pages_holding(index, lesson):
        return [place for place in index.places(standing) if not place.scope]
    found = []
    for place in index.places():
        with suppress(FileFault):
            found += [place] if lesson and lesson in read_page(place.wiki, place.root) else []
    return found


def run_meant(name: str) -> str:
    """A run's id, folder name or key, from that or from a path or link to it."""
    path = f"/{name.strip()}".replace("\\", "/").rpartition("/raw/")[2]
    return path.removesuffix(".md").removesuffix("/summary").strip("/")


def _with_run(index: Index, name: str) -> list[Place]:
    wanted = run_meant(name)
    return list(map(index.resolve, sorted({run.skill for run in run_facts(index) if RunId(run.id).goes_by(wanted)})))
