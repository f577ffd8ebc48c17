"""Which projects a bare name could mean. Format 1 knew a project only by the name of its folder."""

import json
import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from workbench.base.files import FileFault, write_atomic
from workbench.base.repository import remote_url, repository_at, small_file
from workbench.base.settings import Settings
from workbench.base.text import one_line
from workbench.skills.locate import Place
from workbench.skills.roots import project_name, project_root
from workbench.store.projects import (
    Checkout,
    Project,
    checkout_at,
    checkouts,
    home_project,
    key_of,
    names_of,
    project_with,
)

_DEPTH, _MOST_FOLDERS = 4, 3000
_NO_PROJECTS = ("node_modules", "Library", "AppData", "Applications", "Pictures", "Music", "Movies", "venv")


def name_of(checkout: Checkout) -> str:
    return one_line(os.path.basename(checkout.path))


def namesakes(name: str, settings: Settings) -> dict[str, list[str]]:
    """The folders of this name on this machine, by the key of their project. The first call for a name looks about."""
    searched = settings.home / "checkouts" / f"{key_of('name', name)}.searched"
    known = [checkout for checkout in checkouts(settings) if name_of(checkout) == name]
    if not searched.exists():
        folders = [*_in_conversations(name, settings), *_at_home(name), *(f for c in known for f in _cousins(c.path))]
        known += [checkout_at(folder, settings) for folder in dict.fromkeys(folders)]
        with suppress(FileFault):
            if known:
                write_atomic(searched, "", durable=False)
    found: dict[str, list[str]] = {}
    for path, key in {checkout.path: checkout.key for checkout in known if name_of(checkout) == name}.items():
        found.setdefault(project_with(key, name, settings).key, []).append(path)
    return found


def project_called(name: str, settings: Settings) -> Project:
    """The one project that has this name. If none or several have, a page of the name's own, which is served nowhere
    until its lessons are claimed."""
    keys = list(namesakes(name, settings))
    return project_with(keys[0] if len(keys) == 1 else key_of("name", name), name, settings)


def names_meaning(key: str, names: list[str], settings: Settings) -> list[str]:
    """Those of these names that can only mean this project."""
    named = [checkout for checkout in checkouts(settings) if name_of(checkout) in names]
    own = {name_of(checkout) for checkout in named if project_with(checkout.key, "", settings).key == key}
    return [name for name in sorted(own) if project_called(name, settings).key == key]


def is_own_name(name: str, place: Place, settings: Settings) -> bool:
    """Whether, in this skill's wiki, `name` means the repository that the skill lives in.

    Such a skill is run nowhere else, so other projects of the name do not matter. A teammate's folder may be named
    otherwise than ours, and then most likely as the remote is.
    """
    if not (key := home_project(place, settings)):
        return False
    repository = repository_at(str(project_root(place.folder)))
    address = remote_url(repository).replace(":", "/").rstrip("/") if repository else ""
    return os.path.basename(address).removesuffix(".git") == name or name in names_of(key, settings)


def _in_conversations(name: str, settings: Settings) -> Iterator[str]:
    """Where the conversations of the last weeks took place."""
    for file in (settings.home / "sessions").rglob("*.json"):
        with suppress(ValueError, LookupError, TypeError):
            folders = [draft["cwd"] for draft in json.loads(small_file(str(file)))["drafts"]]
            yield from (folder for folder in folders if os.path.isdir(folder) and project_name(folder) == name)


def _at_home(name: str) -> Iterator[str]:
    """Repositories a few levels down in the user's home folder, nearest first."""
    waiting = deque([(str(Path.home()), 0)])
    for _ in range(_MOST_FOLDERS):
        if not waiting:
            return
        parent, depth = waiting.popleft()
        for folder in _subfolders(parent):
            if os.path.exists(os.path.join(folder, ".git")):
                yield from [folder] if os.path.basename(folder) == name else []
            elif depth + 1 < _DEPTH:
                waiting.append((folder, depth + 1))


def _cousins(path: str) -> Iterator[str]:
    """`clients/globex/backend` for `clients/acme/backend`, unless that would mean looking through the whole machine."""
    shelf, name = os.path.dirname(os.path.dirname(path)), os.path.basename(path)
    if Path(shelf) not in Path.home().parent.parents:
        for folder in (os.path.join(parent, name) for parent in _subfolders(shelf)[:_MOST_FOLDERS]):
            if os.access(folder, os.W_OK) and os.path.isdir(folder) and project_name(folder) == name:
                yield folder


def _subfolders(parent: str) -> list[str]:
    with suppress(OSError), os.scandir(parent) as entries:
        visible = (entry for entry in entries if not entry.name.startswith(".") and entry.name not in _NO_PROJECTS)
        return sorted(entry.path for entry in visible if entry.is_dir(follow_symlinks=False))
    return []
