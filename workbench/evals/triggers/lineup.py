"""The skill under test among its rivals, in the order in which the client lists them for the user.

Order matters, because a listing that is over its budget loses its last descriptions first.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

from workbench.agents.listing import listed_folders
from workbench.agents.trials import (
    CustomCommand,
    Installed,
    custom_commands,
    first_of_each,
    installed_in,
    listed_name,
    switched_on,
)
from workbench.base.errors import WorkbenchError
from workbench.base.files import plain, read_exact
from workbench.index import Index
from workbench.skills.header import read_header
from workbench.skills.locate import Place
from workbench.skills.parse import parse_skill, skill_file
from workbench.skills.records import Skill
from workbench.skills.roots import Root, named_roots


class Lineup(NamedTuple):
    """`entries` has every skill's SKILL.md as it was when the lineup was made. The one called `name` is on trial."""

    name: str
    skill: Skill
    entries: list[Installed]
    commands: list[CustomCommand]

    @property
    def text(self) -> str:
        return next(entry.text or "" for entry in self.entries if entry.name == self.name)

    def described(self, description: str | None) -> list[Installed]:
        """The entries, with another description for the skill on trial."""
        return [entry._replace(description=description) if entry.name == self.name else entry for entry in self.entries]

    def meaning(self, called: str) -> str:
        """Which skill the model means. Like the client, this also takes a declared name or a plugin's bare one."""
        called = called.strip().removeprefix("/")
        if any(entry.name == called for entry in self.entries):
            return called
        return next((entry.name for entry in self.entries if _has_alias(entry, called)), called)

    def description_of(self, name: str) -> str:
        return next((_header_value(entry, "description") for entry in self.entries if entry.name == name), "")


def line_up(index: Index, place: Place, named: bool) -> Lineup:
    """With the default libraries the rivals are what Claude Code loads; with `named` ones, the skills in those.

    A skill that is among them already keeps its position. So does a copy from outside, in place of the original.
    """
    skill = parse_skill(place.path, index.settings.max_skill_bytes)
    text = read_exact(skill_file(place.path), index.settings.max_skill_bytes)
    if not skill.model_invocable or read_header(plain(text)).data.get("paths"):
        key = "paths" if skill.model_invocable else "disable-model-invocation"
        raise WorkbenchError(
            f"{skill_file(place.path)}: `{key}` hides it from the model in a trial; test a copy without"
        )
    rivals, commands = _rivals(index, place, named)
    candidate = Installed(place.path, listed_name(place.path, place.plugin), files=False)
    same = [rival for rival in rivals if os.path.realpath(rival.folder) == os.path.realpath(place.folder)]
    names = (candidate.name,) if place.root else (candidate.name, skill.name)
    same += [rival for name in names for rival in rivals if rival.name == name]
    candidate = (same[0] if same else candidate)._replace(folder=place.path, text=text)
    entries = {rival.name: rival for rival in rivals} | {candidate.name: candidate}
    return Lineup(candidate.name, skill, list(entries.values()), commands)


def _rivals(index: Index, place: Place, named: bool) -> tuple[list[Installed], list[CustomCommand]]:
    limit = index.settings.max_skill_bytes
    if named:
        return first_of_each(_library(index.all_places(), index.roots), limit), []
    listed = listed_folders(index.cwd)
    loaded = switched_on(listed, index.cwd)
    found = list(installed_in(loaded))
    # A skill from a library that Claude Code reads neither itself nor through a view brings that library along.
    if not (listed and any(root.path == place.root for root in named_roots(listed))):
        found += _library([other for other in index.all_places() if other.root == place.root], index.roots)
    return first_of_each(found, limit), list(custom_commands(index.cwd, limit))


def _library(places: Sequence[Place], roots: Sequence[Root]) -> list[Installed]:
    shelves = {root.path: shelf for shelf, root in enumerate(roots)}
    return [Installed(p.path, listed_name(p.path, p.plugin), files=False, shelf=shelves[p.root]) for p in places]


def _has_alias(entry: Installed, called: str) -> bool:
    plugin, colon, bare = entry.name.rpartition(":")
    alias = called.removeprefix(plugin + colon)
    return alias == bare or (alias in (entry.text or "") and alias == _header_value(entry, "name"))


def _header_value(entry: Installed, key: str) -> str:
    return str(read_header(plain(entry.text or "")).data.get(key) or "")
