"""Noticing what changes in a set of libraries, and which runs written by hand are ready to be compiled."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from threading import Event
from typing import Literal, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.index import Index, healing
from workbench.index.listing import known_runs, pending_runs
from workbench.index.stamps import stamp
from workbench.views.levels import heads

QUIET_MS = 300
LONGEST_WAIT_MS = 3000
TICK_MS = 500
_IGNORED = ("_graph", "node_modules", "__pycache__")


class Change(NamedTuple):
    """One thing that a watch saw or did. `detail` is a folder, or a sentence."""

    event: Literal["ready", "added", "changed", "moved", "deleted", "synced", "compiled", "problem"]
    skill: str = ""
    detail: str = ""


class Watcher:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._skills: dict[str, tuple[str, int]] | None = None
        self._linked: set[str] = set()

    def ticks(self, stop: Event | None) -> Iterator[bool]:
        """About twice a second, and after each burst of changes: whether files have changed. The first is true."""
        from watchfiles import watch

        while not (stop and stop.is_set()):
            folders, first = self._folders(), True
            try:
                for changes in watch(
                    *folders,
                    watch_filter=None,
                    step=QUIET_MS,
                    debounce=LONGEST_WAIT_MS,
                    rust_timeout=TICK_MS,
                    yield_on_timeout=True,
                    stop_event=stop,
                    ignore_permission_denied=True,
                ):
                    if self._folders() != folders:
                        break
                    yield first or any(_matters(path, folders) for _, path in changes)
                    first = False
            except OSError as error:
                raise WorkbenchError(
                    f"the library cannot be watched ({error}); set WATCHFILES_FORCE_POLLING=1"
                ) from None

    def refresh(self) -> list[Change]:
        """Bring the index up to date, and say what has become of the skills since the last call."""
        self.index.refresh("tree", "text", "meta", "wiki", "runs")
        skills = heads(self.index)
        before, now = self._skills, {head.place.id: (head.place.folder, stamp(head.file)) for head in skills}
        self._skills = now
        # Not every system reports changes behind a link.
        self._linked = {os.path.realpath(folder) for folder, _ in now.values() if os.path.islink(folder)}
        if before is None:
            return []
        changes = [Change("deleted", skill, before[skill][0]) for skill in sorted(before.keys() - now)]
        for skill, (folder, mark) in now.items():
            if skill not in before:
                changes.append(Change("added", skill, folder))
            elif before[skill] != (folder, mark):
                changes.append(Change("changed" if before[skill][0] == folder else "moved", skill, folder))
        return changes

    def _folders(self) -> dict[str, int]:
        """What to watch, with each folder's identity: one that is replaced must be watched anew."""
        roots = [os.path.realpath(root.path) for root in self.index.roots]
        if not any(map(os.path.isdir, roots)):
            raise WorkbenchError(f"{', '.join(roots) or 'no library'}: nothing to watch; name a folder with --library")
        wanted = [*roots, *self._linked, os.path.realpath(self.index.settings.home / "knowledge")]
        return {path: os.stat(path).st_ino for path in wanted if os.path.isdir(path)}


def _matters(path: str, folders: dict[str, int]) -> bool:
    """Drafts, editors' swap files, git's folder and the generated notes do not."""
    parts = Path(path).parts
    top = max((len(Path(folder).parts) for folder in folders if path.startswith(folder)), default=len(parts))
    return not any(part in _IGNORED or (part.startswith(".") and part != ".github") for part in parts[top:])


class _Sighting(NamedTuple):
    """How a run's files were, and from when it may be compiled if they stay so."""

    marks: tuple[int, ...]
    due: float
    failures: int = 0


class HandMadeRuns:
    """A run is ready once it has a summary, and its files have been still for `settle` seconds.

    No wait tells a pause from the end, so a run that is edited after being compiled here is ready once more.
    """

    def __init__(self, index: Index, settle: float, for_model: bool) -> None:
        self.index, self.settle, self.for_model = index, settle, for_model
        self._waiting: dict[tuple[str, str], _Sighting] = {}
        self._compiled: dict[tuple[str, str], tuple[int, ...]] = {}
        self._folders: dict[tuple[str, str], Path] = {}

    def look(self) -> None:
        """Find the pending runs. Call it when files have changed."""
        self._folders = _hand_made(self.index)
        pending = self._pending() if self._folders else set()
        edited = {run for run, marks in self._compiled.items() if self._marks(run) != marks}
        wanted = (pending | edited) & self._folders.keys()
        self._waiting = {run: self._waiting.get(run, _Sighting((), 0)) for run in wanted}

    def ready(self) -> dict[tuple[str, bool], list[str]]:
        """The runs to compile now, by their skill and whether they were compiled before."""
        found: dict[tuple[str, bool], list[str]] = {}
        now = time.monotonic()
        for run, seen in sorted(self._waiting.items()):
            if (marks := self._marks(run)) != seen.marks:
                self._waiting[run] = seen._replace(marks=marks, due=max(seen.due, now + self.settle))
            elif marks and now >= seen.due:
                found.setdefault((run[0], run in self._compiled), []).append(run[1])
        return found

    def done(self, skill: str, runs: list[str]) -> None:
        self._compiled |= {(skill, run): self._waiting.pop((skill, run)).marks for run in runs}

    def failed(self, skill: str, runs: list[str]) -> None:
        """Try again after a minute, then after twice as long each time, up to about an hour."""
        for run in runs:
            seen = self._waiting[skill, run]
            due = time.monotonic() + 60 * 2 ** min(seen.failures, 6)
            self._waiting[skill, run] = seen._replace(due=due, failures=seen.failures + 1)

    def _pending(self) -> set[tuple[str, str]]:
        return {(skill, run) for skill, runs in pending_runs(self.index, None, self.for_model).items() for run in runs}

    def _marks(self, run: tuple[str, str]) -> tuple[int, ...]:
        """Empty while the run has no summary."""
        try:
            with os.scandir(self._folders[run]) as entries:
                files = {e.name.lower(): e for e in entries if e.is_file() and not e.name.startswith(".")}
            return (
                tuple(stamp(files[name].path) for name in sorted(files)) if files["summary.md"].stat().st_size else ()
            )
        except (OSError, KeyError):
            return ()


@healing
def _hand_made(index: Index) -> dict[tuple[str, str], Path]:
    from workbench.store.runs import run_folder

    index.refresh("tree", "runs")
    places = {place.id: place for place in index.places()}
    folders = {(run.skill, run.id): run_folder(places[run.skill], run.id) for run in known_runs(index, origin="hand")}
    return {run: folder for run, folder in folders.items() if folder}
