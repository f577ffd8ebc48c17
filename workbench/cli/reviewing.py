"""Stepping through lessons in a terminal, with one key for each decision."""

import os
import sys
from collections import Counter
from contextlib import suppress

from workbench.base.errors import WorkbenchError
from workbench.base.text import count
from workbench.cli.output import hanging, remark, say
from workbench.index.learned import Learned
from workbench.library import Library
from workbench.steering.wording import facts_of
from workbench.store.runs import RunId

KEYS = "[a]ccept [r]eject [e]dit [p]in [m]ove [s]kip [u]ndo [q]uit"
_DECISIONS = {"a": "accepted", "r": "rejected", "e": "reworded", "p": "pinned", "m": "moved", "s": "skipped"}
_ALSO = {"y": "a", "n": "r", " ": "s", "\x1b": "q", "\x04": "q", "": "q"}
_SCOPES = {"s": "skill", "p": "project", "m": "me"}
EVIDENCE_SHOWN = 2


def review(library: Library, lessons: list[Learned]) -> None:
    """Each decision is saved as it is made."""
    made: list[tuple[str, str]] = []  # For each lesson so far, the decision and the token that undoes it.
    while len(made) < len(lessons):
        lesson = lessons[len(made)]
        _show(library, lesson, f"{len(made) + 1}/{len(lessons)}")
        while (key := _ask(KEYS)) not in (*_DECISIONS, "u", "q"):
            pass
        if key == "q":
            break
        try:
            if key == "u" and made:
                lessons[len(made) - 1] = _undo(library, lessons[len(made) - 1], made[-1][1])
                made.pop()
            elif key != "u" and (token := _decide(library, lesson, key)) is not None:
                made.append((_DECISIONS[key], token))
                say(f"{_DECISIONS[key].capitalize()}.")
        except WorkbenchError as error:
            remark(f"wb: {error}")
    decided = Counter(decision for decision, _ in made if decision != "skipped")
    parts = [f"{number} {decision}" for decision, number in decided.items()]
    parts.append(f"{count(len(lessons) - decided.total(), 'lesson')} left")
    say(f"\n{', '.join(parts)}." + (" `wb undo` takes back the last decision." if decided else ""))


def _show(library: Library, lesson: Learned, position: str) -> None:
    say()
    hanging(f"{position}  ", f"{facts_of(lesson)} · ^{lesson.id}", "1")
    hanging("  Lesson    ", lesson.text, "1")
    with suppress(WorkbenchError):
        history = library.lesson(lesson.ref)
        for earlier in history.earlier[:1]:
            hanging("  Replaces  ", earlier.shown)
        for run in history.evidence[-EVIDENCE_SHOWN:]:
            hanging("  From      ", f"{RunId(run.run).day}  {run.request}")


def _decide(library: Library, lesson: Learned, key: str) -> str | None:
    """Returns the token that undoes it, or None if the user thought better of it."""
    if key == "a":
        return library.accept(lesson.ref).undo
    if key == "r":
        return library.retract(lesson.ref).undo
    if key == "p":
        return library.remember(replace=lesson.ref, always=True).undo
    if key == "e":
        text = _edited(lesson.text)
        return library.remember(text, replace=lesson.ref).undo if text else None
    if key == "m":
        scope = _SCOPES.get(_ask("To the [s]kill's wiki, this [p]roject, or [m]e?"))
        return library.remember(replace=lesson.ref, scope=scope).undo if scope else None
    return ""


def _undo(library: Library, lesson: Learned, token: str) -> Learned:
    """A lesson that returns to its page has a new id."""
    back = library.undo(token).back if token else []
    return lesson._replace(id=back[-1].id, ref=back[-1].ref) if back else lesson


def _edited(text: str) -> str:
    """The line starts out as `text` where the platform can do that. An empty one changes nothing."""
    prompt = "New wording: "
    with suppress(ImportError):
        import readline

        readline.add_history(text)
        readline.set_startup_hook(lambda: readline.insert_text(text))
        if "libedit" in (readline.__doc__ or ""):  # As on macOS. It ignores the hook.
            prompt = "New wording (Up brings the old one): "
    with suppress(EOFError):
        return input(prompt).strip()
    return ""


def _ask(question: str) -> str:
    key = _read_key(f"{question} ").lower()
    say()
    return _ALSO.get(key, key)


def _read_key(prompt: str) -> str:
    """An arrow key is several characters, and so is no decision."""
    if sys.platform == "win32":
        import msvcrt

        print(prompt, end="", flush=True)
        return msvcrt.getwch().replace("\x03", "q")
    import termios
    import tty

    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    try:
        tty.setcbreak(terminal)
        print(prompt, end="", flush=True)
        return os.read(terminal, 32).decode("utf-8", "replace")
    finally:
        termios.tcsetattr(terminal, termios.TCSADRAIN, before)
