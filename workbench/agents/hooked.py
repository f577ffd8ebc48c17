"""Whether wb's hooks, in any agent, already give a library's skills the whole loop."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from workbench import agents
from workbench.agents.hook_command import HookCommand, parse_command
from workbench.agents.libraries import agent_roots
from workbench.base.files import FileFault, is_inside


def hooks_see(folder: Path, cwd: Path, more_libraries: Sequence[str]) -> bool:
    """Hooks see the libraries that they were connected with, or else the usual ones. `folder` is in one that exists."""
    usual = [*(root.path for root in agent_roots(cwd)), *map(os.path.expanduser, more_libraries)]
    return any(is_inside(folder, library) for command in _commands(cwd) for library in command.libraries or usual)


def _commands(cwd: Path) -> Iterator[HookCommand]:
    for agent in agents.every():
        for scope in agent.scopes:
            with suppress(FileFault):
                yield from filter(None, map(parse_command, agent.hook_file(scope, cwd).commands().values()))
