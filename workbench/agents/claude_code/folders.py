"""Where Claude Code keeps its settings, skills and plugins."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress

from workbench.base.files import MIB, FileFault, StrPath, read_text
from workbench.skills.roots import Root, folders_upward, project_top

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path
    from typing import Any


def claude_home(*parts: str) -> str:
    """The user's folder, or a path in it."""
    home = os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")
    return os.path.join(os.path.abspath(home), *parts)


def settings_path(scope: str, cwd: StrPath) -> str:
    """The client reads a project's shared settings only in the very folder where it starts."""
    if scope == "user":
        return claude_home("settings.json")
    if scope == "project":
        return os.path.join(cwd, ".claude", "settings.json")
    return os.path.join(project_top(cwd), ".claude", "settings.local.json")


def settings_files(cwd: StrPath) -> list[str]:
    """Those that the client reads when it starts in `cwd`, weakest first, without the managed ones."""
    paths = [settings_path(scope, cwd) for scope in ("user", "project", "local")]
    return list(dict.fromkeys([*paths, os.path.join(cwd, ".claude", "settings.local.json")]))


def managed_settings() -> list[str]:
    """The files in which an organisation sets its policy, weakest first."""
    usual = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
    folder = os.environ.get("CLAUDE_CODE_MANAGED_SETTINGS_PATH") or usual.get(sys.platform, "/etc/claude-code")
    paths, more = [os.path.join(folder, "managed-settings.json")], os.path.join(folder, "managed-settings.d")
    with suppress(OSError):
        paths += [os.path.join(more, name) for name in sorted(os.listdir(more)) if name.endswith(".json")]
    return paths


def read_json(path: StrPath) -> dict[str, Any]:
    """The file is the client's. If it is missing or damaged, wb goes on without it, as the client does."""
    with suppress(OSError, FileFault, ValueError, RecursionError):
        if isinstance(data := json.loads(read_text(path, 8 * MIB)), dict):
            return data
    return {}


def homes(cwd: StrPath) -> list[str]:
    """The folders that hold `skills`, `commands` and `agents`: the user's, and then the project's, nearest first."""
    return [claude_home(), *(os.path.join(folder, ".claude") for folder in folders_upward(cwd))]


def skill_folders(cwd: StrPath) -> list[Root]:
    from workbench.agents.claude_code.plugins import enabled_plugins

    of_plugins = (root for plugin in enabled_plugins(cwd) for root in plugin.skill_folders())
    return [*(Root(os.path.join(home, "skills")) for home in homes(cwd)), *of_plugins]


def plugin_of(skill_folder: Path) -> str:
    return str(read_json(skill_folder.parent.parent / ".claude-plugin" / "plugin.json").get("name", ""))
