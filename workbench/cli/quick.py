"""Reading a well-formed command line without importing Typer. Anything in doubt is left for Typer to judge."""

from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from workbench.cli.spec import CommandParameter


def parse(parameters: list[CommandParameter], words: list[str]) -> dict[str, Any] | None:
    """The values that were given, by parameter name, or None."""
    options = {parameter.flag: parameter for parameter in parameters if parameter.flag}
    arguments = [parameter for parameter in parameters if not parameter.flag]
    values: dict[str, Any] = {}
    rest = iter(words)
    try:
        for word in rest:
            if not word.startswith("-"):
                if not _store(values, arguments[0], word):
                    arguments.pop(0)
                continue
            flag, equals, value = word.partition("=")
            if options[flag].type is bool and not equals:
                values[options[flag].name] = True
            else:
                _store(values, options[flag], value if equals else next(rest))
    except (LookupError, ValueError, StopIteration):
        return None
    return values if all(p.name in values for p in parameters if p.default is ...) else None


def _store(values: dict[str, Any], parameter: CommandParameter, word: str) -> bool:
    """Says whether the parameter takes more."""
    kind = parameter.type
    if get_origin(kind) in (Union, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}
    if get_origin(kind) is list:
        values.setdefault(parameter.name, []).append(_convert(get_args(kind)[0], word))
        return True
    values[parameter.name] = _convert(kind, word)
    return False


def _convert(kind: Any, word: str) -> Any:
    if get_origin(kind) is Literal and word in get_args(kind):
        return word
    if kind in (str, int, float, Path):
        return kind(word)
    raise ValueError(word)
