"""Runs wb for the Claude Code plugin: `launch.py DATA ARGUMENT...`, or `launch.py DATA --plugin-hook MOMENT`.

wb lives in an environment of its own in the plugin's DATA folder, which `installing.py` builds. Until then any Python
from 3.8 runs this, with only its standard library. Every hook passes through, so it imports next to nothing.
"""

import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
MARK = b"# skill-workbench"


def main(data: str, arguments: "list[str]") -> int:
    if arguments == ["--plugin-install"]:
        _installation(data).install()
        return 0
    is_hook, moment = arguments[:1] == ["--plugin-hook"], arguments[-1:]
    program = _connected_program(is_hook)
    wb = _installed(data)
    if program and not is_hook:  # This `wb` must not hide the user's own.
        import subprocess

        return subprocess.call([*program, *arguments])
    if not wb and not is_hook:
        return int(_installation(data).run_when_ready(arguments))
    is_outdated = wb and moment == ["start"] and _bytes(data, "ready") != _version()
    if is_outdated or (not wb and not program and moment != ["other"]):
        notice = _installation(data).attend(moment[0], is_working=bool(wb))
        if notice and not program:
            # A hook has one reply. What wb would have said is kept for the first prompt.
            print(notice)
            return 0
    if program or not wb:
        return 0
    sys.argv = ["wb", "hook"] if is_hook else ["wb", *arguments]
    return int(wb())


def _installed(data: str):
    """wb's `main`, if this is the plugin's own Python and wb is whole in it."""
    if not os.path.exists(os.path.join(sys.prefix, "wb-plugin")) or not os.path.exists(os.path.join(data, "ready")):
        return None
    try:
        from workbench.__main__ import main as wb
    except Exception:
        return None
    return wb


def _installation(data: str):
    sys.dont_write_bytecode = True
    sys.path.insert(0, HERE)
    from installing import Installation

    sys.path.remove(HERE)
    sys.dont_write_bytecode = False
    return Installation(data, _version())


def _version() -> bytes:
    """An update comes in a new folder, unless the marketplace is a folder on this machine."""
    root = os.path.dirname(HERE)
    return b"\n".join([os.fsencode(root), _bytes(root, ".claude-plugin/plugin.json"), _bytes(root, "pyproject.toml")])


def _bytes(*path: str) -> bytes:
    try:
        with open(os.path.join(*path), "rb") as file:
            return file.read()
    except OSError:
        return b""


def _connected_program(is_hook: bool) -> "list[str]":
    """The wb that `wb connect` has put in Claude Code's settings. While it is there, the plugin stands aside.

    A project's settings come with a clone, so a program that they name is never run from here.
    """
    paths = [os.path.join(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude"), "settings.json")]
    if is_hook and (folder := os.environ.get("CLAUDE_PROJECT_DIR")):
        paths += [os.path.join(folder, ".claude", name) for name in ("settings.json", "settings.local.json")]
        while not os.path.exists(os.path.join(folder, ".git")) and folder != os.path.dirname(folder):
            folder = os.path.dirname(folder)
        paths.append(os.path.join(folder, ".claude", "settings.local.json"))
    for path in paths:
        try:
            if MARK in (text := _bytes(path)) and (program := _program_in(text)):
                return program
        except (ValueError, LookupError, TypeError, AttributeError):
            continue  # Claude Code passes over such a file too.
    return []


def _program_in(settings: bytes) -> "list[str]":
    import json
    import shlex

    for entry in json.loads(settings)["hooks"]["UserPromptSubmit"]:
        for command in (hook.get("command", "") for hook in entry.get("hooks", [])):
            if command.endswith(MARK.decode()):
                words = shlex.split(command.rpartition(" PYTHONUTF8=1 ")[2])
                return words[: words.index("hook")] if os.path.isfile(words[0]) else []
    return []


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
