"""One lesson's history, by whatever names the user gave."""

from workbench.index import Index
from workbench.steering.attending import page_named
from workbench.steering.finding import is_like_an_id, pages_with
from workbench.steering.history import History, history


def page_and_name(index: Index, skill: str, id: str | None) -> tuple[str, str]:
    """Without an `id`, `skill` is the id, and it may be on any page."""
    return ("", skill) if id is None else (page_named(index, skill).id, id)


def history_of(index: Index, skill: str, id: str | None) -> History:
    page, name = page_and_name(index, skill, id)
    return history(index, pages_with(index, name, page)[0], name)


def lesson_named(index: Index, name: str) -> History | None:
    """For where a skill or a lesson may be named: the lesson, if `name` is written like an id and is no skill."""
    return history_of(index, name, None) if is_like_an_id(name) and not index.find(name) else None
