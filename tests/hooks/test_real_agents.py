"""The real Codex, Gemini CLI, Copilot CLI and OpenCode against a scripted API, connected by `wb connect`.

What counts is the requests that they send.
"""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.hooks.conftest import NOTE
from tests.hooks.conversations import runs, settle, wb_home
from tests.scripted_api import choose, strings, structured
from tests.scripted_dialects import choose_rule
from tests.support import git, make_skill, write
from workbench.base.log import read_log

LESSON, CORRECTION = "Use net revenue, never gross.", "no, use net revenue"


class Real:
    """One agent without its screen. The flags stand in for what a person confirms there."""

    def __init__(self, name, api, skills):
        self.name, self.api, self.skills = name, api, skills

    def ask(self, prompt, again=False, code=0):
        words = {
            "codex": ["exec", "--dangerously-bypass-hook-trust", *["resume", "--last"] * again],
            "gemini": ["--yolo", *["--resume", "latest"] * again, "-p"],
            "copilot": ["--silent", "--allow-all-tools", *["--continue"] * again, "-p"],
            "opencode": ["run", *(["--continue"] if again else ["--title", "A task"])],
        }[self.name]
        return self.run(*words, *(prompt.split() if self.name == "opencode" else [prompt]), code=code)

    def run(self, *words, code=0):
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "encoding": "utf-8", "timeout": 240}
        done = subprocess.run([self.name, *words], env=os.environ | {"PWD": os.getcwd()}, **options)
        assert code in (None, done.returncode), done.stdout + done.stderr
        return done.stdout.strip()

    def loading(self, skill, when):
        if self.name == "codex":
            return self.running(f"cat {self.skills / skill}/SKILL.md", when)
        tool, key = {"gemini": ("activate_skill", "name"), "copilot": ("skill", "skill")}.get(
            self.name, ("skill", "name")
        )
        return {"when": when, "tool": tool, "input": {key: skill}}

    def running(self, command, when):
        if self.name == "codex":
            return {
                "when": when,
                "tool": "exec",
                "input": f"text((await tools.exec_command({{cmd: '{command}'}})).output)",
            }
        tool = "run_shell_command" if self.name == "gemini" else "bash"
        return {"when": when, "tool": tool, "input": {"command": command, "description": "Look"}}


@pytest.fixture
def skills(home):
    """The folder that the four share. Claude Code reaches it through a link, as installers arrange."""
    (folder := home / ".agents" / "skills").mkdir(parents=True)
    (home / ".claude").mkdir()
    (home / ".claude" / "skills").symlink_to(folder)
    return folder


@pytest.fixture(params=["codex", "gemini", "copilot", "opencode"])
def real(request, other_api, alpha, skills, wb, monkeypatch):
    request.getfixturevalue(request.param)
    monkeypatch.setenv("GEMINI_CLI_TRUST_WORKSPACE", "true")
    git(Path.cwd(), "init", "-q")
    make_skill(skills, "beta", body="BODY_beta\n", data_consumes=["revenue table"])
    wb("connect", "--agent", request.param)
    yield Real(request.param, other_api, skills)
    settle()
    assert not read_log(wb_home(), "error")


def only(*names):
    return pytest.mark.parametrize("real", names, indirect=True)


def first_with(api, text):
    """All the text of the first request that holds `text`."""
    return next(sent for body in api.requests if text in (sent := "\n".join(strings(body))))


def compiling(rules, chooser):
    """A model that also compiles, and learns LESSON from a run that holds CORRECTION."""

    def answer(body):
        sent = "\n".join(strings(body))
        if not (found := re.findall(r'<run id="(\d[^"]+)"', sent)):
            return chooser(rules, body)
        edits = [{"op": "add", "text": LESSON, "run": found[0], "quote": CORRECTION}] if CORRECTION in sent else []
        reply = {"runs": [{"run": found[0], "topic": "May", "conclusion": "Net."}], "edits": edits}
        return structured(reply, body)

    return answer


def ask_claude(prompt, *flags):
    subprocess.run(["claude", "-p", *flags], input=prompt.encode(), capture_output=True, timeout=240, check=True)


def assert_import_adds_nothing(wb, runs_known):
    skills = wb.json("import", "--yes")["skills"]
    assert [sum(skill[key] for skill in skills) for key in ("new", "follow_ups", "known")] == [0, 0, runs_known]


def test_a_correction_made_there_reaches_a_downstream_skill_in_claude_code(real, claude, api, wb):
    wb("connect", "--agent", "claude-code")
    rules = [
        {"when": "No such file", "text": "Revenue is 120."},
        real.running("cat sales.csv", when="BODY_alpha"),
        real.loading("alpha", when="GOA"),
        {"when": CORRECTION, "text": "Net is 100."},
    ]
    real.api.rules = compiling(rules, choose_rule)
    api.rules = compiling([{"when": "BODY_beta"}, {"when": "GOB", "tool": "Skill", "input": {"skill": "beta"}}], choose)
    real.ask("GOA 五月")
    real.ask(CORRECTION, again=True)
    settle()
    ask_claude("GOB")

    assert first_with(real.api, "BODY_alpha").count(NOTE) == 1
    assert LESSON in first_with(api, "BODY_beta")
    assert CORRECTION not in api.sent(), "only the provider that it came from may see a run"
    (run,) = runs("alpha")
    assert (run.input, run.summary, run.outcome) == ("GOA 五月", "Revenue is 120.", "success")
    assert run.follow_ups == ((CORRECTION, "Net is 100."),)
    assert re.fullmatch(r"- \w+ `cat sales.csv` failed: .*No such file or directory.*", run.errors)
    assert_import_adds_nothing(wb, 2)


def test_a_correction_made_in_claude_code_reaches_a_downstream_skill_there(real, claude, api, wb):
    wb("connect", "--agent", "claude-code")
    api.rules = compiling(
        [{"when": "BODY_alpha"}, {"when": "GOA", "tool": "Skill", "input": {"skill": "alpha"}}], choose
    )
    real.api.rules = compiling([{"when": "BODY_beta"}, real.loading("beta", when="GOB")], choose_rule)
    ask_claude("GOA")
    ask_claude(CORRECTION, "--continue")
    settle()
    real.ask("GOB")
    settle()
    assert LESSON in first_with(real.api, "BODY_beta")
    assert CORRECTION not in real.api.sent()


@only("codex", "opencode")
def test_a_typed_skill(real, wb):
    wb("config", "background_backend", "offline")
    if real.name == "codex":
        real.ask("For $HOME, use $alpha on May")
    else:
        real.run("run", "--title", "A task", "--command", "alpha", "May")
    assert first_with(real.api, "BODY_alpha").count(NOTE) == 1
    (run,) = runs("alpha")
    assert (run.input, run.summary) == (
        "For $HOME, use $alpha on May" if real.name == "codex" else "/alpha May",
        "done",
    )
    assert_import_adds_nothing(wb, 1)


def test_an_api_error_ends_the_run_as_a_failure(real, wb):
    wb("config", "background_backend", "offline")
    real.api.rules = [{"when": "BODY_alpha", "status": 400}, real.loading("alpha", when="GOA")]
    real.ask("GOA", code=None)
    assert [run.outcome for run in runs("alpha")] == ["failure"]


def test_a_full_block_of_chinese_arrives_whole(real, skills, wb):
    wb("config", "background_backend", "offline")
    wb("config", "budget", "9000")
    words = [chr(0x4E00 + number) for number in range(9000)]
    notes = ["".join(words[at : at + 60]) for at in range(0, 9000, 60)]
    write(skills / "alpha" / "wiki.md", "".join(f"- {note}\n" for note in notes))
    real.api.rules = [{"when": "BODY_alpha"}, real.loading("alpha", when="GOA")]
    real.ask("GOA")
    (run,) = runs("alpha")
    sent = first_with(real.api, "BODY_alpha")
    assert sum(note in sent for note in notes) == len(run.injected) > 20


@only("codex")
def test_doctor_agrees_with_codex_on_which_hooks_are_trusted(real, home, wb):
    config = home / ".codex" / "config.toml"
    assert "trusted_hash" not in config.read_text()
    assert "not yet trusted in Codex" in wb("doctor", code=1).stdout

    client = {"clientInfo": {"name": "test", "version": "1"}}
    with subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        for id, method, params in ((1, "initialize", client), (2, "hooks/list", {"cwds": [os.getcwd()]})):
            print(json.dumps({"id": id, "method": method, "params": params}), file=server.stdin, flush=True)
            reply = next(reply for line in server.stdout if (reply := json.loads(line)).get("id") == id)
    (listing,) = reply["result"]["data"]
    assert not listing["warnings"] and not listing["errors"]
    with config.open("a") as file:  # What Codex writes when the user trusts them.
        for hook in listing["hooks"]:
            file.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')
    assert "trusted" not in wb("doctor").stdout
    wb("config", "background_backend", "offline")
    real.run("exec", "$alpha")
    assert NOTE in first_with(real.api, "BODY_alpha")

    wb("--library", real.skills, "connect", "--agent", "codex")
    assert "not yet trusted in Codex" in wb("--library", real.skills, "doctor", code=1).stdout


@only("copilot")
def test_copilot_records_nothing_twice_when_it_runs_claude_codes_hooks_too(real, home, wb):
    wb("connect", "--project", "--backend", "offline")
    wb("connect", "--project", "--agent", "copilot")
    write(home / ".copilot" / "config.json", json.dumps({"trustedFolders": [os.getcwd()]}))
    real.api.rules = [{"when": "BODY_alpha"}, real.loading("alpha", when="GOA")]
    real.ask("GOA")
    real.ask(CORRECTION, again=True)
    assert first_with(real.api, "BODY_alpha").count(NOTE) == 1
    assert [(run.outcome, run.summary, run.follow_ups) for run in runs("alpha")] == [
        ("success", "done", ((CORRECTION, "done"),))
    ]
