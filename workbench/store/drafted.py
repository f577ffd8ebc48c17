"""Where the results of evals that were drafted from runs are. They quote those runs, and may be in any folder."""

import os
from pathlib import Path

from workbench.base.files import text_or_nothing, write_atomic
from workbench.base.home import file_key
from workbench.base.settings import Settings

_FOLDER = "drafted-results"


def note_results(settings: Settings, iteration: Path) -> None:
    write_atomic(settings.folder(_FOLDER) / file_key(os.fsencode(iteration)), str(iteration))


def noted_results(settings: Settings) -> list[Path]:
    return [Path(path) for note in (settings.home / _FOLDER).glob("*") if (path := text_or_nothing(note))]
