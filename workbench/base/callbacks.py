"""The functions through which long work talks to whoever started it."""

from collections.abc import Callable

from workbench.base.errors import WorkbenchError

# Told how much of the work is done, and how much there is.
Progress = Callable[[int, int], None]
# Told how many model calls are about to be made, and says whether to go ahead.
Approve = Callable[[int], bool]


def get_approval(approve: Approve | None, calls: int) -> None:
    if calls and approve and not approve(calls):
        raise WorkbenchError("stopped before any call was made")
