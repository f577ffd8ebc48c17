"""Everything of wb's that stays once its hooks are gone, so that the user can keep it or delete it."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench import agents
from workbench.agents.connections import connections
from workbench.authoring.offered import OFFERED_SKILLS
from workbench.base.files import text_or_nothing
from workbench.base.home import runs_as_plugin
from workbench.index import Index
from workbench.index.skills import shadowed_folders
from workbench.skills.roots import Root
from workbench.skills.steps import CLOSING_MARK, OPENING_MARK
from workbench.views.targets import filled_folders

# What wb writes in a skill's own folder.
_IN_A_SKILL = {
    "raw": "Runs, with your requests and the answers",
    "wiki.md": "Lessons",
    ".gitattributes": "The rule by which git merges a wiki",
    "meta.md": "What skills are about, written by you or by `wb init`",
    "evals": "Test cases",
}


class Leftover(NamedTuple):
    what: str
    paths: list[str]


def leftovers(index: Index) -> list[Leftover]:
    """As far as the libraries that are seen from here go."""
    index.refresh("tree")
    skills = [(place.id, place.folder) for place in index.places() if not place.plugin] + shadowed_folders(index)
    folders = [folder for _, folder in skills]
    pages = (Path(folder, "SKILL.md") for folder in folders)
    home = "wb's home: settings, your private and project lessons, copies of runs, and what plugins' skills learned"
    found = [
        *_hooks(index),
        *(Leftover(what, [os.path.join(folder, name) for folder in folders]) for name, what in _IN_A_SKILL.items()),
        Leftover("Results of evals", [f"{folder}-workspace" for folder in folders]),
        Leftover("Steps that call wb, under `<!-- wb … step -->`", [str(page) for page in pages if _has_steps(page)]),
        Leftover("Skills that `wb connect` offers", [folder for skill, folder in skills if skill in OFFERED_SKILLS]),
        Leftover("Notes and graph settings for Obsidian", [str(path) for root in index.roots for path in _vault(root)]),
        Leftover("Folders that `wb views sync` filled", filled_folders(index.settings)),
        Leftover(home, [str(index.settings.home)]),
    ]
    present = (Leftover(what, list(filter(os.path.lexists, paths))) for what, paths in found)
    return [leftover for leftover in present if leftover.paths]


def uninstall_line() -> str:
    """The command that removes this very program."""
    if runs_as_plugin():
        return next(plugin.removal for agent in agents.every() if (plugin := agent.plugin(Path.cwd())))
    receipts = {"uv-receipt.toml": "uv tool", "pipx_metadata.json": "pipx"}
    installer = next((name for file, name in receipts.items() if Path(sys.prefix, file).exists()), "pip")
    return f"{installer} uninstall skill-workbench"


def _hooks(index: Index) -> Iterator[Leftover]:
    for one in connections(index.settings):
        where = "" if one.scope == "user" else f" in {one.cwd}"
        yield Leftover(f"Hooks, which `{one.line('--remove')}`{where} takes out", [one.path])
    for agent in agents.every():
        if plugin := agent.plugin(index.cwd):
            yield Leftover(f"The plugin's hooks, which go on until `{plugin.removal}`", [str(plugin.hooks.path)])


def _vault(root: Root) -> list[Path]:
    notes = Path(root.path, "_graph")
    return [notes, Path(root.path, ".obsidian", "graph.json")] if notes.is_dir() else []


def _has_steps(page: Path) -> bool:
    text = text_or_nothing(page)
    return OPENING_MARK in text or CLOSING_MARK in text
