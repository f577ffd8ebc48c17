"""Answers to the agent's questions, turns that are taken back, forks, and conversations held a call at a time."""

import json
import shutil
import subprocess
import uuid

import pytest

from tests.hook.conversations import Talk, Transcript, files_with, runs, settle, wb_home
from tests.hook.test_background import compiler
from tests.scripted_api import choose, strings
from workbench.base.log import read_log

ASKED = {"answers": {"Which revenue?": "neither, 用净收入"}}


@pytest.fixture(autouse=True)
def nothing_goes_wrong(alpha):
    yield
    settle()
    assert not read_log(wb_home(), "error")


def said(skill="alpha"):
    return [[turn.user for turn in run.follow_ups] for run in runs(skill)]


def ask(prompt, *flags):
    done = subprocess.run(["claude", "-p", "--output-format=json", *flags], input=prompt.encode(), capture_output=True)
    assert done.returncode == 0, done
    return json.loads(done.stdout)["session_id"]


class Told:
    """A conversation that hooks hear and whose transcript is kept."""

    def __init__(self):
        self.rows, self.contexts = Transcript(), []
        self.talk = Talk(transcript_path=str(self.rows.save()))

    def turn(self, prompt, after=..., skill=False):
        """Returns its last row. `after` is the row that the user went back to."""
        rows, first, call = self.rows.rows, len(self.rows.rows), uuid.uuid4().hex
        self.rows.say(prompt)
        if skill:
            self.rows.tool("Skill", id=call, skill="alpha")
        self.rows.answer("Done.")
        for at in range(first, len(rows)):
            rows[at]["parentUuid"] = rows[at - 1]["uuid"] if at else None
        if after is not ...:
            rows[first]["parentUuid"] = after
        self.rows.save()
        self.talk.prompt_id = self.rows.prompt_id
        self.talk("UserPromptSubmit", prompt=prompt)
        if skill:
            self.contexts.append(self.talk.call("alpha", tool_use_id=call))
        self.talk.stop()
        settle()
        return rows[-1]["uuid"]


@pytest.mark.parametrize("later", [False, True])
def test_an_answer_to_the_agents_question_is_the_users_word(talk, later):
    talk.say("go")
    talk.call("alpha")
    if later:
        talk.stop()
        talk.say("again")
    talk("PostToolUse", tool_name="AskUserQuestion", tool_input={}, tool_response=ASKED)
    talk.stop()
    assert said() == [["neither, 用净收入", *["again"] * later]]
    assert "Which revenue?" in runs("alpha")[0].follow_ups[0].answer


def test_such_an_answer_is_imported(wb):
    rows = Transcript().say("go").tool("Skill", skill="alpha").tool("AskUserQuestion")
    rows.rows[-1]["toolUseResult"] = ASKED
    rows.answer("ok").save()
    wb("import", "--yes")
    assert said() == [["neither, 用净收入"]]


@pytest.mark.parametrize("compiled", [False, True])
def test_a_follow_up_that_is_taken_back_teaches_nothing(wb, skills, compiled):
    told = Told()
    told.turn("go", skill=True)
    kept = told.turn("Lesson: count refunds.")
    told.turn("Lesson: totals are ZEBRA dollars.")
    if compiled:
        wb("compile-wiki", "alpha", "--backend", "offline")
    told.turn("Lesson: totals are OKAPI cents.", after=kept)
    told.talk.end()
    assert said() == [["Lesson: count refunds.", "Lesson: totals are OKAPI cents."]]
    context = wb("context", "alpha").stdout
    assert "OKAPI" in context and "count refunds" in context and "ZEBRA" not in context
    assert not files_with("ZEBRA", skills, wb_home() / "safety")
    assert wb.json("import")["skills"][0]["follow_ups"] == 0


def test_a_run_that_is_taken_back_goes_and_its_lesson_can_be_taught_again(wb):
    told = Told()
    told.turn("first try", skill=True)
    told.turn("Lesson: count refunds.")
    wb("compile-wiki", "alpha", "--backend", "offline")
    told.turn("second try", after=None, skill=True)
    assert [run.input for run in runs("alpha")] == ["second try"]
    assert "count refunds" not in wb("context", "alpha").stdout
    told.turn("Lesson: count refunds.")
    told.talk.end()
    assert "count refunds" in wb("context", "alpha").stdout


def test_going_back_to_the_very_start_shows_only_in_the_count_of_turns(wb):
    rows, parent = Transcript(), None
    for prompt in ("first try", "second try"):
        rows.say(prompt, turnPosition={"turnIndex": 1}).tool("Skill", skill="alpha").answer("ok")
    for row in rows.rows:
        row["parentUuid"], parent = parent, row["uuid"]
    wb("import", rows.save(), "--yes")
    assert [run.input for run in runs("alpha")] == ["second try"]


def test_lessons_that_were_taken_back_with_their_turn_are_told_again(monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "1")
    told = Told()
    start = told.turn("hello")
    for prompt, after in (("go", ...), ("more", ...), ("go again", start)):
        told.turn(prompt, after, skill=True)
    assert list(map(bool, told.contexts)) == [True, False, True]


def test_compaction_takes_nothing_back():
    told = Told()
    told.turn("go", skill=True)
    told.turn("shorter")
    told.rows.row("system", "", parentUuid=None, subtype="compact_boundary")
    told.turn("warmer")
    assert said() == [["shorter", "warmer"]]


def test_copies_that_keep_only_their_uuid_are_one_run(wb):
    rows = Transcript().say("<command-name>/alpha</command-name>").answer("ok").say("shorter").answer("ok")
    rows.save("parent")
    wb("import", "--yes")
    rows.say("warmer").answer("ok")
    rows.rows = [row | {"promptId": rows.prompt_id} for row in rows.rows]
    rows.save("fork")
    assert wb.json("import", "--yes")["new"] == 0 and said() == [["shorter", "warmer"]]


@pytest.mark.parametrize("start", ["/alpha May", "GO"])
def test_a_real_fork_continues_its_run(claude, api, wb, alpha, start):
    api.rules = [{"when": "BODY_alpha", "text": "120"}, {"when": "GO", "tool": "Skill", "input": {"skill": "alpha"}}]
    wb("connect", "--backend", "offline")
    parent = ask(start)
    ask("shorter", "--resume", parent)
    fork = ask("warmer", "--resume", parent, "--fork-session")
    settle()
    ask("in euros", "--resume", parent)
    settle()
    ask("shorter", "--resume", fork)
    assert said() == [["shorter", "warmer", "in euros", "shorter"]]
    assert "nothing new" in wb("import", "--yes").stdout
    shutil.rmtree(alpha / "raw")
    shutil.rmtree(wb_home())
    wb("import", "--yes")
    assert list(map(sorted, said())) == [["in euros", "shorter", "shorter", "warmer"]]


def test_a_fork_with_no_run_leaves_nothing(talk):
    talk("SessionStart", source="fork")
    talk.turn("PRIVATE", "PRIVATE")
    talk.end()
    assert not files_with("PRIVATE", wb_home())


def test_real_continued_turns_share_one_call(claude, api, wb):
    api.rules = lambda body: compiler(body) if "<run id=" in "".join(strings(body)) else choose([], body)
    wb("connect", "--backend", "api")
    ask("/alpha May")
    settle()
    for number in range(5):
        ask(f"TURN{number}", "--continue")
    settle()
    calls = [text for body in api.requests if "<run id=" in (text := "".join(strings(body)))]
    assert len(calls) == 2 and "TURN4" in calls[-1] and not (wb_home() / "alarm").exists()
