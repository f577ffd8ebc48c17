"""Finding the skills in a set of libraries, giving each its id, and deciding where its knowledge lives."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence

from workbench.base.errors import WorkbenchError
from workbench.base.repository import repository_at
from workbench.base.settings import Settings
from workbench.skills.locate import Listing, Place, home_key, list_folder
from workbench.skills.repositories import is_committed_link_out, repository_of
from workbench.skills.roots import Root, plugin_name, project_top, view_sources

MAX_DEPTH = 6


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
    top = project_top(library)
    repository = repository_at(top)
    if not repository or repository.main == top:
        return ""
    return os.path.join(repository.main, os.path.relpath(library, top))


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
