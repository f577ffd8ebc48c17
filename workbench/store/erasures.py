"""The list of what has been erased, by which `wb sync` erases it from its history and from the other machines.

Each erasure is a line: a mark of its own, then the ids of its lessons and the keys of its runs. It holds no text.
"""

import os
from collections.abc import Iterable

from workbench.base.files import text_or_nothing
from workbench.base.settings import Settings

ERASURES = "private/erased"


def note_erasure(settings: Settings, names: Iterable[str]) -> None:
    add_erasures(settings, [" ".join([os.urandom(8).hex(), *sorted(set(names))])])


def add_erasures(settings: Settings, lines: Iterable[str]) -> None:
    settings.folder("private")
    with open(settings.home / ERASURES, "a", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)


def erasures(settings: Settings) -> set[str]:
    return set(text_or_nothing(settings.home / ERASURES).splitlines())
