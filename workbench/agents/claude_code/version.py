"""Which Claude Code is installed, since older ones lack what wb uses."""

import re
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from shutil import which

# Before it, one unknown hook event makes the client ignore the whole settings file.
TOLERANT = (2, 1, 101)
WITH_SAFE_MODE = (2, 1, 169)


def older_than(wanted: tuple[int, ...], environment: Mapping[str, str]) -> str:
    """The installed version if it is older. One that is missing or does not say counts as new."""
    with suppress(OSError, subprocess.TimeoutExpired):
        if program := which("claude", path=environment.get("PATH")):
            command = [program, "--version"]
            done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=30)
            found = re.match(rb"\s*(\d+)\.(\d+)\.(\d+)", done.stdout)
            if found and (version := tuple(map(int, found.groups()))) < wanted:
                return ".".join(map(str, version))
    return ""
