"""Finding the skills in a set of libraries, giving each its id, and deciding where its knowledge lives."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

from workbench.base.errors import WorkbenchError
from workbench.base.repository import repository_at
from workbench.base.settings import Settings
from workbench.base.text import digest, slug
from workbench.base.tuples import NamedTuple
from workbench.skills.repositories import is_committed_link_out, repository_of
from workbench.skills.roots import Root, plugin_name, project_root, view_sources

MAX_DEPTH = 6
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

    @property
    def in_team(self) -> bool:
        """Whether it is a plugin's skill whose store is in the project's repository."""
        return bool(self.plugin) and os.path.dirname(self.store).endswith(os.sep + TEAM_FOLDER)

    @property
    def in_main_checkout(self) -> "Place":
        if not self.in_worktree:
            return self
        return self._replace(folder=self.store, root=self.store.removesuffix(os.sep + os.path.normpath(self.rel)))

    @property
    def desk(self) -> str:
        """Where its meta.md and evals are written. They are part of a branch, so in a worktree they stay there."""
        return self.folder if self.in_worktree else self.store

    @property
    def path(self) -> Path:
        return Path(self.folder)

    @property
    def wiki(self) -> Path:
        return page_in(self.store, "wiki.md")

    @property
    def raw(self) -> Path:
        return Path(self.store, "raw")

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
    path = Path(folder, name)
    if os.path.lexists(path) or not os.path.isdir(folder):
        return path
    return Path(folder, next((found for found in os.listdir(folder) if found.lower() == name), name))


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


def find_skills(
    roots: Sequence[Root],
    settings: Settings,
    look: Callable[[str, bool], Listing] | None = None,
    team: Mapping[str, str] | None = None,
) -> list[Place]:
    """Every skill, library by library. `look(folder, within_a_skill)` may answer from a cache.

    `team` has the stores that stand in for those of the same name in the home.
    """
    look = look or (lambda path, _: list_folder(path))
    seen: set[str] = set()
    taken: set[str] = set()
    places: list[Place] = []
    kept = settings.home / "knowledge"
    stores = set(os.listdir(kept)) if kept.is_dir() else set()
    # The agent runs the skills in a synced folder, so one of the user's own there wins over its sources'.
    outranked = {
        (source.path, name)
        for target in roots
        for source in view_sources(target)
        for name in look(target.path, False).children
        if look(os.path.join(target.path, name), False).is_skill
    }
    for root in roots:
        found = []
        for entry in _walk(root, look, seen):
            found.append(entry)
            if len(places) + len(found) > settings.max_skills:
                raise WorkbenchError(
                    f"{root.path}: holds more than the limit of {settings.max_skills:,} skills; "
                    "name a smaller folder, or raise `max_skills`"
                )
        names = Counter(os.path.basename(folder) for folder, _, _ in found)
        main = "" if root.plugin else main_library(root.path)
        for folder, rel, writable in sorted(found):
            name = os.path.basename(folder)
            skill_id = rel if rel and names[name] > 1 else name
            if root.plugin:
                plugin = plugin_name(root.plugin)
                name = name if rel else plugin  # A plugin's own folder is named after its version.
                skill_id = f"{plugin}:{skill_id if rel else plugin}"
            store = folder
            if root.plugin or not writable or stores:
                # A store stays in use once it exists, even if the folder becomes writable.
                key = home_key(name if root.plugin else folder, root.plugin, skill_id)
                store = str(kept / key) if root.plugin or not writable or key in stores else folder
                store = team.get(key, store) if team and root.plugin else store
            if main and rel and store == folder:
                twin = os.path.normpath(os.path.join(main, rel))
                listing = look(twin, True)
                store = twin if listing.is_skill and listing.writable else folder
            while root.label and skill_id in taken:
                skill_id = f"{root.label}/{skill_id}"
            shadowed = skill_id in taken or (root.path, skill_id) in outranked
            places.append(Place(skill_id, folder, store, root.path, rel, root.plugin, shadowed))
            if not shadowed:
                taken.add(skill_id)
    return places


def main_library(library: str) -> str:
    """For a library inside a git worktree, where the main checkout has it."""
    top = str(project_root(library))
    repository = repository_at(top)
    if not repository or repository.main == top:
        return ""
    return os.path.join(repository.main, os.path.relpath(library, top))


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


def _walk(library: Root, look: Callable[[str, bool], Listing], seen: set[str]) -> Iterator[tuple[str, str, bool]]:
    """Breadth first, so that of two links to one folder the nearer one names it."""
    root = library.path
    repository = repository_of(root)
    if repository and is_committed_link_out(os.path.dirname(root), repository):
        return
    level = [(root, "", False)]
    for _ in range(MAX_DEPTH + 1):
        if repository:
            level = [entry for entry in level if not _leads_out(entry[0], repository)]
        below: list[tuple[str, str, bool]] = []
        listed = [(*entry, look(entry[0], entry[2])) for entry in level]
        twice = {identity for identity, n in Counter(entry[3].identity for entry in listed).items() if n > 1}
        listed.sort(key=lambda entry: entry[3].identity in twice and os.path.islink(entry[0]))
        for folder, rel, within, listing in listed:
            if listing.identity in seen:
                continue
            seen.add(listing.identity)
            if listing.is_skill and library.takes(rel):
                yield folder, rel, listing.writable
            if not rel.endswith("-workspace"):
                within = within or listing.is_skill
                below += [(os.path.join(folder, c), f"{rel}/{c}" if rel else c, within) for c in listing.children]
        level = [entry for entry in below if library.takes(entry[1])]


def _leads_out(folder: str, repository: str) -> bool:
    return any(is_committed_link_out(path, repository) for path in (folder, os.path.join(folder, "SKILL.md")))
