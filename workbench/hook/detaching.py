"""Starting a process that outlives the agent and holds none of its pipes."""

import os
import sys
from contextlib import suppress


def detach(*arguments: str) -> None:
    """Run `wb` with these arguments."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", "workbench", *arguments]
    if sys.platform == "linux":  # Importing subprocess would add a seventh to the hook's time.
        with suppress(OSError, NotImplementedError):
            nowhere = [(os.POSIX_SPAWN_OPEN, number, os.devnull, os.O_RDWR, 0) for number in range(3)]
            closed = [(os.POSIX_SPAWN_CLOSE, number) for number in map(int, os.listdir("/proc/self/fd")) if number > 2]
            os.posix_spawn(sys.executable, command, os.environ, file_actions=[*nowhere, *closed], setsid=True)
            return
    import subprocess

    subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
