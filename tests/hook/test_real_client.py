"""The real Claude Code against a scripted API, connected by `wb connect`. What counts is the requests that it sends."""

import json
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from tests.hook.conftest import NOTE
from tests.hook.conversations import files_with, runs, settle, wb_home
from tests.scripted_api import choose, strings, structured
from tests.support import make_skill, snapshot, write
from workbench.base.log import read_log

LESSON = "Use net revenue, never gross."


@pytest.fixture(autouse=True)
def connected(claude, api, alpha, skills, wb):
    make_skill(skills, "beta", body="BODY_beta\n", data_consumes=["revenue table"])
    make_skill(skills, "forky", body="BODY_forky\n", header="context: fork\n", wiki="- Forks need the date.\n")
    wb("connect", "--backend", "offline")
    yield
    settle()
    assert not read_log(wb_home(), "error")


def ask(prompt, *flags, code=0):
    done = subprocess.run(["claude", "-p", *flags], input=prompt, capture_output=True, encoding="utf-8", timeout=120)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout.strip()


def calling(skill, when="GO"):
    return {"when": when, "tool": "Skill", "input": {"skill": skill}}


def first_with(api, text):
    """All the text of the first request that holds `text`."""
    return next(sent for body in api.requests if text in (sent := "\n".join(strings(body))))


def assert_import_adds_nothing(wb, runs_known):
    settle()
    skills = wb.json("import", "--yes")["skills"]
    assert [sum(skill[key] for skill in skills) for key in ("new", "follow_ups", "known")] == [0, 0, runs_known]


@pytest.mark.parametrize("backend", ["claude", "api"])
def test_a_correction_in_one_conversation_reaches_a_downstream_skill_in_the_next(api, wb, backend):
    rules = [{"when": "BODY_alpha", "text": "Revenue is 120."}, calling("alpha", "GOA"), calling("beta", "GOB")]

    def answer(body):
        if not (found := re.findall('<run id="([^"]+)"', "\n".join(strings(body["messages"])))):
            return choose(rules, body)
        edit = {"op": "add", "text": LESSON, "run": found[0], "quote": "no, use net revenue"}
        edits = [edit] if edit["quote"] in json.dumps(body["messages"]) else []
        return structured({"runs": [{"run": found[0], "topic": "May", "conclusion": "Net."}], "edits": edits}, body)

    api.rules = answer
    assert backend in wb("connect", "--backend", backend).stdout
    turns = [{"type": "user", "message": {"role": "user", "content": text}} for text in ("GOA", "no, use net revenue")]
    flags = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
    with subprocess.Popen(["claude", "-p", *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as client:
        for turn in turns:
            print(json.dumps(turn), file=client.stdin, flush=True)
            next(line for line in client.stdout if json.loads(line)["type"] == "result")
    (run,) = runs("alpha")
    assert (run.summary, run.follow_ups) == ("Revenue is 120.", (("no, use net revenue", "done"),))
    assert json.loads((wb_home() / "usage.json").read_text())[1:3] == [1, 1]

    ask("GOB")
    assert LESSON in first_with(api, "BODY_beta")
    assert len(runs("beta")) == len(runs("alpha")) == 1


@pytest.mark.parametrize("flags", [(), ("--no-session-persistence",)])
def test_a_run_has_its_errors_their_way_out_and_its_files(api, wb, flags):
    data, report = write(Path("data.csv").absolute(), "SALES\n"), Path("report.md").absolute()
    api.rules = [
        {"when": "BODY_alpha", "tool": "Read", "input": {"file_path": f"{data}.old"}},
        {"when": "does not exist", "tool": "Read", "input": {"file_path": str(data)}},
        {"when": "SALES", "tool": "Write", "input": {"file_path": str(report), "content": "x"}},
        calling("alpha"),
    ]
    ask("GO 五月", "--permission-mode", "acceptEdits", *flags)
    assert first_with(api, "BODY_alpha").count(NOTE) == 1
    (run,) = runs("alpha")
    assert (run.input, run.summary, run.outcome) == ("GO 五月", "done", "success")
    assert (run.files_read, run.files_written) == ((str(data),), (str(report),))
    assert re.fullmatch(r"- Read `.*old` failed: File does not exist.*\n  - then Read `.*csv` worked", run.errors)
    assert_import_adds_nothing(wb, 0 if flags else 1)


def test_a_typed_skill_is_told_once_and_again_after_compaction(api, wb):
    ask("/alpha May")
    assert NOTE in first_with(api, "BODY_alpha")
    ask("/alpha June", "--continue")
    assert "\n".join(strings(api.requests[-1])).count(NOTE) == 1
    ask("/compact", "--continue")
    ask("and July?", "--continue")
    assert "\n".join(strings(api.requests[-1])).count(NOTE) == 1
    assert {run.input: len(run.follow_ups) for run in runs("alpha")} == {"/alpha May": 0, "/alpha June": 1}
    ask("hello", "--continue", "--fork-session")
    assert wb.json("import")["new"] == 0


def test_an_alias(api, skills, wb):
    write(skills / "alpha" / "SKILL.md", "---\nname: money\ndescription: Counts.\n---\nBODY_alpha\n")
    api.rules = [{"when": "BODY_alpha"}, calling("money")]
    ask("GO")
    assert NOTE in first_with(api, "BODY_alpha")
    assert_import_adds_nothing(wb, 1)


@pytest.mark.parametrize("prompt", ["GO", "/forky today"])
def test_a_fork_gets_the_lessons_itself_and_its_result_is_the_answer(api, wb, prompt):
    api.rules = [{"when": "BODY_forky", "text": "FORKED"}, {"when": "FORKED"}, calling("forky")]
    ask(prompt)
    assert first_with(api, "BODY_forky").count("Forks need the date.") == 1
    assert [(run.input, run.summary, len(run.injected)) for run in runs("forky")] == [(prompt, "FORKED", 1)]
    assert_import_adds_nothing(wb, 1)


def test_a_skill_inside_a_subagent(api, wb):
    delegate = {"description": "d", "prompt": "INNER job", "subagent_type": "general-purpose"}
    api.rules = [
        {"when": "BODY_alpha", "text": "From the subagent."},
        {"when": "tool_result|task-notification"},
        calling("alpha", "INNER"),
        {"when": "GO", "tool": "Agent", "input": delegate},
    ]
    ask("GO")
    assert NOTE in first_with(api, "BODY_alpha")
    assert [(run.input, run.summary) for run in runs("alpha")] == [("GO\n\nINNER job", "From the subagent.")]
    assert_import_adds_nothing(wb, 1)


def test_two_skills_in_one_turn(api, skills, wb):
    write(skills / "beta" / "wiki.md", "- Beta wants euros.\n")
    api.rules = [{"when": "BODY_beta"}, calling("beta", "BODY_alpha"), calling("alpha")]
    ask("GO")
    assert NOTE in first_with(api, "BODY_alpha") and "Beta wants euros." in first_with(api, "BODY_beta")
    assert len(runs("alpha")) == len(runs("beta")) == 1
    assert_import_adds_nothing(wb, 2)


@pytest.fixture
def plugin(home):
    market = home.parent / "market"
    listing = {"name": "market", "owner": {"name": "Test"}, "plugins": [{"name": "kit", "source": "./kit"}]}
    write(market / ".claude-plugin" / "marketplace.json", json.dumps(listing))
    write(market / "kit" / ".claude-plugin" / "plugin.json", '{"name": "kit", "version": "1.0.0"}')
    make_skill(market / "kit" / "skills", "gamma", body="BODY_gamma\n")
    return market / "kit"


def test_an_installed_plugin_skill_learns_outside_its_folder(api, plugin):
    for command in (["marketplace", "add", str(plugin.parent)], ["install", "kit@market"]):
        subprocess.run(["claude", "plugin", *command], check=True, capture_output=True, timeout=120)
    before = snapshot(plugin)
    api.rules = [{"when": "BODY_gamma", "text": f"Lesson: {LESSON}"}, calling("kit:gamma")]
    ask("GO")
    settle()
    api.requests.clear()
    ask("/kit:gamma again")
    assert LESSON in first_with(api, "BODY_gamma")
    assert len(runs("kit:gamma")) == 2 and snapshot(plugin) == before


def test_a_skill_in_no_library_is_left_alone_until_doctors_fix_is_applied(plugin, wb):
    before = snapshot(plugin)
    ask("/kit:gamma PRIVATE_WORDS", "--plugin-dir", str(plugin))
    settle()
    assert snapshot(plugin) == before and not files_with("PRIVATE_WORDS", wb_home())
    (fix,) = [check["fix"] for check in wb.json("doctor")["checks"] if "more_libraries" in check["fix"]]
    subprocess.run(fix, shell=True, check=True, capture_output=True)
    ask("/kit:gamma now", "--plugin-dir", str(plugin))
    assert [run.input for run in runs("gamma")] == ["/kit:gamma now"]


def test_a_failed_run_is_marked(api):
    api.rules = [{"when": "BODY_alpha", "status": 401}, calling("alpha")]
    ask("GO", code=1)
    assert [run.outcome for run in runs("alpha")] == ["failure"]


def test_a_killed_conversation_is_archived_when_the_next_begins(api):
    api.rules = [{"when": "BODY_alpha", "delay": 20}, calling("alpha")]
    with subprocess.Popen(["claude", "-p", "GO"], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as client:
        while "BODY_alpha" not in api.sent():
            assert client.poll() is None
            time.sleep(0.05)
        client.kill()
    ask("hello")
    assert [(run.input, run.outcome) for run in runs("alpha")] == [("GO", "interrupted")]


def test_a_conversation_without_a_skill_leaves_nothing(skills):
    before = snapshot(wb_home()), snapshot(skills)
    ask("hello")
    settle()
    assert (snapshot(wb_home()), snapshot(skills)) == before


def test_a_skills_own_steps_neither_inject_nor_record_twice(api, wb):
    archive = f"wb archive alpha --compile --input 'May' --summary - <<'END'\n- {LESSON}\nEND"
    api.rules = [
        {"when": "BODY_alpha", "tool": "Bash", "input": {"command": "wb context alpha --task May"}},
        {"when": "already put", "tool": "Bash", "input": {"command": archive}},
        {"when": "tool_result", "text": "All done."},
        calling("alpha"),
    ]
    ask("GO", "--allowedTools", "Bash(wb *)")
    assert "\n".join(strings(api.requests[-1])).count(NOTE) == 1
    (run,) = runs("alpha")
    assert (run.input, run.summary, len(run.injected)) == ("GO\n\nMay", f"- {LESSON}", 1)
    assert (run.path / "answer.md").read_text() == "All done.\n"
    assert LESSON in wb("context", "alpha").stdout
    assert_import_adds_nothing(wb, 1)


def test_importing_gives_the_runs_that_hooks_captured(api, wb, skills):
    api.rules = [{"when": "BODY_forky", "text": "FORKED"}, {"when": "BODY_|FORKED"}, calling("alpha"), {}]
    for number, prompt in enumerate(["GO", "shorter", "/forky x", "thanks", "/beta y"]):
        ask(prompt, *["--continue"] * bool(number))

    def told():
        found = [run for skill in ("alpha", "beta", "forky") for run in runs(skill)]
        return [(run.id[-10:], run.input, run.summary, run.outcome, run.follow_ups, run.project) for run in found]

    captured = told()
    for folder in [wb_home(), *skills.glob("*/raw")]:
        shutil.rmtree(folder)
    wb("import", "--yes")
    assert told() == captured and len(captured) == 3


def test_the_answer_after_another_hook_refused_the_first(api, wb):
    api.rules = [{"when": "Stop hook feedback", "text": "Mended."}, {"when": "BODY_alpha", "text": "Draft."}]
    api.rules.append(calling("alpha"))
    lint = {"type": "command", "command": """grep -q 'stop_hook_active":true' || exit 2"""}
    assert ask("GO", "--settings", json.dumps({"hooks": {"Stop": [{"hooks": [lint]}]}})) == "Mended."
    (run,) = runs("alpha")
    assert (run.summary, [turn.answer for turn in run.follow_ups]) == ("Draft.", ["Mended."])
    assert_import_adds_nothing(wb, 1)


def test_a_known_error_is_answered_by_its_fix_in_the_very_next_request(api, skills):
    fix = "If ls cannot access the zebra ledger, mount it with okapi-mount first."
    filler = "".join(
        f"- Chapter {n} of the handbook explains procedure {n} in all of its details.\n" for n in range(80)
    )
    make_skill(skills, "ops", body="BODY_ops\n", wiki=f"{filler}- {fix}\n")
    failing = {"tool": "Bash", "input": {"command": "ls zebra/ledger"}}
    api.rules = [{"when": "BODY_ops", **failing}, calling("ops")]
    ask("GO", "--allowedTools", "Bash", "Skill")
    assert fix not in first_with(api, "BODY_ops")
    assert fix in first_with(api, "No such file or directory")
