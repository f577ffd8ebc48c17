"""Connecting to an agent: its hooks, the model for background work, and the skills that ship with wb."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench import agents
from workbench.agents.connections import Connected, forget, remember
from workbench.agents.hook_command import command_for
from workbench.agents.hook_file import Scope
from workbench.agents.protocol import Agent
from workbench.background.model import Compilers, pins
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import FileFault, is_inside, plain, shipped, text_or_nothing, write_atomic
from workbench.base.home import runs_as_plugin
from workbench.base.settings import load_settings, require_sound
from workbench.base.settings_file import change_settings
from workbench.base.text import digest
from workbench.capture.own_skill import STEERING_SKILL
from workbench.capture.queue import end_pauses
from workbench.index import Index
from workbench.notices.mailbox import withdraw_trouble
from workbench.skills.roots import project_root
from workbench.steering.migration import migrate_and_tell
from workbench.steering.upkeep import keep_all

# The digests of those skills' SKILL.md as earlier releases shipped it.
_SUPERSEDED = ("f63ec2f7fdce50ae",)


class Connection(NamedTuple):
    """`libraries` is empty when hooks follow the ones that the agent reads. An empty `model` is the agent's own."""

    settings_file: Path
    changed: bool
    command: str
    home: Path
    libraries: list[str]
    backend: str
    model: str
    daily_calls: int
    agent: str
    remarks: list[str]


def connect(
    index: Index, libraries: Sequence[str], scope: Scope, backend: str | None, model: str | None, agent_name: str
) -> Connection:
    agent = _agent_with(agent_name, scope)
    if reason := agent.refusal():
        raise WorkbenchError(reason)
    require_sound(index.settings.home)
    file, plugin = agent.hook_file(scope, index.cwd), agent.plugin(index.cwd)
    change_settings(index.settings.home, pins(index.settings, backend, model))
    settings = load_settings(index.settings.home)
    command = command_for(settings.home, libraries, agent.name)
    if plugin and runs_as_plugin() and not libraries and not file.commands():  # Its own hooks run this very wb.
        file, changed = plugin.hooks, settings != index.settings
    else:
        changed = file.install(command)
        remember(settings, Connected(agent.name, scope, str(index.cwd), str(file.path)))
    withdraw_trouble(settings.home, "consent", "model", "provider")
    end_pauses(settings)
    compilers = Compilers(settings)
    compiler = compilers.model_for(agent.provider(None), "hook") or compilers.pinned
    backend, model = (compiler.backend, compiler.name) if compiler else ("offline", "")
    where = (file.path, changed, str(command), settings.home, list(libraries))
    remarks = agent.after_connecting(settings, scope, index.cwd)
    if plugin and file is not plugin.hooks:
        remarks.append("wb's plugin is installed too. Its hooks stand aside for these, so nothing runs twice.")
    catch_up(index)
    return Connection(*where, backend, model, settings.daily_calls, agent.name, remarks)


def catch_up(index: Index) -> dict[str, list[str]]:
    """Bring the index and the safety copies up to date, as no hook has time to. Returns what is missing from which."""
    migrate_and_tell(index, [place.id for place in index.all_places()])
    index.refresh_all()
    return keep_all(index)


def disconnect(index: Index, scope: Scope, agent_name: str) -> list[Path]:
    """The files that had wb's hooks. A project may have several: shared and local, here and at its root."""
    agent = _agent_with(agent_name, scope)
    scopes = [one for one in agent.scopes if one == scope or (scope, one) == ("project", "local")]
    files = (agent.hook_file(one, folder) for one in scopes for folder in (index.cwd, project_root(index.cwd)))
    by_path = {file.path: file for file in files}
    changed = [path for path, file in by_path.items() if file.remove()]
    forget(index.settings, by_path)
    if not any(connected_scopes(agent, index.cwd)):
        agent.after_disconnecting(index.settings)
    return changed


def connected_scopes(agent: Agent, cwd: Path) -> Iterator[Scope]:
    for scope in agent.scopes:
        with suppress(FileFault):
            if agent.hook_file(scope, cwd).commands():
                yield scope


def _agent_with(name: str, scope: Scope) -> Agent:
    agent = agents.named(name)
    if scope not in agent.scopes:
        raise UsageError(f"{agent.title} has no {scope} settings; leave out --{scope}")
    return agent


def folder_for(name: str, index: Index, agent: Agent, scope: Scope) -> Path | None:
    """Where a shipped skill would be installed, or None if a skill already goes by its name.

    Every agent needs the steering skill, so a copy that this one cannot see does not count.
    """
    folder = agent.skills_home(scope, index.cwd) / name
    namesakes = index.find(name)
    if name == STEERING_SKILL:
        seen = [root.path for root in agent.skill_folders(index.cwd)]
        seen += [str(agent.skills_home(one, index.cwd)) for one in agent.scopes]
        namesakes = [place for place in namesakes if any(is_inside(place.folder, root) for root in seen)]
    is_taken = os.path.lexists(folder) or namesakes
    return folder if not is_taken and (shipped(name) / "SKILL.md").is_file() else None


def install_shipped(folder: Path) -> None:
    """It appears whole, and a rename cannot replace a folder that has anything in it."""
    draft = folder.with_name(f".{folder.name}.{os.urandom(4).hex()}")
    try:
        leave_out = shutil.ignore_patterns("raw", "__pycache__")
        shutil.copytree(shipped(folder.name), draft, ignore=leave_out, copy_function=shutil.copyfile)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def update_shipped(folder: Path) -> bool:
    """Replace a SKILL.md that is just as an earlier release installed it. One that the user has edited stays."""
    page = folder / "SKILL.md"
    if digest(plain(text_or_nothing(page)), 16) not in _SUPERSEDED or not os.access(folder, os.W_OK):
        return False
    write_atomic(page, (shipped(folder.name) / "SKILL.md").read_bytes())
    return True
