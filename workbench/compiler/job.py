"""One call of compile-wiki, over one skill or all: count the work, get it approved, and do it."""

from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from workbench.base.callbacks import Approve, Progress, get_approval
from workbench.base.errors import WorkbenchError
from workbench.compiler.compile import Compilation, Compiled
from workbench.index import Index
from workbench.index.listing import pending_runs, run_facts, unreadable_runs
from workbench.models import Model


class Job(NamedTuple):
    """What to compile: one `skill` or, if None, all; and of its pending runs `only` these or, if None, all.

    With `among`, all skills are only those with these ids.
    """

    skill: str | None
    only: Collection[str] | None = None
    rebuild: bool = False
    dry_run: bool = False
    progress: Progress | None = None
    approve: Approve | None = None
    among: Collection[str] | None = None


def compile_skills(index: Index, model: Model | None, job: Job) -> list[Compiled]:
    """A named skill's failure is raised. Among all skills it is recorded, and the others go on."""
    skill, only, rebuild, dry_run, progress, approve, among = job
    if skill:
        skills = [skill]
    elif rebuild:
        skills = sorted({run.skill for run in run_facts(index)})
    else:
        skills = list(pending_runs(index, None, for_model=bool(model)))
    skills = [name for name in skills if among is None or name in among]
    tasks = [Compilation(index, index.resolve(name), model, rebuild, only) for name in skills]

    def attempt(task: Compilation, work: Callable[[], Compiled], pending: int = 0) -> Compiled:
        try:
            return work()
        except WorkbenchError as error:
            if skill:
                raise
            return Compiled(task.place.id, task.backend, pending=pending, error=str(error))

    plans = [attempt(task, task.plan) for task in tasks]
    for problem in unreadable_runs(index, skill):
        index.remark(f"{problem}; that run is left out until then")
    if dry_run:
        return plans
    total, done = sum(plan.pending for plan in plans), 0
    if total:
        index.remark(f"Using {model}." if model else "Using the offline back end: no model is called.")
    get_approval(approve, sum(plan.calls for plan in plans))

    def advance(runs: int) -> None:
        nonlocal done
        done += runs
        if progress:
            progress(done, total)

    results = []
    for task, plan in zip(tasks, plans, strict=True):
        if plan.pending:
            advance(0)
        results.append(attempt(task, partial(task.run, advance), plan.pending) if plan.pending else plan)
    return results
