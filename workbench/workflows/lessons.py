"""What a person does to one lesson. Each change ends with the vaults being refreshed."""

from workbench.index import Index
from workbench.steering import remembering, undoing
from workbench.workflows.vaults import refresh_notes


def remember(index: Index, wish: remembering.Wish) -> remembering.Steered:
    steered = remembering.remember(index, wish)
    refresh_notes(index)
    return steered


def accept(index: Index, id: str) -> remembering.Steered:
    steered = remembering.accept(index, id)
    refresh_notes(index)
    return steered


def undo(index: Index, token: str) -> undoing.Undone:
    undone = undoing.undo(index.settings, token)
    refresh_notes(index)
    return undone
