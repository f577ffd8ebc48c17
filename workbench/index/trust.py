"""The trust rule, for skills known by their numbers."""

from collections.abc import Iterable

from workbench.index import Index
from workbench.index.database import listed
from workbench.skills.locate import Place
from workbench.store.trust import is_foreign, was_run_here


def heard_by(index: Index, listener: Place, numbers: Iterable[int]) -> set[int]:
    """Those of these pages that `may_speak` in a run of `listener`, and may be shown when it is compiled."""
    asked = set(numbers)
    doubted = []
    for root in index.column(f"SELECT DISTINCT root FROM skills WHERE number IN {listed(asked)} AND plugin = ''"):
        if is_foreign(root, listener):
            doubted += index.column(f"SELECT number FROM skills WHERE number IN {listed(asked)} AND root = ?", root)
    return asked - {place.number for place in index.places(doubted) if not was_run_here(place, index.settings)}
