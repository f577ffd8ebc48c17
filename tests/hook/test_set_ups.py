"""Claude Code as people have it: old, started in a subfolder, logged in with a token, or managed by an employer."""

import json
import os
import subprocess

import pytest

from tests.hook.conversations import Talk, files_with, runs, settle, wb_home
from tests.hook.test_background import compiler
from tests.scripted_api import choose, strings
from tests.support import git, read, snapshot, write

pytestmark = pytest.mark.usefixtures("alpha")


def problems(wb):
    return [check for check in wb.json("doctor", code=1)["checks"] if check["status"] == "problem"]


def ask(prompt):
    subprocess.run(["claude", "-p"], input=prompt, text=True, capture_output=True, check=True, timeout=120)
    settle()


@pytest.fixture
def install(home, monkeypatch):
    """Puts a stand-in of some version on PATH, which notes the arguments of a model call."""
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    script = '#!/bin/sh\ncase $1 in --version) echo "%s (Claude Code)";; -p) echo "$@" > "$HOME/seen";; esac\n'
    return lambda version: write(home / "bin" / "claude", script % version).chmod(0o755)


def test_a_version_that_would_drop_its_settings_is_refused(wb, home, install):
    install("2.1.100")
    before = snapshot(home / ".claude")
    assert "2.1.101" in wb("connect", code=1).stderr and snapshot(home / ".claude") == before
    install("2.1.101")
    wb("connect")
    install("2.0.999")
    assert "2.0.999" in problems(wb)[0]["detail"]
    assert "Removed" in wb("connect", "--remove").stdout


@pytest.mark.parametrize(("version", "flag"), [("2.1.168", "disableAllHooks"), ("2.1.169", "--safe-mode")])
def test_a_model_call_uses_only_flags_that_the_version_has(wb, home, install, version, flag):
    install(version)
    wb("archive", "alpha", "--input", "May", "--summary", "Done.")
    wb("compile-wiki", "alpha", "--backend", "claude", code=1)
    assert [one for one in ("disableAllHooks", "--safe-mode") if one in read(home / "seen")] == [flag]


@pytest.mark.parametrize("scope", ["--project", "--local"])
def test_connecting_a_project_from_a_subfolder(claude, api, wb, monkeypatch, scope):
    git(".", "init")
    os.mkdir("deep")
    monkeypatch.chdir("deep")
    wb("connect", scope, "--backend", "offline")
    ask("/alpha May")
    assert len(runs("alpha")) == 1
    wb("doctor")
    assert "Removed" in wb("connect", "--remove", scope).stdout


def test_hooks_at_the_root_are_not_read_from_a_subfolder(wb, monkeypatch):
    git(".", "init")
    wb("connect", "--project")
    os.mkdir("deep")
    monkeypatch.chdir("deep")
    assert "does not read it" in problems(wb)[0]["detail"]
    assert "Removed" in wb("connect", "--remove", "--project").stdout


def test_a_token_from_setup_token_compiles_in_the_background(claude, api, wb, home, monkeypatch):
    api.rules = lambda body: compiler(body) if "<run id=" in "".join(strings(body)) else choose([], body)
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy-first")
    assert "only you can read" in wb("connect").stderr
    (kept,) = files_with("dummy-first", home)
    assert not kept.stat().st_mode & 0o077
    ask("/alpha May")
    assert [entry["pending"] for entry in wb.json("list")] == [0] and "<run id=" in "".join(strings(api.requests))
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "dummy-second")
    assert "no copy of this one" in problems(wb)[0]["detail"]
    wb("connect", "--remove")
    assert not files_with("dummy-first", wb_home())


@pytest.mark.parametrize("file", ["managed-settings.json", "managed-settings.d/10-hooks.json"])
@pytest.mark.parametrize(
    "policy", [{"disableAllHooks": True}, {"allowManagedHooksOnly": True}, {"strictPluginOnlyCustomization": ["hooks"]}]
)
def test_managed_settings_that_keep_hooks_from_running(wb, home, file, policy):
    write(home / ".claude" / "settings.json", '{"disableAllHooks": false}')
    write(home.parent / "managed" / file, json.dumps(policy))
    assert "will not run" in wb("connect").stderr
    (problem,) = problems(wb)
    assert next(iter(policy)) in problem["detail"] and "administrator" in problem["fix"]


def test_a_file_system_without_flock(wb, home, monkeypatch):
    refuse = "import errno, fcntl\ndef flock(*_): raise OSError(errno.ENOLCK, 'No locks')\nfcntl.flock = flock\n"
    monkeypatch.setenv("PYTHONPATH", str(write(home / "site" / "sitecustomize.py", refuse).parent))
    talk = Talk()
    talk.turn("go", "Lesson: count refunds.", "alpha")
    talk.end()
    assert "count refunds" in Talk().turn("go", skill="alpha")
