"""Whose lessons a skill may hear.

A repository's wikis speak only to that repository's skills until the user has run the skill whose wiki it is. A
repository can bring runs of its own, so the proof is a note in wb's home that names a run which was recorded here.
"""

from __future__ import annotations

import os
from contextlib import suppress

from workbench.base.files import FileFault, write_if_changed
from workbench.base.settings import Settings
from workbench.skills.locate import Place, kept_name
from workbench.skills.repositories import repository_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from workbench.store.runs import RunId

_RUNS_NOTED = 5


def may_speak(speaker: Place, listener: Place, settings: Settings) -> bool:
    """Whether the lessons in `speaker`'s wiki may be told in a run of `listener`."""
    is_trusted = speaker.scope or speaker.plugin or not is_foreign(speaker.root, listener)
    return bool(is_trusted) or was_run_here(speaker, settings)


def is_foreign(library: str, listener: Place) -> bool:
    """Whether it came with a repository that is not the listener's."""
    return library != listener.root and repository_of(library) not in ("", repository_of(listener.root))


def was_run_here(place: Place, settings: Settings) -> bool:
    """The run must still be there, or another repository cloned to the same path would inherit the trust."""
    for day, _, key in (line.partition(" ") for line in _noted(place, settings)):
        with suppress(OSError):
            if any(name.endswith(f"-{key}") for name in os.listdir(os.path.join(place.store, "raw", day))):
                return True
    return False


def note_run(place: Place, settings: Settings, run: RunId) -> None:
    if repository_of(place.root):
        with suppress(OSError, FileFault):
            latest = [*_noted(place, settings), f"{run.day} {run.key}"][-_RUNS_NOTED:]
            write_if_changed(settings.folder("safety") / kept_name(place) / "ran", "\n".join(latest))


def _noted(place: Place, settings: Settings) -> list[str]:
    try:
        with open(settings.in_home("safety", kept_name(place), "ran"), encoding="utf-8") as file:
            return file.read().splitlines()
    except (OSError, ValueError):
        return []
