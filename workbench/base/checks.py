"""One finding of `wb doctor`."""

from typing import Literal, NamedTuple


class Check(NamedTuple):
    """A `problem` stops something from working; a `warning` is worth knowing."""

    name: str
    status: Literal["ok", "warning", "problem"]
    detail: str
    fix: str = ""
