"""Which lessons this user has said, by id. A shared wiki records that a person said a lesson, but not who."""

from collections.abc import Iterable

from workbench.base.files import text_or_nothing
from workbench.base.settings import Settings

_FILE = "said"


def note_said(settings: Settings, ids: Iterable[str]) -> None:
    with open(settings.folder("private") / _FILE, "a", encoding="utf-8") as file:
        file.writelines(f"{first_wording(name)}\n" for name in ids)


def said_here(settings: Settings) -> set[str]:
    """Each id as `first_wording` gives it."""
    return set(text_or_nothing(settings.home / "private" / _FILE).split())


def first_wording(name: str) -> str:
    """The part of an id that a lesson keeps when it is undone, revived or moved."""
    return name.partition("-")[0]
