"""The files that are kept with a run."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from workbench.base.files import MIB, FileFault, StrPath, is_inside, size_text
from workbench.base.secrets import redact
from workbench.base.text import one_line

MAX_ATTACHMENTS = 200 * MIB


def named_attachments(paths: Sequence[StrPath]) -> dict[str, Path]:
    """Each file to copy, by its name under outputs/."""
    named: dict[str, Path] = {}
    taken: set[str] = set()
    size = 0
    for name, path in (entry for given in paths for entry in _files_of(Path(os.path.abspath(given)))):
        size += path.stat().st_size
        if size > MAX_ATTACHMENTS:
            raise FileFault(path, f"takes the attachments over the limit of {size_text(MAX_ATTACHMENTS)}")
        stem, extension = os.path.splitext("/".join(one_line(redact(part)) or "_" for part in name.parts))
        if name.name.lower() == "skill.md":  # Some agents would load it as a skill, even from here.
            stem, extension = stem + extension, ".txt"
        unique, copies = stem + extension, 1
        while unique.casefold() in taken:
            copies += 1
            unique = f"{stem}-{copies}{extension}"
        taken.add(unique.casefold())
        named[unique] = path
    return named


def _files_of(given: Path) -> Iterator[tuple[Path, Path]]:
    if given.is_file():
        yield Path(given.name), given
    elif given.is_dir():
        for path in given.rglob("*"):
            name = path.relative_to(given.parent)
            if path.is_file() and is_inside(path, given) and ".git" not in name.parts:
                yield name, path
    else:
        raise FileFault(given, "is not a file or folder that can be attached; check the path")


def without_secrets(data: bytes) -> bytes:
    """Text is redacted like the rest of the run. Binary files are kept as they are."""
    if b"\0" in data[:8192] or data.startswith(b"%PDF"):
        return data
    return redact(data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
