"""The files that come with a skill's instructions. No name, whoever gives it, leads out of the skill's folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from workbench.base.errors import WorkbenchError
from workbench.base.files import MIB, FileFault, is_inside, size_text
from workbench.base.text import did_you_mean

MAX_FILE = 200 * MIB
# Beside a SKILL.md: what the skill has learned, and what it is tested with.
_KNOWLEDGE = ("raw", "wiki.md", "meta.md", "evals")
_LITTER = (".git", ".venv", ".ds_store", "node_modules", "__pycache__")


def bundled_files(folder: str, within: str = "") -> dict[str, int]:
    """The size of each file, by its path in the skill, sorted. A link counts if it stays `within` the folder."""
    return dict(sorted(_walk(folder, "", within or folder, (folder,))))


def _walk(folder: str, prefix: str, within: str, above: tuple[str, ...]) -> Iterator[tuple[str, int]]:
    try:
        with os.scandir(folder) as found:
            entries = list(found)
    except OSError:
        return
    is_skill = any(entry.name.lower() == "skill.md" for entry in entries)
    for entry in entries:
        name = entry.name.lower()
        if _is_private(name, is_skill) or (name == "skill.md" and not prefix):
            continue
        if entry.is_symlink() and not _may_follow(entry.path, within, above):
            continue
        if entry.is_dir():
            yield from _walk(entry.path, f"{prefix}{entry.name}/", within, (*above, entry.path))
        elif entry.is_file():
            yield prefix + entry.name, entry.stat().st_size


def _is_private(name: str, beside_instructions: bool) -> bool:
    if name in _LITTER or name.startswith(".env") or name.endswith(".wb-tmp") or not name.isprintable():
        return True
    return beside_instructions and (name in _KNOWLEDGE or name.startswith("."))


def _may_follow(link: str, within: str, above: tuple[str, ...]) -> bool:
    """Not a link that dangles, goes round in a circle, or is another name for something private."""
    if not os.path.exists(link) or not is_inside(link, within) or any(is_inside(folder, link) for folder in above):
        return False
    path = Path(os.path.realpath(link)).relative_to(os.path.realpath(within))
    return not any(_is_private(part.lower(), beside_instructions=True) for part in path.parts)


def read_file(folder: str, name: str) -> bytes:
    """Any one file in the skill's folder."""
    path = os.path.join(folder, name)
    if "\0" in name or not is_inside(path, folder):
        raise WorkbenchError(f"{name!r} is outside {folder}; name a file by its path within the skill")
    if not os.path.isfile(path):
        hint = did_you_mean(name, list(bundled_files(folder))) or " `wb show SKILL --files` lists them."
        raise WorkbenchError(f"{folder}: has no file {name!r}.{hint}")
    try:
        if os.path.getsize(path) > MAX_FILE:
            raise FileFault(path, f"is over the limit of {size_text(MAX_FILE)}; open it with another program")
        return Path(path).read_bytes()
    except OSError as error:
        raise FileFault(path, f"cannot be read ({error.strerror}); check its permissions") from None
