"""Telling that a skill has started in an agent that has no event for it. Hooks load this."""

import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from workbench.agents.protocol import Agent

SKILL_FILE = "SKILL.md"
# Reading more at once is a look at what there is, not the start of any.
MAX_AT_ONCE = 3
_READERS = ("cat", "sed", "head", "nl", "bat", "less", "more", "awk", "type", "get-content", "gc")
# A header and the first character of what follows it. `nl` and `cat -n` put a number before each line.
_HEADER = r"(?m)^\ufeff?(?: *\d+\t)?---\s*\n((?:.*\n){1,200}?)(?: *\d+\t)?---[ \t\r]*$(?=\s*(\S)?)"
_NAME = r"""(?m)^(?: *\d+\t)?name:[ \t]*["']?(.+?)["']?(?:[ \t]+#.*)?[ \t\r]*$"""
_WRITES = r"\b(?:sed|perl)\s+(?:-\S+\s+)*(?:-[a-zA-Z]*i|--in-place)|\btee\s|\*\*\* (?:Add|Update) File: "
_PATH = r"""[^\s"'<>|;&]*SKILL\.md\b(?!\.)"""
_HEAD_SIZE = 8_000
_MAX_OUTPUT = 200_000


def skills_read(command: str, output: str, cwd: str) -> list[tuple[str, str]]:
    """The name and folder of each skill whose instructions a shell command printed.

    The command may have run in another folder than `cwd`, so a folder is given only if that skill is in it.
    """
    paths = list(_files_printed(command)) if SKILL_FILE in command else []
    if not 0 < len(paths) <= MAX_AT_ONCE:
        return []
    headers = re.finditer(_HEADER, output[:_MAX_OUTPUT])
    names = [name[1] for header in headers if header[2] and (name := re.search(_NAME, header[1]))]
    folders = (os.path.dirname(os.path.join(cwd, os.path.expanduser(os.path.expandvars(path)))) for path in paths)
    folder_of = {_declared_name(folder): folder for folder in folders}
    # Any further headers are examples within the instructions.
    names = [name for name in names if name in folder_of] if "" not in folder_of else names[: len(paths)]
    return [(name, folder_of.get(name, "")) for name in dict.fromkeys(names)]


def skill_files_written(command: str, cwd: str) -> tuple[str, ...]:
    """Each SKILL.md that a shell command redirects to, patches or edits in place. A path is cut at its last space."""
    paths = re.findall(rf""">\s*(?:["'][^"'\n]*\s|["'])?({_PATH})""", command)
    for part in re.split(r"&&|\n", command):
        if writing := re.search(_WRITES, part):
            paths += re.findall(_PATH, part[writing.end() :])[:1]
    return tuple(os.path.normpath(os.path.join(cwd, path)) for path in paths)


def skills_named(agent: "Agent", names: list[str], cwd: str) -> list[tuple[str, str]]:
    """Those of these words that name a skill in the agent's folders, each with its folder."""
    if not names:
        return []
    from workbench.agents.libraries import shared_roots

    here = os.path.abspath(cwd)
    roots = [root.path for root in (*agent.skill_folders(here), *shared_roots(here))]
    likely = (os.path.join(root, name) for root in reversed(roots) for name in names)
    found = {_declared_name(folder): folder for folder in likely}
    # A word in capitals is a variable, such as `$HOME`, and is not worth a search.
    if any(name not in found and not name.isupper() for name in names):
        found = {_declared_name(folder): folder for root in roots for folder in _skill_folders_under(root)} | found
    return [(name, found[name]) for name in dict.fromkeys(names) if name in found]


def _files_printed(command: str) -> "Iterator[str]":
    import shlex

    for part in re.split(r"&&|\|\||[;|\n]", command):
        try:
            program, *words = [word.strip("\"'") for word in shlex.split(part, posix=os.name == "posix")]
        except ValueError:
            continue
        if os.path.basename(program).lower() in _READERS:
            yield from (word for word in words if os.path.basename(word) == SKILL_FILE and "*" not in word)


def _declared_name(folder: str) -> str:
    """Nothing if the folder is not a skill."""
    path = os.path.join(folder, SKILL_FILE)
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            name = re.search(_NAME, file.read(_HEAD_SIZE))
    except OSError:
        return ""
    return name[1] if name else os.path.basename(folder)


def _skill_folders_under(folder: str, depth: int = 5) -> "Iterator[str]":
    if os.path.isfile(os.path.join(folder, SKILL_FILE)):
        yield folder
    elif depth and os.path.isdir(folder) and os.access(folder, os.R_OK):
        for name in os.listdir(folder):
            if not name.startswith(".") and name != "node_modules":
                yield from _skill_folders_under(os.path.join(folder, name), depth - 1)
