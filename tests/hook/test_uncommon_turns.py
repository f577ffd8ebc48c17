"""Turns that do not end at their first Stop, and payloads that lack the client's ids."""

import json
import os
from datetime import UTC, datetime

import pytest

from tests.hook.conftest import NOTE
from tests.hook.conversations import Talk, Transcript, runs
from tests.support import make_skill

BUILD = [{"id": "b1", "type": "shell", "status": "running"}]


def test_a_run_that_waits_for_a_background_command_ends_with_its_result(talk, alpha):
    talk.say("Build it")
    talk.call("alpha")
    talk.stop("Waiting.", background_tasks=BUILD)
    talk.say("<task-notification>b1</task-notification>")
    talk.stop("Three failures.")
    assert [(run.summary, run.outcome) for run in runs("alpha")] == [("Waiting.\n\nThree failures.", "success")]


def test_a_command_that_never_ends_loses_no_run_and_holds_back_no_follow_up(talk, alpha):
    talk.say("Serve it")
    talk.call("alpha")
    talk.stop("Serving.", background_tasks=BUILD)
    talk.say("no, port 80")
    talk.stop("Moved.", background_tasks=BUILD)
    (run,) = runs("alpha")
    assert (run.summary, run.outcome, run.follow_ups) == ("Serving.", "success", (("no, port 80", "Moved."),))


def test_a_stop_hook_that_refuses_again_and_again_leaves_room_for_the_users_reply(talk, alpha):
    talk.turn("Go", "Try 0.", "alpha")
    for number in range(1, 5):
        talk.stop(f"Try {number}.", stop_hook_active=True)
    talk.turn("no, use net", "Net.")
    talk.stop("Net, linted.", stop_hook_active=True)
    talk.end()
    assert [turn.answer for turn in runs("alpha")[0].follow_ups] == ["Try 4.", "Net."]


def test_without_ids_each_use_is_one_run_that_import_knows(alpha, wb):
    told = Transcript()
    for answer in ("One.", "Two."):
        told.say("Go").tool("Skill", skill="alpha").answer(answer)
    told.say("<command-name>/alpha</command-name><command-args>May</command-args>").answer("Three.")
    talk = Talk(transcript_path=str(told.say("no, June").answer("June.").save()))
    for _ in range(2):
        talk("UserPromptSubmit", prompt="Go")
        talk.call("alpha", tool_use_id="")
        talk("Stop")
    talk("UserPromptExpansion", command_name="alpha", command_args="May", prompt="/alpha May")
    talk("UserPromptSubmit", prompt="/alpha May")
    talk.stop("Three.")
    assert len(runs("alpha")) == 3
    talk("UserPromptSubmit", prompt="no, June")
    talk.stop("June.")
    talk.end()
    assert wb.json("import", "--yes")["new"] == 0
    assert sorted((run.summary, run.outcome, len(run.follow_ups)) for run in runs("alpha")) == [
        ("One.", "success", 0),
        ("Three.", "success", 1),
        ("Two.", "success", 0),
    ]


@pytest.mark.parametrize("option", [["--library", "a=b"], ["--library=a=b"]])
def test_the_hook_takes_library_as_other_commands_do(wb, home, option):
    library = home.parent / "project" / "a=b"
    make_skill(library, "alpha", wiki=f"- {NOTE}\n")
    call = {"session_id": "s", "cwd": os.getcwd(), "tool_name": "Skill", "tool_input": {"skill": "alpha"}}
    assert NOTE in wb("hook", *option, stdin=json.dumps(call | {"hook_event_name": "PostToolUse"})).stdout
    wb("hook", *option, stdin=json.dumps(call | {"hook_event_name": "Stop", "last_assistant_message": "Done."}))
    assert [run.summary for run in runs("alpha", library)] == ["Done."]


def test_a_run_that_was_just_cut_short_is_known_to_import_and_not_under_way(alpha, talk, wb):
    told = Transcript().say("Go").tool("Skill", id="call", skill="alpha")
    told.rows[-1]["timestamp"] = datetime.now(UTC).isoformat()
    told.save()
    assert wb.json("import")["skipped"] == {"still under way": 1}
    talk.say("Go")
    talk.call("alpha", tool_use_id="call")
    talk.end()
    found = wb.json("import", "--yes")
    assert (found["skipped"], found["new"], found["skills"][0]["known"]) == ({}, 0, 1)
