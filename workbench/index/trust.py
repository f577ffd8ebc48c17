"""The trust rule, for skills known by their numbers."""

from collections.abc import Iterable

from workbench.index import Index
from workbench.skills.locate import Place
from workbench.store.trust import speakers


def heard_by(index: Index, listener: Place, numbers: Iterable[int]) -> set[int]:
    """Those of these pages whose lessons may be told in a run of `listener`, or shown when it is compiled."""
    return {place.number for place in speakers(index.places(numbers), listener, index.settings)}
