"""The two ways a fault is reported: an error stops a command, a diagnostic does not."""

from __future__ import annotations

from workbench.base.tuples import NamedTuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal


class WorkbenchError(Exception):
    """A failure that the user can act on. Its message names the file, the fault and the next step."""


class UsageError(WorkbenchError):
    """The arguments make no sense, alone or together."""


class ModelError(WorkbenchError):
    """A model could not be reached, or gave nothing usable."""


class Diagnostic(NamedTuple):
    """One problem in one file. `line` counts from 1, and is 0 for the file as a whole."""

    path: str
    line: int
    severity: Literal["error", "warning"]
    message: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"


def not_negative(name: str, value: int) -> int:
    if value < 0:
        raise UsageError(f"the {name} cannot be negative")
    return value
