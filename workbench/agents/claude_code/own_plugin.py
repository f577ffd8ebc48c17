"""wb itself as a plugin of Claude Code. The repository's `plugin` folder has the code that installs and starts it."""

import sys
from contextlib import suppress
from pathlib import Path

from workbench.agents.claude_code.folders import claude_home
from workbench.agents.claude_code.hooks import EVENTS
from workbench.agents.claude_code.plugins import OWN_NAME, enabled_plugins
from workbench.agents.hook_file import JsonHooks, OwnPlugin
from workbench.base.checks import Check
from workbench.base.files import FileFault, read_text
from workbench.base.home import PLUGIN_MARK, runs_as_plugin


def plugin(cwd: Path) -> OwnPlugin | None:
    with suppress(OSError, FileFault):
        if runs_as_plugin():
            return _at(Path(read_text(Path(sys.prefix, PLUGIN_MARK))), Path(sys.prefix).parent)
        for found in enabled_plugins(cwd):
            if found.name == OWN_NAME:
                return _at(Path(found.folder), Path(claude_home("plugins", "data", OWN_NAME.replace("@", "-"))))
    return None


def _at(root: Path, data: Path) -> OwnPlugin:
    variables = {"CLAUDE_PLUGIN_ROOT": str(root), "CLAUDE_PLUGIN_DATA": str(data)}
    hooks = JsonHooks(root / "plugin" / "hooks.json", EVENTS)
    return OwnPlugin(hooks, variables, (data / "ready").exists(), _trouble(data), f"/plugin uninstall {OWN_NAME}")


def _trouble(data: Path) -> Check | None:
    is_ready, log = (data / "ready").exists(), data / "install.log"
    if (data / "failed").exists():
        detail = f"the plugin could not be {'updated' if is_ready else 'set up'}: {read_text(data / 'failed')}"
        return Check("plugin", "warning" if is_ready else "problem", detail, f"see {log}; a new conversation retries")
    if not is_ready:
        return Check("plugin", "warning", "it is not set up yet", "start a conversation, and give it a minute")
    return None
