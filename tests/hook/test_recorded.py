"""The payloads that the real client sent, piped to `wb hook` with no transcript beside them."""

import json

import pytest

from tests.hook.conftest import NOTE
from tests.hook.conversations import files_with, replay, runs, settle, wb_home
from tests.support import make_skill, snapshot, write
from workbench.base.log import read_log


@pytest.fixture(autouse=True)
def recorded_skills(skills, alpha, home):
    make_skill(skills, "forky", header="context: fork\n", wiki=f"- {NOTE}\n")
    for name in ("slow", "withtools"):
        make_skill(skills, name)
    plugin = home / ".claude" / "plugins" / "cache" / "market" / "kit" / "1.0"
    make_skill(plugin / "skills", "beta", wiki=f"- {NOTE}\n")
    installed = {"plugins": {"kit@market": [{"installPath": str(plugin)}]}}
    write(home / ".claude" / "plugins" / "installed_plugins.json", json.dumps(installed))
    yield
    settle()
    assert not read_log(wb_home(), "error")
    assert not files_with("FINAL", wb_home() / "sessions") + files_with("GO", wb_home() / "sessions")


@pytest.mark.parametrize(
    ("recording", "skill", "event", "request_", "answer"),
    [
        ("model_invoked", "alpha", "PostToolUse", "GOALPHA\n\nx 中文", "FINAL answer"),
        ("user_typed", "alpha", "UserPromptExpansion", "/alpha hello 中文", "FINAL answer"),
        ("plugin_skill", "kit:beta", "PostToolUse", "GOPLUG", "FINAL answer"),
        ("plugin_skill_short_name", "kit:beta", "PostToolUse", "GOBARE", "FINAL answer"),
        ("plugin_skill_typed", "kit:beta", "UserPromptExpansion", "/kit:beta x", "FINAL answer"),
        ("fork_headless", "forky", "SubagentStart", "GOFORK\n\nf", "FORK RESULT"),
        ("fork_typed_headless", "forky", "UserPromptExpansion", "/forky f", "FORK RESULT"),
        ("skill_in_subagent", "alpha", "PostToolUse", "GOSUB\n\nx 中文", "FINAL answer"),
    ],
)
def test_each_way_in_is_told_once_and_archived_once(recording, skill, event, request_, answer):
    ((answered, context),) = replay(recording)
    assert answered == event and NOTE in context
    (run,) = runs(skill)
    assert (run.input, run.summary, run.outcome, run.follow_ups) == (request_, answer, "success", ())
    assert (run.origin, run.project, len(run.injected)) == ("hook", "project", 1)
    assert run.injected[0].startswith(f"{skill}^")


def test_a_refused_call_leaves_nothing(home):
    before = snapshot(home)
    assert not replay("skill_needs_permission")
    assert snapshot(home) == before


def test_a_resumed_conversation_adds_its_follow_up_and_compaction_brings_the_lessons_back():
    replay("model_invoked")
    assert not replay("resume")
    ((event, context),) = replay("compact")
    assert event == "SessionStart" and NOTE in context
    (run,) = runs("alpha")
    assert run.follow_ups == (("follow up", "FINAL answer"),)


def test_the_same_conversation_heard_again_adds_nothing():
    for _ in range(2):
        replay("model_invoked")
    assert [run.follow_ups for run in runs("alpha")] == [()]


def test_an_interactive_conversation_with_forks_an_interruption_and_a_queued_prompt():
    answered = [event for event, _ in replay("interactive_clear_fork_interrupt_queue")]
    assert answered == ["PostToolUse", "SessionStart", "SubagentStart", "UserPromptExpansion", "UserPromptExpansion"]

    def told(skill):
        return {run.input: (run.outcome, run.summary, [turn.answer for turn in run.follow_ups]) for run in runs(skill)}

    assert told("alpha") == {
        "GOALPHA": ("success", "FINAL", []),
        "GOALPHA again": ("success", "FINAL", ["FINAL"]),
        "/alpha one": ("success", "done", []),
        "/alpha /slow two": ("success", "done", []),
        "GOALPHA err": ("success", "FINAL", ["UNIQ0", "UNIQ1", "UNIQ2", "UNIQ3", "UNIQ4", "LAST"]),
    }
    assert told("slow") == {"GOSLOW": ("interrupted", "", []), "/alpha /slow two": ("success", "done", [])}
    assert told("forky") == {"GOFORK": ("success", "FORK RESULT", []), "/forky x": ("success", "FORK RESULT", [])}
    assert all(run.injected for run in runs("alpha"))
