"""Doing what `wb remember`, `retract`, `accept` or `undo` could not do from inside the agent's sandbox.

A tool's output can say anything, so a request counts only if the agent's own command spells it out. Nothing is erased
this way, no other library can be named, and the user is shown each change.
"""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from workbench.agents.events import Step
from workbench.base.errors import WorkbenchError
from workbench.base.files import locked
from workbench.base.text import digest
from workbench.capture.own_skill import REQUEST_MARK
from workbench.context.frame import inert
from workbench.hook.call import HookCall
from workbench.library import Library
from workbench.steering.wording import describe_retraction, describe_steered, describe_undone

_ARGUMENTS = {
    "remember": {"text", "skill", "scope", "always", "replace"},
    "retract": {"skill", "id"},
    "accept": {"id"},
    "undo": {"token"},
}
_FLAGS = {True: "--always", False: "--unpin"}
CALLS_KEPT = 50
NOT_SPELLED_OUT = "nothing was changed. Run it again as one plain wb command, with the text in single quotes."


def carry_out(call: HookCall, step: Step) -> None:
    commands = list(_wb_commands(step.command))
    if not commands:
        return
    with Library(cwd=call.heard.cwd or call.project) as library:
        if not _is_first_to_hear(library, call, step):
            return
        for verb, arguments in _requests(step.error or ""):
            words = next((words for words in commands if _spells_out(words, verb, arguments)), None)
            if words is None:
                call.add_context(f"wb's hook: {NOT_SPELLED_OUT}")
                continue
            commands.remove(words)
            try:
                result = _done(library, verb, arguments)
            except (WorkbenchError, OSError) as error:
                call.add_context(inert(f"wb's hook: nothing was changed: {error}"))
            else:
                call.add_context(inert(f"wb's hook did it. {result}")[: call.room // 4])
                if library.settings.notices:
                    call.add_notice(f"wb: {inert(result)}")


def _done(library: Library, verb: str, arguments: dict[str, Any]) -> str:
    if verb == "retract":
        return describe_retraction(library.retract(**arguments))
    if verb == "undo":
        return describe_undone(library.undo(**arguments))
    return describe_steered(library.accept(**arguments) if verb == "accept" else library.remember(**arguments))


def _requests(error: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for found in re.finditer(rf"(?m)^{REQUEST_MARK}(.*)", error):
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            request, _ = json.JSONDecoder().raw_decode(found[1])
            if request["arguments"].keys() == _ARGUMENTS[request["verb"]]:
                yield request["verb"], request["arguments"]


def _wb_commands(command: str) -> Iterator[list[str]]:
    """The words after each `wb` in a shell command, up to the next one. `--option=value` counts as two."""
    lexer = shlex.shlex(command.replace("\\\n", ""), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    with suppress(ValueError):
        words = [part for word in lexer for part in (word.split("=", 1) if word.startswith("--") else [word])]
        starts = [at for at, word in enumerate(words) if os.path.basename(word) in ("wb", "wb.exe")]
        starts = [at for at in starts if not _ARGUMENTS.keys().isdisjoint(words[at + 1 : at + 3])]
        for start, end in zip(starts, [*starts[1:], len(words)], strict=False):
            yield words[start + 1 : end]


def _spells_out(words: list[str], verb: str, arguments: dict[str, Any]) -> bool:
    given = (value for value in arguments.values() if value not in (None, ""))
    needed = (_FLAGS[value] if isinstance(value, bool) else value for value in given)
    return verb in words[:2] and "--library" not in words and all(word in words for word in needed)


def _is_first_to_hear(library: Library, call: HookCall, step: Step) -> bool:
    """The hooks may be installed twice, and `undo` must not happen twice."""
    if not step.call:
        return True
    heard = library.settings.folder("locks") / "requests.txt"
    name = digest(f"{call.file.id} {step.call}", 16)
    with locked(heard.with_suffix(".lock")):
        earlier = heard.read_text("ascii").split() if heard.exists() else []
        heard.write_text("\n".join([*earlier[-CALLS_KEPT:], name]), "ascii")
    return name not in earlier
