"""The skills that a subagent's definition preloads. No event tells of them."""

import os
from collections.abc import Iterator
from contextlib import suppress

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

_BUILT_IN = ("", "general-purpose", "claude", "Explore", "Plan", "statusline-setup")
_MOST_READ = 64 << 10


def preloaded(kind: str, cwd: str) -> list[str]:
    """By the subagent's type, which is the `name` in its definition, after its plugin's if it has one."""
    if kind in _BUILT_IN:
        return []
    from workbench.base.files import plain
    from workbench.skills.header import read_header

    plugin, name = kind.partition(":")[0] if ":" in kind else "", kind.rpartition(":")[2]
    for file in _definitions(plugin, cwd):
        with suppress(OSError), open(file, encoding="utf-8-sig", errors="replace") as opened:
            text = opened.read(_MOST_READ)
            if name not in text and file.stem != name:
                continue
            header = read_header(plain(text)).data
            if header.get("name", file.stem) == name:
                listed = header.get("skills")
                names = listed.replace(",", " ").split() if isinstance(listed, str) else listed
                return [one for one in names if one and isinstance(one, str)] if isinstance(names, list) else []
    return []


def use_of(skill: str, subagent: str) -> str:
    """The `source` of a preloaded skill's run."""
    return f"{subagent}:{skill.rpartition(':')[2]}"


def _definitions(plugin: str, cwd: str) -> "Iterator[Path]":
    """Strongest first: unlike a skill, a project's subagent beats the user's."""
    from pathlib import Path

    from workbench.agents.claude_code.folders import homes
    from workbench.agents.claude_code.plugins import enabled_plugins

    here = os.path.abspath(cwd)
    user, *projects = homes(here)
    sources = [os.path.join(home, "agents") for home in (*projects, user)]
    if plugin:
        owners = (one for one in enabled_plugins(here) if one.name.partition("@")[0] == plugin)
        sources = [path for one in owners for path in one.paths("agents") or [one.path_to("agents")]]
    for source in map(Path, sources):
        yield from filter(Path.is_file, sorted(source.rglob("*.md")) if source.is_dir() else [source])
