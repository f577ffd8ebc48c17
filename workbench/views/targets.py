"""The folders that agents read: which libraries may fill one, and which ones have been filled."""

import json
import os
import shlex
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from workbench.agents.libraries import AGENT_FOLDERS, agent_roots, user_library
from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, is_inside, locked, plain, read_text, text_or_nothing, write_if_changed
from workbench.base.settings import Settings
from workbench.skills.roots import VIEW_SOURCES, Root


def recorded_sources(target: Path) -> list[str]:
    """The libraries that `target` was filled from, whether or not they are still there."""
    return [line for line in plain(text_or_nothing(target / VIEW_SOURCES)).splitlines() if line.strip()]


def choose_sources(roots: Sequence[Root], named: bool, target: Path, cwd: Path) -> list[str]:
    """The libraries to fill `target` from: those `named`, else the same as last time, else any that no agent reads."""
    recorded = recorded_sources(target)
    shelves = (root for root in roots if not root.label)  # The others are commands, and packages' own skills.
    sources = [root.path for root in shelves if not (recorded and Path(root.path).resolve() == target.resolve())]
    if not named:
        sources = recorded or [path for path in sources if not _reader_of(path, target, cwd)] or sources
    if not sources:
        raise WorkbenchError(f"there is no library to fill {target} from; name one with --library")
    for source in sources:
        if not os.path.isdir(source):
            raise WorkbenchError(f"{source}: the source of {target} is gone; name its new place with --library")
        if folder := _reader_of(source, target, cwd):
            raise WorkbenchError(_how_to_move(source, folder, target))
        if is_inside(target, source) and not _is_out_of_sight(target, source):
            raise WorkbenchError(f"{target}: lies among the skills of {source}; name the folder that the agent reads")
    return sources


def _reader_of(source: str, target: Path, cwd: Path) -> str:
    """The agent's folder through which all of `source` is already seen, if there is one."""
    known = [str(target), str(user_library()), *(root.path for root in agent_roots(cwd))]
    for path in (Path(source), Path(source).resolve()):
        known += [str(p) for p in (path, *path.parents) if p.name == "skills" and p.parent.name in AGENT_FOLDERS]
    return next((folder for folder in known if is_inside(source, folder)), "")


def _is_out_of_sight(target: Path, source: str) -> bool:
    """As an agent's own folder is in a repository of skills."""
    return any(part.startswith(".") for part in target.resolve().relative_to(Path(source).resolve()).parts)


def _how_to_move(source: str, folder: str, target: Path) -> str:
    free = (Path.home() / f"skill-library{f'-{n}' if n > 1 else ''}" for n in range(1, 1000))
    new = str(next(path for path in free if not os.path.lexists(path)))
    return (
        f"{source}: an agent already reads {'this folder' if folder == source else folder}, so a view would hide "
        "nothing. Move the library to where none does, then sync:\n"
        f"  {shlex.join(['mv', source, new])}\n"
        f"  {shlex.join(['wb', 'views', 'sync', str(target), '--library', new])}"
    )


def synced_targets(settings: Settings, roots: Sequence[Root]) -> list[Path]:
    """The folders that are filled from any of `roots`."""
    libraries = {os.path.realpath(root.path) for root in roots}
    targets = map(Path, filled_folders(settings))
    return [target for target in targets if libraries.intersection(map(os.path.realpath, recorded_sources(target)))]


def remember(target: Path, sources: Sequence[str], settings: Settings) -> None:
    """With no `sources`, forget it."""
    if (target / VIEW_SOURCES).is_symlink():
        raise FileFault(target / VIEW_SOURCES, "is a link, which sync did not make; remove it")
    if sources:
        write_if_changed(target / VIEW_SOURCES, "".join(f"{source}\n" for source in sources))
    else:
        (target / VIEW_SOURCES).unlink(missing_ok=True)
    with locked(settings.folder("locks") / "synced.lock"):
        known = sorted(path for path in {*filled_folders(settings), str(target)} if recorded_sources(Path(path)))
        write_if_changed(settings.home / "synced.json", json.dumps(known))


def filled_folders(settings: Settings) -> list[str]:
    with suppress(FileNotFoundError, FileFault, ValueError, TypeError):
        return [str(path) for path in json.loads(read_text(settings.home / "synced.json"))]
    return []
