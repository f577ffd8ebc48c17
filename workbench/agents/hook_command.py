"""The command line that an agent runs for each hook.

Which shell runs it is the agent's choice, and on Windows may change when Git is installed. So one line does the same
in a POSIX shell and in PowerShell; see `for_both_shells`.
"""

import os
import re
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
_OPENING, _MIDDLE = "echo `# >$null; try { ", " } catch {}; exit 0 #` >/dev/null; "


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
        """Elsewhere than on Windows, other agents may use the user's own shell, and fish knows no backticks."""
        return for_both_shells(self.powershell, self.posix) if self.agent == DEFAULT or os.name == "nt" else self.posix

    @property
    def posix(self) -> str:
        pins = " ".join(f"{name}={shlex.quote(value)}" for name, value in self.variables.items())
        return f"{pins} {shlex.join(self._words)}{ENDING}"

    @property
    def powershell(self) -> str:
        pins = "; ".join(f"$env:{name}={_powershell_text(value)}" for name, value in self.variables.items())
        return f"{pins}; & {' '.join(map(_powershell_text, self._words))} 2>$null"

    @property
    def variables(self) -> dict[str, str]:
        return {"WB_HOME": self.home, "WB_LIBRARY": os.pathsep.join(self.libraries), "PYTHONUTF8": "1"}

    @property
    def _words(self) -> list[str]:
        agent = ["--agent", self.agent] if self.agent != DEFAULT else []
        return [*self.program, "hook", *agent, *filter(None, [self.event])]


def for_both_shells(powershell: str, posix: str) -> str:
    """To a POSIX shell the backticks hold a comment. To PowerShell the first escapes a `#`, and the rest is comment."""
    return f"{_OPENING}{powershell}{_MIDDLE}{posix}"


def _powershell_text(text: str) -> str:
    """Backticks and line breaks would end the POSIX comment, and PowerShell takes curly quotes for quotes."""
    spelled = re.sub("[`'\"\n\r\u2018-\u201e]", lambda odd: f"'+[char]{ord(odd[0])}+'", text)
    return f"'{text}'" if spelled == text else f"('{spelled}')"


def shell_for(command: str) -> list[str]:
    """How to run a hook's command here, as an agent would: on Windows, in Git's bash or else in PowerShell."""
    import shutil

    if os.name != "nt":
        return [shutil.which("sh") or "/bin/sh", "-c", command]
    if (git := shutil.which("git")) and (bash := Path(git).parent.parent / "bin" / "bash.exe").is_file():
        return [str(bash), "-c", command]
    options = ("-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command")
    return [shutil.which("pwsh") or "powershell", *options, command]


def command_for(home: Path, libraries: Sequence[str], agent: str) -> HookCommand:
    """The script starts sooner than `-m`. Another package may have installed a `wb`."""
    script = Path(sys.executable).with_name("wb")  # Windows has none: its wb.exe starts a second process.
    is_ours = script.is_file() and b"workbench.__main__" in script.read_bytes()
    program = (script.as_posix(),) if is_ours else (Path(sys.executable).as_posix(), "-P", "-m", "workbench")
    return HookCommand(str(home), tuple(libraries), program, agent)


def parse_command(text: str) -> HookCommand | None:
    """None unless the text is just as wb writes it, or as its POSIX half, which is all that 0.1.0 wrote."""
    posix = text.partition(_MIDDLE)[2] if text.startswith(_OPENING) else text
    with suppress(ValueError):
        home, libraries, _, *words = shlex.split(posix.removesuffix(ENDING))
        at = words.index("hook")
        program, options = tuple(words[:at]), words[at + 1 :]
        named = tuple(filter(None, libraries.removeprefix("WB_LIBRARY=").split(os.pathsep)))
        command = HookCommand(home.removeprefix("WB_HOME="), named, program, *options[1:3])
        return command if program and text in (str(command), command.posix) else None
    return None
