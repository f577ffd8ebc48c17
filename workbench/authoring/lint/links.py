"""Links that lead nowhere, and a file list that no longer matches the folder."""

import os
import re
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from workbench.authoring.file_list import FileList
from workbench.authoring.lint.findings import Finding, finding
from workbench.base.text import clip, fold, some
from workbench.skills.locate import Place
from workbench.skills.markdown import wikilinks, without_code
from workbench.skills.meta import linked_name

# A relative path to a file. One with a scheme, a variable or a blank to fill in is not checked.
_MARKDOWN_LINK = (
    r"\]\(((?![/~#])[^\s():<>{}$*#?\[\]]{1,300}\.[A-Za-z]\w{0,4})(?:#[^\s()]{0,200})?(?: \"[^\"]{0,200}\")?\)"
)


class Links:
    """Resolves links as Obsidian and wb do: from the linking file, by the end of a path, or by a skill's name."""

    def __init__(self, places: Sequence[Place], aliases: Sequence[str]) -> None:
        self._roots = {place.root for place in places}
        self._skills = {fold(name) for p in places for name in (p.id, p.rel, os.path.basename(p.folder))} | {*aliases}

    def dead(self, place: Place, path: Path, text: str, skip: Container[int] = ()) -> Iterator[Finding]:
        """Links into raw/ are not checked, since runs stay on the machine that made them."""
        dead = [(line, f"[[{target}]]") for line, target in wikilinks(text) if not self._resolves(place, target)]
        for line, content in enumerate(without_code(text).split("\n") if "](" in text else [], 1):
            targets = re.findall(_MARKDOWN_LINK, content) if "](" in content else []
            dead += [(line, target) for target in targets if not _exists(place.sources, unquote(target))]
        for line, link in dead:
            if line not in skip and not re.search(r"\braw/", link):
                yield finding("dead-link", place.id, path, line, f"{clip(link, 120)} leads nowhere; mend or remove it")

    def _resolves(self, place: Place, target: str) -> bool:
        path = fold(target).strip("/").removesuffix(".md")
        is_page = path == linked_name(target) or path.endswith(("/skill", "/wiki", "/meta"))
        if "raw/" in path or (is_page and linked_name(target) in self._skills):
            return True
        folders = (*place.sources, os.path.dirname(place.folder), place.root)
        return _exists(folders, target) or _exists(folders, f"{target}.md") or path in self._path_endings

    @cached_property
    def _path_endings(self) -> set[str]:
        endings: set[str] = set()
        for root in self._roots:
            for folder, children, files in os.walk(root):
                children[:] = [name for name in children if name[0] != "." and name not in ("raw", "node_modules")]
                above = fold(os.path.relpath(folder, root)).split(os.sep)
                for file in files:
                    parts = [*above, fold(file).removesuffix(".md")]
                    endings.update("/".join(parts[start:]) for start in range(len(parts)))
        return endings


def file_list_findings(place: Place, path: Path, files: FileList) -> Iterator[Finding]:
    for line, entry in files.gone.items():
        yield finding("file-list", place.id, path, line, f"the file of this entry is gone: {clip(entry, 500)}", True)
    if files.unlisted:
        yield finding("file-list", place.id, path, files.lines[0], f"the file list lacks {some(files.unlisted)}", True)


def _exists(folders: Sequence[str], target: str) -> bool:
    return any(os.path.exists(os.path.join(folder, target.lstrip("/"))) for folder in folders)
