"""The skills and custom commands that Claude Code would list for the user, in its order."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from workbench.agents.claude_code.folders import claude_home
from workbench.agents.claude_code.plugins import enabled_plugins
from workbench.agents.claude_code.settings import read_client_settings
from workbench.agents.claude_code.trial import CustomCommand, Installed
from workbench.skills.parse import skill_file
from workbench.skills.roots import Root, plugin_name, project_root


def switched_on(roots: Sequence[Root], cwd: Path) -> list[Root]:
    """Without the plugins that are installed but not enabled."""
    layers = read_client_settings(cwd)
    enabled = {plugin: on for layer in layers for plugin, on in layer.get("enabledPlugins", {}).items()}
    return [root for root in roots if not root.plugin or enabled.get(root.plugin)]


def installed_in(roots: Sequence[Root]) -> Iterator[Installed]:
    """The client looks one level down, and only for that exact file name."""
    for shelf, root in enumerate(roots):
        for folder in sorted(Path(root.path).iterdir()):
            if root.takes(folder.name) and skill_file(folder).name == "SKILL.md":
                yield Installed(folder, listed_name(folder, root.plugin), files=False, shelf=shelf)


def first_of_each(found: Sequence[Installed], limit: int) -> list[Installed]:
    """With their texts. Of two with one name, or two links to one folder, the client loads the first."""
    kept, seen = [], set[str]()
    for entry in found:
        identities = {entry.name, os.path.realpath(entry.folder)}
        if not identities & seen and (text := _text(skill_file(entry.folder), limit)) is not None:
            seen |= identities
            kept.append(entry._replace(text=text))
    return kept


def custom_commands(cwd: Path, limit: int) -> Iterator[CustomCommand]:
    """They take their share of the listing, and the model can call them in place of a skill."""
    homes = [(project_root(cwd) / ".claude", ""), (Path(claude_home()), "")]
    homes += [(Path(plugin.folder), plugin_name(plugin.name)) for plugin in enabled_plugins(cwd)]
    for home, plugin in homes:
        for path in sorted((home / "commands").rglob("*.md")):
            if (text := _text(path, limit)) is not None:
                yield CustomCommand(path.relative_to(home / "commands").as_posix(), text, plugin)


def _text(path: Path, limit: int) -> str | None:
    """As the client reads it, for which bytes that are not UTF-8 are no reason to leave a skill out."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(limit).decode("utf-8", "replace")
    return None


def listed_name(folder: Path, plugin: str) -> str:
    return f"{plugin_name(plugin)}:{folder.name}" if plugin else folder.name
