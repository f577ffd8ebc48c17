"""Where wb keeps its own files. Every hook loads this, so it imports nothing that Python has not already."""

import os
import sys

# Set for every `claude` that wb starts. wb's hooks do nothing under it, so its own calls are never archived.
OWN_CALL = "WB_OWN_CALL"
# The argument that marks the hook of one `wb run`, and the file that tells that hook where the run listens.
RELAY = "relay"
# A file in the Python environment that an agent's plugin has built for wb. It holds the plugin's folder.
PLUGIN_MARK = "wb-plugin"


def runs_as_plugin() -> bool:
    return os.path.exists(os.path.join(sys.prefix, PLUGIN_MARK))


def home_folder(given: str | os.PathLike[str] | None = None) -> str:
    """`given`, else `WB_HOME`, else `~/.skill-workbench`."""
    return os.path.abspath(os.path.expanduser(given or os.environ.get("WB_HOME") or "~/.skill-workbench"))


def make_folder(home: str | os.PathLike[str], *parts: str) -> str:
    """A folder under the home, made on first use. Only its owner can enter the home."""
    os.makedirs(home, mode=0o700, exist_ok=True)
    make_private(home)
    path = os.path.join(home, *parts)
    os.makedirs(path, exist_ok=True)
    return path


def file_key(name: bytes) -> str:
    """A file name in the home for what `name` stands for. Checksums, since a hook has no time to load a digest."""
    from zlib import crc32

    return f"{crc32(name):08x}{crc32(name[::-1]):08x}"


def make_private(path: str | os.PathLike[str]) -> None:
    """Shut other accounts out of a file or folder, if it is this account's and its file system has permissions."""
    try:
        status = os.stat(path)
        is_shared_by_design = status.st_mode & 0o1000  # Sticky, as /tmp is.
        if status.st_mode & 0o077 and not is_shared_by_design:
            os.chmod(path, status.st_mode & 0o7700)
    except OSError:
        pass
