"""Which folders are libraries, in order of precedence, and which project the user is in."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, StrPath, is_inside, read_text

# In a folder filled by `wb views sync`: the libraries that it was filled from, one absolute path a line.
VIEW_SOURCES = ".wb-sources"


class Root(NamedTuple):
    """One library. `plugin` is `name@marketplace` when a plugin owns it."""

    path: str
    plugin: str = ""


def claude_home() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def project_root(cwd: StrPath) -> Path:
    """The git root above `cwd`, or `cwd` itself outside git."""
    start = Path(os.path.abspath(cwd))
    # A home folder kept in git holds dotfiles; it does not make one project of everything under it.
    home = Path.home()
    return next((p for p in (start, *start.parents) if p != home and os.path.exists(p / ".git")), start)


def project_name(cwd: StrPath) -> str:
    """The name of the project's folder. A git worktree belongs to the project that it was made from."""
    root = project_root(cwd)
    with suppress(FileNotFoundError, FileFault):
        main, is_worktree, _ = read_text(root / ".git").removeprefix("gitdir: ").partition("/.git/worktrees/")
        if is_worktree:
            return os.path.basename(os.path.normpath(root / main))
    return root.name


def named_in_environment() -> tuple[str, ...]:
    return tuple(filter(None, os.environ.get("WB_LIBRARY", "").split(os.pathsep)))


def choose_roots(named: Sequence[StrPath | Root], cwd: StrPath, more: Sequence[str] = ()) -> list[Root]:
    """The libraries given, else those in `WB_LIBRARY`, else the ones that agents read, and then `more`."""
    named = named or named_in_environment()
    roots = [root if isinstance(root, Root) else _named_root(root) for root in named]
    roots = roots or agent_roots(cwd) + [_named_root(p) for p in more if os.path.isdir(os.path.expanduser(p))]
    return list(dict.fromkeys(source for root in roots for source in (*view_sources(root), root)))


def agent_roots(cwd: StrPath) -> list[Root]:
    """The existing folders that Claude Code reads, in its order, and then `.agents/skills`."""
    here, top = Path(os.path.abspath(cwd)), project_root(cwd)
    upward = [here, *here.parents]
    if os.path.exists(top / ".git"):
        upward = upward[: upward.index(top) + 1]
    upward = [folder for folder in upward if folder != Path.home()]
    roots = [
        Root(str(claude_home() / "skills")),
        *(Root(str(folder / ".claude" / "skills")) for folder in upward),
        *_plugin_roots(here),
        *(Root(str(folder / ".agents" / "skills")) for folder in (*upward, Path.home())),
    ]
    return [root for root in roots if os.path.isdir(root.path)]


def _named_root(name: StrPath) -> Root:
    path = os.path.abspath(os.path.expanduser(name))
    if not os.path.isdir(path):
        raise WorkbenchError(f"{path}: no such folder; name a folder that holds skills")
    _, cached, rest = Path(path).as_posix().partition("/plugins/cache/")
    parts = rest.split("/")
    return Root(path, f"{parts[1]}@{parts[0]}" if cached and len(parts) > 2 else "")


def view_sources(root: Root) -> list[Root]:
    try:
        lines = read_text(os.path.join(root.path, VIEW_SOURCES)).splitlines()
    except (FileNotFoundError, FileFault):
        return []
    return [Root(line) for line in lines if os.path.isdir(line)]


def _plugin_roots(cwd: Path) -> Iterator[Root]:
    try:
        plugins = json.loads(read_text(claude_home() / "plugins" / "installed_plugins.json"))["plugins"]
        installs = [
            (name, install["installPath"])
            for name, entries in plugins.items()
            for install in entries
            if is_inside(cwd, install.get("projectPath") or cwd)
        ]
    except (FileNotFoundError, FileFault, ValueError, LookupError, TypeError, AttributeError):
        return  # The file is Claude Code's. Without it there are no plugins, and the other libraries still work.
    for name, path in installs:
        skills = os.path.join(path, "skills")
        yield Root(skills if os.path.isdir(skills) else path, name)
