"""wb's hooks in Claude Code's settings files. Everything else in such a file is kept, and so is its style."""

import json
import os
import re
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, NamedTuple

from workbench.base.files import BOM, MIB, FileFault, newline_of, read_exact, write_atomic
from workbench.capture.open_run import READING_TOOLS, WRITING_TOOLS
from workbench.skills.roots import claude_home, project_root

Scope = Literal["user", "project", "local"]
SCOPES: tuple[Scope, ...] = ("user", "project", "local")
# Each event, and the tools that it is for.
EVENTS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "UserPromptExpansion": "",
    "PreToolUse": "Skill",
    "PostToolUse": "|".join(("Skill", "Bash", *READING_TOOLS, *WRITING_TOOLS)),
    "PostToolUseFailure": "",
    "SubagentStart": "",
    "SubagentStop": "",
    "Stop": "",
    "StopFailure": "",
    "SessionEnd": "",
}
TIMEOUT = 10
# Silent and successful even once wb is uninstalled. The comment is how wb knows its own.
_ENDING = " hook 2>/dev/null || true # skill-workbench"


class HookCommand(NamedTuple):
    """The hook's command line. It carries its home and libraries, since the client's environment may have others."""

    home: str
    libraries: tuple[str, ...]
    program: tuple[str, ...]

    def __str__(self) -> str:
        pins = f"WB_HOME={shlex.quote(self.home)} WB_LIBRARY={shlex.quote(os.pathsep.join(self.libraries))}"
        return f"{pins} PYTHONUTF8=1 {shlex.join(self.program)}{_ENDING}"


def command_for(home: Path, libraries: Sequence[str]) -> HookCommand:
    """The script starts sooner than `-m`. Another package may have installed a `wb`."""
    script = Path(sys.executable).with_name("wb")
    is_ours = script.is_file() and b"workbench.__main__" in script.read_bytes()
    program = (script.as_posix(),) if is_ours else (Path(sys.executable).as_posix(), "-P", "-m", "workbench")
    return HookCommand(str(home), tuple(libraries), program)


def parse_command(text: str) -> HookCommand | None:
    """None unless the text is just as wb writes it."""
    with suppress(ValueError):
        home, libraries, _, *program = shlex.split(text.removesuffix(_ENDING))
        named = filter(None, libraries.removeprefix("WB_LIBRARY=").split(os.pathsep))
        command = HookCommand(home.removeprefix("WB_HOME="), tuple(named), tuple(program))
        return command if program and str(command) == text else None
    return None


def settings_path(scope: Scope, cwd: Path) -> Path:
    if scope == "user":
        return claude_home() / "settings.json"
    return project_root(cwd) / ".claude" / ("settings.json" if scope == "project" else "settings.local.json")


class ClientSettings:
    """One settings file. One that is not as Claude Code would read it is refused."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self.text = read_exact(path, 8 * MIB)
        except FileNotFoundError:
            self.text = ""
        self.data = self._parse()

    def commands(self) -> dict[str, str]:
        """wb's command for each event that has one."""
        groups = ((event, group) for event, groups in self.data.get("hooks", {}).items() for group in _listed(groups))
        return {event: hook["command"] for event, group in groups for hook in _hooks(group) if _is_ours(hook)}

    def install(self, command: HookCommand) -> bool:
        """Says whether the file changed."""
        hooks = self.data.setdefault("hooks", {})
        hook = {"type": "command", "command": str(command), "timeout": TIMEOUT}
        for event in dict.fromkeys([*EVENTS, *self.commands()]):
            groups = hooks.get(event, [])
            ours = (
                [{**({"matcher": EVENTS[event]} if EVENTS[event] else {}), "hooks": [hook]}] if event in EVENTS else []
            )
            if [group for group in groups if any(map(_is_ours, _hooks(group)))] != ours:
                hooks[event] = _without_ours(groups) + ours
        return self._save()

    def remove(self) -> bool:
        """Take wb's hooks out, with whatever held nothing else. Says whether there were any."""
        events = self.commands()
        for event in events:
            self.data["hooks"][event] = _without_ours(self.data["hooks"][event])
            if not self.data["hooks"][event]:
                del self.data["hooks"][event]
        if events and not self.data["hooks"]:
            del self.data["hooks"]
        return self._save()

    def _parse(self) -> dict[str, Any]:
        try:
            data = json.loads(self.text.removeprefix(BOM).rstrip() or "{}")
        except (ValueError, RecursionError) as error:
            raise FileFault(self.path, f"is not valid JSON ({error}); mend it and try again") from None
        hooks = data.get("hooks", {}) if isinstance(data, dict) else None
        if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in EVENTS):
            raise FileFault(
                self.path, 'must be an object whose "hooks" has a list for each event; mend it and try again'
            )
        return dict(data)

    def _save(self) -> bool:
        if self.data == self._parse():
            return False
        indent = re.search(r'\n([ \t]+)"', self.text)
        text = json.dumps(self.data, ensure_ascii=False, indent=indent[1] if indent else 2)
        text += "\n" * (not self.text or self.text.endswith("\n"))
        text = BOM * self.text.startswith(BOM) + text.replace("\n", newline_of(self.text))
        write_atomic(self.path, text.encode("utf-8", "backslashreplace"))
        return True


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _hooks(group: Any) -> list[Any]:
    return _listed(group.get("hooks")) if isinstance(group, dict) else []


def _is_ours(hook: Any) -> bool:
    return isinstance(hook, dict) and str(hook.get("command")).endswith(_ENDING)


def _without_ours(groups: list[Any]) -> list[Any]:
    left = []
    for group in groups:
        others = [hook for hook in _hooks(group) if not _is_ours(hook)]
        if others == _hooks(group):
            left.append(group)
        elif others:
            left.append(group | {"hooks": others})
    return left
