"""Rewriting pip and npm commands for uv, pnpm or yarn, only where the command goes on meaning the same.

Prose and inline code are never touched: there a command is as often discussed or forbidden as it is meant to be run.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.base.files import StrPath
from workbench.skills.environment import Environment
from workbench.skills.shell import ShellCommand, shell_commands

PIP_FLAGS = ("-r", "--requirement", "-e", "--editable", "-q", "--quiet", "--no-deps")
PACKAGE = r"""[\w.@][\w.@/=~^,\[\]+-]*|"[\w.@][^"$`]*"|'[\w.@][^']*'"""
LOCK_FILES = {"package-lock.json": "npm", "npm-shrinkwrap.json": "npm", "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn"}
ELSEWHERE = r"(?i)\bconda (?:activate|create)\b|\bdocker (?:run|exec)\b|(?m:^[ \t$]*+ssh )"
NEEDS_NPM = r"package-lock|\bnpm (?:ci|audit|ls|outdated|dedupe|link)\b|--legacy-peer-deps"


class _Rewrite(NamedTuple):
    """The first `length` words of `command` become `head`."""

    command: ShellCommand
    length: int
    head: str


def normalize_lines(lines: list[str], environment: Environment, project: StrPath) -> tuple[list[str], list[str]]:
    """The lines, which keep their endings, with commands rewritten; and notes on those that were left."""
    text = "".join(line.rstrip("\r\n") + "\n" for line in lines)
    commands = list(shell_commands(text))
    if commands and re.search(ELSEWHERE, text):
        return lines, ["commands are unchanged: some are meant for a container, another host or conda"]
    notes: list[str] = []
    rewrites = [*_for_uv(commands, environment, notes), *_for_node(commands, text, environment, project, notes)]
    # A skill that already gives the other tool's command is listing alternatives.
    written = {" ".join(command.words) for command in commands}
    parts: list[str] = []
    position = 0
    for (words, starts), length, head in sorted(rewrites, key=lambda rewrite: rewrite.command.starts):
        end = starts[length - 1] + len(words[length - 1])
        if " ".join([head, *words[length:]]) not in written and "\n" not in text[starts[0] : end]:
            parts += text[position : starts[0]], head
            position = end
    changed = ("".join(parts) + text[position:]).split("\n")
    restored = [new + old[len(old.rstrip("\r\n")) :] for old, new in zip(lines, changed, strict=False)]
    return restored, list(dict.fromkeys(notes))


def _for_uv(commands: list[ShellCommand], environment: Environment, notes: list[str]) -> Iterator[_Rewrite]:
    in_venv = environment.has_env("VIRTUAL_ENV")
    for command in commands:
        match command.words:
            case ["source" | ".", script] if script.endswith("/activate"):
                in_venv = True
            case ["deactivate"]:
                in_venv = False
            case ["pip" | "pip3", "install", *rest] if _are_familiar(rest, PIP_FLAGS) and environment.has_command("uv"):
                if not in_venv:
                    notes.append("`pip install` is unchanged: `uv pip install` needs an active virtual environment")
                elif not {"pip", "uv"} & set(rest):
                    yield _Rewrite(command, 1, "uv pip")
            # uv would otherwise choose its own Python, leave out pip and replace an existing folder.
            case ["python" | "python3" as python, "-m", "venv", folder] if _is_for_uv(folder, environment):
                yield _Rewrite(command, 3, f"uv venv --seed --allow-existing --python {python}")
            case ["virtualenv", folder] if _is_for_uv(folder, environment):
                yield _Rewrite(command, 1, "uv venv --seed --allow-existing")


def _is_for_uv(folder: str, environment: Environment) -> bool:
    return not folder.startswith("-") and environment.has_command("uv")


def _are_familiar(arguments: list[str], flags: tuple[str, ...]) -> bool:
    return bool(arguments) and all(word in flags or re.fullmatch(PACKAGE, word) for word in arguments)


def _for_node(
    commands: list[ShellCommand], text: str, environment: Environment, project: StrPath, notes: list[str]
) -> Iterator[_Rewrite]:
    if not any(command.words[0] == "npm" for command in commands):
        return
    locked = _locked_manager(project)
    if locked == "npm" or re.search(NEEDS_NPM, text):
        notes.append("`npm` is unchanged: the project or the skill relies on npm's lock file or its own commands")
        return
    manager = next((name for name in ([locked] if locked else ["pnpm", "yarn"]) if environment.has_command(name)), "")
    for command in commands if manager else ():
        match command.words:
            case ["cd" | "pushd", *_]:
                notes.append("`npm` is unchanged after a `cd`: that folder may have a lock file of its own")
                return
            case ["npm", "install" | "i"]:
                yield _Rewrite(command, 2, f"{manager} install")
            case ["npm", "install" | "i", *rest] if _are_familiar(rest, ("-D",)) and rest != ["-D"]:
                yield _Rewrite(command, 2, f"{manager} add")
            case ["npm", "test"]:
                yield _Rewrite(command, 1, manager)
            case ["npm", "run", script] if not script.startswith("-"):
                yield _Rewrite(command, 1, manager)


def _locked_manager(project: StrPath) -> str:
    """The package manager whose lock file is nearest, at or above `project`."""
    start = Path(os.path.abspath(project))
    folders = (start, *start.parents)
    return next((tool for folder in folders for name, tool in LOCK_FILES.items() if os.path.exists(folder / name)), "")
