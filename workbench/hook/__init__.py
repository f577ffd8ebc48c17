"""`wb hook [--agent NAME [EVENT]]`: one payload from an agent on stdin, and at most one reply on stdout.

It exits 0 whatever happens, calls no model, and leaves everything slow to a detached process. An event that asks for
nothing loads little more than `json`.
"""

import gc
import json
import os
import sys

from workbench.base.home import OWN_CALL, RELAY, home_folder

BACKGROUND = "--background"
LAY_OUT = "lay-out"
CROWD = 10
HELP = "wb hook reads an agent's event on standard input. `wb connect` installs it and `wb doctor` tests it."


def main(argv: list[str]) -> None:
    home = home_folder()
    try:
        if argv[1:3] == [BACKGROUND, LAY_OUT]:
            _make_way(home)
            from workbench.hook.recalling import lay_out_missing

            lay_out_missing(home, argv[3])
        elif argv[1:2] == [BACKGROUND]:
            _make_way(home)
            from workbench.background.worker import work

            work(home, *argv[2:])
        elif sys.stdin.isatty() or "--help" in argv:
            print(HELP, file=sys.stderr)
        elif argv[1:] == [RELAY]:
            from workbench.hook.relay import relay

            relay(home, sys.stdin.buffer.read())
        elif not os.environ.get(OWN_CALL):
            # The process is short and makes no cycles to speak of, so looking for them is waste.
            gc.disable()
            _answer(home, argv, sys.stdin.buffer.read())
    except (Exception, KeyboardInterrupt) as error:
        try:
            from workbench.base.log import log_error

            log_error(home, "background work" if BACKGROUND in argv else "hook", error)
        except Exception:  # Such as a half-removed installation. There is nowhere left to say so.
            pass


def _make_way(home: str) -> None:
    """Among many conversations at once, background work must not slow the hooks that agents wait for."""
    from workbench.capture.sessions import busy_sessions

    if hasattr(os, "nice") and len(busy_sessions(home)) > CROWD:
        os.nice(15)


def _answer(home: str, argv: list[str], data: bytes) -> None:
    from workbench import agents
    from workbench.hook.handlers import handle

    payload = json.loads(data.decode("utf-8", "replace").removeprefix("\ufeff"))
    if not isinstance(payload, dict):
        raise ValueError("the input is not a JSON object")
    options, event = _read_arguments(argv)
    if options["--library"]:  # It outranks WB_LIBRARY here as in any command.
        os.environ["WB_LIBRARY"] = os.pathsep.join(options["--library"])
    agent = agents.named(*options["--agent"][-1:])
    if (heard := agent.hear(payload, event)) and heard.conversation:
        handle(home, agent, heard)


def _read_arguments(argv: list[str]) -> tuple[dict[str, list[str]], str]:
    """The values of each option, and the event's name. Other arguments are passed over."""
    options: dict[str, list[str]] = {"--library": [], "--agent": []}
    words, event = iter(argv), ""
    for word in words:
        option, _, value = word.partition("=")
        if option in options:
            options[option] += filter(None, [value or next(words, "")])
        elif word != "hook":
            event = word
    return options, event
