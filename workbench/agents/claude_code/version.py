"""Which Claude Code is installed, since older ones lack what wb uses."""

import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from shutil import which

# Before it, one unknown hook event makes the client ignore the whole settings file.
TOLERANT = (2, 1, 101)
WITH_SAFE_MODE = (2, 1, 169)


def reply_to(arguments: list[str], environment: Mapping[str, str]) -> bytes | None:
    """What `claude` prints when asked about itself. None if it is missing, or fails."""
    with suppress(OSError, subprocess.SubprocessError):
        if program := which("claude", path=environment.get("PATH")):
            nothing = subprocess.DEVNULL
            return subprocess.check_output(
                [program, *arguments], env=environment, stdin=nothing, stderr=nothing, timeout=30
            )
    return None


def older_than(wanted: tuple[int, ...], environment: Mapping[str, str]) -> str:
    """The installed version if it is older. One that is missing or does not say counts as new."""
    found = re.match(rb"\s*(\d+)\.(\d+)\.(\d+)", reply_to(["--version"], environment) or b"")
    if found and (version := tuple(map(int, found.groups()))) < wanted:
        return ".".join(map(str, version))
    return ""
