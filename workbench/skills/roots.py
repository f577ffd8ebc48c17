"""Folders of skills, and which project the user is in."""

from __future__ import annotations

import os
import stat
from collections.abc import Sequence
from contextlib import suppress

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, StrPath, as_path, read_text
from workbench.base.tuples import NamedTuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

# In a folder filled by `wb views sync`: the libraries that it was filled from, one absolute path a line.
VIEW_SOURCES = ".wb-sources"
# In `Root.only`: every folder directly inside, and the library's own folder.
CHILDREN, ITSELF = "*", "."


class Root(NamedTuple):
    """One library. `plugin` is `name@marketplace` when a plugin owns it.

    `label` goes before the id of a skill whose name an earlier library has taken, so that it is not shadowed.
    `only` names the folders in it that count, between slashes; without it, skills are looked for at any depth.
    """

    path: str
    plugin: str = ""
    label: str = ""
    only: str = ""

    def takes(self, rel: str) -> bool:
        """Whether a skill at this path inside it counts."""
        names = self.only.split("/")
        is_child = bool(rel) and "/" not in rel
        return not self.only or (rel or ITSELF) in names or (is_child and CHILDREN in names)


def plugin_name(plugin: str) -> str:
    """Without its marketplace, as it stands before the names of its skills."""
    return plugin.partition("@")[0]


def project_top(cwd: StrPath) -> str:
    """The git root above `cwd`, or `cwd` itself outside git."""
    return _up_to_git(cwd)[0] or os.path.abspath(cwd)


def project_root(cwd: StrPath) -> Path:
    return as_path(project_top(cwd))


def _holds_repository(folder: str) -> bool:
    """Not a folder such as /tmp, in which anyone can make a `.git`, and an agent's sandbox does."""
    return os.path.exists(os.path.join(folder, ".git")) and not os.stat(folder).st_mode & stat.S_ISVTX


def _up_to_git(cwd: StrPath) -> tuple[str, list[str]]:
    """The git root above `cwd`, if any, and the folders from `cwd` up to it, or else up to the top.

    The home folder is left out. Kept in git, it holds dotfiles, and does not make one project of all under it.
    """
    folder, home = os.path.abspath(cwd), os.path.normcase(os.path.normpath(os.path.expanduser("~")))
    passed = []
    while True:
        if os.path.normcase(folder) != home:
            passed.append(folder)
            if _holds_repository(folder):
                return folder, passed
        if os.path.dirname(folder) == folder:
            return "", passed
        folder = os.path.dirname(folder)


def main_checkout(cwd: StrPath) -> str:
    """The project's folder. A git worktree belongs to the project that it was made from."""
    root = project_top(cwd)
    with suppress(FileNotFoundError, FileFault):
        pointer = read_text(os.path.join(root, ".git"))
        main, is_worktree, _ = pointer.removeprefix("gitdir: ").partition("/.git/worktrees/")
        if is_worktree:
            return os.path.normpath(os.path.join(root, main))
    return root


def project_name(cwd: StrPath) -> str:
    return os.path.basename(main_checkout(cwd))


def named_in_environment() -> tuple[str, ...]:
    return tuple(filter(None, os.environ.get("WB_LIBRARY", "").split(os.pathsep)))


def folders_upward(cwd: StrPath) -> list[str]:
    """`cwd` and its parents, up to the repository's root, without the home folder: where a project's skills may be."""
    top, passed = _up_to_git(cwd)
    is_home_in_git = not top and os.path.exists(os.path.join(cwd, ".git"))
    return [] if is_home_in_git else passed


def named_roots(named: Sequence[StrPath | Root]) -> list[Root]:
    """These libraries, each after those that it was filled from."""
    roots = [root if isinstance(root, Root) else _named_root(root) for root in named]
    return list(dict.fromkeys(source for root in roots for source in (*view_sources(root), root)))


def _named_root(name: StrPath) -> Root:
    path = os.path.abspath(os.path.expanduser(name))
    if not os.path.isdir(path):
        raise WorkbenchError(f"{path}: no such folder; name a folder that holds skills")
    _, cached, rest = path.replace(os.sep, "/").partition("/plugins/cache/")
    parts = rest.split("/")
    return Root(path, f"{parts[1]}@{parts[0]}" if cached and len(parts) > 2 else "")


def view_sources(root: Root) -> list[Root]:
    try:
        lines = read_text(os.path.join(root.path, VIEW_SOURCES)).splitlines()
    except (FileNotFoundError, FileFault):
        return []
    from workbench.skills.repositories import trusted_sources

    return [Root(line) for line in trusted_sources(root.path, lines) if os.path.isdir(line)]
