"""Connecting to Claude Code: its hooks, the model for background work, and the skill that builds skills."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.background.model import background_backend, find_backend
from workbench.base.files import FileFault, shipped
from workbench.base.settings import Settings, load_settings
from workbench.base.settings_file import change_settings
from workbench.capture.client_settings import SCOPES, ClientSettings, Scope, command_for, settings_path
from workbench.capture.queue import end_pauses
from workbench.index import Index
from workbench.models import choose_model, claude_cli

CREATOR = "skill-creator"


class Connection(NamedTuple):
    """`libraries` is empty when hooks follow the ones that the agent reads. `model` is empty for `offline`."""

    settings_file: Path
    changed: bool
    command: str
    home: Path
    libraries: list[str]
    backend: str
    model: str
    daily_calls: int


def connect(index: Index, libraries: Sequence[str], scope: Scope, backend: str | None, model: str | None) -> Connection:
    client = ClientSettings(settings_path(scope, index.cwd))
    settings = _pin(index.settings, backend, model)
    command = command_for(settings.home, libraries)
    changed = client.install(command)
    end_pauses(settings)
    backend = background_backend(settings)
    model = "" if backend == "offline" else settings.background_model
    where = (client.path, changed, str(command), settings.home, list(libraries))
    return Connection(*where, backend, model, settings.daily_calls)


def disconnect(cwd: Path, scope: Scope) -> list[Path]:
    """The files that had wb's hooks. A project has two."""
    scopes: tuple[Scope, ...] = ("project", "local") if scope == "project" else (scope,)
    clients = [ClientSettings(settings_path(one, cwd)) for one in scopes]
    return [client.path for client in clients if client.remove()]


def connected_scopes(cwd: Path) -> Iterator[Scope]:
    for scope in SCOPES:
        with suppress(FileFault):
            if ClientSettings(settings_path(scope, cwd)).commands():
                yield scope


def creator_folder(index: Index, scope: Scope) -> Path | None:
    """Where the skill would be installed, or None if any skill already goes by its name."""
    folder = settings_path(scope, index.cwd).with_name("skills") / CREATOR
    is_taken = os.path.lexists(folder) or index.find(CREATOR)
    return folder if not is_taken and (shipped(CREATOR) / "SKILL.md").is_file() else None


def install_creator(folder: Path) -> None:
    """It appears whole, and a rename cannot replace a folder that has anything in it."""
    draft = folder.with_name(f".{CREATOR}.{os.urandom(4).hex()}")
    try:
        leave_out = shutil.ignore_patterns("raw", "__pycache__")
        shutil.copytree(shipped(CREATOR), draft, ignore=leave_out, copy_function=shutil.copyfile)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _pin(settings: Settings, backend: str | None, model: str | None) -> Settings:
    """What was pinned before stays, so that connecting again never starts spending where the user chose not to."""
    if backend == "claude":  # Each of these raises if what was asked for is not set up.
        claude_cli.program()
    elif backend not in (None, "auto"):
        choose_model(settings, backend)
    backend = backend or settings.background_backend
    pins = {
        "background_backend": find_backend(settings) if backend in ("auto", "none") else backend,
        "background_model": model or settings.background_model or settings.model,
    }
    if pins["background_backend"] == "claude" and (program := shutil.which("claude")):
        pins["claude_folder"] = os.path.dirname(os.path.abspath(program))
    change_settings(settings.home, pins)
    return load_settings(settings.home)
