"""Where Claude Code keeps its settings, skills and plugins."""

from __future__ import annotations

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from workbench.base.files import MIB, FileFault, read_text
from workbench.skills.roots import Root, folders_upward, project_root

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def settings_path(scope: str, cwd: Path) -> Path:
    """The client reads a project's shared settings only in the very folder where it starts."""
    if scope == "user":
        return claude_home() / "settings.json"
    return cwd / ".claude/settings.json" if scope == "project" else project_root(cwd) / ".claude/settings.local.json"


def settings_files(cwd: Path) -> list[Path]:
    """Those that the client reads when it starts in `cwd`, weakest first, without the managed ones."""
    paths = [settings_path(scope, cwd) for scope in ("user", "project", "local")]
    return list(dict.fromkeys([*paths, cwd / ".claude/settings.local.json"]))


def managed_settings() -> list[Path]:
    """The files in which an organisation sets its policy, weakest first."""
    usual = {"darwin": "/Library/Application Support/ClaudeCode", "win32": "C:/Program Files/ClaudeCode"}
    folder = Path(os.environ.get("CLAUDE_CODE_MANAGED_SETTINGS_PATH") or usual.get(sys.platform, "/etc/claude-code"))
    return [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))]


def read_json(path: Path) -> dict[str, Any]:
    """The file is the client's. If it is missing or damaged, wb goes on without it, as the client does."""
    with suppress(OSError, FileFault, ValueError, RecursionError):
        if isinstance(data := json.loads(read_text(path, 8 * MIB)), dict):
            return data
    return {}


def homes(cwd: Path) -> list[Path]:
    """The folders that hold `skills`, `commands` and `agents`: the user's, and then the project's, nearest first."""
    return [claude_home(), *(folder / ".claude" for folder in folders_upward(cwd))]


def skill_folders(cwd: Path) -> list[Root]:
    from workbench.agents.claude_code.plugins import enabled_plugins

    of_plugins = (root for plugin in enabled_plugins(cwd) for root in plugin.skill_folders())
    return [*(Root(str(home / "skills")) for home in homes(cwd)), *of_plugins]


def plugin_of(skill_folder: Path) -> str:
    return str(read_json(skill_folder.parent.parent / ".claude-plugin" / "plugin.json").get("name", ""))
