"""Where a skill is, and where its knowledge lives."""

from __future__ import annotations

import os

from workbench.base.files import as_path, is_under
from workbench.base.text import digest, slug
from workbench.base.tuples import NamedTuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from pathlib import Path

# In a skill folder made by `wb views sync`. It is a copy, so its source stands for it.
SYNCED_COPY = ".wb-synced"
# In a repository: the stores of plugins' skills whose lessons its team keeps there.
TEAM_FOLDER = os.path.join(".agents", "lessons")


class Place(NamedTuple):
    """Where one skill is.

    `store` holds its runs and wiki: the skill's own `folder`, or one under `WB_HOME` when that is read-only or
    a plugin's. `rel` is the folder's path from its library `root`, with forward slashes. `shadowed` is true when
    an earlier library has the same id. `number` is its row in the index.

    In a git worktree, `store` is the skill's folder in the main checkout, so all worktrees have one memory.

    A private page is a place too, with no skill in it. Its `scope` is `me` or `project`, and its id `@` and that.
    """

    id: str
    folder: str
    store: str
    root: str
    rel: str
    plugin: str = ""
    shadowed: bool = False
    number: int = 0
    scope: str = ""

    @property
    def in_library(self) -> bool:
        """Whether its wiki and runs are in a library, where git and installers reach them, and not in wb's home."""
        return (self.store == self.folder and not self.scope) or self.in_worktree

    @property
    def link_base(self) -> str:
        """Where its wiki's links to its runs start: its path in the library, if that is where they are."""
        return self.rel if self.in_library else ""

    @property
    def in_worktree(self) -> bool:
        """A store in the home has a digest in its name, so it is never named as the skill is."""
        is_apart = self.store != self.folder and not self.plugin
        return is_apart and os.path.basename(self.store) == os.path.basename(self.folder)

    @property
    def is_whole_plugin(self) -> bool:
        """Whether its SKILL.md is at a plugin's root, whose folder is named for a version and not for the skill."""
        return bool(self.plugin) and self.folder == self.root

    def is_command(self, home: str) -> bool:
        """Whether it stands, in wb's `home`, for a custom command's file."""
        return is_under(self.root, os.path.join(home, "commands"))

    @property
    def in_team(self) -> bool:
        """Whether it is a plugin's skill whose store is in the project's repository."""
        return bool(self.plugin) and os.path.dirname(self.store).endswith(os.sep + TEAM_FOLDER)

    @property
    def in_main_checkout(self) -> Place:
        if not self.in_worktree:
            return self
        return self._replace(folder=self.store, root=self.store.removesuffix(os.sep + os.path.normpath(self.rel)))

    @property
    def desk(self) -> str:
        """Where its meta.md and evals are written. They are part of a branch, so in a worktree they stay there."""
        return self.folder if self.in_worktree else self.store

    @property
    def path(self) -> Path:
        return as_path(self.folder)

    @property
    def wiki(self) -> Path:
        return page_in(self.store, "wiki.md")

    @property
    def raw(self) -> Path:
        return as_path(self.store, "raw")

    @property
    def meta(self) -> Path:
        """The meta.md in force: the user's own, else the one that the skill ships with."""
        own = page_in(self.desk, "meta.md")
        return own if own.exists() else page_in(self.folder, "meta.md")

    @property
    def sources(self) -> tuple[str, ...]:
        """Every folder that knowledge is read from, the writable one last."""
        return (self.folder,) if self.store == self.folder else (self.folder, self.store)

    @property
    def category(self) -> str:
        return self.rel.rpartition("/")[0]


def page_in(folder: str, name: str) -> Path:
    """A skill's wiki.md or meta.md, in whatever letter case it was saved."""
    path = as_path(folder, name)
    if os.path.lexists(path) or not os.path.isdir(folder):
        return path
    return as_path(folder, next((found for found in os.listdir(folder) if found.lower() == name), name))


class Listing(NamedTuple):
    """What the search needs to know of one folder. `identity` is the same for every link to it."""

    identity: str
    is_skill: bool
    writable: bool
    children: list[str]


def list_folder(path: str) -> Listing:
    try:
        status = os.stat(path)
        with os.scandir(path) as found:
            entries = {entry.name: _is_folder(entry) for entry in found}
    except OSError:
        return Listing(path, False, False, [])
    if SYNCED_COPY in entries:
        return Listing(path, False, False, [])
    written_to = [path, os.path.join(path, "raw")] if entries.get("raw") else [path]
    return Listing(
        f"{status.st_dev}:{status.st_ino}" if status.st_ino else os.path.realpath(path),
        any(name.lower() == "skill.md" and not is_folder for name, is_folder in entries.items()),
        all(map(_is_writable, written_to)),
        sorted(name for name, is_folder in entries.items() if is_folder and _may_hold_skills(name)),
    )


def is_as_found(place: Place) -> bool:
    """Whether the skill is still there, and what it learns can still be written where it was."""
    listing = list_folder(place.folder)
    if place.in_worktree:
        return listing.is_skill and list_folder(place.store).is_skill
    return listing.is_skill and (listing.writable or not place.in_library)


def _is_writable(folder: str) -> bool:
    """The mode counts too, because the system lets root write anywhere."""
    return os.access(folder, os.W_OK) and bool(os.stat(folder).st_mode & 0o222)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    return os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()


def _may_hold_skills(name: str) -> bool:
    # .github/skills is where Copilot keeps a repository's skills. A name that is not UTF-8 cannot be an id.
    hidden = name.startswith(".") and name != ".github"
    is_text = name.isascii() or not any("\ud800" <= c <= "\udfff" for c in name)
    return is_text and not hidden and name not in ("raw", "node_modules", "__pycache__", "_graph")


def home_key(folder: str, plugin: str, skill_id: str) -> str:
    """The name under which `WB_HOME` keeps a skill's files. A plugin skill's is the same in every version."""
    identity = f"{plugin}/{skill_id}" if plugin else folder
    return f"{slug(os.path.basename(folder))}-{digest(identity, 10)}"


def real_source(place: Place) -> str:
    """An installer may point the skill's own folder elsewhere, but a library is the same by any path."""
    shelf, name = os.path.split(place.in_main_checkout.folder)
    return os.path.join(os.path.realpath(shelf), name)


def kept_name(place: Place) -> str:
    """The name of the folder in `WB_HOME/safety` that holds what wb remembers of a skill."""
    return home_key(real_source(place), "", place.id) if place.in_library else os.path.basename(place.store)
