"""When captured runs are compiled, and what that may cost."""

import json
import os
import re
import threading
import time

import pytest

from tests.hook.conversations import Talk, Transcript, runs, settle, wb_home, workers
from tests.scripted_api import strings, structured
from tests.support import make_skill, read, served, write
from workbench.base.log import read_log

pytestmark = pytest.mark.usefixtures("alpha")


def compiler(body):
    found = re.findall('<run id="([^"]+)"', "\n".join(strings(body["messages"])))
    return structured({"runs": [{"run": run, "topic": "T", "conclusion": "C"} for run in found], "edits": []}, body)


def pending(wb):
    settle()
    return sum(entry["pending"] for entry in wb.json("list"))


def converse(*skills):
    talk = Talk()
    for skill in skills:
        talk.turn("go", skill=skill)
    talk.end()


def test_one_call_for_a_skill_however_often_a_conversation_uses_it(talk, api, wb):
    api.rules = compiler
    for _ in range(3):
        talk.turn("go", skill="alpha")
        talk.turn("no, net")
    assert pending(wb) == 3 and not api.requests
    talk.end()
    assert pending(wb) == 0 and len(api.requests) == 1 and not (wb_home() / "alarm").exists()


@pytest.mark.parametrize("trigger", ["last follow-up", "next skill", "next conversation"])
def test_compiling_does_not_wait_for_the_end(talk, library, skills, trigger):
    make_skill(skills, "beta")
    talk.turn("go", "Lesson: count refunds.", "alpha")
    for _ in range(19 if trigger == "last follow-up" else 1):
        talk.turn("more")
    settle()
    assert "count refunds." not in served(library, "alpha")
    if trigger == "next conversation":
        Talk()("SessionStart", source="startup")
    else:
        talk.turn("more", skill="beta" if trigger == "next skill" else None)
    settle()
    assert "count refunds." in served(library, "alpha")


def test_a_lesson_that_was_still_being_compiled_is_given_at_the_next_step(api, skills, talk):
    make_skill(skills, "beta", data_consumes=["revenue table"])
    may_answer = threading.Event()

    def slow_compiler(body):
        may_answer.wait(60)
        reply = json.loads(compiler(body)["text"])
        reply["edits"] = [{"op": "add", "text": "Use net.", "run": reply["runs"][0]["run"], "quote": "no, use net"}]
        return structured(reply, body)

    api.rules, first = slow_compiler, Talk()
    first.turn("no, use net", skill="alpha")
    first("SessionEnd")
    while not api.requests:
        assert workers()
        time.sleep(0.05)
    talk.say("go")
    assert "Use net." not in talk.call("beta") + talk.tool("Bash", command="ls")
    may_answer.set()
    settle()
    assert "Use net." in talk.tool("Bash", command="ls") and not talk.tool("Bash", command="ls")
    talk.stop()
    assert len(runs("beta")[0].injected) == 2


def test_the_cap_counts_repairs_and_raising_it_lets_runs_through(api, skills, wb):
    make_skill(skills, "beta")
    wb("config", "daily_calls", "2")
    api.rules = lambda body: compiler(body) if api.requests[1:] else {"text": "not JSON"}
    converse("alpha")
    converse("beta")
    assert len(api.requests) == 2 and pending(wb) == 1 and not read_log(wb_home(), "error")
    assert "2 of 2 in the background" in wb("doctor").stdout
    wb("config", "daily_calls", "3")
    Talk().say("anything")
    assert pending(wb) == 0


def test_a_failure_backs_off_and_a_later_hook_tries_again(api, wb):
    api.rules = [{"status": 401}]
    converse("alpha")
    converse("alpha")
    Talk()("SessionStart", source="startup")
    assert pending(wb) == 2 and len(api.requests) == 1
    assert re.search("(?s)paused until.*401", wb("doctor").stdout)

    api.rules = compiler
    queue = json.loads(read(wb_home() / "queue.json"))
    assert queue and all(30 < entry["paused_until"] - time.time() <= 60 for entry in queue.values())
    write(wb_home() / "queue.json", json.dumps({key: entry | {"paused_until": 0} for key, entry in queue.items()}))
    os.utime(wb_home() / "alarm", (0, 0))
    Talk().stop()
    assert pending(wb) == 0 and len(api.requests) == 2


def test_a_key_exported_later_is_not_spent(api, wb, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert "only labelled lessons" in wb("connect").stdout
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    converse("alpha")
    assert not api.requests and pending(wb) == 0
    assert wb.json("connect")["backend"] == "api"


def test_the_pinned_model_is_used_and_imported_runs_are_left_alone(api, wb):
    api.rules = compiler
    wb("connect", "--model", "claude-haiku-5-5")
    Transcript().say("IMPORTED").tool("Skill", skill="alpha").answer("ok").save()
    wb("import", "--yes")
    converse("alpha")
    assert [body["model"] for body in api.requests] == ["claude-haiku-5-5"] and "IMPORTED" not in api.sent()
    assert pending(wb) == 1 and len(runs("alpha")) == 2


def test_a_login_is_used_rather_than_an_exported_key(wb, home, monkeypatch):
    script = '#!/bin/sh\n[ "$1" = auth ] && exit 0\necho "key=$ANTHROPIC_API_KEY" > "$HOME/seen"\n'
    write(home / "bin" / "claude", script).chmod(0o755)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    with monkeypatch.context() as shell:
        shell.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
        assert wb.json("connect")["backend"] == "claude"
    converse("alpha")
    assert read(home / "seen") == "key=\n"


def test_hand_kept_wikis_get_their_safety_copy(skills, wb):
    kept = make_skill(skills, "kept", wiki="- One note.\n")
    converse("alpha")
    (kept / "wiki.md").unlink()
    assert "wb restore kept" in wb("doctor", code=1).stdout


@pytest.mark.parametrize(("teaches", "cap", "calls"), [(True, 20, 2), (True, 1, 1), (False, 20, 1)])
def test_old_lessons_are_tidied_once_a_skill_learns_and_under_the_cap(talk, api, wb, skills, teaches, cap, calls):
    def answer(body):
        text = "\n".join(strings(body["messages"]))
        if found := re.findall('<run id="([^"]+)"', text):
            edit = {"op": "add", "run": found[0], "text": "Use net.", "quote": "no, use net"}
            row = {"run": found[0], "topic": "T", "conclusion": "C"}
            return structured({"runs": [row], "edits": [edit] * teaches}, body)
        old = re.search('<lesson id="([^"]+)"[^>]*>Old note 3', text)[1]
        return structured({"edits": [{"op": "cues", "lesson": old, "cues": ["okapi"]}]}, body)

    api.rules = answer
    make_skill(skills, "old", "Keeps bees.", wiki="".join(f"- Old note {n}.\n" for n in range(6)))
    wb("config", "daily_calls", cap)
    talk.turn("go", skill="old")
    talk.turn("no, use net")
    talk.end()
    assert (pending(wb), len(api.requests)) == (0, calls)
    assert [found["text"] for found in wb.json("search", "okapi")] == ["Old note 3."] * (calls - 1)
