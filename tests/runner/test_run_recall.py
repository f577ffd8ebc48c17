"""`wb run` recalls: a lesson that was not told at the start comes in the very next request that needs it."""

import json

import pytest

from tests.hook.test_recall import FILLER, LESSONS
from tests.scripted_api import strings
from tests.support import lesson_id, make_skill, write

MOVED = "The file rates_2019.csv is gone; the tariffs are in current.csv."
FAILS = "echo 'Error: ENOSPC: System limit for number of file watchers reached' >&2; exit 1"


@pytest.fixture(autouse=True)
def ops(skills):
    folder = make_skill(skills, "ops", wiki="".join(f"- {text}\n" for text in (*FILLER, *LESSONS.values(), MOVED)))
    write(folder / "current.csv", "1")


def play(api, tool, *inputs):
    """The model uses the tool with each input in turn, and then answers."""
    steps = iter(inputs)
    api.rules = lambda _: {"tool": tool, "input": step} if (step := next(steps, None)) else {"text": "Done."}


def times_told(api, lesson):
    return ["\n".join(strings(request)).count(lesson) for request in api.requests]


def test_a_failed_tool_brings_its_lesson_once(wb, api, library):
    play(api, "read_file", {"path": "nothing.txt"}, {"path": "rates_2019.csv"}, {"path": "rates_2019.csv"})
    ran = wb.json("run", "--skill", "ops", "do the usual", "--backend", "api")
    assert times_told(api, MOVED)[:4] == [0, 0, 1, 1]
    assert ran["injected"][-1] == f"ops^{lesson_id(library, 'ops', MOVED)}"
    assert library.runs("ops")[0].injected == ran["injected"]


def test_with_no_budget_nothing_is_recalled(wb, api):
    play(api, "read_file", {"path": "rates_2019.csv"})
    ran = wb.json("run", "--skill", "ops", "do the usual", "--backend", "api", "--budget", "0", "--no-archive")
    assert (times_told(api, MOVED), ran["injected"]) == ([0, 0], [])


@pytest.mark.parametrize("connected", [False, True])
def test_through_the_real_claude_code(wb, api, claude, library, home, connected):
    own_hook = {"hooks": [{"type": "command", "command": f"echo > {home}/own-hook-ran"}]}
    settings = {"permissions": {"allow": ["Bash"]}, "hooks": {"PostToolUse": [own_hook]}}
    write(home / ".claude" / "settings.json", json.dumps(settings))
    if connected:
        wb("connect", "--backend", "offline")
    commands = ("echo hello", FAILS, FAILS, "pg_restore --help 2>/dev/null || true")
    play(api, "Bash", *({"command": command} for command in commands))
    ran = wb.json("run", "--skill", "ops", "do the usual", "--backend", "claude")
    assert times_told(api, LESSONS["error"])[:5] == [0, 0, 1, 1, 1]
    assert times_told(api, LESSONS["program"])[:5] == [0, 0, 0, 0, 1]
    (run,) = library.runs("ops")
    recalled = [f"ops^{lesson_id(library, 'ops', LESSONS[kind])}" for kind in ("error", "program")]
    assert run.injected[-2:] == ran["injected"][-2:] == recalled
    assert (home / "own-hook-ran").exists()
