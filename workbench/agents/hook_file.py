"""wb's hooks in an agent's settings file. Everything else in such a file is kept, and so is its style."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from workbench.agents.hook_command import ENDING, TIMEOUT, HookCommand
from workbench.base.checks import Check
from workbench.base.files import BOM, MIB, FileFault, newline_of, read_exact, write_atomic

Scope = Literal["user", "project", "local"]


class HookFile(Protocol):
    """Where one agent keeps its hooks, for one scope."""

    @property
    def path(self) -> Path: ...

    @property
    def events(self) -> Collection[str]:
        """Those that wb needs."""

    def commands(self) -> dict[str, str]:
        """wb's command for each event that has one."""

    def install(self, command: HookCommand) -> bool:
        """Says whether the file changed."""

    def remove(self) -> bool:
        """Take wb's hooks out, with whatever held nothing else. Says whether there were any."""


class OwnPlugin(NamedTuple):
    """wb as an agent's plugin. The agent runs its `hooks` with `variables` set, and `removal` uninstalls it."""

    hooks: HookFile
    variables: dict[str, str]
    is_ready: bool
    trouble: Check | None
    removal: str


class JsonHooks:
    """A `HookFile` of the form `{"hooks": {EVENT: [ENTRY]}}`, where an entry is a hook or a group of `hooks`.

    `events` has the tools that each event is for, or nothing for all. A file of another form is refused.
    """

    def __init__(self, path: Path, events: dict[str, str]) -> None:
        self.path, self.events = path, events
        try:
            self.text = read_exact(path, 8 * MIB)
        except FileNotFoundError:
            self.text = ""
        self.data = self._parse()

    def entry(self, event: str, command: HookCommand) -> dict[str, Any]:
        """What wb adds to this event's list. An agent whose entries differ overrides it."""
        matcher = {"matcher": self.events[event]} if self.events[event] else {}
        return matcher | {"hooks": [{"type": "command", "command": str(command), "timeout": TIMEOUT}]}

    def commands(self) -> dict[str, str]:
        entries = ((event, entry) for event, listed in self.data.get("hooks", {}).items() for entry in _listed(listed))
        return {event: ours for event, entry in entries for hook in _hooks(entry) if (ours := _our_command(hook))}

    def install(self, command: HookCommand) -> bool:
        hooks = self.data.setdefault("hooks", {})
        for event in dict.fromkeys([*self.events, *self.commands()]):
            entries = hooks.get(event, [])
            ours = [self.entry(event, command)] if event in self.events else []
            if [entry for entry in entries if any(map(_our_command, _hooks(entry)))] != ours:
                hooks[event] = _without_ours(entries) + ours
                if not hooks[event]:
                    del hooks[event]
        return self._save()

    def remove(self) -> bool:
        events = self.commands()
        for event in events:
            self.data["hooks"][event] = _without_ours(self.data["hooks"][event])
            if not self.data["hooks"][event]:
                del self.data["hooks"][event]
        if events and not self.data["hooks"]:
            del self.data["hooks"]
        return self._save()

    def _json(self) -> str:
        """An agent that allows more than JSON takes that out."""
        return self.text

    def _parse(self) -> dict[str, Any]:
        try:
            data = json.loads(self._json().removeprefix(BOM).rstrip() or "{}")
        except (ValueError, RecursionError) as error:
            raise FileFault(self.path, f"is not valid JSON ({error}); mend it and try again") from None
        hooks = data.get("hooks", {}) if isinstance(data, dict) else None
        if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in self.events):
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


def _hooks(entry: Any) -> list[Any]:
    return _listed(entry.get("hooks", [entry])) if isinstance(entry, dict) else []


def _our_command(hook: Any) -> str:
    values = hook.values() if isinstance(hook, dict) else ()
    return next((value for value in values if isinstance(value, str) and value.endswith(ENDING)), "")


def _without_ours(entries: list[Any]) -> list[Any]:
    left = []
    for entry in entries:
        others = [hook for hook in _hooks(entry) if not _our_command(hook)]
        if others == _hooks(entry):
            left.append(entry)
        elif others:
            left.append(entry | {"hooks": others})
    return left
