"""The interactive prompt of `wb run`. Its history is kept in `WB_HOME`, without secrets."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from workbench.base.errors import WorkbenchError
from workbench.base.files import FileFault, plain, text_or_nothing, write_atomic
from workbench.base.secrets import redact
from workbench.cli.output import remark, say, table
from workbench.library import Library

HISTORY_LINES = 1000
SKILLS_SHOWN = 20
HELP = "Type a request, or /SKILL and a request. `list` shows all; `exit` or Ctrl-D ends."


def take_requests(library: Library, run: Callable[[str, str | None], None], skill: str | None) -> None:
    """Run each line as a request. One that fails ends nothing, but from a pipe it fails the whole at the end."""
    typed, failures = sys.stdin.isatty(), 0
    skills = _runnable(library)
    if not skill:
        _list(skills, SKILLS_SHOWN, aside=not typed)
    if typed:
        remark(HELP)
    for line in _typed_lines(library, f"{skill or 'wb'}> ", list(skills)) if typed else sys.stdin:
        request = plain(line).strip()
        name, _, rest = request.replace("\u3000", " ", 1).partition(" ")
        try:
            if request.lower() in ("exit", "quit", "/exit", "/quit", "退出"):
                break
            if request.lower() == "list":
                _list(_runnable(library), None, aside=False)
            elif name.startswith("/") and library.index.find(name[1:]):
                run(rest, name[1:])
            elif request:
                run(request, skill)
        except WorkbenchError as error:
            remark(f"wb: {error}")
            failures += 1
        except KeyboardInterrupt:
            if not typed:
                raise
            remark("Interrupted.")
    if failures and not typed:
        raise WorkbenchError(f"{failures} of the requests could not be run; the reasons are above")


def _runnable(library: Library) -> dict[str, str]:
    """Each skill's description, the most used first."""
    entries = sorted((entry for entry in library.list() if not entry.unavailable), key=lambda entry: -entry.runs)
    if not entries:
        raise WorkbenchError("there is no skill to run; name a folder of skills with --library, or try `wb demo`")
    return {entry.id: entry.description for entry in entries}


def _list(skills: dict[str, str], most: int | None, aside: bool) -> None:
    """In a pipe the opening list goes `aside`, so that the output is the answers alone."""
    shown = list(skills.items())[:most]
    if aside:
        remark("Skills: " + ", ".join(name for name, _ in shown))
    else:
        table(("SKILL", "DESCRIPTION"), shown)
    if len(skills) > len(shown):
        remark(f"… and {len(skills) - len(shown):,} more.")


def _typed_lines(library: Library, prompt: str, skills: list[str]) -> Iterator[str]:
    file = library.settings.folder() / "history"
    _start_editing(_history(file), [f"/{skill} " for skill in skills])
    while True:
        try:
            line = input(prompt)
        except EOFError:
            say()
            return
        except KeyboardInterrupt:
            say()
            continue
        if kept := redact(line).strip():
            with suppress(FileFault):
                lines = [*(earlier for earlier in _history(file) if earlier != kept), kept][-HISTORY_LINES:]
                write_atomic(file, "\n".join([*lines, ""]).encode("utf-8", "replace"), durable=False)
        yield line


def _history(file: Path) -> list[str]:
    return plain(text_or_nothing(file)).splitlines()


def _start_editing(history: list[str], completions: list[str]) -> None:
    """Windows has no readline; its console edits lines and remembers the session's by itself."""
    if sys.platform == "win32":
        return
    import readline

    def complete(start: str, number: int) -> str | None:
        return next(iter([word for word in completions if word.startswith(start)][number:]), None)

    for line in history:
        readline.add_history(line)
    readline.set_completer_delims(" ")
    readline.set_completer(complete)
    readline.parse_and_bind("bind ^I rl_complete" if "libedit" in (readline.__doc__ or "") else "tab: complete")
