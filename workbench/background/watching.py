"""`wb watch`: noticing what changes in the libraries, freshening what depends on it, and compiling hand-made runs."""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from threading import Event
from typing import Literal, NamedTuple

from workbench.background.model import background_model
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.settings import Settings
from workbench.base.stamps import stamp
from workbench.base.text import count
from workbench.compiler.job import Job, compile_skills
from workbench.index import Index, healing
from workbench.index.listing import known_runs, pending_runs
from workbench.models import Model
from workbench.obsidian import refresh_vaults
from workbench.views.levels import heads
from workbench.views.managing import fill
from workbench.views.targets import synced_targets

QUIET_MS = 300
LONGEST_WAIT_MS = 3000
TICK_MS = 500
_IGNORED = ("_graph", "node_modules", "__pycache__")


class Change(NamedTuple):
    """One thing that a watch saw or did. `detail` is a folder, or a sentence."""

    event: Literal["ready", "added", "changed", "moved", "deleted", "synced", "compiled", "problem"]
    skill: str = ""
    detail: str = ""


def watch(index: Index, backend: str | None, model: str | None, settle: float, stop: Event | None) -> Iterator[Change]:
    """A problem is told once, and again only after it has gone away."""
    if not settle >= 0:
        raise UsageError("--settle cannot be negative")
    compiler = _compiler(index.settings, backend, model)
    watcher, runs = Watcher(index), HandMadeRuns(index, settle, for_model=bool(compiler))
    told: set[Change] | None = None
    for changed in watcher.ticks(stop):
        if changed:
            changes = _freshen(index, watcher, runs)
            yield from (change for change in changes if change not in (told or ()))
            if told is None:
                yield Change("ready", detail=f"compiling with {compiler or 'the offline back end'}")
            told = {change for change in changes if change.event == "problem"}
        yield from _compile_ready(index, runs, compiler)
        index.close()  # Another process may delete the index, as erasing a run does.


def _compiler(settings: Settings, backend: str | None, model: str | None) -> Model | None:
    if backend and backend != settings.background_backend:  # The pinned model is another back end's.
        settings = settings._replace(background_backend=backend, background_model="")
    if compiler := background_model(settings._replace(backend=backend or settings.backend)):
        compiler.check_present()
        compiler.name = model or compiler.name
    return compiler


def _freshen(index: Index, watcher: "Watcher", runs: "HandMadeRuns") -> list[Change]:
    try:
        changes = watcher.refresh()
        runs.look()
        changes += _sync_again(index)
        refresh_vaults(index)
    except (WorkbenchError, OSError) as error:
        return [Change("problem", detail=str(error))]
    return changes


def _sync_again(index: Index) -> Iterator[Change]:
    for target in synced_targets(index.settings, index.roots):
        try:
            result = fill(index, target)
        except (WorkbenchError, OSError) as error:
            yield Change("problem", detail=str(error))
            continue
        if result.changes:
            yield Change("synced", detail=f"{target}: {result.changes}")
        yield from (Change("problem", detail=problem) for problem in result.problems)


def _compile_ready(index: Index, runs: "HandMadeRuns", compiler: Model | None) -> Iterator[Change]:
    for (skill, again), ready in runs.ready().items():
        try:
            (result,) = compile_skills(index, compiler, Job(skill, only=ready, rebuild=again))
        except (WorkbenchError, OSError) as error:
            runs.failed(skill, ready)
            yield Change("problem", skill, str(error))
            continue
        runs.done(skill, ready)
        if result.runs:
            refresh_vaults(index)
            yield Change("compiled", skill, f"{count(result.runs, 'run')}, {count(result.added, 'new lesson')}")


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
        self.index.refresh_all()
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


class _Stillness(NamedTuple):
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
        self._waiting: dict[tuple[str, str], _Stillness] = {}
        self._compiled: dict[tuple[str, str], tuple[int, ...]] = {}
        self._folders: dict[tuple[str, str], Path] = {}

    def look(self) -> None:
        """Find the pending runs. Call it when files have changed."""
        self._folders = _hand_made(self.index)
        pending = self._pending() if self._folders else set()
        edited = {run for run, marks in self._compiled.items() if self._marks(run) != marks}
        wanted = (pending | edited) & self._folders.keys()
        self._waiting = {run: self._waiting.get(run, _Stillness((), 0)) for run in wanted}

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
