"""`wb hook`: one event from Claude Code on stdin, and at most one JSON object on stdout.

It exits 0 whatever happens, calls no model, and leaves everything slow to a detached process. An event that asks for
nothing loads little more than `json`.
"""

import gc
import json
import os
import sys

from workbench.base.home import OWN_CALL, home_folder

BACKGROUND = "--background"
HELP = "wb hook reads one Claude Code event on standard input. `wb connect` installs it and `wb doctor` tests it."


def main(argv: list[str]) -> None:
    home = home_folder()
    try:
        if argv[1:2] == [BACKGROUND]:
            from workbench.background.worker import work

            work(home, *argv[2:])
        elif sys.stdin.isatty() or "--help" in argv:
            print(HELP, file=sys.stderr)
        elif not os.environ.get(OWN_CALL):
            # The process is short and makes no cycles to speak of, so looking for them is waste.
            gc.disable()
            _name_libraries(argv)
            _answer(home, sys.stdin.buffer.read())
    except (Exception, KeyboardInterrupt) as error:
        try:
            from workbench.base.log import log_error

            log_error(home, "background work" if BACKGROUND in argv else "hook", error)
        except Exception:  # Such as a half-removed installation. There is nowhere left to say so.
            pass


def _name_libraries(argv: list[str]) -> None:
    """`--library` outranks WB_LIBRARY here as in any command. Other arguments are passed over."""
    words = [word for arg in argv for word in (arg.split("=", 1) if arg.startswith("--library=") else [arg])]
    if named := [words[at] for at in range(1, len(words)) if words[at - 1] == "--library"]:
        os.environ["WB_LIBRARY"] = os.pathsep.join(named)


def _answer(home: str, data: bytes) -> None:
    payload = json.loads(data.decode("utf-8-sig", "replace"))
    if not isinstance(payload, dict):
        raise ValueError("the input is not a JSON object")
    # Cursor runs the hooks in Claude Code's settings too, with payloads of its own.
    if "cursor_version" not in payload:
        from workbench.hook.events import handle

        handle(home, payload)
