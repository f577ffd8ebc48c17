"""The repository as a Claude Code plugin. A scripted `uv` stands in for the download, and may fail or be slow."""

import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
import uuid

import pytest

from tests.hook.conversations import runs, settle, wb_home
from tests.support import ROOT, read, write
from workbench.agents.claude_code.hooks import EVENTS
from workbench.agents.hook_file import JsonHooks

pytestmark = pytest.mark.usefixtures("alpha")
NOTE = "subtract refunds"
UV = """#!{python}
import pathlib, sys, venv
if pathlib.Path("~/offline").expanduser().exists():
    sys.exit("error: could not reach https://me:hunter2@index.invalid/simple")
if sys.argv[1] == "venv":
    venv.create(sys.argv[-1], symlinks=True)
else:
    (packages,) = pathlib.Path(sys.argv[sys.argv.index("--python") + 1]).parents[1].glob("lib/*/site-packages")
    (packages / "wb.pth").write_text({paths!r})
    with open(pathlib.Path("~/installs").expanduser(), "a") as installs:
        print(sys.argv[-1], file=installs)
"""


class Plugin:
    """A copy of the plugin's own files, and its hooks as the client runs them."""

    def __init__(self, home):
        self.root, self.data = home / "the plugin", home / ".claude" / "plugins" / "data" / "wb-skill-workbench"
        for name in (".claude-plugin", "plugin", "bin", "wb-lessons"):
            shutil.copytree(ROOT / name, self.root / name)
        self.shell, self.session = ["sh", "-c"], str(uuid.uuid4())

    def __call__(self, event, **fields):
        command = JsonHooks(self.root / "plugin" / "hooks.json", EVENTS).commands()[event]
        payload = {"hook_event_name": event, "session_id": self.session, "cwd": os.getcwd(), "prompt_id": "1"} | fields
        variables = {"PLUGIN_ROOT": self.root, "PLUGIN_DATA": self.data, "PROJECT_DIR": os.getcwd()}
        environment = os.environ | {f"CLAUDE_{name}": str(value) for name, value in variables.items()}
        done = subprocess.run(
            [*self.shell, command], input=json.dumps(payload), env=environment, capture_output=True, encoding="utf-8"
        )
        assert (done.returncode, done.stderr) == (0, "")
        return str(json.loads(done.stdout)) if done.stdout else ""

    def start(self):
        self.session = str(uuid.uuid4())
        reply = self("SessionStart", source="startup")
        self.wait()
        return reply

    def wait(self):
        deadline = time.monotonic() + 120
        while (self.data / "installing").exists():
            assert time.monotonic() < deadline
            time.sleep(0.05)
        settle()

    def use_skill(self):
        self("UserPromptSubmit", prompt="go")
        told = self("PostToolUse", tool_name="Skill", tool_input={"skill": "alpha"}, tool_use_id=uuid.uuid4().hex)
        self("Stop", last_assistant_message="Done.")
        self("SessionEnd")
        settle()
        return told

    def wb(self, *words):
        done = subprocess.run([self.root / "bin" / "wb", *words], capture_output=True, encoding="utf-8")
        return done.stdout + done.stderr

    def update(self):
        self.root = self.root.rename(self.root.with_name(uuid.uuid4().hex))


@pytest.fixture
def plugin(home, monkeypatch):
    script = UV.format(python=sys.executable, paths="\n".join([str(ROOT), *sys.path]))
    write(home / "tools" / "uv", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(home / "tools"), prepend=os.pathsep)
    yield (plugin := Plugin(home))
    plugin.wait()


def test_its_files_agree_with_the_package():
    manifest = json.loads(read(ROOT / ".claude-plugin" / "plugin.json"))
    assert manifest["version"] == tomllib.loads(read(ROOT / "pyproject.toml"))["project"]["version"]
    hooks = json.loads(read(ROOT / "plugin" / "hooks.json"))["hooks"]
    assert {event: entry.get("matcher", "") for event, (entry,) in hooks.items()} == EVENTS


def test_it_sets_itself_up_once_and_calls_no_model_before_consent(plugin, api, home):
    assert "setting up" in plugin.start()
    assert "/wb:connect" in plugin.start() and NOTE in plugin.use_skill()
    assert len(runs("alpha")) == 1 and not api.requests and "/wb:connect" in plugin.wb("doctor")
    assert "Connected" in plugin.wb("connect") and not (home / ".claude" / "settings.json").exists()
    assert "a test conversation was answered" in plugin.wb("doctor")
    assert "/wb:connect" not in plugin.start() and api.requests
    assert len(read(home / "installs").splitlines()) == 1


def test_consent_can_be_refused(plugin, api):
    plugin.wb("connect", "--backend", "offline")  # Before any hook, so it installs first.
    assert not plugin.start() and NOTE in plugin.use_skill() and not plugin.start() and not api.requests


def test_a_failed_install_is_said_daily_and_tried_again(plugin, home):
    write(home / "offline", "")
    plugin.start()
    assert "could not reach" in plugin("UserPromptSubmit", prompt="hi") and not plugin.start()
    assert "hunter2" not in read(plugin.data / "install.log") + read(plugin.data / "failed")
    (home / "offline").unlink()
    plugin.start()
    assert NOTE in plugin.use_skill()


@pytest.mark.parametrize("damage", ["killed", "no packages", "no python"])
def test_it_recovers(plugin, damage):
    plugin.start()
    if damage == "killed":
        (plugin.data / "ready").unlink()
        with subprocess.Popen(["true"]) as gone:
            write(plugin.data / "installing", str(gone.pid))
    else:
        shutil.rmtree(plugin.data / "venv" / ("lib" if damage == "no packages" else "bin"))
    assert "setting up" in plugin.start() and NOTE in plugin.use_skill()


def test_an_update_is_installed_and_one_that_fails_leaves_the_old_version_working(plugin, home):
    plugin.start()
    plugin.update()
    write(home / "offline", "")
    plugin.start()
    assert "earlier version goes on" in plugin.start() and NOTE in plugin.use_skill()
    (home / "offline").unlink()
    plugin.start()
    assert read(home / "installs").splitlines()[-1] == str(plugin.root) and not (plugin.data / "failed").exists()


def test_it_stands_aside_for_the_hooks_of_wb_connect_while_their_program_is_there(plugin, wb, home):
    wb("connect")
    assert not plugin.start() and not plugin.use_skill() and "alpha" in plugin.wb("list") and not plugin.data.exists()
    settings = home / ".claude" / "settings.json"
    write(settings, read(settings).replace("/wb hook", "/uninstalled hook"))
    assert "setting up" in plugin.start() and NOTE in plugin.use_skill()


def test_under_powershell(plugin, powershell):
    plugin.shell = powershell
    assert "正在后台安装" in plugin("UserPromptSubmit", prompt="你好")
    plugin.wait()
    assert NOTE in plugin.use_skill()


def test_the_real_client_installs_and_runs_it(plugin, claude, api, wb):
    def client(*words):
        done = subprocess.run([claude, *words], input="", capture_output=True, encoding="utf-8", timeout=200)
        assert done.returncode == 0, done.stdout + done.stderr
        plugin.wait()

    client("plugin", "validate", "--strict", plugin.root)
    client("plugin", "marketplace", "add", plugin.root)
    client("plugin", "install", "wb@skill-workbench")
    assert "not set up yet" in wb("doctor").stdout
    client("-p", "hello")
    client("-p", "/alpha May")
    assert NOTE in api.sent() and "gave alpha" not in api.sent() and len(runs("alpha")) == 1
    assert "a test conversation was answered" in wb("doctor").stdout
    assert {entry["id"] for entry in wb.json("list")} == {"alpha", "wb:wb-lessons"}
    client("-p", "/wb:connect --backend offline")
    assert '"offline"' in read(wb_home() / "config.toml")

    assert "stand aside" in wb("connect").stderr
    api.requests.clear()
    client("-p", "/alpha June")
    assert len(runs("alpha")) == 2 and api.sent().count(NOTE) == 1
    assert "/plugin uninstall wb@skill-workbench" in wb("connect", "--remove").stdout
