"""Opening a page on the user's desktop, without ever waiting for a browser or starting one in the terminal."""

import os
import subprocess
import sys


def open_in_browser(url: str) -> bool:
    """Says whether there is a desktop to ask. Over ssh only a forwarded display is one."""
    has_display = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    remote = os.environ.get("SSH_CONNECTION") or os.environ.get("SSH_TTY")
    if not has_display and (remote or sys.platform not in ("darwin", "win32")):
        return False
    # Python offers text browsers only where TERM is set, and waits for some browsers to end.
    environment = {name: value for name, value in os.environ.items() if name != "TERM"}
    nowhere = subprocess.DEVNULL
    command = [sys.executable, "-I", "-m", "webbrowser", "-t", url]
    subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, env=environment, start_new_session=True)
    return True
