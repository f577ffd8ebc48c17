"""How a command is declared: a plain function whose parameters say what they are.

A command takes `library: Library` first if it needs one, and returns an exit code or None. The first paragraph of its
docstring is its help, and a last paragraph that starts with `Example` is shown below the options. Typer makes help,
usage errors and completion from these declarations; they are wb's own records so that a well-formed call need not
import it, which would take longer than most commands do.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any, Literal

from workbench.base.backends import BACKEND_CHOICES
from workbench.base.tuples import NamedTuple


class Argument(NamedTuple):
    """`metavar` is as the usage line has it: `SKILL`, `[SKILL]` or `[SKILL]...`."""

    help: str
    metavar: str | None = None


class Option(NamedTuple):
    """`flag` defaults to the parameter's name, with hyphens."""

    help: str
    metavar: str | None = None
    flag: str = ""


SkillArgument = Annotated[str, Argument("A skill's id, declared name or folder.", "SKILL")]
Json = Annotated[bool, Option("Print JSON.", flag="--json")]
Yes = Annotated[bool, Option("Do not ask.")]
if TYPE_CHECKING:
    BackendName = str
else:
    BackendName = Literal[BACKEND_CHOICES]
BackendOption = Annotated[BackendName | None, Option("What to call. By default, the first that is set up.")]
ModelName = Annotated[str | None, Option("The model, instead of the `model` setting.", "NAME")]

# Each help panel's commands. `compile-wiki` is `compile_wiki_command` in `commands/compile_wiki.py`.
PANELS = {
    "Every day": ("connect", "lessons", "dashboard", "remember", "retract", "doctor"),
    "More on lessons": ("search", "show", "accept", "undo", "stats"),
    "Setting up": (
        *("demo", "import", "config", "sync", "restore", "migrate", "mcp"),
        *("project show", "project list", "project name", "project join", "project split", "project claim"),
    ),
    "The loop by hand": ("context", "archive", "compile-wiki", "run", "watch"),
    "Finding skills": (
        *("list", "match", "discover", "graph"),
        *("views show", "views add", "views move", "views classify", "views sync"),
    ),
    "Writing skills": (
        *("new", "init", "lint", "promote", "pack"),
        *("eval triggers", "eval cases", "eval optimize", "eval bench", "eval compare", "eval view"),
    ),
}
# Commands that have subcommands: their help, and the subcommand that runs when none is named.
GROUPS = {
    "eval": ("Measure and improve a skill: its triggering and its results.", ""),
    "project": ("See which project a folder is, and name, join or split projects.", "show"),
    "views": ("Choose which skills an agent sees at once, and which it has to ask for.", "show"),
}
COMMANDS = tuple(name for names in PANELS.values() for name in names)


class CommandParameter(NamedTuple):
    """`default` is `...` for a required one."""

    name: str
    type: Any
    spec: Argument | Option
    default: Any

    @property
    def flag(self) -> str:
        return (self.spec.flag or "--" + self.name.replace("_", "-")) if isinstance(self.spec, Option) else ""


LIBRARY = CommandParameter(
    "library",
    list[str] | None,
    Option("A folder of skills; may be repeated. By default WB_LIBRARY, or the folders that agents read.", "DIR"),
    None,
)


def load(name: str) -> Callable[..., int | None]:
    stem = name.replace("-", "_").replace(" ", "_")
    group = name.partition(" ")[0]
    file = group if group in ("project", "views") else "import_" if name == "import" else stem
    command: Callable[..., int | None] = getattr(import_module(f"workbench.cli.commands.{file}"), f"{stem}_command")
    return command


def parameters(command: Callable[..., int | None]) -> list[CommandParameter]:
    hints = {name: hint for name, hint in command.__annotations__.items() if name != "return"}
    defaults = dict(zip(reversed(hints), reversed(command.__defaults__ or ()), strict=False))
    own = [name for name in hints if name != "library"]
    found = [CommandParameter(n, hints[n].__origin__, hints[n].__metadata__[0], defaults.get(n, ...)) for n in own]
    return found + [LIBRARY] * ("library" in hints)


def call(command: Callable[..., int | None], values: dict[str, Any]) -> int:
    if "library" not in command.__annotations__:
        return command(**values) or 0
    from workbench.cli.output import progress_bar, remark
    from workbench.library import Library

    with Library(*values.get("library") or (), remark=remark) as library:
        if command.__name__ not in ("doctor_command", "connect_command"):  # Which see to these themselves.
            from workbench.cli.warnings import warn_of_stops

            warn_of_stops(library)
        library.index.progress = progress_bar
        return command(**values | {"library": library}) or 0
