"""The command line that an agent runs for each hook."""

import os
import shlex
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from workbench.agents import DEFAULT

TIMEOUT = 10
# Silent and successful even once wb is uninstalled. The comment is how wb knows its own.
ENDING = " 2>/dev/null || true # skill-workbench"


class HookCommand(NamedTuple):
    """It carries its home and libraries, since the agent's environment may have others.

    `event` is for an agent whose payloads do not name theirs.
    """

    home: str
    libraries: tuple[str, ...]
    program: tuple[str, ...]
    agent: str = DEFAULT
    event: str = ""

    def __str__(self) -> str:
        pins = f"WB_HOME={shlex.quote(self.home)} WB_LIBRARY={shlex.quote(os.pathsep.join(self.libraries))}"
        words = [*self.program, "hook"]
        words += ["--agent", self.agent] if self.agent != DEFAULT else []
        words += [self.event] if self.event else []
        return f"{pins} PYTHONUTF8=1 {shlex.join(words)}{ENDING}"


def command_for(home: Path, libraries: Sequence[str], agent: str) -> HookCommand:
    """The script starts sooner than `-m`. Another package may have installed a `wb`."""
    script = Path(sys.executable).with_name("wb")
    is_ours = script.is_file() and b"workbench.__main__" in script.read_bytes()
    program = (script.as_posix(),) if is_ours else (Path(sys.executable).as_posix(), "-P", "-m", "workbench")
    return HookCommand(str(home), tuple(libraries), program, agent)


def parse_command(text: str) -> HookCommand | None:
    """None unless the text is just as wb writes it."""
    with suppress(ValueError):
        home, libraries, _, *words = shlex.split(text.removesuffix(ENDING))
        at = words.index("hook")
        program, options = tuple(words[:at]), words[at + 1 :]
        named = tuple(filter(None, libraries.removeprefix("WB_LIBRARY=").split(os.pathsep)))
        command = HookCommand(home.removeprefix("WB_HOME="), named, program, *options[1:3])
        return command if program and str(command) == text else None
    return None
