"""`wb hook` exits 0 and prints only what the client can use, whatever it is given, and loads next to nothing."""

import json
import os
import random
import sqlite3
import subprocess
import sys

import pytest

from tests.hook.conftest import NOTE
from tests.hook.conversations import RECORDED, Talk, runs, settle, wb_home
from tests.support import BIN, make_skill, snapshot, write
from workbench import agents
from workbench.base.log import MAX_BYTES, log, read_log
from workbench.hook.call import HookCall
from workbench.hook.handlers import handle

pytestmark = pytest.mark.usefixtures("alpha")
CALL = {"hook_event_name": "PostToolUse", "session_id": "s", "tool_name": "Skill", "tool_input": {"skill": "alpha"}}


def hook(data, *args, **options):
    done = subprocess.run([BIN / "wb", "hook", *args], input=data, capture_output=True, timeout=60, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout and json.loads(done.stdout)


@pytest.mark.parametrize("data", [b"", b"junk", b"\xff\xfe\0", b"[]", b"null", b'{"a":', b"[" * 100_000], ids=range(7))
def test_junk_is_logged(data):
    assert not hook(data) and read_log(wb_home(), "error")


@pytest.mark.parametrize(
    "payload",
    [
        {},
        CALL | {"cursor_version": "2.1"},
        {"hook_event_name": "BeforeAgent", "session_id": "s", "prompt": "hello"},
        {"hook_event_name": ["Stop"], "session_id": 7},
    ],
)
def test_other_agents_are_ignored(payload, home):
    before = snapshot(home)
    assert not hook(json.dumps(payload).encode()) and snapshot(home) == before


@pytest.mark.parametrize("args", [["--nonsense"], ["a", "b"], ["--background"], ["--library"]])
def test_bad_arguments(args):
    assert not hook(b"{}", *args)


@pytest.mark.parametrize("redirect", ["<&-", ">&-", ">/dev/full"])
def test_closed_and_full_streams(redirect):
    done = subprocess.run(f"wb hook {redirect}", shell=True, input=json.dumps(CALL).encode(), capture_output=True)
    assert done.returncode == 0 or not os.path.exists("/dev/full")
    assert b"Traceback" not in done.stderr


def test_a_session_id_is_no_path(home):
    assert hook(json.dumps(CALL | {"session_id": "../../../escaped"}).encode())
    assert not list(home.parent.rglob("escaped*"))


def test_a_bom_and_an_old_locale_change_nothing(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C")
    monkeypatch.setenv("PYTHONUTF8", "0")
    assert NOTE in str(hook(("\ufeff" + json.dumps(CALL) + "\r\n").encode()))
    Talk().turn("五月 \ud83d", "好", "alpha")
    assert [(run.input, run.summary) for run in runs("alpha")] == [("五月 ?", "好")]


@pytest.mark.parametrize("fault", ["corrupt index", "locked index", "corrupt session", "full disk"])
def test_lessons_are_still_given(fault, wb):
    wb("list")
    (index,) = (wb_home() / "index").glob("*.sqlite")
    holder, options = sqlite3.connect(":memory:" if fault != "locked index" else index), {}
    if fault == "corrupt index":
        index.write_bytes(b"junk" * 5000)
    elif fault == "locked index":
        holder.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
    elif fault == "corrupt session":
        write(wb_home() / "sessions" / "s.json", '{"format": 1, "drafts": 3}')
    else:
        resource = pytest.importorskip("resource")
        options["preexec_fn"] = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
    assert NOTE in str(hook(json.dumps(CALL).encode(), **options))
    holder.close()


def test_a_home_that_cannot_be_used(home, monkeypatch):
    monkeypatch.setenv("WB_HOME", str(write(home / "a file", "")))
    assert not hook(json.dumps(CALL).encode())


def test_no_order_or_shape_of_events_raises(capfd, monkeypatch):
    monkeypatch.setattr(HookCall, "start_background", lambda _: None)
    chance = random.Random(3)
    lines = [line for path in sorted((RECORDED / "hooks").iterdir()) for line in path.read_bytes().splitlines()]
    for _ in range(1500):
        payload = json.loads(chance.choice(lines)) | {"session_id": chance.choice("ab"), "cwd": os.getcwd()}
        if chance.random() < 0.5:
            payload[chance.choice(sorted(payload))] = chance.choice([None, 3, [], [1], {}, {"skill": 1}, "", "\0"])
        if heard := agents.named().hear(payload, ""):
            handle(str(wb_home()), agents.named(), heard)
    replies = [json.loads(line) for line in capfd.readouterr().out.splitlines()]
    assert replies and all(NOTE in reply["hookSpecificOutput"]["additionalContext"] for reply in replies)


def test_the_log_is_bounded():
    for number in range(3000):
        log(wb_home(), "error", f"{number} " + "x" * 300)
    assert sum(path.stat().st_size for path in wb_home().iterdir()) < 2.1 * MAX_BYTES
    assert read_log(wb_home(), "error")[-1][1].startswith("2999 ")


def loaded(payload):
    code = "import sys; before = set(sys.modules); from workbench.hook import main; main(['hook']); "
    code += "print(*set(sys.modules) - before, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code], input=json.dumps(payload), capture_output=True, text=True)
    return set(done.stderr.split())


def can_spawn_a_session():
    """A Python that was built for an old C library, as conda's is, cannot. It detaches through `subprocess`."""
    if sys.platform != "linux":
        return False
    try:
        os.waitpid(os.posix_spawnp("true", ["true"], {}, setsid=True), 0)
    except NotImplementedError:
        return False
    return True


def test_what_each_event_loads(wb, home):
    make_skill(home / "plugin/skills", "beta")
    write(home / ".claude/commands/ship.md", "Ship it.")
    installs = {"plugins": {"tools@shop": [{"installPath": str(home / "plugin")}]}}
    write(home / ".claude/plugins/installed_plugins.json", json.dumps(installs))
    wb("connect")
    wb("context", "alpha")
    never = {"typer", "rich", "yaml", "jinja2", "networkx", "anthropic", "filelock", "dataclasses", "tomllib", "shutil"}
    never |= {"typing", "tempfile", "hashlib", "pathlib", *(["subprocess"] if can_spawn_a_session() else [])}
    library = {"_sqlite3", "workbench.library"}
    session = {"session_id": "s", "last_assistant_message": "Done."}
    for event in ("SessionStart", "PostToolUse", "SubagentStart", "SubagentStop", "Stop", "SessionEnd"):
        modules = loaded(session | {"hook_event_name": event})
        assert "workbench.hook.handlers" in modules and not modules & {*never, *library, "subprocess"}
    assert not loaded(session | {"hook_event_name": "UserPromptSubmit", "prompt": "go"}) & {*never, *library}
    modules = loaded(CALL)
    assert "workbench.context.choosing" in modules and not modules & {*never, "subprocess", "workbench.store.runs"}
    assert not modules & {"workbench.library", "datetime"}
    assert sum(module.startswith("workbench") for module in modules) <= 95  # Each costs a seventieth of a bare start.
    assert not loaded(session | {"hook_event_name": "Stop"}) & {*never, *library}
    settle()
    assert len(runs("alpha")) == 1
