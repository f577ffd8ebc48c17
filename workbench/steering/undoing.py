"""What each of a person's latest actions did to the pages, kept in wb's home so that it can be undone."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import write_atomic
from workbench.base.settings import Settings
from workbench.index.served import Served
from workbench.skills.locate import Place
from workbench.store.editing import edit_wiki
from workbench.store.moving import leave
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.page import sense

FOLDER = "undo"
ACTIONS_KEPT = 100
# What an action may change on a lesson that stays where it is. Evidence gathered since is never undone.
_STEERED = ("retired", "skill", "reach", "basis", "held", "vouched", "retaught", "promoted", "at")


class Change(NamedTuple):
    """One lesson on one page. It is new if there was none `before`, and has left if there is none `after`."""

    page: Place
    before: Lesson | None
    after: Lesson | None


class Undone(NamedTuple):
    """The lessons that are `back` as they were, and those that are `gone`. One that had left its page has a new id."""

    action: str
    back: list[Served]
    gone: list[Served]


def record(settings: Settings, action: str, changes: Sequence[Change]) -> str:
    """Returns the token that undoes it, or nothing if nothing changed."""
    if not (changes := [change for change in changes if change.before != change.after]):
        return ""
    token = f"{time.time_ns():x}"
    write_atomic(settings.folder(FOLDER) / f"{token}.json", json.dumps([action, [*map(_saved, changes)]]))
    for old in _entries(settings)[:-ACTIONS_KEPT]:
        old.unlink(missing_ok=True)
    return token


def undo(settings: Settings, token: str = "") -> Undone:
    """The action with this `token`, or the latest that has not been undone."""
    entries = [entry for entry in _entries(settings) if token in ("", entry.stem)]
    if not entries:
        raise WorkbenchError("that has been undone already, or is too long ago" if token else "there is nothing to undo")
    action, changes = _read(entries[-1])
    undone = Undone(action, [], [])
    # Lessons arrive before any leaves, so that a kill loses none.
    for change in sorted(changes, key=lambda change: change.before is None):
        if change.page.scope or os.path.isdir(change.page.folder):
            if lesson := edit_wiki(change.page, settings, partial(_reverse, change)):
                (undone.back if change.before else undone.gone).append(Served.of(lesson, change.page))
    entries[-1].unlink(missing_ok=True)
    _follow_new_ids(settings, changes, undone.back)
    return undone


def put_back(draft: Draft, lesson: Lesson) -> Lesson:
    """A tombstone outlives every merge, so a lesson that returns has a new id. A note returns as a line of wb's."""
    if standing := next((one for one in draft.repeats(lesson) if not one.retired), None):
        return standing
    text = sense(lesson)
    returned = lesson._replace(id=draft.free_id(text, lesson.project), text=text, note=False, heading="", salt="")
    returned = returned._replace(retired=False, retired_by=(), promoted=False, vouched=True)
    draft.put(returned)
    return returned


def _reverse(change: Change, draft: Draft) -> Lesson | None:
    """Returns the lesson if it is live again, or has gone."""
    before, after = change.before, change.after
    if not after:
        assert before
        return None if before.retired else put_back(draft, before)
    if not (now := draft.lessons.get(after.id)) or (now.retired and not after.retired):
        return None
    if not before:
        leave(draft, [now])
        return None if now.retired else now
    changed = (field for field in _STEERED if getattr(before, field) != getattr(after, field))
    draft.put(earlier := now._replace(**{field: getattr(before, field) for field in changed}))
    return None if earlier.retired else earlier


def _follow_new_ids(settings: Settings, changes: list[Change], back: list[Served]) -> None:
    """Earlier actions on a lesson that has returned with a new id can still be undone."""
    ids = {(one.page, one.text): one.id for one in back}
    left = [(change.page, change.before) for change in changes if change.before and not change.after]
    renamed = {(page.store, old.id): ids.get((page.id, sense(old)), old.id) for page, old in left}

    def followed(page: Place, lesson: Lesson | None) -> Lesson | None:
        return lesson and lesson._replace(id=renamed.get((page.store, lesson.id), lesson.id))

    for entry in _entries(settings) if renamed else ():
        with suppress(WorkbenchError):
            action, earlier = _read(entry)
            now = [Change(page, followed(page, before), followed(page, after)) for page, before, after in earlier]
            if now != earlier:
                write_atomic(entry, json.dumps([action, [*map(_saved, now)]]))


def _entries(settings: Settings) -> list[Path]:
    return sorted((settings.home / FOLDER).glob("*.json"))


def _saved(change: Change) -> list[dict[str, Any] | None]:
    return [part and part._asdict() for part in change]


def _read(entry: Path) -> tuple[str, list[Change]]:
    def lesson(saved: dict[str, Any] | None) -> Lesson | None:
        fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in (saved or {}).items()}
        return Lesson(**fields) if fields else None

    try:
        action, saved = json.loads(entry.read_bytes())
        return action, [Change(Place(**page), lesson(before), lesson(after)) for page, before, after in saved]
    except (ValueError, TypeError, AttributeError):
        entry.unlink()
        raise WorkbenchError(f"{entry} was damaged, so that action cannot be undone") from None
