"""A library as an Obsidian vault: `_graph/` with a note for each skill, a home note, a canvas and a table.

The layout, which needs the whole graph, is kept under `WB_HOME`. While it holds, a refresh rewrites only the notes of
skills whose runs or lessons changed, and never imports networkx.
"""

import json
import os
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from workbench.base.errors import WorkbenchError
from workbench.base.files import locked, write_if_changed
from workbench.base.settings import Settings
from workbench.base.text import digest
from workbench.index import Index, healing
from workbench.obsidian.facts import facts, layout_key
from workbench.obsidian.folder import FOLDER, NotesFolder
from workbench.obsidian.notes import Placing, skill_note
from workbench.skills.finding import main_library
from workbench.skills.locate import list_folder
from workbench.skills.repositories import repository_of
from workbench.skills.roots import Root

MEMORY = "vaults"


class Vault(NamedTuple):
    """`path` is the folder to open in Obsidian. `written` and `removed` count the files that this call changed."""

    path: Path
    home: Path
    notes: int
    written: int
    removed: int
    left_out: list[str]


def make_vault(index: Index) -> Vault:
    """In the first library that is writable and not a plugin's."""
    from workbench.obsidian.settings import offer_graph_settings

    path = next(
        (_lasting(root.path) for root in index.roots if not root.plugin and list_folder(root.path).writable), None
    )
    if not path:
        raise WorkbenchError("no library is writable, so none can be the vault; name a folder first with --library")
    roots = _with_other_repositories(index, path)
    write_if_changed(_memory(index.settings, path, ".json"), json.dumps({"vault": path, "roots": roots}))
    vault = _update_from(roots, index, path, afresh=True)
    return vault._replace(written=vault.written + offer_graph_settings(vault.path, index.remark))


def refresh_vaults(index: Index) -> None:
    """Each from the libraries that it was made from, which need not be those that `index` has open."""
    for path, roots in _vaults(index).items():
        try:
            _update_from(roots, index, path, afresh=False)
        except Exception as error:  # The caller's own work is done, and must not be reported as failed.
            index.remark(f"the Obsidian notes in {path} are out of date ({error}); run `wb graph --obsidian`")


def _update_from(roots: list[Root], index: Index, path: str, afresh: bool) -> Vault:
    if roots == list(index.roots):
        return _update(index, path, afresh)
    with closing(Index(roots, index.settings, index.cwd, index.remark if afresh else lambda _: None)) as other:
        return _update(other, path, afresh)


def _with_other_repositories(index: Index, vault: str) -> list[Root]:
    """The libraries open now, and those of the repositories that have exported to this vault before.

    A repository keeps its place in the order, so that of two skills with one name each keeps its note.
    """
    roots = [root._replace(path=_lasting(root.path)) for root in index.roots]
    earlier = [root.path for root in _vaults(index).get(vault, []) if repository_of(root.path) and not root.plugin]
    if {repository_of(path) for path in earlier} <= {repository_of(root.path) for root in roots}:
        return roots
    own = [root for root in roots if root.plugin or not repository_of(root.path)]
    paths = dict.fromkeys([*earlier, *(root.path for root in roots if root not in own)])
    return own + [Root(path, label=os.path.basename(repository_of(path))) for path in paths]


def _lasting(library: str) -> str:
    """A worktree is soon gone, and its skills' lessons are in the main checkout."""
    return main if os.path.isdir(main := main_library(library)) else library


def _vaults(index: Index) -> dict[str, list[Root]]:
    """The vaults that show any of these libraries, each with the libraries that it was made from."""
    found = {root.path: [root] for root in index.roots if not root.plugin}
    plugins = {root.plugin: [one for one in index.roots if one.plugin == root.plugin] for root in index.roots}
    for file in sorted((index.settings.home / MEMORY).glob("*.json")):
        with suppress(OSError, ValueError, LookupError, TypeError):
            made = json.loads(file.read_bytes())
            # A plugin moves to a new folder with each version.
            then = [Root(*fields) for fields in made["roots"]]
            now = (plugins.get(root.plugin, [root]) if root.plugin else [root] for root in then)
            roots = list(dict.fromkeys(root for same in now for root in same))
            if not {root.path for root in roots}.isdisjoint(_lasting(root.path) for root in index.roots):
                found[made["vault"]] = [root for root in roots if os.path.isdir(root.path)]
    return {path: roots for path, roots in found.items() if os.access(os.path.join(path, FOLDER, ""), os.W_OK)}


def _memory(settings: Settings, vault: str, suffix: str) -> Path:
    return settings.folder(MEMORY) / (digest(vault, 16) + suffix)


def _update(index: Index, path: str, afresh: bool) -> Vault:
    file = _memory(index.settings, path, ".layout")
    with locked(_memory(index.settings, path, ".lock"), timeout=30):
        folder = NotesFolder(Path(path))
        known: dict[str, Any] = {}
        with suppress(FileNotFoundError, ValueError):
            known = {} if afresh else json.loads(file.read_bytes())
        layout = _write_notes(index, folder, known)
        if layout != known:
            write_if_changed(file, json.dumps(layout, ensure_ascii=False))
    counts = (len(layout["skills"]), folder.written, folder.removed)
    return Vault(Path(path), folder.file(layout["home"]), *counts, layout["left_out"])


@healing
def _write_notes(index: Index, folder: NotesFolder, layout: dict[str, Any]) -> dict[str, Any]:
    """Writing a note twice changes nothing, so this may be run again on a rebuilt index."""
    index.refresh_all()
    key = layout_key(index)
    if layout.get("key") != key or not folder.has(layout["home"]):
        from workbench.obsidian.layout import lay_out

        layout = {"key": key, "shown": {}, **lay_out(index, folder)}
    shown = {}
    for skill in facts(index, folder.vault):
        placing, shown[skill.place.id] = layout["skills"][skill.place.id], digest(repr(skill), 12)
        if layout["shown"].get(skill.place.id) != shown[skill.place.id] or not folder.has(placing[0]):
            folder.write_note(placing[0], skill_note(skill, Placing(*placing), folder.vault))
    return layout | {"shown": shown}
