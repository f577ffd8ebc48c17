"""Where wb has put its hooks, so that it notices when another tool wipes them from an agent's settings."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from workbench import agents
from workbench.agents.protocol import Agent
from workbench.base.errors import WorkbenchError
from workbench.base.files import is_inside, locked, write_atomic
from workbench.base.settings import Settings
from workbench.base.tuples import NamedTuple

if TYPE_CHECKING:
    from workbench.agents.hook_file import Scope

# Every hook command has it.
_MARK = b"# skill-workbench"


class Connected(NamedTuple):
    """The file at `path` was given hooks by a command run in `cwd`."""

    agent: str
    scope: "Scope"
    cwd: str
    path: str

    def line(self, *options: str) -> str:
        return connect_line(agents.named(self.agent), self.scope, *options)


def connect_line(agent: Agent, scope: "Scope", *options: str) -> str:
    """The command that a user would type."""
    words = ["wb", "connect", *options]
    words += ["--agent", agent.name] if agent.name != agents.DEFAULT else []
    return " ".join(words if scope == "user" else [*words, f"--{scope}"])


def connections(settings: Settings) -> list[Connected]:
    with suppress(OSError, ValueError, TypeError):
        return [Connected(*fields) for fields in json.loads((settings.home / "connections.json").read_bytes())]
    return []


def remember(settings: Settings, added: Connected) -> None:
    if all(one.path != added.path for one in connections(settings)):
        _rewrite(settings, {added.path}, [added])


def remember_present(settings: Settings, cwd: Path) -> None:
    """Hooks that are there now, though wb has no record of them: 0.1.0 kept none."""
    for agent in agents.every():
        with suppress(WorkbenchError):
            if (file := agent.hook_file("user", cwd)).commands():
                remember(settings, Connected(agent.name, "user", str(cwd), str(file.path)))


def forget(settings: Settings, paths: Iterable[Path]) -> None:
    if gone := set(map(str, paths)) & {one.path for one in connections(settings)}:
        _rewrite(settings, gone, [])


def _rewrite(settings: Settings, without: set[str], added: list[Connected]) -> None:
    with locked(settings.folder("locks") / "connections.lock"):
        kept = [one for one in connections(settings) if one.path not in without]
        write_atomic(settings.home / "connections.json", json.dumps(kept + added))


def wiped(settings: Settings, cwd: Path) -> Iterator[Connected]:
    """Those that apply in `cwd` and have lost their hooks. Every command asks, so a look at the bytes comes first."""
    for one in connections(settings):
        with suppress(OSError), open(one.path, "rb") as file:
            if _MARK in file.read():
                continue
        if one.scope == "user" or (os.path.isdir(one.cwd) and is_inside(cwd, one.cwd)):
            with suppress(WorkbenchError):
                agent = agents.named(one.agent)
                hooks = agent.hook_file(one.scope, Path(one.cwd))
                if str(hooks.path) == one.path and not hooks.commands() and not agent.plugin(cwd):
                    yield one


def wiped_notice(one: Connected) -> tuple[str, str]:
    """What has happened, and the fix."""
    detail = f"{one.path}: wb's hooks are gone, so {agents.named(one.agent).title}'s skills have stopped learning"
    return detail, f"run `{one.line()}`, or `{one.line('--remove')}` if that was meant"
