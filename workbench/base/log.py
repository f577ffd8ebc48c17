"""The log of what hooks and background work did, a line each. It is bounded, and holds no prompt, answer or secret."""

import os
import time
from contextlib import suppress

from workbench.base.home import make_folder

NAME = "hooks.log"
MAX_BYTES = 256 << 10


def log(home: str | os.PathLike[str], kind: str, message: str) -> None:
    """`kind` is one word. A log that cannot be written never stops the work."""
    line = f"{time.strftime('%Y-%m-%d %H:%M:%S')} {kind} {' '.join(message.split())[:600]}\n"
    with suppress(OSError):
        path = os.path.join(make_folder(home), NAME)
        with open(path, "ab") as file:
            file.write(line.encode("utf-8", "replace"))
            is_full = file.tell() > MAX_BYTES
        if is_full:
            os.replace(path, path + ".1")


def log_error(home: str | os.PathLike[str], doing: str, error: BaseException) -> None:
    from workbench.base.errors import WorkbenchError
    from workbench.base.secrets import redact

    said = str(error) if isinstance(error, WorkbenchError | OSError) else f"{type(error).__name__}: {error}"
    log(home, "error", redact(f"{doing}: {said}"))


def read_log(home: str | os.PathLike[str], kind: str) -> list[tuple[str, str]]:
    """The time and message of each line of this kind, oldest first."""
    lines: list[list[str]] = []
    for name in (NAME + ".1", NAME):
        with suppress(OSError), open(os.path.join(home, name), encoding="utf-8", errors="replace") as file:
            lines += [line.rstrip("\n").split(" ", 3) for line in file]
    return [(f"{line[0]} {line[1]}", line[3]) for line in lines if line[3:] and line[2] == kind]
