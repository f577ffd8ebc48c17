"""The trust rule, for skills known by their numbers."""

from collections.abc import Iterable

from workbench.index import Index
from workbench.skills.locate import Place
from workbench.store.trust import may_speak


def heard_by(index: Index, listener: Place, numbers: Iterable[int]) -> set[int]:
    """Those of these pages whose lessons may be told in a run of `listener`, or shown when it is compiled."""
    return {place.number for place in index.places(numbers) if may_speak(place, listener, index.settings)}
