"""Retracting a lesson or a run from all that shows it: its page, drafted evals and vaults."""

from workbench.index import Index
from workbench.steering.rejecting import take_back
from workbench.steering.retraction import Retraction, left_behind, retract
from workbench.workflows.looking_up import page_and_name
from workbench.workflows.vaults import refresh_notes


def retract_anywhere(index: Index, skill: str, id: str | None, erase: bool) -> Retraction:
    """Also from a skill that has been deleted."""
    if id and (deleted := left_behind(index, skill)):
        retraction = retract(index, deleted, id, erase)
    else:
        page, name = page_and_name(index, skill, id)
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
