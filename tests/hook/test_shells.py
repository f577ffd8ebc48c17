"""The hook's command and the inserted steps, in POSIX shells and in PowerShell."""

import json
import os
import re
import shutil
import subprocess

import pytest

from tests.hook.conftest import NOTE
from tests.hook.conversations import files_with, runs, wb_home
from tests.support import learn, lesson_id, make_skill, read, served
from workbench import Library
from workbench.agents.hook_command import HookCommand, parse_command
from workbench.base import sharing
from workbench.base.files import write_atomic

AWKWARD = "我的 it's ‘$HOME’ `x` #1 & (b)"


@pytest.fixture(params=["sh", "bash", "powershell"])
def shell(request):
    if request.param == "powershell":
        return request.getfixturevalue("powershell")
    return [shutil.which(request.param) or pytest.skip(f"needs {request.param}"), "-c"]


def run(shell, command, **payload):
    data = json.dumps({"session_id": "s", "cwd": os.getcwd()} | payload, ensure_ascii=False)
    done = subprocess.run([*shell, command], input=data, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_installed_command_runs_whatever_the_paths(shell, wb, home, monkeypatch):
    make_skill(library := home / AWKWARD / "skills", "alpha", wiki=f"- {NOTE}\n")
    monkeypatch.setenv("WB_HOME", str(home / AWKWARD / "home"))
    command = wb.json("connect", "--library", library)["command"]
    assert parse_command(command).libraries == (str(library),)
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("WB_HOME", str(home / "another"))
        assert not run(shell, command, hook_event_name="UserPromptSubmit", prompt="五月的报表")
        reply = run(shell, command, hook_event_name="PostToolUse", tool_name="Skill", tool_input={"skill": "alpha"})
        run(shell, command, hook_event_name="Stop", last_assistant_message="好了")
    assert NOTE in json.loads(reply)["hookSpecificOutput"]["additionalContext"]
    assert [one.input.strip() for one in runs("alpha", library)] == ["五月的报表"]


def test_it_is_silent_once_wb_is_gone(shell, home):
    assert not run(shell, str(HookCommand(str(home), (), (str(home / "gone" / "wb"),))))


def test_the_command_of_the_first_release_is_still_known():
    command = "WB_HOME=/h WB_LIBRARY='' PYTHONUTF8=1 /bin/wb hook 2>/dev/null || true # skill-workbench"
    assert parse_command(command) == HookCommand("/h", (), ("/bin/wb",))


@pytest.mark.parametrize("description", ["Explains churn.", "分析上月的客户流失。"])
def test_the_steps_run_in_powershell_as_they_say(powershell, library, wb, description):
    wb("config", "backend", "offline")
    text, finding = read(library.new("churn", description).path / "SKILL.md"), 'Use `net` 列, it\'s in $ and "k".'
    opening, closing = re.findall(r"```bash\n(.*?)\n```", text, re.DOTALL)
    assert all(f"`{piece}`" in text for piece in ("- <<'END'", "@'", "END", "'@"))
    closing = re.sub(r"(?m)^- .*", f"- {finding}", closing).replace("- <<'END'", "@'").replace("END", "'@")
    subprocess.run([*powershell, closing], check=True, stdin=subprocess.DEVNULL, capture_output=True)
    assert finding in served(library, "churn") and finding in run(powershell, opening)


def test_a_file_that_is_open_elsewhere_is_replaced_once_it_is_free(tmp_path, monkeypatch):
    """As Windows refuses it."""
    refusals, replace = [PermissionError()] * 3, os.replace

    def shared(source, target):
        if refusals:
            raise refusals.pop()
        replace(source, target)

    monkeypatch.setattr(sharing, "PATIENCE", 60)
    monkeypatch.setattr(os, "replace", shared)
    write_atomic(tmp_path / "wiki.md", "new")
    assert read(tmp_path / "wiki.md") == "new"


def test_erasing_reaches_an_index_that_cannot_be_deleted(library, alpha, monkeypatch):
    """As on Windows, while another process has it open."""
    learn(library, "alpha", "The door code is ZEBRA.")
    with Library(*library.named) as other:
        assert len(served(other, "alpha")) == 2 and files_with("ZEBRA", wb_home() / "index")
        with monkeypatch.context() as windows:
            windows.setattr("workbench.index.database._remove", lambda _: None)
            library.retract("alpha", lesson_id(library, "alpha", "ZEBRA"), erase=True)
        assert not files_with("ZEBRA", wb_home() / "index")
        assert served(other, "alpha") == served(library, "alpha") == [NOTE]
