"""What tidying has looked at and changed for one skill, kept in wb's home so that it can be undone."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field

from workbench.base.files import locked, write_atomic
from workbench.base.settings import Settings
from workbench.base.text import digest
from workbench.compiler.pages import Located, Pages
from workbench.skills.locate import Place
from workbench.store.runs import RunId
from workbench.store.wiki.lines import Lesson

ROUNDS_KEPT = 20


@dataclass
class TidyChange:
    """What one lesson gained. It holds none of the lesson's text, so erasing a lesson need not look here.

    One that `was_retired` has those `runs` against it, and may have been `merged_into` another ref.
    """

    ref: str
    was_retired: bool = False
    runs: list[str] = field(default_factory=list)
    got_cues: bool = False
    got_reach: bool = False
    merged_into: str = ""
    project: str = ""  # The key of the project whose private page it is on.


@dataclass
class Entries:
    """`seen` has the refs that were looked at, and `rounds` the changes of each tidying, oldest first."""

    seen: list[str] = field(default_factory=list)
    rounds: list[list[TidyChange]] = field(default_factory=list)

    def record(self, looked_at: list[str], changes: list[TidyChange], goes_on: bool) -> None:
        """With `goes_on` it is a further batch of one tidying, which is undone as a whole."""
        self.seen += looked_at
        if goes_on and self.rounds:
            self.rounds[-1] += changes
        else:
            self.rounds = [*filter(None, self.rounds), changes][-ROUNDS_KEPT:]


class TidyJournal:
    def __init__(self, place: Place, settings: Settings) -> None:
        self.settings = settings
        self.path = settings.home / "tidied" / f"{digest(place.store, 16)}.json"

    def read(self) -> Entries:
        with suppress(OSError, ValueError, LookupError, TypeError):
            saved = json.loads(self.path.read_bytes())
            return Entries(saved["seen"], [[TidyChange(**change) for change in changes] for changes in saved["rounds"]])
        return Entries()

    def merges(self) -> dict[str, str]:
        """By the ref of each lesson that was merged into another, that one's."""
        changes = (change for changes in self.read().rounds for change in changes)
        return {change.ref: change.merged_into for change in changes if change.merged_into}

    @contextmanager
    def editing(self) -> Iterator[Entries]:
        with locked(self.settings.folder("locks") / f"tidy-{self.path.stem}.lock"):
            entries = self.read()
            yield entries
            write_atomic(self.path, json.dumps(asdict(entries)))


def undo_changes(changes: list[TidyChange], pages: Pages) -> list[str]:
    """Returns the refs of the lessons that are back as they were. What has happened to them since stays."""
    refs = []
    for change in reversed(changes):
        if not (one := pages.locate(change.ref, None)):
            continue
        draft, lesson = pages.draft(one.page), one.lesson
        if change.was_retired and not _may_return(one, change, pages):
            continue
        lesson = lesson._replace(
            runs=tuple(run for run in lesson.runs if change.was_retired or run not in change.runs),
            cues=() if change.got_cues else lesson.cues,
            reach="" if change.got_reach else lesson.reach,
        )
        if change.was_retired:
            for heir in _heirs(one, pages):
                draft.put(heir._replace(replaces=""))
            # In a merge retirement wins, so it comes back under a new id. A note's id is fixed by its words.
            name = lesson.id if lesson.note else draft.free_id(lesson.text, "")
            lesson = lesson._replace(id=name, retired=False, retired_by=(), replaces="" if lesson.note else lesson.id)
        draft.put(lesson)
        refs.append(one._replace(lesson=lesson).ref)
    return list(dict.fromkeys(refs))


def _may_return(one: Located, change: TidyChange, pages: Pages) -> bool:
    """Not if it is back already, a later run has retired it too, or the lesson that took its place has gone."""
    is_back = any(not same.retired for same in pages.draft(one.page).repeats(one.lesson))
    is_overruled = not {RunId(run).local for run in one.lesson.retired_by} <= {RunId(run).local for run in change.runs}
    kept = pages.locate(change.merged_into, None) if change.merged_into else None
    is_outdated = bool(change.merged_into) and (not kept or kept.lesson.retired)
    return not (is_back or is_overruled or is_outdated or any(heir.retired for heir in _heirs(one, pages)))


def _heirs(one: Located, pages: Pages) -> list[Lesson]:
    return [other for other in pages.draft(one.page).lessons.values() if other.replaces == one.lesson.id]
