"""The command line. Commands parse, call `Library` and print: results on stdout, remarks on stderr."""

import gc
import io
import os
import sys

from workbench.base.errors import UsageError, WorkbenchError
from workbench.cli import quick, spec
from workbench.cli.output import remark

_GUESSES = {"disconnect": "connect --remove", "help": "--help", "status": "doctor", "version": "--version"}


def main(argv: list[str]) -> int:
    gc.set_threshold(100_000)  # A large library makes many small records and few cycles.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        code = _run(_command_first(argv))
        sys.stdout.flush()
    except BrokenPipeError:  # The reader has seen enough, as in `wb list | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (WorkbenchError, OSError) as error:
        remark(f"wb: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        return 130
    return code


def _command_first(words: list[str]) -> list[str]:
    """`--library` and `--json` may stand before the command too, and a group may have a default subcommand."""
    start = 0
    while words[start:] and words[start].partition("=")[0] in (spec.LIBRARY.flag, "--json"):
        start += 2 if words[start] == spec.LIBRARY.flag else 1
    early, words = words[:start], words[start:]
    if not words or words[0] not in spec.GROUPS:
        return [*words[:1], *early, *words[1:]] if words and words[0][:1] != "-" else words
    default = spec.GROUPS[words[0]][1]
    if default and (not words[1:] or words[1][:1] == "-") and words[1:] not in (["--help"], ["-h"]):
        words = [words[0], default, *words[1:]]
    return [*words[:2], *early, *words[2:]]


def _run(words: list[str]) -> int:
    if words and words[0] in _GUESSES:
        raise UsageError(f"there is no command {words[0]!r}; use `wb {_GUESSES[words[0]]}`")
    length = 2 if words and words[0] in spec.GROUPS else 1
    name = " ".join(words[:length])
    if name in spec.COMMANDS:
        command = spec.load(name)
        if (values := quick.parse(spec.parameters(command), words[length:])) is not None:
            return spec.call(command, values)
    from workbench.cli.app import build

    known = name in spec.COMMANDS or (length == 2)
    build(words[0] if known else "")(words, prog_name="wb")
    return 0
