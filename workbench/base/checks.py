"""One finding of `wb doctor`."""

from typing import Literal, NamedTuple

Status = Literal["ok", "warning", "problem"]


class Check(NamedTuple):
    """A `problem` stops something from working; a `warning` is worth knowing."""

    name: str
    status: Status
    detail: str
    fix: str = ""

    @classmethod
    def of_notice(cls, name: str, status: Status, notice: str) -> "Check":
        """A notice says what is wrong, and after its last semicolon what to do."""
        detail, _, fix = notice.rpartition("; ")
        return cls(name, status, detail, fix)
