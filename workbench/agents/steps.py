"""Turning an agent's tool call into a `Step`. Hooks load this."""

from workbench.agents.events import Step
from workbench.agents.protocol import text_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.agents.protocol import Fields

_PATHS = ("file_path", "filePath", "path")
_TARGETS = ("command", *_PATHS, "url", "pattern", "query", "name", "skill", "description")
_PATCHED = ("*** Add File: ", "*** Update File: ", "*** Move to: ")


class Tools:
    """What one agent calls its tools that run a command, and those that read or write a file."""

    def __init__(self, shells: tuple[str, ...], reading: tuple[str, ...] = (), writing: tuple[str, ...] = ()) -> None:
        self.shells, self.reading, self.writing = shells, reading, writing

    def step(self, tool: str, arguments: "Fields", error: str | None, remark: str = "") -> Step:
        step, path = Step(tool=tool, error=error, remark=remark), _first(arguments, _PATHS)
        if tool == "apply_patch":  # Its one argument is all that it writes.
            lines = (line for key in arguments for line in text_of(arguments, key).splitlines())
            step.wrote = tuple(line.partition(": ")[2].strip() for line in lines if line.startswith(_PATCHED))
            step.target = ", ".join(step.wrote)
        elif tool in self.shells:
            step.target = step.command = text_of(arguments, "command")
        elif path and tool in self.reading:
            step.target, step.read = path, (path,)
        elif path and tool in self.writing:
            step.target, step.wrote = path, (path,)
        else:
            step.target = _first(arguments, _TARGETS)
        return step


def exit_error(code: object, output: str) -> str | None:
    """The error of a command that ended so. None if it worked, or if its code is not known."""
    return f"Exit code {code}\n{output}" if isinstance(code, int) and code else None


def _first(arguments: "Fields", keys: tuple[str, ...]) -> str:
    return next(filter(None, (text_of(arguments, key) for key in keys)), "")
