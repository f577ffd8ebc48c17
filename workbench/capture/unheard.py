"""The conversations that were held under `WB_OWN_CALL`. A transcript does not say so, so a hook notes their ids."""

import os

from workbench.base.home import make_folder
from workbench.capture.sessions import SessionFile

_FOLDER = "unheard"


def note_unheard(home: str, conversation: str) -> None:
    with open(os.path.join(make_folder(home, _FOLDER), SessionFile(home, conversation).id), "wb"):
        pass


def unheard(home: str | os.PathLike[str]) -> frozenset[str]:
    folder = os.path.join(home, _FOLDER)
    return frozenset(os.listdir(folder) if os.path.isdir(folder) else ())
