"""OpenCode's hooks are JavaScript, so wb installs a plugin that runs its hook command."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.agents.hook_command import TIMEOUT, HookCommand
from workbench.agents.hook_file import Scope
from workbench.agents.opencode import AGENT
from workbench.agents.opencode.payloads import HOOKS, SKILL
from workbench.base.checks import Check
from workbench.base.files import FileFault, read_text, write_atomic

# The line of `plugin.js` that takes the command.
_SETTING = "const HOOK = "


class PluginFile:
    """A `HookFile` that is wb's alone."""

    events = HOOKS

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.text = read_text(path)
        except FileNotFoundError:
            self.text = ""
        self.command = _command_in(self.text)
        if self.text and not self.command:
            raise FileFault(path, "is not the plugin that wb wrote; move it away and try again")

    def commands(self) -> dict[str, str]:
        return {event: str(self.command._replace(event=event)) for event in HOOKS} if self.command else {}

    def install(self, command: HookCommand) -> bool:
        if self.text == (text := _plugin_for(command)):
            return False
        write_atomic(self.path, text)
        return True

    def remove(self) -> bool:
        if self.command:
            self.path.unlink()
        return bool(self.command)


def hook_file(scope: Scope, cwd: Path) -> PluginFile:
    return PluginFile(AGENT.settings_folder(scope, cwd) / "plugins" / "skill-workbench.js")


def rehearsal(conversation: str, cwd: Path, skill: str, folder: str) -> list[tuple[str, dict[str, Any]]]:
    common = {"sessionID": conversation, "cwd": str(cwd)}
    return [
        ("message", {**common, "parts": [{"type": "text", "text": "Is it working?"}]}),
        ("tool", {**common, "part": {"tool": SKILL, "state": {"input": {"name": skill}}}}),
    ]


def checks(cwd: Path) -> Iterator[Check]:
    for scope in AGENT.scopes:
        with suppress(FileFault):
            plugin = hook_file(scope, cwd)
            if plugin.command and plugin.text != _plugin_for(plugin.command):
                fix = "run `wb connect --agent opencode" + (" --project`" if scope == "project" else "`")
                yield Check("hooks", "problem", f"{plugin.path}: is out of date, or was changed by hand", fix)


def _plugin_for(command: HookCommand) -> str:
    hook = {
        "words": [*command.program, "hook", "--agent", AGENT.name],
        "environment": command.variables,
        "seconds": TIMEOUT,
    }
    return read_text(Path(__file__).with_name("plugin.js")).replace(f"{_SETTING}null", _SETTING + json.dumps(hook))


def _command_in(plugin: str) -> HookCommand | None:
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        hook = json.JSONDecoder().raw_decode(plugin.partition(_SETTING)[2])[0]
        words, environment = hook["words"], hook["environment"]
        libraries = tuple(filter(None, environment["WB_LIBRARY"].split(os.pathsep)))
        return HookCommand(environment["WB_HOME"], libraries, tuple(words[: words.index("hook")]), AGENT.name)
    return None
