"""Which entries of notes files have been imported: a file of digests for each import, so that one can be undone."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.base.files import write_atomic
from workbench.base.settings import Settings
from workbench.skills.locate import Place


class Filed(NamedTuple):
    """A lesson from the note at `source`, given as `file:line`, and the `page` that it is for."""

    text: str
    skill: str
    scope: str
    project: str
    source: str
    page: Place
    cues: tuple[str, ...] = ()


def imported_keys(settings: Settings) -> set[str]:
    files = (settings.home / "imported").glob("*.txt")
    return {key for file in files for key in file.read_text("ascii", "replace").split()}


def note_import(settings: Settings, name: str, keys: Sequence[str]) -> None:
    settings.folder()
    write_atomic(_file(settings, name), "\n".join(keys))


def forget_import(settings: Settings, name: str) -> None:
    _file(settings, name).unlink(missing_ok=True)


def _file(settings: Settings, name: str) -> Path:
    return settings.home / "imported" / f"{name}.txt"
