"""Changes to what authors wrote, which a vault shows too."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from workbench.base.callbacks import Approve, Progress
from workbench.index import Index
from workbench.models import Model, choose_model
from workbench.steering.attending import place_named
from workbench.workflows.vaults import refresh_notes

if TYPE_CHECKING:
    from workbench.authoring.adopt import Adopted
    from workbench.authoring.promote import Promotion, Proposal
    from workbench.evals.tasks.execution import Trials


def promote(
    index: Index,
    proposal: Proposal,
    consent: Callable[[Promotion], bool | None] | None,
    trials: Trials | None,
    progress: Progress | None,
    approve: Approve | None,
) -> Promotion:
    from workbench.authoring.gate import decide
    from workbench.evals.tasks.roles import Judging

    result = decide(
        index, proposal, consent, trials, Judging("auto", analyze=False, progress=progress, approve=approve)
    )
    if result.status == "applied":
        refresh_notes(index)
    return result


def adopt(
    index: Index,
    skill: str | None,
    backend: str | Model | None,
    name: str | None,
    steps: bool,
    dry_run: bool,
    progress: Progress | None,
    approve: Approve | None,
) -> list[Adopted]:
    from workbench.authoring.adopt import Adoption

    model = choose_model(index.settings, backend, name)
    results = Adoption(index, skill and place_named(index, skill).id, model, steps, dry_run).run(progress, approve)
    if not dry_run and any(result.added for result in results):
        refresh_notes(index)
    return results
