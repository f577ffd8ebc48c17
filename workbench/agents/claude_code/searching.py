"""The search for scattered skills, which leaves what it finds in wb's home for `scattered.py` to read."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from workbench.agents.claude_code.folders import claude_home
from workbench.agents.claude_code.scattered import CommandLibrary, command_libraries, packages_file
from workbench.base.files import is_inside, write_if_changed
from workbench.base.home import make_folder
from workbench.base.stamps import identity
from workbench.skills.roots import project_root

MAX_DEPTH, MAX_FOLDERS = 5, 3_000
_NOT_PACKAGES = ("node_modules", "__pycache__", "venv", "target", "dist", "build", "raw")
# In a project's library of commands: the identity of the `.claude` folder that it stands for.
_OWNER_FILE = ".owner"


def search_from(cwd: str, home: str) -> None:
    """Nothing is written unless something has changed."""
    for commands in command_libraries(cwd, home):
        with suppress(OSError):
            _follow_move(commands)
            _link_all(commands, home)
            _note_owner(commands)
    with suppress(OSError):
        if packages := "\n".join(_packages(Path(cwd))):
            make_folder(home, "packages")
            write_if_changed(packages_file(cwd, home), packages)
        else:
            os.unlink(packages_file(cwd, home))


def _follow_move(commands: CommandLibrary) -> None:
    """A project that was moved or renamed takes over the library that its old path named."""
    library = Path(commands.root.path)
    if not commands.project_folder or library.exists() or not os.path.isdir(commands.sources[0]):
        return
    owner = identity(commands.project_folder)
    if not owner.partition(":")[2]:  # Without a time of birth, it may be another folder that got the same inode.
        return
    for noted in library.parent.glob(f"*/{_OWNER_FILE}"):
        # While its links still lead somewhere, it is another project's that links to the same folder.
        if noted.read_text("utf-8") == owner and not _has_live_links(noted.parent):
            noted.parent.rename(library)
            return


def _has_live_links(library: Path) -> bool:
    return any(link.is_symlink() and link.exists() for link in library.rglob("SKILL.md"))


def _note_owner(commands: CommandLibrary) -> None:
    """Every command comes here, so the slow half of an identity is looked up only when the inode is new."""
    noted = Path(commands.root.path, _OWNER_FILE)
    if not commands.project_folder or not noted.parent.is_dir():
        return
    if not (noted.exists() and noted.read_text("utf-8").startswith(f"{os.stat(commands.project_folder).st_ino}:")):
        write_if_changed(noted, identity(commands.project_folder))


def _link_all(commands: CommandLibrary, home: str) -> None:
    """What a deleted command has learned stays, for when it comes back."""
    library, wanted = Path(commands.root.path), {}
    for source in map(Path, commands.sources):
        top = source if source.is_dir() else source.parent
        for file in source.rglob("*.md") if source.is_dir() else [source]:
            if file.is_file() and _may_be_followed(file, top):
                wanted[library / file.relative_to(top).with_suffix("") / "SKILL.md"] = file
    for folder, children, files in os.walk(library):
        children[:] = [name for name in children if name != "raw"]
        link = Path(folder, "SKILL.md")
        if "SKILL.md" in files and link not in wanted and not _is_another_worktrees(link, commands):
            link.unlink()
    for link, file in wanted.items():
        if not (link.is_symlink() and link.readlink() == file):
            make_folder(home, os.path.relpath(link.parent, home))
            _link(link, file)


def _is_another_worktrees(link: Path, commands: CommandLibrary) -> bool:
    """All checkouts of a project share its library, and a conversation in another may be using this command."""
    if not (commands.project_folder and link.is_symlink() and link.is_file()):
        return False
    file = link.readlink()
    return file == file.resolve() and not file.is_relative_to(commands.sources[0])


def _may_be_followed(file: Path, top: Path) -> bool:
    """A repository's link is not followed out of it."""
    return top == Path(claude_home("commands")) or is_inside(file, project_root(top.parent.parent))


def _link(link: Path, file: Path) -> None:
    if link.is_symlink():
        link.unlink(missing_ok=True)
    try:
        link.symlink_to(file)
    except OSError:  # Windows lets few users make links.
        if not link.is_symlink():
            write_if_changed(link, file.read_text("utf-8", "replace"))


def _packages(cwd: Path) -> list[str]:
    """The client loads their skills once it touches a file there, unless git ignores the folder."""
    if not (project_root(cwd) / ".git").exists():
        return []
    found = [folder for folder in islice(_below(cwd), MAX_FOLDERS) if os.path.isdir(f"{folder}/.claude/skills")]
    names = sorted(Path(folder).relative_to(cwd).as_posix() for folder in found if folder.isprintable())
    return [name for name in names if not _is_ignored(cwd, name)]


def _below(top: Path) -> Iterator[str]:
    """The nearest first. Another repository's are not among them."""
    level = [str(top)]
    for _ in range(MAX_DEPTH):
        below = []
        for folder in (child for parent in level for child in _children(parent)):
            if not os.path.exists(f"{folder}/.git"):
                below.append(folder)
                yield folder
        level = below


def _children(folder: str) -> list[str]:
    with suppress(OSError), os.scandir(folder) as entries:
        folders = (entry for entry in entries if entry.is_dir(follow_symlinks=False))
        return sorted(entry.path for entry in folders if entry.name[0] != "." and entry.name not in _NOT_PACKAGES)
    return []


def _is_ignored(cwd: Path, name: str) -> bool:
    import subprocess

    with suppress(OSError, subprocess.TimeoutExpired):
        command = ["git", "-c", "core.fsmonitor=false", "check-ignore", "-q", "--", name]
        return subprocess.run(command, cwd=cwd, capture_output=True, timeout=5).returncode == 0
    return False
