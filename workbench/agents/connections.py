"""Where wb has put its hooks, so that it notices when another tool wipes them from an agent's settings."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from workbench import agents
from workbench.base.errors import WorkbenchError
from workbench.base.files import is_inside, locked, write_atomic
from workbench.base.settings import Settings

if TYPE_CHECKING:
    from workbench.agents.hook_file import Scope

MARK = b"skill-workbench"


class Connected(NamedTuple):
    """The file at `path` was given hooks by a command run in `cwd`."""

    agent: str
    scope: "Scope"
    cwd: str
    path: str

    def line(self, *options: str) -> str:
        return connect_line(self.agent, self.scope, *options)


def connect_line(agent: str, scope: "Scope", *options: str) -> str:
    """The command that a user would type."""
    words = ["wb", "connect", *options]
    words += ["--agent", agent] if agent != agents.DEFAULT else []
    return " ".join(words if scope == "user" else [*words, f"--{scope}"])


def connections(settings: Settings) -> list[Connected]:
    with suppress(OSError, ValueError, TypeError):
        return [Connected(*fields) for fields in json.loads((settings.home / "connections.json").read_bytes())]
    return []


def record(settings: Settings, paths: list[Path], added: Connected | None = None) -> None:
    """Forget these files, and then remember one."""
    before = connections(settings)
    if (added and added not in before) or (not added and any(Path(one.path) in paths for one in before)):
        with locked(settings.folder("locks") / "connections.lock"):
            kept = [one for one in connections(settings) if Path(one.path) not in paths]
            write_atomic(settings.home / "connections.json", json.dumps([*kept, added] if added else kept))


def wiped(settings: Settings, cwd: Path) -> Iterator[Connected]:
    """Those that apply in `cwd` and have lost their hooks. Every command asks, so a look at the bytes comes first."""
    for one in connections(settings):
        with suppress(OSError), open(one.path, "rb") as file:
            if b"# " + MARK in file.read():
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
