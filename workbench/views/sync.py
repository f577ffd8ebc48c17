"""Filling the folder that an agent reads with the default view, compiled, and a way to the other skills."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault
from workbench.base.text import clip, count, fold
from workbench.index import Index
from workbench.skills.locate import list_folder
from workbench.skills.roots import Root
from workbench.skills.views import read_views
from workbench.views import discover_skill
from workbench.views.arrange import editing
from workbench.views.bundle import bundled_files
from workbench.views.copies import BytesOrFile, Copy, marked_folders
from workbench.views.levels import Head, compiled, heads
from workbench.views.listing import cost_in_listing
from workbench.views.targets import remember


class Synced(NamedTuple):
    """What a sync did to the folders in `target`, by name. `problems` are what it could not do, with the next step.

    `visible` skills are in the target, and `hidden` ones are reached through skill-discover.
    """

    target: Path
    sources: list[str]
    visible: list[str]
    hidden: list[str]
    added: list[str]
    updated: list[str]
    removed: list[str]
    problems: list[str]

    @property
    def changes(self) -> str:
        """Such as `2 added, 1 removed`; empty if there were none."""
        kinds = {"added": self.added, "updated": self.updated, "removed": self.removed}
        return ", ".join(f"{len(names):,} {kind}" for kind, names in kinds.items() if names)


def sync(index: Index, target: Path, read_by_agent: list[Root], room: int, dry_run: bool) -> Synced:
    """`index` holds the sources and nothing else. `room` is what the client's listing has for their skills."""
    with editing(str(target), index.settings):
        result = Synced(target, [root.path for root in index.roots], [], [], [], [], [], [])
        skills = {head.place.id: head for head in heads(index)}
        if discover_skill.NAME in skills:
            raise WorkbenchError(f"{skills[discover_skill.NAME].place.folder}: sync needs this name; rename the skill")
        wanted, subjects = _default_view(result, skills)
        _check_links(result, skills, wanted, read_by_agent)
        if not dry_run:
            remember(target, result.sources, index.settings)
        _remove_copies(result, {*wanted, discover_skill.NAME}, dry_run)
        for skill in wanted:
            try:
                if _fill(result, skill, _files(index, skills[skill], result), dry_run):
                    result.visible.append(skill)
            except (FileFault, OSError) as error:
                result.problems.append(f"{error}; {skill} was not synced")
        shown = set(result.visible)
        result.hidden.extend(skill for skill, head in skills.items() if head.listed and skill not in shown)
        hidden = [skills[skill] for skill in result.hidden]
        _fill(result, discover_skill.NAME, discover_skill.discover_files(hidden, subjects, result.sources), dry_run)
    if (listing := sum(cost_in_listing(skills[skill]) for skill in shown)) > room:
        result.problems.append(
            f"the default view takes {listing:,} columns of Claude Code's listing, which has {room:,} for it, so some "
            "skills will be listed without a description; run `wb views classify`, then sync again"
        )
    return result


def unsync(index: Index, target: Path, dry_run: bool) -> Synced:
    """Take out all that sync has put in."""
    result = Synced(target, [], [], [], [], [], [], [])
    with editing(str(target), index.settings):
        _remove_copies(result, set(), dry_run)
        if not dry_run:
            remember(target, [], index.settings)
    return result


def _default_view(result: Synced, skills: Mapping[str, Head]) -> tuple[list[str], list[str]]:
    """The skills to copy, and the descriptions of the views that stay behind."""
    wanted: dict[str, str] = {}
    subjects = []
    for source in result.sources:
        views = read_views(source)
        result.problems.extend(map(str, views.diagnostics))
        subjects += [clip(view.description, 120) for view in views.views if view.description and not view.default]
        for skill in views.visible(skill for skill, head in skills.items() if head.place.root == source):
            if skills[skill].unavailable:
                continue
            # An agent knows a skill by its folder's name alone, and some file systems ignore letter case.
            if "/" in skill or wanted.setdefault(fold(skill), skill) != skill:
                folder = skills[skill].place.folder
                result.problems.append(f"{folder}: stays hidden, since another skill has this name; rename one")
    return list(wanted.values()), subjects


def _check_links(result: Synced, skills: Mapping[str, Head], wanted: list[str], read_by_agent: list[Root]) -> None:
    """Installers often link each skill into the agent's folder, and no view can hide those."""
    paths = (os.path.join(root.path, name) for root in read_by_agent for name in list_folder(root.path).children)
    reached = {os.path.realpath(path): path for path in paths}
    if not reached:
        return
    links = {s: link for s, head in skills.items() if (link := reached.get(os.path.realpath(head.place.folder)))}
    if links and len(links) == len(skills):
        raise WorkbenchError(
            f"{result.sources[0]}: an agent already reads every skill here, as through {min(links.values())}, so a "
            "view would hide nothing; move the skills out of the agent's folder or delete its links, then sync again"
        )
    if exposed := sorted(links[skill] for skill in links.keys() - wanted):
        also = f" (and {count(len(exposed) - 1, 'other')})" if exposed[1:] else ""
        result.problems.append(f"{exposed[0]}{also}: shows the agent a skill that should be hidden; move or unlink it")


def _files(index: Index, head: Head, result: Synced) -> dict[str, BytesOrFile]:
    """SKILL.md comes last, so that an agent never finds a skill without its files."""
    text, diagnostics, _ = compiled(head, index)
    result.problems.extend(map(str, diagnostics))
    place = head.place
    # The skill's folder may itself be a link out of the library, so both bounds are tried.
    names = bundled_files(place.folder) | bundled_files(place.folder, within=place.root)
    return {**{name: place.path / name for name in names}, "SKILL.md": text.encode()}


def _fill(result: Synced, name: str, files: Mapping[str, BytesOrFile], dry_run: bool) -> bool:
    copy = Copy(result.target / name, dry_run)
    if not copy.is_ours:
        result.problems.append(f"{copy.folder}: was not made by sync, so it is left as it is; rename or remove it")
        return False
    if copy.fill(files):
        (result.updated if copy.existed else result.added).append(name)
    _report_left(result, copy, "put the change in the source, then delete it here")
    return True


def _remove_copies(result: Synced, keep: set[str], dry_run: bool) -> None:
    for folder in marked_folders(result.target):
        if folder.name not in keep and (copy := Copy(folder, dry_run)).is_ours:
            if copy.clear():
                result.removed.append(folder.name)
            _report_left(result, copy, "move it elsewhere or delete it")


def _report_left(result: Synced, copy: Copy, advice: str) -> None:
    result.problems.extend(
        f"{copy.folder / name}: is not as sync wrote it, so it stays; {advice}" for name in copy.left
    )
