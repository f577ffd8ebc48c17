"""A lesson that was not told as its skill started comes when the run needs it, once, and at no other time."""

import pytest

from tests.hook.conversations import Talk, files_with, runs, settle, wb_home
from tests.hook.test_never_in_the_way import loaded
from tests.support import lesson_id, make_skill

LESSONS = {
    "error": "If the build dies with ENOSPC from the watcher, raise fs.inotify.max_user_watches.",
    "program": "Always pass --no-owner to pg_restore, since the staging roles differ.",
    "prompt": "Invoices for Lisbon are rounded to whole euros.",
    "chinese": "退款订单要按原销售日期归月。",
}
FILLER = [f"Chapter {n} of the handbook explains procedure number {n} in every one of its details." for n in range(80)]


@pytest.fixture
def talk(wb, skills):
    """A conversation in which the skill has started, and was told none of LESSONS."""
    make_skill(skills, "ops", wiki="".join(f"- {text}\n" for text in (*FILLER, *LESSONS.values())))
    wb("connect", "--backend", "offline")
    talk = Talk()
    talk.say("do the usual")
    block = talk.call("ops")
    assert "more are known" in block and not any(text in block for text in LESSONS.values())
    settle()  # The reserve is laid out in the background.
    return talk


def test_an_error_is_answered_once_and_the_run_records_it(talk, library):
    error = "Exit code 1\nError: ENOSPC: System limit for number of file watchers reached"
    assert LESSONS["error"] in talk.tool("Bash", error, command="npm run build")
    assert talk.tool("Bash", error, command="npm run build") == ""
    talk.stop()
    talk.end()
    assert f"ops^{lesson_id(library, 'ops', 'ENOSPC')}" in runs("ops")[0].injected


def test_a_command_brings_the_lesson_that_names_it(talk):
    assert LESSONS["program"] in talk.tool("Bash", command="cd db && PGHOST=x pg_restore -d staging dump.bin")


@pytest.mark.parametrize(("prompt", "lesson"), [("now the Lisbon invoices", "prompt"), ("退款订单怎么算", "chinese")])
def test_a_later_prompt_brings_its_lesson_and_the_run_records_it(talk, library, prompt, lesson):
    talk.stop()
    assert not runs("ops")[0].follow_ups
    assert LESSONS[lesson] in talk.say(prompt)
    talk.stop()
    talk.end()
    assert f"ops^{lesson_id(library, 'ops', LESSONS[lesson])}" in runs("ops")[0].injected


def test_ordinary_work_is_met_with_silence(talk):
    commands = ("ls -la", "git status", "npm run build", "cat handbook.md", "python3 report.py --euros")
    assert [talk.tool("Bash", command=command) for command in commands] == [""] * len(commands)
    assert talk.tool("Read", "File does not exist.", file_path="/srv/notes.md") == ""
    talk.stop()
    assert [talk.turn(prompt) + talk.say(prompt) for prompt in ("shorter", "thanks, looks good", "好的")] == [""] * 3


def test_at_most_three_come_at_a_time(wb, skills):
    many = [f"Lisbon invoices have quirk {name}." for name in "abcdefg"]
    make_skill(skills, "ops", wiki="".join(f"- {text}\n" for text in (*FILLER, *many)))
    talk = Talk()
    talk.turn("go", skill="ops")
    assert talk.say("Lisbon invoices quirks").count("\n- ") == 3


def test_what_is_retracted_meanwhile_is_not_recalled_and_erasing_leaves_no_copy(talk, wb, library):
    name = lesson_id(library, "ops", "Lisbon")
    assert files_with("Lisbon", wb_home() / "index" / "reserves")
    wb("retract", "ops", name)
    talk.stop()
    assert talk.say("now the Lisbon invoices") == ""
    wb("retract", "ops", lesson_id(library, "ops", "ENOSPC"), "--erase", "--yes")
    assert not files_with("ENOSPC", wb_home() / "index")
    assert LESSONS["program"] in talk.tool("Bash", command="pg_restore dump.bin")


def test_another_skill_ends_it(talk, skills):
    make_skill(skills, "other", "Cooks soup.")
    talk.stop()
    talk.turn("soup", skill="other")
    assert talk.say("now the Lisbon invoices") == ""


def test_it_opens_no_index_and_loads_nothing_outside_a_run(talk):
    failure = {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "tool_input": {"command": "make"}}
    failure |= {"error": "ENOSPC: too many watchers", "prompt_id": talk.prompt_id}
    modules = loaded(failure | {"session_id": talk.id})
    assert "workbench.context.recall" in modules and not modules & {"_sqlite3", "pathlib", "typing", "__future__"}
    assert not any("recall" in module for module in loaded(failure | {"session_id": "another"}))


def test_python_recalls_the_same(talk, library):
    found = library.recall("ops", "now the Lisbon invoices")
    assert [lesson.text for lesson in found.lessons] == [LESSONS["prompt"]]
    assert library.recall("ops", "now the Lisbon invoices", told=[found.lessons[0].ref]) == ("", [])
    assert found.text.count("skill-notes") == 2


def test_a_call_that_comes_before_the_reserve_is_laid_out_is_answered_all_the_same(talk):
    for reserve in (wb_home() / "index" / "reserves").iterdir():
        reserve.unlink()
    assert LESSONS["program"] in talk.tool("Bash", command="pg_restore dump.bin")
