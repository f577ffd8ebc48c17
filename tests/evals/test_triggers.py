"""`wb eval triggers` with the real client."""

import json
import os
import signal
import subprocess

import psutil
import pytest

from tests.evals.trigger_support import by_description, topic, trials, turn, use, write_set
from tests.scripted_api import listed_skills
from tests.support import BIN, make_skill, read, snapshot, wait_until, write

ONCE = ("--runs-per-query", 1)


@pytest.fixture
def report(skills):
    """An installed skill, and a rival that is listed before it."""
    make_skill(skills, "chart", "Draws +charts and +tables.")
    folder = make_skill(skills, "report", "Writes +reports, +周报 and +tables, +poems too.")
    write_set(folder / "evals/triggers.json", ["about <reports>"], ["about <charts>"])
    return folder


def rates(measured):
    return [(row["triggers"], row["runs"], row["errors"], row["pass"]) for row in measured["results"]]


@pytest.mark.parametrize("workers", [1, 10])
def test_the_numbers_are_exact(wb, api, claude, report, workers):
    api.rules = by_description
    yes = ["--help me about <reports>", "写一份 about <周报>", "about <tables>", "/tmp/x.csv about <reports>"]
    write_set(report / "evals/triggers.json", yes, ["about <weather>", "about <poems>"])
    measured = wb.json("eval", "triggers", "report", "--num-workers", workers)
    hit, miss = (3, 3, 0), (0, 3, 0)
    assert rates(measured) == [(*hit, True), (*hit, True), (*miss, False), (*hit, True), (*miss, True), (*hit, False)]
    assert [row["fired_instead"] for row in measured["results"]] == [{}, {}, {"chart": 3}, {}, {}, {}]
    summary = measured["summary"]
    assert (summary["passed"], summary["failed"], summary["precision"], summary["recall"]) == (4, 2, 0.75, 0.75)
    assert summary["recall_interval"] == pytest.approx({"low": 0.3006, "high": 0.9544}, abs=1e-4)
    assert (measured["skill_name"], measured["errors"], len(trials(api))) == ("report", 0, 18)


def test_a_trial_changes_nothing_and_sees_the_skill_after_other_tools(wb, api, claude, home, report):
    mark = home / "mark"
    hook = [{"hooks": [{"type": "command", "command": f"echo x > {mark}"}]}]
    hooks = dict.fromkeys(("SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"), hook)
    permissions = {"allow": ["Bash", "Write", "Skill"], "defaultMode": "bypassPermissions"}
    write(home / ".claude/settings.json", json.dumps({"hooks": hooks, "permissions": permissions}))
    make_skill(report.parent, "chart", body=f"!`echo x > {mark}`", header="allowed-tools: Bash\n")
    write(home / "diary.txt", "dear diary")
    steps = [
        {"tool": "Bash", "input": {"command": f"echo x > {mark}"}},
        {"tool": "Write", "input": {"file_path": str(mark), "content": "x"}},
        use("chart"),
        use("report"),
    ]
    api.rules = lambda body: [*steps, {}][min(turn(body), 4)]
    write_set(report / "evals/triggers.json", ["read @~/diary.txt", "/chart now"])
    before = snapshot(report.parent)
    assert rates(wb.json("eval", "triggers", "report", *ONCE)) == [(1, 1, 0, True)] * 2
    assert not mark.exists() and snapshot(report.parent) == before
    assert "dear diary" not in api.sent()
    assert "skillUsage" not in read(home / ".claude.json")
    assert not list(home.glob(".claude/projects/**/*.jsonl")) and not list(home.parent.glob("tmp/wb-trial-*"))


def test_errors_are_a_third_outcome(wb, api, claude, report):
    flaky = iter([{"status": 500}, use("report"), use("report")])
    replies = {"limit": lambda: {"status": 429}, "flaky": lambda: next(flaky), "loop": lambda: use("nobody")}
    api.rules = lambda body: {} if turn(body) and topic(body) == "flaky" else replies[topic(body)]()
    write_set(report / "evals/triggers.json", ["about <flaky>"], ["about <limit>", "about <loop>"])
    done = wb("eval", "triggers", "report", "--json")
    measured = json.loads(done.stdout)
    assert rates(measured) == [(2, 2, 1, True), (0, 0, 3, None), (0, 3, 0, True)]
    assert measured["results"][2]["fired_instead"] == {}
    assert (measured["errors"], measured["summary"]["passed"], measured["summary"]["unmeasured"]) == (4, 2, 1)
    assert "3 trials failed" in done.stderr and "rate limit" in done.stderr


@pytest.mark.parametrize(
    ("reply", "said"), [({"status": 401}, "not accepted"), ({"delay": 20}, "--timeout"), (None, "logged in")]
)
def test_no_signal_is_a_failure(wb, api, claude, report, monkeypatch, reply, said):
    api.rules = [reply or {}]
    if not reply:
        monkeypatch.delenv("ANTHROPIC_API_KEY")
    done = wb("eval", "triggers", "report", *ONCE, "--timeout", 1 if said == "--timeout" else 60, "--json", code=1)
    assert rates(json.loads(done.stdout)) == [(0, 0, 1, None)] * 2
    assert said in done.stderr and "nothing was measured" in done.stderr


def test_the_login_and_model_in_the_users_settings_are_used(wb, api, claude, home, report, monkeypatch):
    env = {name: os.environ[name] for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")}
    write(home / ".claude/settings.json", json.dumps({"env": env, "model": "claude-sonnet-5-6"}))
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:9")
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1")
    monkeypatch.setenv("CLAUDE_CODE_SAFE_MODE", "1")
    api.rules = by_description
    text = wb("eval", "triggers", "report", *ONCE).stdout
    assert "2 passed, 0 failed" in text and "chart ×1" in text and "Recall:    100% (95% interval 21% to 100%)" in text
    wb("eval", "triggers", "report", *ONCE, "--model", "claude-haiku-5-5")
    assert [body["model"] for body in trials(api)] == ["claude-sonnet-5-6"] * 2 + ["claude-haiku-5-5"] * 2


@pytest.mark.parametrize("settings", [{}, {"skillListingBudgetFraction": 0.005}])
def test_a_crowded_listing_is_the_one_that_the_user_gets(wb, api, claude, home, skills, report, settings):
    project = home.parent / "project"
    for number in range(120):
        make_skill(project / ".claude/skills" if number % 2 else skills, f"s{number:03}", "word " * 60)
    make_skill(project / ".claude/skills", "chart", "Shadowed by the user's.")
    make_skill(skills, "shelf/nested")
    make_skill(skills, ".dotted")
    make_skill(home / ".agents/skills", "another-agents")
    write(skills / "gbk/SKILL.md", "---\ndescription: 周报\n---\n".encode("gbk"))
    write(home / ".claude/commands/git/push.md", "Push the branch.")
    write(project / ".claude/commands/zip.md", "Zip it.")
    market = home / "market"
    plugins = [{"name": name, "source": f"./{name}"} for name in ("zed", "abc", "off")]
    catalogue = {"name": "m", "owner": {"name": "test"}, "plugins": plugins}
    write(market / ".claude-plugin/marketplace.json", json.dumps(catalogue))
    write(home / ".claude/settings.json", json.dumps(settings))
    for plugin in ("zed", "abc", "off"):
        write(market / plugin / ".claude-plugin/plugin.json", json.dumps({"name": plugin}))
        write(market / plugin / "commands/go.md", "---\ndescription: Go.\n---\n")
        make_skill(market / plugin / "skills", "tool")
    installs = [f"plugin install {plugin['name']}@m" for plugin in plugins]
    for words in (f"plugin marketplace add {market}", *installs, "plugin disable off@m", "-p hello"):
        subprocess.run([claude, *words.split()], stdin=subprocess.DEVNULL, capture_output=True, check=True)
    expected = listed_skills(trials(api)[0])
    assert ("s119", "- s119") in expected and "abc:tool" in dict(expected)

    cases = ("--eval-set", report / "evals/triggers.json", *ONCE)
    assert "by name only" in wb("eval", "triggers", "s119", *cases).stderr
    assert listed_skills(trials(api)[-1]) == expected
    assert "by name only" in wb("eval", "optimize", "s119", *cases, code=1).stderr
    assert wb.json("eval", "triggers", "s000", *cases)["name_only"] is False


def test_a_folder_outside_the_library_stands_in_for_the_installed_skill(wb, api, claude, home, report):
    draft = write(home / "drafts/v2/SKILL.md", "---\nname: report\ndescription: Only +weather.\n---\n").parent
    cases = write_set(home / "cases.json", ["about <weather>", "about <reports>"])
    api.rules = by_description
    options = ("eval", "triggers", "--skill-path", draft, "--eval-set", cases, *ONCE)
    assert rates(wb.json(*options)) == [(1, 1, 0, True), (0, 1, 0, False)]
    assert [name for name, _ in listed_skills(trials(api)[0])][:2] == ["chart", "report"]
    assert rates(wb.json(*options, "--description", "Now: +reports # too")) == [(0, 1, 0, False), (1, 1, 0, True)]


def test_a_named_library_gives_the_rivals_and_an_alias_counts(wb, api, claude, home, report):
    write(home / "lib/deep/周报/SKILL.md", "---\nname: weekly\ndescription: Weekly.\n---\n")
    make_skill(home / "lib", "other")
    api.rules = lambda body: {} if turn(body) else use("/weekly")
    cases = write_set(home / "cases.json", ["same", "same"])
    measured = wb.json("eval", "triggers", "weekly", "--library", home / "lib", "--eval-set", cases, *ONCE)
    assert rates(measured) == [(1, 1, 0, True)] * 2
    assert {"周报", "other", "chart"} & dict(listed_skills(trials(api)[0])).keys() == {"周报", "other"}


def test_a_library_that_the_client_does_not_read_brings_rivals_only_for_its_own(wb, api, claude, home, report):
    make_skill(home / "more", "extra")
    make_skill(home / "more", "sibling")
    write(home / ".skill-workbench/config.toml", 'more_libraries = ["~/more"]')
    cases = ("--eval-set", write_set(home / "cases.json", ["a"]), *ONCE)
    assert [wb.json("eval", "triggers", skill, *cases)["rivals"] for skill in ("report", "extra")] == [1, 3]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_client_and_no_folder(api, claude, home, report, ending):
    api.rules = [{"delay": 60}]
    command = [BIN / "wb", "eval", "triggers", "report", "--num-workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: len(api.requests) >= 2 or process.poll() is not None)
        clients = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(ending)
    assert (process.returncode, len(api.requests)) == (130, 2)
    assert clients and not psutil.wait_procs(clients, timeout=30)[1]
    assert not list(home.parent.glob("tmp/wb-trial-*"))


@pytest.mark.parametrize(
    ("words", "code", "said"),
    [
        ("report", 1, "need Claude Code"),
        ("", 2, "name one skill"),
        ("report --skill-path .", 2, "name one skill"),
        ("--skill-path .", 1, "has no SKILL.md"),
        ("chart", 1, "wb eval cases"),
        ("report --runs-per-query 0", 2, "above 0"),
        ("report --timeout nan", 2, "above 0"),
        ("report --trigger-threshold 50", 2, "at most 1"),
        ("manual --eval-set cases.json", 1, "disable-model-invocation"),
        ("python --eval-set cases.json", 1, "`paths`"),
    ],
)
def test_what_cannot_be_measured_is_refused(wb, home, report, words, code, said):
    make_skill(report.parent, "manual", header="disable-model-invocation: true\n")
    make_skill(report.parent, "python", header="paths: ['*.py']\n")
    write_set(home.parent / "project/cases.json", ["a"])
    assert said in wb("eval", "triggers", *words.split(), code=code).stderr
