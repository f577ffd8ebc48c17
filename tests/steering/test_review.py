"""`wb lessons --review` in a real terminal."""

import os
import select
import subprocess

import pytest

from tests.support import BIN, learn
from workbench.library import Library

pty = pytest.importorskip("pty")


def test_single_keys_decide(wb, report, skills):
    wb("config", "review", "true")
    library = Library(skills)
    for day, word in enumerate(("Alpha", "Beta", "Gamma", "Delta", "Omega"), 1):
        learn(library, "report", f"{word} rule.", date=f"2026-01-0{day}")
    assert "5 lessons held" in wb("lessons", "--review").stderr

    keyboard, terminal = pty.openpty()
    asking, is_libedit = "[q]uit", "libedit" in pytest.importorskip("readline").__doc__
    keys = [(asking, key) for key in ("\x1b[A", "r", "u", "a", "r", "e")]
    keys += [("(Up brings the old one): ", "\x10")] if is_libedit else []
    keys += [(": Gamma rule.", "\b" * 5 + "law.\n"), (asking, "m"), ("[m]e?", "m"), (asking, "q")]
    with subprocess.Popen([BIN / "wb", "lessons", "--review"], stdin=terminal, stdout=terminal, stderr=terminal) as run:
        for prompt, key in keys:
            seen = b""
            while prompt.encode() not in seen:
                if not select.select([keyboard], [], [], 60)[0]:
                    run.kill()
                    pytest.fail(f"no {prompt} in {seen}")
                seen += os.read(keyboard, 4096)
            os.write(keyboard, key.encode())
    os.close(keyboard), os.close(terminal)
    assert run.returncode == 0
    assert {one.text: (one.held, one.scope) for one in library.learned()} == {
        "Alpha rule.": (False, ""),
        "Gamma law.": (False, ""),
        "Delta rule.": (False, "me"),
        "Omega rule.": (True, ""),
    }
