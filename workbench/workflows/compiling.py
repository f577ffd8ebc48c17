"""Compiling and tidying wikis, and what follows: format 1's project lessons move out, and vaults are refreshed."""

from typing import TYPE_CHECKING, Any

from workbench import agents
from workbench.base.callbacks import Approve
from workbench.compiler.compile import Compilation, Compiled
from workbench.compiler.job import Job, compile_skills
from workbench.index import Index
from workbench.models import Model, choose_model
from workbench.skills.locate import Place
from workbench.steering.migration import migrate_and_tell
from workbench.workflows.elsewhere import other_projects
from workbench.workflows.vaults import refresh_notes

if TYPE_CHECKING:
    from workbench.compiler.tidy import Tidied


def compile_here(index: Index, job: Job, backend: str | Model | None, model: str | None) -> list[Compiled]:
    results = compile_skills(index, choose_model(index.settings, backend, model), job)
    compiled = [result.skill for result in results if result.runs]
    migrate_and_tell(index, [] if job.dry_run else compiled)
    if compiled:
        refresh_notes(index)
    return results


def compile_everywhere(
    index: Index, named: bool, job: Job, backend: str | Model | None, model: str | None
) -> list[Compiled]:
    """In other projects too, unless the libraries were `named` or this is a rebuild."""
    results = compile_here(index, job, backend, model)
    if not (named or job.rebuild):
        for other, skills in other_projects(index):
            results += compile_here(other, job._replace(among=skills), backend, model)
    return results


def next_prompt(index: Index, place: Place, tidy: bool, provider: str) -> str:
    if tidy:
        from workbench.compiler.tidy import Tidying

        return Tidying(index, place).prompt()
    return Compilation(index, place, None).prompt(provider or agents.provider_here())


def apply_reply(index: Index, place: Place, reply: str | dict[str, Any]) -> Compiled:
    compiled = Compilation(index, place, None).apply(reply)
    migrate_and_tell(index, [compiled.skill])
    refresh_notes(index)
    return compiled


def tidy(
    index: Index,
    place: Place,
    backend: str | Model | None,
    model: str | None,
    reply: str | dict[str, Any] | None,
    undo: bool,
    dry_run: bool,
    approve: Approve | None,
) -> "Tidied":
    from workbench.compiler.tidy import Tidying

    tidying = Tidying(index, place)
    if dry_run:
        return tidying.plan()
    if undo:
        tidied = tidying.undo()
    elif reply is not None:
        tidied = tidying.apply(reply)
    else:
        tidied = tidying.run(choose_model(index.settings, backend, model), approve)
    refresh_notes(index)
    return tidied
