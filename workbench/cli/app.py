"""The Typer application, built from the declarations in `spec`: help, usage errors and shell completion."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from workbench.base.errors import WorkbenchError
from workbench.cli import spec

HELP = """Make agent skills learn from their own runs. `wb demo` shows how.

1. Connect  `wb connect`, once
2. Use      your skills as before, and say so when one is wrong
3. See      `wb lessons` or `wb dashboard --live`
4. Correct  `wb remember` and `wb retract`

The six commands under "Every day" are all that most people need."""
EPILOG = """`wb COMMAND --help` gives examples. Most commands take `--json`, and `--library DIR` for another folder of \
skills. Exit codes: 0 success, 1 failure, 2 wrong usage."""


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        """The arguments as they are declared. Typer could not say that the first of two may be left out."""
        return ["[OPTIONS]", *(one.display_name_raw for one in self.params if isinstance(one, TyperArgument))]


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """Typer would print `<bool>` after each flag, its own included, as if it took a value."""
    for parameter in parameters:
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
    return parameters


def build(only: str = "") -> typer.Typer:
    """Every command, or `only` the one that is being run, whose module is then the only one imported."""
    app = _typer(HELP)
    app.callback(epilog=EPILOG)(_root)
    groups = {name: _typer(text) for name, (text, _) in spec.GROUPS.items()}
    for panel, commands in spec.PANELS.items():
        for name in commands:
            first, _, subcommand = name.partition(" ")
            if only not in ("", first):
                continue
            if subcommand and not groups[first].registered_commands:
                app.add_typer(groups[first], name=first, rich_help_panel=panel)
            command = spec.load(name)
            text, example = help_and_example(command)
            parent = groups[first] if subcommand else app
            where = None if subcommand else panel
            declare = parent.command(subcommand or name, cls=_Command, help=text, epilog=example, rich_help_panel=where)
            declare(_adapted(command))
    return app


def help_and_example(command: Callable[..., int | None]) -> tuple[str, str]:
    text, word, example = (inspect.getdoc(command) or "").partition("\n\nExample")
    paragraphs = (" ".join(paragraph.split()) for paragraph in text.split("\n\n"))
    return "\n\n".join(paragraphs), "\n\n".join(line.strip() for line in (word.strip() + example).splitlines())


def _typer(text: str) -> typer.Typer:
    return typer.Typer(
        cls=_Group,
        help=text,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"wb {version('skill-workbench')}")
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_show_version)] = False,
) -> None:
    pass


def _adapted(command: Callable[..., int | None]) -> Callable[..., None]:
    def run(**values: Any) -> None:
        raise typer.Exit(spec.call(command, values))

    signature = [
        inspect.Parameter(
            parameter.name,
            inspect.Parameter.KEYWORD_ONLY,
            default=inspect.Parameter.empty if parameter.default is ... else parameter.default,
            annotation=Annotated[parameter.type, _declaration(parameter)],
        )
        for parameter in spec.parameters(command)
    ]
    run.__signature__ = inspect.Signature(signature)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in signature}
    return run


def _declaration(parameter: spec.CommandParameter) -> Any:
    shared: dict[str, Any] = {
        "help": parameter.spec.help,
        "metavar": parameter.spec.metavar,
        "show_default": parameter.default not in (None, "", ...),
        "autocompletion": _complete_skill if "SKILL" in (parameter.spec.metavar or "") else None,
    }
    return typer.Option(parameter.flag, **shared) if parameter.flag else typer.Argument(**shared)


def _complete_skill(ctx: typer.Context, incomplete: str) -> list[str]:
    from workbench.library import Library

    with suppress(WorkbenchError), Library(*ctx.params.get("library") or ()) as library:
        return [place.id for place in library.index.all_places() if place.id.startswith(incomplete)]
    return []
