"""Replacing and deleting a file that another program may have open. Hooks load this, so it imports next to nothing.

Windows refuses both while anyone reads the file: another hook, an editor, a virus scanner. That soon passes.
"""

import os
import time
from collections.abc import Callable

PATIENCE = 2.0 if os.name == "nt" else 0.0


def replace(source: str | os.PathLike[str], target: str | os.PathLike[str]) -> None:
    """Also for a folder, if there is nothing at `target`."""
    _insist(lambda: os.replace(source, target))


def unlink(path: str | os.PathLike[str]) -> None:
    _insist(lambda: os.unlink(path))


def _insist(act: Callable[[], None]) -> None:
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return act()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.01)
