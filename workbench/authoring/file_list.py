"""The list of a skill's files in its SKILL.md: wiki-links under a heading such as `## Files`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workbench.authoring.instructions import MarkdownFile
from workbench.skills.locate import Place
from workbench.skills.markdown import list_item, wikilinks
from workbench.skills.sections import section
from workbench.store.wiki.lines import link_text

_TITLE = r"files|file (?:list|index)|files in this (?:skill|folder)|目录文件说明|文件(?:说明|列表|清单)"
# A packed or cloned skill comes without these, and wb makes them when they are needed.
_OPTIONAL = ("wiki.md", "wiki", "meta.md", "meta", "raw", "evals")
_NOT_LISTED = (*_OPTIONAL, "skill.md", "__pycache__", "node_modules", "_graph", "license", "license.txt")


class FileList(NamedTuple):
    """`lines` are the entries. `gone` has the text of those whose file is missing; `unlisted` the files with none."""

    lines: list[int]
    gone: dict[int, str]
    unlisted: list[str]


def entry(folder: str, file: str, about: str, columns: int) -> str:
    """A table row, or with no `columns` a list item. The path is whole, or Obsidian could take another skill's file."""
    link = f"[[{link_text(folder)}/{file.removesuffix('.md')}|{file}]]"
    if not columns:
        return f"- {link} {about}".rstrip()
    return "| " + " | ".join([link.replace("|", "\\|"), about, *[""] * columns][:columns]) + " |"


def read_file_list(page: MarkdownFile, place: Place) -> FileList:
    """Empty for a skill that has no such list."""
    found = FileList([], {}, [])
    listed: set[str] = set()
    for line in section(page.body, _TITLE) if "[[" in page.text else []:
        if not line.text.lstrip().startswith("|") and list_item(line.text) is None:
            continue
        listed.update(name.strip("/") for name in re.findall(r"`([^`]+)`", line.text))
        links = [_own_file(target, place) for _, target in wikilinks(line.text)]
        if links and (name := links[0]):
            found.lines.append(line.number)
            listed.update(spelling for link in links for spelling in (link, f"{link}.md"))
            if not _is_there(place, name) and name.partition("/")[0] not in _OPTIONAL:
                found.gone[line.number] = line.text.strip()
    if found.lines:
        found.unlisted.extend(_unlisted(place.path, "", listed))
    return found


def refreshed(page: MarkdownFile, place: Place, files: FileList) -> str:
    """The SKILL.md with an entry for each unlisted file, and none for a file that is gone."""
    last = page.line(files.lines[-1]).strip()
    columns = len(re.split(r"(?<!\\)\|", re.sub(r"\[\[[^\[\]]*+\]\]", "x", last).strip("|"))) * last.startswith("|")
    end = files.lines[-1]
    while page.line(end + 1).strip() and page.line(end + 1)[0] in " \t|":
        end += 1
    added = [entry(place.rel or place.path.name, file, "", columns) for file in files.unlisted]
    alone = [number for number in files.gone if len(wikilinks(page.line(number))) == 1]
    return page.spliced({end: added}, frozenset(alone))


def _own_file(target: str, place: Place) -> str:
    """The path within the skill that a link gives, or nothing if it may lead elsewhere."""
    path = "/" + target.removeprefix("./").strip("/")
    for folder in filter(None, (place.rel, place.path.name)):
        if inner := path.partition(f"/{folder}/")[2]:
            return inner
    return path[1:] if "/../" not in path and _is_there(place, path[1:]) else ""


def _is_there(place: Place, name: str) -> bool:
    return os.path.exists(place.path / name) or os.path.exists(place.path / f"{name}.md")


def _unlisted(folder: Path, prefix: str, listed: set[str]) -> Iterator[str]:
    for path in sorted(folder.iterdir()):
        name = prefix + path.name
        if name in listed or path.name[0] == "." or path.name.lower() in _NOT_LISTED or link_text(name) != name:
            continue
        if path.is_file() and path.suffix not in (".pyc", ".skill"):
            yield name
        elif path.is_dir() and not path.is_symlink() and not (path / "SKILL.md").exists():
            yield from _unlisted(path, f"{name}/", listed)
