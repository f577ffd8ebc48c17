"""The event stream, the trial's folder, the statistics and the trigger set, each by itself."""

import json
import os
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.support import make_skill, read, snapshot, write
from workbench.agents.claude_code.settings import client_settings
from workbench.agents.claude_code.stream import stream
from workbench.agents.trials import Installed, trial
from workbench.base.errors import ModelError, WorkbenchError
from workbench.evals.pool import run_all
from workbench.evals.statistics import paired_interval, spread, t_critical, wilson
from workbench.evals.triggers.eval_set import Case, measurable_cases, read_cases, save_cases
from workbench.models.programs import TimedOut

STUBBORN = """
import signal, subprocess, time
signal.signal(signal.SIGTERM, signal.SIG_IGN if sys.stdin.read() == "stubborn" else signal.SIG_DFL)
child = subprocess.Popen(["sleep", "60"], start_new_session=True)
print(json.dumps({"type": "system", "pids": [os.getpid(), child.pid]}), flush=True)
time.sleep(60)
"""


@pytest.fixture
def stand_in(home, monkeypatch):
    def install(code):
        write(home / "bin/claude", f"#!{sys.executable}\nimport json, os, sys\n{code}").chmod(0o755)
        monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)

    return install


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def have_ended(processes):
    """Left alone, they would last a minute."""
    deadline = time.monotonic() + 20
    while not all(map(has_ended, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return all(map(has_ended, processes))


def test_every_event_arrives_though_the_client_has_exited(stand_in):
    stand_in("""
print("a stray line")
for n in range(2000): print(json.dumps({"type": "assistant"}))
print(json.dumps({"type": "result", "result": sys.stdin.read() + os.environ["MORE"]}), end="")""")
    with stream("-周" * 100_000, cwd=".", env={"MORE": "!"}) as events:
        *others, last = events
    assert (len(others), last["result"]) == (2000, "-周" * 100_000 + "!")


def test_leaving_early_ends_the_whole_tree(stand_in):
    stand_in(STUBBORN)
    with stream("stubborn", cwd=".") as events:
        processes = [psutil.Process(pid) for pid in next(events)["pids"]]
    assert have_ended(processes)


def test_a_timeout_ends_the_whole_tree(stand_in):
    stand_in(STUBBORN)
    with pytest.raises(TimedOut), stream("", cwd=".", timeout=3) as events:
        processes = [psutil.Process(pid) for pid in next(events)["pids"]]
        list(events)
    assert have_ended(processes)


def test_ending_without_a_result_is_an_error(stand_in):
    stand_in("import subprocess; subprocess.Popen(['sleep', '60']); sys.exit('unknown option')")
    with pytest.raises(ModelError, match=r"exited with 1 .*unknown option"), stream("", cwd=".", timeout=30) as events:
        list(events)


def test_a_trial_holds_copies_without_runs_or_evals(home, skills):
    folder = make_skill(skills, "report", wiki="- A lesson.\n")
    for name in ("raw/2027-01-01/input.md", "evals/evals.json", "docs/raw/kept.md"):
        write(folder / name, "text")
    (folder / "linked.md").symlink_to(write(home / "outside.md", "mine"))
    (folder / "docs/loop").symlink_to(folder)
    with trial([Installed(folder, description="New.", without=("wiki.md",))], {}) as fresh:
        copy = fresh.skills["report"]
        assert list(snapshot(copy)) == ["SKILL.md", "docs/raw/kept.md", "linked.md"]
        assert "description: New.\n" in read(copy / "SKILL.md")
        write(copy / "linked.md", "changed")
    assert read(home / "outside.md") == "mine" and not fresh.project.exists()


def test_a_project_can_choose_the_model_but_not_the_login(home):
    write(home / ".claude/settings.json", '\ufeff{"model": "a", "env": {"KEY": "1"}, "hooks": {}}')
    env = {"ANTHROPIC_BASE_URL": "elsewhere", "SLASH_COMMAND_TOOL_CHAR_BUDGET": "9"}
    write(Path(".claude/settings.json"), json.dumps({"model": "b", "apiKeyHelper": "run", "env": env}))
    assert client_settings(Path.cwd()) == {"model": "b", "env": {"KEY": "1", "SLASH_COMMAND_TOOL_CHAR_BUDGET": "9"}}


def test_the_pool_keeps_order_and_reports_progress():
    told = []
    assert run_all(str, [1, 2, 3], 2, lambda *progress: told.append(progress)) == ["1", "2", "3"]
    assert told == [(0, 3), (1, 3), (2, 3), (3, 3)]


def test_statistics_agree_with_the_tables():
    critical = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 9: 2.262, 30: 2.042, 1000: 1.962}
    assert {degrees: round(t_critical(degrees), 3) for degrees in critical} == critical
    assert wilson(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)
    assert wilson(30, 30).high == 1
    assert spread([1, 2, 3]) == (2, 1, 1, 3)
    assert paired_interval([1, 2, 3]) == pytest.approx((-0.4841, 4.4841), abs=1e-4)
    assert paired_interval([1]) is None


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff[\r\n{"query": "周报", "should_trigger": true},\r\n{"query": "b", "should_trigger": false}]\r\n',
        '[{"Query": " 周报 ", "Should_Trigger": "TRUE"}, {"query": "b", "should_trigger": "false"}]',
        '{"queries": [{"query": "周报", "should_trigger": 1}, {"query": "b", "should_trigger": 0}]}',
    ],
)
def test_a_set_is_read_however_it_was_saved(home, text):
    assert measurable_cases(write(home / "set.json", text)) == [Case("周报", True), Case("b", False)]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[]", "has no cases"),
        ('[{"query": "a"}]', "case 1 .* needs `should_trigger`"),
        ('[{"query": "a", "should_trigger": "maybe"}]', "needs `should_trigger`"),
        ('["a"]', "case 1 has no `query`"),
        ('{"evals": [{"prompt": "a"}]}', "wb eval bench"),
        ('{"a": 1}', "not a trigger set"),
        ('[{"query": "a",}]', "not valid JSON"),
        ('[{"query": "a", "should_trigger": true}, {"query": "A", "should_trigger": false}]', "says both"),
    ],
)
def test_a_bad_set_is_refused_with_its_cause(home, text, said):
    with pytest.raises(WorkbenchError, match=said):
        measurable_cases(write(home / "set.json", text))


def test_saving_keeps_what_wb_does_not_know(home):
    text = '{"skill": "x", "cases": [{"id": 7, "query": "a", "should_trigger": true}]}'
    path = write(home / "set.json", text)
    save_cases(path, read_cases(path))
    assert read(path) == text
    save_cases(path, [read_cases(path)[0]._replace(query="b")])
    assert json.loads(read(path)) == {"skill": "x", "cases": [{"id": 7, "query": "b", "should_trigger": True}]}
