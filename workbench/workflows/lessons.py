"""What a person does to one lesson or run. Each change ends with the vaults being refreshed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from workbench.index import Index
from workbench.steering.attending import page_named
from workbench.workflows.vaults import refresh_notes

if TYPE_CHECKING:
    from workbench.steering.history import History, LessonRecord
    from workbench.steering.remembering import Steered
    from workbench.steering.retraction import Retraction
    from workbench.steering.undoing import Undone


def lessons_of(index: Index, page: str) -> list[LessonRecord]:
    from workbench.steering.history import learned_with

    return learned_with(index, page_named(index, page))


def history_of(index: Index, skill: str, id: str | None) -> History:
    from workbench.steering.finding import pages_with
    from workbench.steering.history import history

    page, name = _page_and_name(index, skill, id)
    return history(index, pages_with(index, name, page)[0], name)


def lesson_named(index: Index, name: str) -> History | None:
    """For where a skill or a lesson may be named: the lesson, if `name` is written like an id and is no skill."""
    from workbench.steering.finding import is_like_an_id

    return history_of(index, name, None) if is_like_an_id(name) and not index.find(name) else None


def retract_anywhere(index: Index, skill: str, id: str | None, erase: bool) -> Retraction:
    """Also from a skill that has been deleted. An erased run leaves the drafted evals that quote it."""
    from workbench.steering.rejecting import take_back
    from workbench.steering.retraction import left_behind, retract

    if id and (deleted := left_behind(index, skill)):
        retraction = retract(index, deleted, id, erase)
    else:
        page, name = _page_and_name(index, skill, id)
        retraction = take_back(index, name, page, erase)
    if erase:
        from workbench.evals.triggers.drafting import forget_quoted
        from workbench.steering.sync import sync_erasure

        if retraction.kind == "run":
            forget_quoted(index, [f"{retraction.skill}/{retraction.id}", *retraction.same_turn])
        if erased_elsewhere := sync_erasure(index):
            forget_quoted(index, erased_elsewhere)
    refresh_notes(index)
    return retraction


def remember(
    index: Index, text: str, skill: str | None, scope: str | None, always: bool | None, replace: str
) -> Steered:
    from workbench.steering import remembering

    steered = remembering.remember(index, remembering.Wish(text, skill, scope, always, replace))
    refresh_notes(index)
    return steered


def accept(index: Index, id: str) -> Steered:
    from workbench.steering import remembering

    steered = remembering.accept(index, id)
    refresh_notes(index)
    return steered


def undo(index: Index, token: str) -> Undone:
    from workbench.steering import undoing

    undone = undoing.undo(index.settings, token)
    refresh_notes(index)
    return undone


def _page_and_name(index: Index, skill: str, id: str | None) -> tuple[str, str]:
    """Without an `id`, `skill` is the id, and it may be on any page."""
    return ("", skill) if id is None else (page_named(index, skill).id, id)
