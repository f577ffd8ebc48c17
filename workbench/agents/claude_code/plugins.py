"""The plugins that Claude Code loads, and which of their files it takes for skills and commands."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator

from workbench.agents.claude_code.folders import claude_home, managed_settings, read_json, settings_files
from workbench.agents.protocol import part_of, parts_of, text_of
from workbench.base.files import StrPath, is_inside, is_under
from workbench.base.tuples import NamedTuple
from workbench.skills.roots import CHILDREN, ITSELF, Root, plugin_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

OWN_NAME = "wb@skill-workbench"


class Plugin(NamedTuple):
    """`name` is `plugin@marketplace`, and `entry` is what the marketplace says of it."""

    name: str
    folder: str
    entry: dict[str, Any]

    def paths(self, kind: str) -> list[str]:
        """Those that its manifest and its entry name for `skills`, `commands` or `agents`. None leads out of it."""
        values = (_manifest(self.folder, "plugin.json").get(kind), self.entry.get(kind))
        named = [one for value in values for one in (value if isinstance(value, list) else [value])]
        paths = (self.path_to(one) for one in named if isinstance(one, str) and "\0" not in one)
        return [path for path in paths if is_under(path, self.folder)]

    def path_to(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.folder, name))

    def skill_folders(self) -> Iterator[Root]:
        """Named paths add to `skills/`, unless the plugin is a whole marketplace that others share."""
        paths, usual = self.paths("skills"), self.path_to("skills")
        source = text_of(self.entry, "relativeSource") or text_of(self.entry, "source")
        if not (self.entry.get("skills") and source in (".", "./")):
            paths.insert(0, usual if paths or os.path.isdir(usual) else self.folder)
        taken: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            if not os.path.isfile(os.path.join(path, "SKILL.md")):
                taken[path] += [CHILDREN] if path != self.folder or path in self.paths("skills") else []
            elif path == self.folder:
                taken[path].append(ITSELF)
            else:
                taken[os.path.dirname(path)].append(os.path.basename(path))
        return (Root(path, self.name, only="/".join(names)) for path, names in taken.items() if names)


def enabled_plugins(cwd: StrPath) -> Iterator[Plugin]:
    """Where no settings speak of plugins at all, every installed one counts."""
    if not (installed := part_of(read_json(claude_home("plugins", "installed_plugins.json")), "plugins")):
        return
    layers = (part_of(read_json(path), "enabledPlugins") for path in (*settings_files(cwd), *managed_settings()))
    enabled = {name: is_on for layer in layers for name, is_on in layer.items()}
    for name, installs in installed.items():
        for install in parts_of(installs) if enabled.get(name, not enabled) else ():
            if (path := text_of(install, "installPath")) and is_inside(cwd, text_of(install, "projectPath") or cwd):
                yield Plugin(name, os.path.normpath(path), part_of(install, "entryDeclarations") or _entry(name, path))


def _manifest(folder: str, name: str) -> dict[str, Any]:
    return read_json(os.path.join(folder, ".claude-plugin", name))


def _entry(name: str, folder: str) -> dict[str, Any]:
    """Older clients keep no copy of it. It matters where the plugin is the marketplace, which then has it."""
    entries = parts_of(_manifest(folder, "marketplace.json").get("plugins"))
    return next((entry for entry in entries if entry.get("name") == plugin_name(name)), {})
