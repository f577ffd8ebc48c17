"""The real SDK and the real `claude`, against a scripted API."""

import os
import re

import pytest

from tests.scripted_api import structured
from tests.support import learn, make_skill, read, reply_for, served, snapshot, write

ADD = {"op": "add", "text": "Convert the export from UTC first.", "quote": "was in UTC"}
AT_ONCE = {"retry-after-ms": "1"}


@pytest.fixture
def run(skills, library):
    make_skill(skills, "a", wiki="- A note.\n")
    return library.archive("a", "Count by day.", "The export was in UTC.")


@pytest.fixture(params=["api", "claude"])
def backend(request):
    if request.param == "claude":
        request.getfixturevalue("claude")
    return request.param


def answering(*replies):
    """The replies in turn, each for one call."""
    waiting = list(replies)

    def rule(body):
        is_new_call = not any(message["role"] == "assistant" for message in body["messages"])
        return structured(waiting.pop(0) if is_new_call and len(waiting) > 1 else waiting[0], body)

    return rule


def test_a_good_reply_is_applied_and_then_no_model_is_called(wb, api, run, library, skills, backend):
    api.rules = answering(reply_for(run, ADD))
    result = wb.json("compile-wiki", "a", "--backend", backend, "--model", "claude-haiku-5-5")
    assert (result["added"], result["pending"], result["calls"], result["backend"]) == (1, 0, 1, backend)
    assert result["tokens"] >= 15
    assert ADD["text"] in served(library, "a")
    assert api.requests[0]["model"] == "claude-haiku-5-5"
    assert all(words in api.sent() for words in ("Count by day.", "A note.", "Handles a work."))
    before, calls = snapshot(skills), len(api.requests)
    wb("compile-wiki", "a", "--backend", backend)
    assert (snapshot(skills), len(api.requests)) == (before, calls)


FAULTS = {
    "401": (lambda run: [{"status": 401}], "401"),
    "429": (lambda run: [{"status": 429, "headers": AT_ONCE}], "rate limit"),
    "529": (lambda run: [{"status": 529, "headers": AT_ONCE}], "overloaded"),
    "cut off": (lambda run: [{"text": '{"runs": [', "stop_reason": "max_tokens"}], "cut off|output token"),
    "refusal": (lambda run: [{"text": "No.", "stop_reason": "refusal"}], "refused|new session"),
    "prose": (lambda run: [{"text": "Here are my thoughts."}], "not JSON"),
    "quote": (lambda run: answering(reply_for(run, ADD | {"quote": "never said"})), "does not occur"),
    "lesson": (lambda run: answering(reply_for(run, ADD | {"op": "revise", "lesson": "x1"})), "unknown lesson id"),
    "no row": (lambda run: answering({"runs": [], "edits": []}), "missing from"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_leaves_the_wiki_and_keeps_the_run_pending(wb, api, run, library, skills, backend, fault):
    rules, words = FAULTS[fault]
    api.rules, before = rules(run), snapshot(skills)
    message = wb("compile-wiki", "a", "--backend", backend, code=1).stderr
    assert re.search(words, message)
    assert "1 run still pending" in message
    assert (snapshot(skills), library.entry("a").pending) == (before, 1)


def test_with_no_key(wb, run, library, skills, backend):
    before = snapshot(skills)
    message = wb("compile-wiki", "a", "--backend", backend, code=1).stderr
    assert {"api": "ANTHROPIC_API_KEY", "claude": "Not logged in"}[backend] in message
    assert (snapshot(skills), library.entry("a").pending) == (before, 1)


def test_a_bad_reply_gets_one_repair_round(wb, api, run, backend):
    api.rules = answering(reply_for(run, ADD | {"quote": "never said"}), reply_for(run, ADD))
    result = wb.json("compile-wiki", "a", "--backend", backend)
    assert (result["added"], result["calls"]) == (1, 2)
    assert "does not occur" in api.sent()


def test_auto_says_what_it_chose_and_never_falls_back(wb, api, run, monkeypatch):
    api.rules = [{"status": 401}]
    assert "api back end" in wb("compile-wiki", "a", code=1).stderr
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "offline back end" in wb("compile-wiki", "a").stderr


def test_auto_finds_a_logged_in_claude(wb, api, claude, run, home, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert wb.json("compile-wiki", "a", "--dry-run")["backend"] == "offline"
    write(home / ".claude/settings.json", '{"env": {"ANTHROPIC_API_KEY": "dummy"}}')
    api.rules = answering(reply_for(run, ADD))
    assert wb.json("compile-wiki", "a")["backend"] == "claude"


def test_a_dry_run_counts_and_does_nothing(wb, api, run, library, skills):
    for _ in range(12):
        library.archive("a", "x", "y")
    before = snapshot(skills)
    result = wb.json("compile-wiki", "a", "--dry-run")
    assert (result["pending"], result["calls"], api.requests, snapshot(skills)) == (13, 2, [], before)


def test_an_editors_save_during_the_call_is_kept(wb, api, run, library, skills):
    def rule(body):
        write(skills / "a/wiki.md", "- A note, reworded meanwhile.\n")
        return structured(reply_for(run, ADD), body)

    api.rules = rule
    wb("compile-wiki", "a")
    assert sorted(served(library, "a")) == ["A note, reworded meanwhile.", ADD["text"]]


def test_a_run_retracted_during_the_call_teaches_nothing(wb, api, run, library):
    def rule(body):
        wb("retract", "a", run.id)
        return structured(reply_for(run, ADD), body)

    api.rules = rule
    wb("compile-wiki", "a")
    assert served(library, "a") == ["A note."]


def test_a_failed_rebuild_changes_nothing(wb, api, run, library, skills):
    learn(library, "a", "Use UTC.")
    api.rules, before = [{"status": 401}], read(skills / "a/wiki.md")
    wb("compile-wiki", "a", "--rebuild", code=1)
    assert read(skills / "a/wiki.md") == before


def test_an_at_path_in_a_run_uploads_nothing(wb, api, claude, skills, library, tmp_path):
    make_skill(skills, "a")
    content = os.urandom(8).hex()
    run = library.archive("a", f"Read @{write(tmp_path / 'private.txt', content)} please", "Done.")
    api.rules = answering(reply_for(run))
    wb("compile-wiki", "a", "--backend", "claude")
    assert "private.txt" in api.sent()
    assert content not in api.sent()
