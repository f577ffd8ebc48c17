"""What each of a person's latest actions did to the pages, kept in wb's home so that it can be undone."""

import json
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import write_atomic
from workbench.base.records import jsonable
from workbench.base.settings import Settings
from workbench.index.served import Served
from workbench.skills.locate import Place
from workbench.store.editing import edit_wiki
from workbench.store.imported import forget_import
from workbench.store.moving import leave
from workbench.store.wiki.draft import Draft
from workbench.store.wiki.lines import UNNAMED_PROJECT, Lesson
from workbench.store.wiki.page import sense

FOLDER = "undo"
ACTIONS_KEPT = 100
# What an action may change on a lesson that stays where it is. Evidence gathered since is never undone.
_STEERED = ("retired", "skill", "reach", "basis", "held", "vouched", "retaught", "promoted", "at")


class LessonChange(NamedTuple):
    """One lesson on one page. It is new if there was none `before`, and has left if there is none `after`."""

    page: Place
    before: Lesson | None
    after: Lesson | None


class Undone(NamedTuple):
    """The lessons that are `back` as they were, and those that are `gone`. One that had left its page has a new id."""

    action: str
    back: list[Served]
    gone: list[Served]


def record(settings: Settings, action: str, changes: Sequence[LessonChange]) -> str:
    """Returns the token that undoes it, or nothing if nothing changed."""
    if not (changes := [change for change in changes if change.before != change.after]):
        return ""
    token = f"{time.time_ns():x}"
    _write(settings.folder(FOLDER) / f"{token}.json", action, changes)
    for old in _entries(settings)[:-ACTIONS_KEPT]:
        old.unlink(missing_ok=True)
    return token


def undo(settings: Settings, token: str = "") -> Undone:
    """The action with this `token`, or the latest that has not been undone."""
    entries = [entry for entry in _entries(settings) if token in ("", entry.stem)]
    if not entries:
        raise WorkbenchError("that is undone already, or too long ago" if token else "there is nothing to undo")
    action, changes = _read(entries[-1])
    undone, renamed = Undone(action, [], []), dict[tuple[str, str], str]()
    # Lessons arrive before any leaves, so that a kill loses none, and earlier wordings before later ones.
    changes.reverse()
    changes.sort(key=lambda change: change.before is None)
    for page, group in groupby(changes, key=lambda change: change.page):
        if page.scope or os.path.isdir(page.folder):
            for before, lesson in edit_wiki(page, settings, partial(_reverse_all, list(group), renamed)):
                (undone.back if before else undone.gone).append(Served.of(lesson, page))
    forget_import(settings, entries[-1].stem)
    entries[-1].unlink(missing_ok=True)
    for entry in _entries(settings) if renamed else ():
        with suppress(WorkbenchError):  # Earlier actions on a lesson that has a new id can still be undone.
            name, earlier = _read(entry)
            if (now := [_followed(change, renamed) for change in earlier]) != earlier:
                _write(entry, name, now)
    return undone


def put_back(draft: Draft, lesson: Lesson) -> Lesson:
    """A tombstone outlives every merge, so a lesson that returns has a new id. A note returns as a line of wb's."""
    if not lesson.retired and (standing := next((one for one in draft.repeats(lesson) if not one.retired), None)):
        return standing
    text = sense(lesson)
    returned = lesson._replace(id=draft.free_id(text, lesson.project), text=text, note=False, heading="", salt="")
    draft.put(returned := returned._replace(promoted=False, vouched=True))
    return returned


def _reverse_all(
    changes: list[LessonChange], renamed: dict[tuple[str, str], str], draft: Draft
) -> list[tuple[Lesson | None, Lesson]]:
    """Each live lesson that is back or gone, after what it was before the action. New ids are added to `renamed`."""
    reversals = []
    for change in changes:
        before = _followed(change, renamed).before
        if not (lesson := _reverse(before, change.after, draft)):
            continue
        if change.before and change.before.id != lesson.id:
            renamed[change.page.store, change.before.id] = lesson.id
        if not lesson.retired:
            reversals.append((before, lesson))
    return reversals


def _reverse(before: Lesson | None, after: Lesson | None, draft: Draft) -> Lesson | None:
    """Returns the lesson as it is again, or as it went. One that has been retired or retracted since stays so."""
    if not after:
        return before and put_back(draft, before)
    if not (now := draft.lessons.get(after.id)) or (now.retired and not after.retired):
        return None
    if not before:
        leave(draft, [now])
        return now
    changed = (field for field in _STEERED if getattr(before, field) != getattr(after, field))
    earlier = now._replace(**{field: getattr(before, field) for field in changed})
    draft.put(earlier := earlier._replace(vouched=earlier.vouched or draft.forbids(sense(earlier))))
    return earlier


def _followed(change: LessonChange, renamed: dict[tuple[str, str], str]) -> LessonChange:
    """`renamed` has new ids, by page and old id."""

    def follow(lesson: Lesson) -> Lesson:
        name, replaces = (renamed.get((change.page.store, old), old) for old in (lesson.id, lesson.replaces))
        return lesson._replace(id=name, replaces=replaces)

    return LessonChange(change.page, change.before and follow(change.before), change.after and follow(change.after))


def _entries(settings: Settings) -> list[Path]:
    return sorted((settings.home / FOLDER).glob("*.json"))


def _write(entry: Path, action: str, changes: Sequence[LessonChange]) -> None:
    write_atomic(entry, json.dumps([action, jsonable([list(change) for change in changes])]))


def _read(entry: Path) -> tuple[str, list[LessonChange]]:
    def lesson(saved: dict[str, Any] | None) -> Lesson | None:
        fields: dict[str, Any] = {k: tuple(v) if isinstance(v, list) else v for k, v in (saved or {}).items()}
        if isinstance(fields.get("local"), bool):
            fields["local"] = UNNAMED_PROJECT * fields["local"]
        return Lesson(**fields) if fields else None

    try:
        action, saved = json.loads(entry.read_bytes())
        return action, [LessonChange(Place(**page), lesson(before), lesson(after)) for page, before, after in saved]
    except (ValueError, TypeError, AttributeError):
        entry.unlink()
        raise WorkbenchError(f"{entry} was damaged, so that action cannot be undone") from None
