"""The real Codex, Gemini CLI, Copilot CLI and OpenCode against a scripted API, connected by `wb connect`.

What counts is the requests that they send.
"""

import json
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.conftest import OUTSIDE
from tests.hook.conftest import NOTE
from tests.hook.conversations import runs, settle, wb_home
from tests.hook.test_recall import FILLER, LESSONS
from tests.scripted_api import choose, strings, structured
from tests.scripted_dialects import choose_rule
from tests.support import BIN, ROOT, git, make_skill, read, wait_until, write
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


def test_a_correction_made_there_reaches_a_downstream_skill_in_claude_code(real, claude, api, wb, request):
    wb("connect", "--agent", "claude-code")
    if real.name == "copilot":  # Its hooks cannot reach a provider of the user's own, so another is named.
        request.getfixturevalue("codex")
        wb("connect", "--agent", "copilot", "--backend", "codex")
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
    # Without its screen, Gemini CLI tells neither a hook nor its transcript.
    assert [run.outcome for run in runs("alpha")] == ["interrupted" if real.name == "gemini" else "failure"]


def test_the_agent_works_on_once_wb_is_uninstalled(real, wb):
    hooks = Path(wb.json("connect", "--agent", real.name)["settings_file"])
    write(hooks, read(hooks).replace(str(BIN), "/gone"))
    real.api.rules = [{"when": "BODY_alpha", "text": "Revenue is 120."}, real.loading("alpha", when="GOA")]
    assert "Revenue is 120." in real.ask("GOA") and NOTE not in real.api.sent()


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
@pytest.mark.parametrize("scope", [(), ("--project",)])
def test_doctor_agrees_with_codex_on_which_hooks_are_trusted(real, home, wb, scope):
    config = home / ".codex" / "config.toml"
    wb("connect", "--agent", "codex", "--remove")
    wb("connect", "--agent", "codex", *scope)
    write(config, f'{read(config)}[projects."{os.getcwd()}"]\ntrust_level = "trusted"\n')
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

    wb("--library", real.skills, "connect", "--agent", "codex", *scope)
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


def test_a_failed_command_and_a_later_prompt_recall_their_lessons(real, skills, wb):
    wb("config", "background_backend", "offline")
    make_skill(skills, "ops", body="BODY_ops\n", wiki="".join(f"- {text}\n" for text in (*FILLER, *LESSONS.values())))
    write(Path("build.sh"), "echo 'Error: ENOSPC: System limit for number of file watchers reached'; exit 1")
    real.api.rules = [{"when": "System limit"}, real.running("sh build.sh", "BODY_ops"), real.loading("ops", "GO")]
    real.ask("GO")
    real.ask("now the Lisbon invoices", again=True)
    assert not any(text in first_with(real.api, "BODY_ops") for text in LESSONS.values())
    assert LESSONS["error"] in first_with(real.api, "System limit")
    assert LESSONS["prompt"] in first_with(real.api, "now the Lisbon invoices")


@only("opencode")
def test_a_tool_that_fails_in_opencode_recalls_its_lesson(real, skills, wb):
    wb("config", "background_backend", "offline")
    lesson = "If you get File not found for ledger_v2.csv, ask for the export."
    make_skill(skills, "ops", body="BODY_ops\n", wiki="".join(f"- {text}\n" for text in (*FILLER, lesson)))
    reading = {"when": "BODY_ops", "tool": "read", "input": {"filePath": str(Path("ledger_v2.csv").absolute())}}
    real.api.rules = [{"when": "File not found: "}, reading, real.loading("ops", "GO")]
    real.ask("GO")
    assert (
        lesson not in first_with(real.api, "BODY_ops") and first_with(real.api, "File not found: ").count(lesson) == 1
    )
    assert "ledger_v2.csv` failed: File not found" in runs("ops")[0].errors


def test_a_skills_own_archive_step_adds_no_second_run(real, home, wb):
    wb("config", "background_backend", "offline")
    if real.name == "codex":
        config = home / ".codex/config.toml"
        write(config, f'sandbox_mode = "danger-full-access"\n{read(config)}')
    program = shutil.which("wb") if real.name == "codex" else "wb"  # Its login shell sets PATH anew.
    step = real.running(f"{program} archive alpha --input GOA --summary Summed", when="BODY_alpha")
    real.api.rules = [step, real.loading("alpha", when="GOA")]
    real.ask("GOA")
    assert [(run.summary, run.provider.startswith(real.name)) for run in runs("alpha")] == [("Summed", True)]


class Screen:
    """A program in a terminal of its own."""

    def __init__(self, socket, *command):
        if not (tmux := shutil.which("tmux", path=OUTSIDE["PATH"])):
            pytest.skip("needs tmux")
        self.tmux = [tmux, "-u", "-S", socket]
        self.send("new-session", "-d", "-x", "160", "-y", "60", *command)

    def send(self, *words):
        return subprocess.run([*self.tmux, *words], capture_output=True, encoding="utf-8").stdout

    def wait_for(self, text):
        wait_until(lambda: text in self.send("capture-pane", "-p"))

    def type(self, text):
        time.sleep(1)
        self.send("send-keys", "-l", text)
        self.wait_for(text)
        time.sleep(1)  # An Enter that comes at once is taken for part of a paste.
        self.send("send-keys", "Enter")


def test_on_its_screen_a_typed_skill_is_told_and_the_user_sees_a_notice(real, home, wb):
    wb("config", "background_backend", "offline")
    write(home / ".copilot/config.json", json.dumps({"trustedFolders": [os.getcwd()]}))
    if real.name == "codex":
        with (home / ".codex/config.toml").open("a") as config:
            config.write(f'[projects."{os.getcwd()}"]\ntrust_level = "trusted"\n')
    answers = {"and June": "June is 90.", CORRECTION: "Net is 100.", "for May": "Revenue is 120."}
    real.api.rules = [{"when": asked, "text": answer} for asked, answer in answers.items()]
    flags, ready = {
        "codex": (["--no-daemon", "--dangerously-bypass-hook-trust"], "Ask Codex"),
        "gemini": (["--yolo"], "Type your message"),
        "copilot": ([], "/ commands"),
        "opencode": ([], "Ask anything"),
    }[real.name]
    typed = "$alpha for May" if real.name == "codex" else "/alpha for May"
    screen = Screen(home.parent / "tmux", "env", real.name, *flags)
    try:
        screen.wait_for(ready)
        screen.type(typed)
        screen.wait_for("wb: ")
        wait_until(lambda: runs("alpha"))
        screen.type(CORRECTION)
        wait_until(lambda: runs("alpha")[0].follow_ups)
        (run,) = runs("alpha")
        assert_import_adds_nothing(wb, 1)

        before = len(real.api.requests)
        screen.type("/compress" if real.name == "gemini" else "/compact")
        wait_until(lambda: len(real.api.requests) > before)
        time.sleep(3)
        screen.type("and June")
        screen.wait_for("June is 90.")
    finally:
        print(screen.send("capture-pane", "-p"))
        screen.send("kill-session")
    assert first_with(real.api, "BODY_alpha").count(NOTE) == 1 and "wb: alpha" not in real.api.sent()
    assert (run.input, run.summary, run.follow_ups) == (typed, "Revenue is 120.", ((CORRECTION, "Net is 100."),))
    assert NOTE in first_with(real.api, "and June").rpartition("Net is 100.")[2], "told again after compaction"
    assert [asked for asked, _ in runs("alpha")[0].follow_ups][:2] in ([CORRECTION], [CORRECTION, "and June"])


def test_the_documented_mcp_setup_serves_the_first_request_and_archives(real, home, wb):
    wb("connect", "--agent", real.name, "--remove")
    name = {
        "codex": ".codex/config.toml",
        "gemini": ".gemini/settings.json",
        "copilot": ".copilot/mcp-config.json",
        "opencode": ".config/opencode/opencode.json",
    }[real.name]
    page = read(ROOT / "docs/other-agents.md").partition("\n## MCP")[2]
    block = re.search(r"```\w+\n(.*?)```", page.partition(f"~/{name}")[2], re.DOTALL)[1]
    present = read(home / name) if (home / name).exists() else "{}"
    write(
        home / name,
        f"{present}\n{block}" if real.name == "codex" else json.dumps(json.loads(present) | json.loads(block)),
    )
    run = {"skill": "alpha", "input": "GOA", "summary": "Summed"}
    tool = {"gemini": "mcp_wb_archive", "copilot": "wb-archive", "opencode": "wb_archive"}.get(real.name, "exec")
    script = f"text(await tools.mcp__wb__archive({json.dumps(run)}))"
    real.api.rules = [{"when": "GOA", "tool": tool, "input": script if real.name == "codex" else run}]
    words = {
        "codex": ["exec"],
        "gemini": ["-p"],
        "copilot": [*re.search("`copilot (--allow-tool.*?)`", page)[1].split(), "-p"],
        "opencode": ["run", "--title", "A task"],
    }[real.name]
    real.run(*words, "GOA")
    assert [run.summary for run in runs("alpha")] == ["Summed"]


@only("codex")
def test_remember_works_from_inside_codexs_sandbox(real, alpha):
    command = f'{shutil.which("wb")} remember "Round to euros." --skill alpha'
    real.api.rules = [real.running(command.replace('"', "\\'"), when="GO")]
    real.ask("GO")
    assert "wb's hook did it" in real.api.sent() and "Round to euros." in read(alpha / "wiki.md")


def test_a_subagent_is_told_its_skills_lessons_and_is_not_taken_for_the_user(real, wb):
    wb("config", "background_backend", "offline")
    task = {"description": "Help", "prompt": "CHILD job"}
    delegating = {
        "codex": {
            "tool": "spawn_agent",
            "namespace": "collaboration",
            "input": {"task_name": "help", "message": "CHILD job", "fork_turns": "none"},
        },
        "gemini": {"tool": "invoke_agent", "input": {"agent_name": "generalist", "prompt": "CHILD job"}},
        "copilot": {"tool": "task", "input": task | {"name": "help", "agent_type": "general-purpose"}},
        "opencode": {"tool": "task", "input": task | {"subagent_type": "general"}},
    }[real.name]
    real.api.rules = [
        {"when": "Child is done", "text": "All done."},
        {"when": "BODY_beta", "text": "Child is done."},
        real.loading("beta", when="CHILD job"),
        {"when": "BODY_alpha", **delegating},
        real.loading("alpha", when="GOA"),
        {"text": "All done.", "delay": 3},
    ]
    real.ask("GOA")
    assert NOTE in first_with(real.api, "BODY_beta")
    assert [(run.input, run.outcome, run.summary, run.follow_ups) for run in runs("alpha")] == [
        ("GOA", "success", "All done.", ())
    ]
    answer = "All done." if real.name == "gemini" else "Child is done."  # Its hooks do not tell the two apart.
    assert [(run.summary, run.follow_ups) for run in runs("beta")] == [(answer, ())]
    assert wb.json("import", "--yes")["new"] == 0
