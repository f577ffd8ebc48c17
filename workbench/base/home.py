"""Where wb keeps its own files. Every hook loads this, so it imports nothing that Python has not already."""

import os

# Set for every `claude` that wb starts. wb's hooks do nothing under it, so its own calls are never archived.
OWN_CALL = "WB_OWN_CALL"


def home_folder(given: str | os.PathLike[str] | None = None) -> str:
    """`given`, else `WB_HOME`, else `~/.skill-workbench`."""
    return os.path.abspath(os.path.expanduser(given or os.environ.get("WB_HOME") or "~/.skill-workbench"))


def make_folder(home: str | os.PathLike[str], *parts: str) -> str:
    """A folder under the home, made on first use. Only its owner can enter the home."""
    os.makedirs(home, mode=0o700, exist_ok=True)
    path = os.path.join(home, *parts)
    os.makedirs(path, exist_ok=True)
    return path
