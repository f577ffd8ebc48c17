"""Where Claude Code keeps its settings, skills and plugins."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from workbench.base.files import FileFault, is_inside, read_text
from workbench.skills.roots import Root, folders_upward, project_root


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def settings_path(scope: str, cwd: Path) -> Path:
    if scope == "user":
        return claude_home() / "settings.json"
    return project_root(cwd) / ".claude" / ("settings.json" if scope == "project" else "settings.local.json")


def skill_folders(cwd: Path) -> list[Root]:
    homes = (claude_home(), *(folder / ".claude" for folder in folders_upward(cwd)))
    return [*(Root(str(home / "skills")) for home in homes), *_plugin_roots(cwd)]


def plugin_of(skill_folder: Path) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads((skill_folder.parent.parent / ".claude-plugin" / "plugin.json").read_bytes())["name"])
    return ""


def _plugin_roots(cwd: Path) -> Iterator[Root]:
    try:
        plugins = json.loads(read_text(claude_home() / "plugins" / "installed_plugins.json"))["plugins"]
        installs = [
            (name, install["installPath"])
            for name, entries in plugins.items()
            for install in entries
            if is_inside(cwd, install.get("projectPath") or cwd)
        ]
    except (FileNotFoundError, FileFault, ValueError, LookupError, TypeError, AttributeError):
        return  # The file is Claude Code's. Without it there are no plugins, and the other libraries still work.
    for name, path in installs:
        skills = os.path.join(path, "skills")
        yield Root(skills if os.path.isdir(skills) else path, name)
