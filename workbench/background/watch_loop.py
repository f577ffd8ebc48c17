"""The loop of `wb watch`: after each change, freshen the index, views and notes, and compile what is ready."""

from collections.abc import Iterator
from threading import Event

from workbench.background.model import background_model
from workbench.background.watching import Change, HandMadeRuns, Watcher
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.settings import Settings
from workbench.base.text import count
from workbench.compiler.job import Job, compile_skills
from workbench.index import Index
from workbench.models import Model
from workbench.obsidian import refresh_vaults
from workbench.views.managing import fill
from workbench.views.targets import synced_targets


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


def _freshen(index: Index, watcher: Watcher, runs: HandMadeRuns) -> list[Change]:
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


def _compile_ready(index: Index, runs: HandMadeRuns, compiler: Model | None) -> Iterator[Change]:
    for (skill, again), ready in runs.ready().items():
        try:
            (result,) = compile_skills(index, compiler, Job(skill, ready, again, False, None, None))
        except (WorkbenchError, OSError) as error:
            runs.failed(skill, ready)
            yield Change("problem", skill, str(error))
            continue
        runs.done(skill, ready)
        if result.runs:
            refresh_vaults(index)
            yield Change("compiled", skill, f"{count(result.runs, 'run')}, {count(result.added, 'new lesson')}")
