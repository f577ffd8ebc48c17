"""`wb watch`: keeping a library fresh while it is edited."""

import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from workbench.base.records import to_json
from workbench.cli.output import remark, say
from workbench.cli.spec import BackendOption, ModelName, Option
from workbench.library import SETTLE, Library


def watch_command(
    library: Library,
    sync: Annotated[Path | None, Option("First fill this folder, as `wb views sync` does.", "TARGET")] = None,
    settle: Annotated[float, Option("How long a hand-made run must be still to be compiled.", "SECONDS")] = SETTLE,
    backend: BackendOption = None,
    model: ModelName = None,
    as_json: Annotated[bool, Option("Print JSON, one event a line.", flag="--json")] = False,
) -> None:
    """Keep the index, synced views and Obsidian notes fresh, and compile runs written by hand. Ctrl-C ends it.

    Example:
    wb watch --library ~/skill-library
    """
    if sync:
        library.sync_view(sync)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that a `claude` at work is ended too.
    with suppress(KeyboardInterrupt):
        for change in library.watch(backend, model, settle=settle):
            if as_json:
                say(to_json(change))
            elif change.event == "ready":
                say(f"Watching {', '.join(root.path for root in library.roots)}, and {change.detail}.")
            elif change.event == "problem":
                remark(f"{time.strftime('%X')} {change.detail}")
            else:
                say(" ".join(filter(None, [time.strftime("%X"), *change])))
            sys.stdout.flush()
