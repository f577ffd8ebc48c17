"""Whole benchmarks: the real Claude Code does the tasks, against a scripted model."""

import json
import shutil
from pathlib import Path

import pytest

from tests.evals.test_bench_support import asked, play, read_json, role_of, text_of, write_json
from tests.support import git, learn, make_skill, read, snapshot, write
from workbench.base.errors import WorkbenchError

ONCE = {"runs_per_query": 1, "analyze": False}
HINTS = {"NEW-RULE": "alpha", "OLD-RULE": "beta", "Amounts are in cents": "gamma"}


def obedient(body):
    """Answers with a word for each hint that reached it."""
    return {"text": " ".join(["Answer:", *(word for hint, word in HINTS.items() if hint in text_of(body))])}


def calling(*calls):
    """Makes these tool calls, one a turn, and then answers."""

    def agent(body):
        turn = sum(message["role"] == "assistant" for message in body["messages"])
        return {"tool": calls[turn][0], "input": calls[turn][1]} if turn < len(calls) else obedient(body)

    return agent


def answers(result):
    return {path.parts[-4]: read(path) for path in result.path.glob("eval-1/*/run-1/outputs/answer.md")}


def set_evals(folder, *prompts, **more):
    evals = [{"prompt": prompt, "expectations": ["It says alpha", "It says Answer"], **more} for prompt in prompts]
    write_json(folder / "evals" / "evals.json", {"evals": evals})


@pytest.fixture
def skill(skills, api, claude):
    api.rules = play(obedient)
    folder = make_skill(skills, "sums", body="Follow the NEW-RULE.\n")
    set_evals(folder, "Add up the invoices")
    return folder


def test_a_benchmark_from_start_to_finish(wb, api, skill, home):
    set_evals(skill, "--help me add up", "/clear 把发票加起来", "/sums Add the rest")
    hook = {"hooks": [{"type": "command", "command": f"mkdir {home}/hooked"}]}
    write_json(home / ".claude/settings.json", {"hooks": {"SessionStart": [hook], "UserPromptSubmit": [hook]}})
    before = snapshot(skill)

    done = wb("eval", "bench", "sums", "--runs-per-query", 2, "--model", "claude-haiku-4-5", "--json")

    result, iteration = json.loads(done.stdout), skill.with_name("sums-workspace") / "iteration-1"
    assert "25 model calls" in done.stderr and len(api.requests) == 25
    assert (result["path"], result["verdict"], result["errors"]) == (str(iteration), "better", 0)
    assert [run["result"]["pass_rate"] for run in result["runs"]] == [1, 1, 0.5, 0.5] * 3
    assert {run["result"]["tokens"] for run in result["runs"]} == {15}
    assert (result["run_summary"]["delta"]["pass_rate"], result["notes"]) == ("+0.50", ["A note."])
    assert (result["metadata"]["executor_model"], result["metadata"]["runs_per_configuration"]) == (
        "claude-haiku-4-5",
        2,
    )
    assert read_json(iteration / "eval-1/eval_metadata.json")["assertions"] == ["It says alpha", "It says Answer"]
    assert not any("It says alpha" in text_of(body) for body in asked(api, None))
    assert snapshot(skill) == before and not (home / "hooked").exists()
    assert not list((home.parent / "tmp").glob("wb-*"))
    assert [entry["id"] for entry in wb.json("list")] == ["sums"]


@pytest.mark.parametrize("header", ["", "context: fork\n", "user-invocable: false\n"])
def test_only_the_candidate_gets_the_lessons(library, skills, skill, header):
    make_skill(skills, "sums", body="Follow the NEW-RULE.\n", header=header)
    learn(library, "sums", "Amounts are in cents, not dollars.")
    result = library.eval_bench("sums", "no-lessons", **ONCE)
    assert answers(result) == {"with_skill": "Answer: alpha gamma", "without_lessons": "Answer: alpha"}
    assert {run["result"]["tokens"] for run in result.document["runs"]} == {15}


def test_a_skill_that_fetches_its_own_lessons_finds_none_in_the_baseline(library, api, skills, skill):
    make_skill(skills, "sums", body="@${CLAUDE_SKILL_DIR}/wiki.md\n")
    learn(library, "sums", "Amounts are in cents, not dollars.")
    eval_set = shutil.copy(skill / "evals/evals.json", skill / "checks.json")
    before = snapshot(skill)
    commands = ["wb context sums", "wb archive sums --input a --summary b", "grep -r -i -e cents -e alpha .claude"]
    api.rules = play(calling(*(("Bash", {"command": command}) for command in commands)))
    result = library.eval_bench(
        "sums", "no-lessons", eval_set=eval_set, allowed_tools=["Bash(wb *), Bash(grep *)"], **ONCE
    )
    assert answers(result) == {"with_skill": "Answer: gamma", "without_lessons": "Answer:"}
    assert not any("refused" in line for line in result.document["observations"])
    assert "alpha" not in read(result.path / "eval-1/with_skill/run-1/transcript.md").replace("-e alpha", "")
    assert snapshot(skill) == before


def test_a_candidate_text_is_measured_against_the_current_skill(library, skill):
    learn(library, "sums", "Amounts are in cents, not dollars.")
    text = read(skill / "SKILL.md")
    result = library.eval_bench("sums", candidate_text=text.replace("NEW", "OLD"), **ONCE)
    assert answers(result) == {"with_skill": "Answer: beta gamma", "old_skill": "Answer: alpha gamma"}
    assert (result.gain, result.regression, result.complete) == (-0.5, True, True)
    assert read(skill / "SKILL.md") == text


@pytest.mark.parametrize("baseline", ["old", "old/SKILL.md", "git:HEAD", "previous"])
def test_an_older_version_as_the_baseline(library, skills, skill, baseline):
    text = read(skill / "SKILL.md")
    write(skill / "SKILL.md", text.replace("NEW", "OLD"))
    shutil.copytree(skill, "old")
    for command in ("init", "add .", "commit -m old"):
        git(skills, *command.split())
    if baseline == "previous":
        library.eval_bench("sums", **ONCE)
    write(skill / "SKILL.md", text)
    result = library.eval_bench("sums", baseline, **ONCE)
    assert (answers(result), result.gain) == ({"with_skill": "Answer: alpha", "old_skill": "Answer: beta"}, 0.5)
    assert "workspace" not in git(skills, "status", "--porcelain")


def test_measuring_a_version_against_itself_is_pointed_out(wb, skill):
    done = wb("eval", "bench", "sums", "--baseline", "current", "--runs-per-query", 1)
    assert "are the same version" in done.stderr and "with_skill and old_skill scored the same" in done.stdout


def test_a_skill_in_no_library_with_the_client_as_grader(wb, skill):
    draft = Path(shutil.move(skill, Path.cwd() / "我的 草稿"))
    result = wb.json("eval", "bench", "--skill-path", draft.name, "--runs-per-query", 1, "--backend", "claude")
    assert (result["paired"]["pass_rate"]["mean"], result["notes"]) == (0.5, ["A note."])
    assert Path(result["path"]).parent.name == "我的 草稿-workspace"


def test_outputs_are_what_the_agent_made_or_changed(library, api, skill):
    write(skill / "evals/files/in.csv", "a,1\n")
    write(skill / "evals/files/more/kept.txt", "kept")
    set_evals(skill, "Add up", files=["evals/files/in.csv", "files/more"])
    made = [("Write", {"file_path": name, "content": "mine"}) for name in ("out/报告.md", "answer.md")]
    api.rules = play(calling(("Bash", {"command": "echo b,2 >> evals/files/in.csv"}), *made))
    run = library.eval_bench("sums", **ONCE).path / "eval-1/with_skill/run-1"
    expected = {
        "evals/files/in.csv": "a,1\nb,2\n",
        "out/报告.md": "mine",
        "answer.md": "mine",
        "_answer.md": "Answer: alpha",
    }
    assert {name: data.decode() for name, data in snapshot(run / "outputs").items()} == expected
    assert read(skill / "evals/files/in.csv") == "a,1\n"
    material = role_of(asked(api, "grader")[0])[1]
    assert [entry["text"] for entry in material["inputs"]] == ["a,1\n", "kept"]
    assert "Tool call: Write" in material["transcript"]


def test_permissions_hold_whatever_the_users_default_mode(library, api, skill, home):
    rules = {"defaultMode": "bypassPermissions", "allow": ["Bash(git *)"], "deny": ["Bash(mkdir *)"]}
    write_json(home / ".claude/settings.json", {"permissions": rules})
    calls = [("Bash", {"command": command}) for command in (f"git init {home}/repo", "mkdir made")]
    api.rules = play(calling(("Write", {"file_path": str(home / "outside.txt"), "content": "x"}), *calls))
    result = library.eval_bench("sums", allowed_tools=["Bash(mkdir *)"], **ONCE)
    assert not (home / "outside.txt").exists() and not (home / "repo").exists()
    denied = read_json(result.path / "eval-1/with_skill/run-1/metrics.json")["permission_denials"]
    assert denied == ["Write", "Bash(git *)", "Bash(mkdir *)"]
    assert "2 of 2 runs were refused a tool" in result.document["observations"][0]


def test_a_trial_that_fails_is_not_graded(library, api, skill):
    set_evals(skill, "Add up", "BREAK this")
    api.rules = play(lambda body: {"status": 500} if "BREAK" in text_of(body) else obedient(body))
    result = library.eval_bench("sums", **ONCE)
    assert (result.gain, result.errors, result.complete, len(asked(api, "grader"))) == (0.5, 2, False, 2)


def test_a_timeout_is_an_error(library, api, skill):
    api.rules = play(lambda _: {"delay": 30})
    with pytest.raises(WorkbenchError, match=r"2 of 2 runs failed.*--timeout"):
        library.eval_bench("sums", timeout=1, **ONCE)


def test_a_skill_that_does_not_load_is_an_error(library, skills, skill):
    make_skill(skills, "sums", body="!`python3 -c pass`\n")
    with pytest.raises(WorkbenchError, match="did not start the task"):
        library.eval_bench("sums", **ONCE)


def test_a_failed_login_ends_the_benchmark_early(wb, api, skill):
    api.rules = [{"status": 401}]
    done = wb("eval", "bench", "sums", "--runs-per-query", 20, "--num-workers", 2, code=1)
    assert "40 of 40 runs failed" in done.stderr and "401" in done.stderr and not done.stdout
    assert len(list(skill.parent.glob("sums-workspace/*/*/*/*/transcript.md"))) <= 7


def test_declining_runs_nothing_and_progress_reaches_the_total(library, api, skill):
    with pytest.raises(WorkbenchError, match="stopped before any call"):
        library.eval_bench("sums", approve=lambda calls: calls != 13)
    assert not api.requests and not skill.with_name("sums-workspace").exists()
    told = []
    library.eval_bench("sums", progress=lambda *counts: told.append(counts), **ONCE)
    assert told == [(0, 2), (1, 2), (2, 2)]


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        ("--runs-per-query 0", 2, "--runs-per-query"),
        ("--skill-path .", 2, "name one skill"),
        ("--aggregate .", 2, "runs no trial"),
        ("--backend offline", 1, "needs a model"),
        ("--baseline no-lessons", 1, "no lessons"),
        ("--baseline previous", 1, "no version has been run"),
        ("--baseline git:HEAD", 1, "git has no version"),
        ("--baseline nnoe", 1, "may also be none"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(wb, api, skill, options, code, message):
    assert message in wb("eval", "bench", "sums", *options.split(), code=code).stderr
    assert not api.requests
