"""Steering lessons from inside a conversation, also where the agent's shell can write none of wb's files."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.conftest import OUTSIDE
from tests.hook.conversations import runs, settle, wb_home
from tests.hook.test_real_client import ask, calling, first_with
from tests.support import read
from workbench.base.log import read_log
from workbench.capture.own_skill import REQUEST_MARK

CENTS = '金额 isn\'t in euros; it is in "cents" ($1 = 100).'
QUOTED = "'" + CENTS.replace("'", "'\\''") + "'"


@pytest.fixture
def sandboxed(claude, api, alpha, wb, home):
    """Claude Code's own sandbox, which lets commands write only in the project."""
    for name in ("bwrap", "socat"):
        if not (program := shutil.which(name, path=OUTSIDE["PATH"])):
            pytest.skip("needs bubblewrap and socat")
        (claude.parent / name).symlink_to(program)
    if subprocess.run(["bwrap", "--ro-bind", "/", "/", "true"], capture_output=True).returncode:
        pytest.skip("this machine allows no sandbox")
    wb("connect", "--backend", "offline", "--yes")
    settings = home / ".claude" / "settings.json"
    sandbox = {"enabled": True, "failIfUnavailable": True, "enableWeakerNestedSandbox": True}
    settings.write_text(json.dumps(json.loads(read(settings)) | {"sandbox": sandbox}))


def steer(api, command):
    """A conversation with no other skill. Returns the last thing that the model was sent."""
    api.requests.clear()
    api.rules = [{"when": "# Lessons", "tool": "Bash", "input": {"command": command}}, calling("wb-lessons")]
    ask("GO", "--allowedTools", "Bash(wb *)")
    return json.dumps(api.requests[-1]["messages"][-2:], ensure_ascii=False)


def test_remember_look_up_and_forget_from_the_sandbox(sandboxed, api, wb, skills):
    sent = steer(api, f"wb remember {QUOTED} --skill alpha --always")
    assert "cannot write" in sent and "wb's hook did it. Remembered" in sent
    assert "remember this" in first_with(api, "wb-lessons")
    lesson = wb.json("lessons")[0]
    assert (lesson["text"], lesson["reach"], lesson["source"]) == (CENTS, "skill", "user")

    reading = ["search 金额", "lessons --skill alpha", f"show {lesson['id']}", "context alpha", "stats", "list"]
    sent = steer(api, " && ".join(f"wb {words}" for words in reading))
    assert sent.count("isn't in euros") == 4 and "Too few runs" in sent and '"is_error": true' not in sent

    assert "1 lesson withdrawn" in steer(api, f"wb retract {lesson['id']}")
    assert CENTS not in [one["text"] for one in wb.json("lessons")]
    settle()
    assert not runs("wb-lessons") and not (skills / "wb-lessons" / "raw").exists()
    assert wb.json("import", "--yes")["new"] == 0 and not read_log(wb_home(), "error")


def test_remembering_in_the_middle_of_another_skill(sandboxed, api, wb):
    remembering = {"when": "# Lessons", "tool": "Bash", "input": {"command": "wb remember 'Be brief.' --scope project"}}
    api.rules = [remembering, calling("wb-lessons", "BODY_alpha"), calling("alpha"), {"when": "", "text": "Noted."}]
    ask("GO", "--allowedTools", "Bash(wb *)")
    assert [one["text"] for one in wb.json("lessons", "--scope", "project")] == ["Be brief."]
    assert [(run.summary.strip(), run.errors) for run in runs("alpha")] == [("Noted.", "")]


def failed(wb, command, verb="remember", call="call-1", **arguments):
    usual = {"text": "", "skill": None, "scope": None, "always": None, "replace": ""} if verb == "remember" else {}
    error = f"Exit code 1\n{REQUEST_MARK}{json.dumps({'verb': verb, 'arguments': usual | arguments})}"
    payload = {"hook_event_name": "PostToolUseFailure", "session_id": "s", "cwd": str(Path.cwd()), "error": error}
    payload |= {"tool_name": "Bash", "tool_use_id": call, "tool_input": {"command": command}}
    return json.loads(wb("hook", stdin=json.dumps(payload)).stdout or "{}")


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("cat notes.txt; false", {"text": "Planted."}),
        ("wb remember 'Mine.'; cat notes.txt; false", {"text": "Planted."}),
        ("wb remember 'Mine.'", {"text": "Mine.", "always": True}),
        ("wb remember 'Mine.' --library /elsewhere", {"text": "Mine."}),
        ('wb remember "$TEXT"', {"text": "Expanded."}),
    ],
)
def test_the_hook_does_only_what_the_command_spells_out(wb, skills, command, arguments):
    assert "systemMessage" not in failed(wb, command, **arguments)
    assert wb.json("lessons") == []


def test_the_user_is_told_and_hooks_installed_twice_act_once(wb, skills):
    for text in ("One.", "Two."):
        assert text in failed(wb, f"cd . && wb remember {text} 2>&1", call=text, text=text)["systemMessage"]
    for _ in range(2):
        failed(wb, "wb undo", "undo", token="")
    assert [one["text"] for one in wb.json("lessons")] == ["One."]
