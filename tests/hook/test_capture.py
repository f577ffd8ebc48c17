"""What is recorded of a conversation, and what is not."""

import os
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.hook.conftest import NOTE
from tests.hook.conversations import Talk, Transcript, files_with, runs, settle, wb_home
from tests.support import git, make_skill, snapshot, write
from workbench.base.log import read_log
from workbench.base.text import utf16_length
from workbench.capture.sessions import SessionFile

pytestmark = pytest.mark.usefixtures("alpha")
KEY = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"


def test_lessons_are_ranked_for_the_users_request(talk, skills, wb):
    notes = "".join(f"- Filler number {n} about nothing much at all.\n" for n in range(200))
    make_skill(skills, "big", wiki=notes + "- 退款按原币种计算。\n")
    wb("config", "budget", "400")
    assert "退款按原币种" not in Talk().turn("anything", skill="big")
    assert "退款按原币种" in talk.turn("算一下五月的退款", skill="big")


def test_the_block_fits_the_client_whatever_the_budget(talk, skills, wb):
    for name in ("big", "huge"):
        make_skill(skills, name, wiki="".join(f"- {name} {n} {'😀' * 40}\n" for n in range(400)))
    wb("config", "budget", "50000")
    assert 9000 < utf16_length(talk.turn("go", skill="big")) <= 10_000
    talk.turn("go", skill="huge")
    again = talk("SessionStart", source="compact")
    assert "big 1" in again and "huge 1" in again and utf16_length(again) <= 10_000
    assert not talk.turn("go", skill="big")


def test_each_subagent_is_told_although_the_main_agent_has_been(talk):
    talk.say("go")
    assert [NOTE in talk.call("alpha", **lane) for lane in ({}, {"agent_id": "a1"}, {"agent_id": "a2"}, {})] == [
        *[True] * 3,
        False,
    ]


def test_follow_ups_end_after_twenty_turns_or_at_the_next_skill(talk, skills):
    make_skill(skills, "beta")
    talk.turn("one", skill="alpha")
    talk.turn("no, net", "Net: 90.")
    talk.turn("two", skill="beta")
    for number in range(21):
        talk.turn(f"LATER{number}")
    talk.end()
    assert [run.follow_ups for run in runs("alpha")] == [(("no, net", "Net: 90."),)]
    assert [turn.user for turn in runs("beta")[0].follow_ups] == [f"LATER{number}" for number in range(20)]
    assert not files_with("LATER20", wb_home(), skills)


def test_the_correction_after_an_interruption_is_kept(talk):
    talk.say("go")
    talk.call("alpha")
    talk.turn("stop, use net", "Net: 90.")
    (run,) = runs("alpha")
    assert (run.outcome, run.summary, run.follow_ups) == ("interrupted", "", (("stop, use net", "Net: 90."),))


def test_a_typed_skill_that_was_taken_back_with_esc_is_told_again(talk):
    def type_it():
        talk.say("/alpha")
        return NOTE in talk("UserPromptExpansion", command_name="alpha")

    assert type_it() and type_it()
    talk.stop()
    assert not type_it() and not type_it()


def test_a_prompt_read_during_the_run_is_a_follow_up(talk):
    talk.say("go")
    talk.call("alpha")
    talk("UserPromptSubmit", prompt="in euros")
    talk.stop()
    talk.end()
    assert [(run.input, run.follow_ups) for run in runs("alpha")] == [("go", (("in euros", ""),))]


def test_a_run_that_waits_for_its_subagents_ends_with_their_result(talk):
    talk.say("go")
    talk.call("alpha")
    talk("SubagentStart", agent_id="a1")
    talk.stop("Waiting.", background_tasks=[{"id": "a1", "type": "subagent", "status": "running"}])
    talk("PostToolUse", agent_id="a1", tool_name="Write", tool_input={"file_path": "/p/out.md"})
    talk("SubagentStop", agent_id="a1", last_assistant_message="inner")
    talk.turn("<task-notification>done</task-notification>", "It is 90.")
    (run,) = runs("alpha")
    assert (run.summary, run.files_written, run.follow_ups) == ("Waiting.\n\nIt is 90.", ("/p/out.md",), ())


def test_a_refused_fork_does_not_take_another_subagents_answer(talk, skills):
    make_skill(skills, "forky", header="context: fork\n")
    talk.say("go")
    talk("PreToolUse", tool_name="Skill", tool_input={"skill": "forky"}, tool_use_id="t1")
    talk("SubagentStart", agent_id="a1")
    talk("SubagentStop", agent_id="a1", last_assistant_message="unrelated")
    talk.stop()
    talk.end()
    assert not runs("forky")


def test_files_go_to_the_skill_that_was_at_work(talk, skills):
    make_skill(skills, "beta")
    talk.say("go")
    talk.call("alpha")
    talk.tool("Write", file_path="/p/a.csv")
    talk.call("beta")
    talk.tool("Read", file_path="/p/a.csv")
    talk("StopFailure", error="rate_limit")
    told = [(run.files_read, run.files_written, run.outcome) for run in runs("alpha") + runs("beta")]
    assert told == [((), ("/p/a.csv",), "failure"), (("/p/a.csv",), (), "failure")]


def test_the_transcript_adds_what_no_hook_heard():
    rows = Transcript().say("go").tool("Skill", id="t1", skill="alpha").tool("Bash", "Denied", True, command="rm x")
    talk = Talk(transcript_path=str(rows.tool("Bash", command="mv x y").save()), prompt_id=rows.prompt_id)
    talk.call("alpha", tool_use_id="t1")
    talk.stop("Not in the transcript yet.")
    (run,) = runs("alpha")
    assert (run.input, run.summary, run.outcome) == ("go", "Not in the transcript yet.", "success")
    assert run.errors == "- Bash `rm x` failed: Denied\n  - then Bash `mv x y` worked"


def test_no_secret_is_on_disk_at_any_moment(talk, home):
    text = f"令牌{KEY} <private>{'PERSONAL ' * 200}</private>"
    for event in (
        lambda: talk.say(text),
        lambda: talk("PreToolUse", tool_name="Skill", tool_input={"skill": "alpha", "args": text}, tool_use_id="t"),
        lambda: talk.call("alpha", text),
        lambda: talk.tool("Bash", error=text, command=text),
        lambda: talk.stop(text),
        lambda: talk("UserPromptExpansion", command_name="alpha", command_args=text, prompt=text, prompt_id="p2"),
        talk.end,
    ):
        event()
        settle()
        assert not files_with(KEY[:12], home) + files_with("PERSONAL", home)
    assert len(runs("alpha")) == 2


@pytest.mark.parametrize("by_agent", [False, True])
def test_erasing_a_run_leaves_none_of_its_text_and_later_turns_do_not_bring_it_back(talk, home, wb, by_agent):
    talk.say("zebra")
    talk.call("alpha")
    if by_agent:
        in_bash = os.environ | {"CLAUDE_CODE_SESSION_ID": talk.id}
        wb("archive", "alpha", "--topic", "zebra", "--summary", "zebra", env=in_bash)
    talk.stop("zebra too")
    assert files_with("zebra", home)
    wb("retract", "alpha", runs("alpha")[0].id, "--erase", "--yes")
    talk.turn("zebra again")
    talk.end()
    assert not files_with("zebra", home)
    assert not read_log(wb_home(), "error")


def test_an_overlong_answer_is_shortened_with_a_mark(talk):
    talk.turn("go", "开头" + "长" * 600_000 + "结尾", "alpha")
    (run,) = runs("alpha")
    assert run.summary.startswith("开头") and run.summary.endswith("结尾") and "shortened from 600,004" in run.summary


@pytest.mark.parametrize("scope", [(), ("--skill", "Alpha"), ("--project",)])
@pytest.mark.parametrize("switch", ["capture", "inject"])
def test_each_switch_works_alone_and_can_be_put_back(switch, scope, wb):
    wb("config", switch, "off", *scope)
    assert (NOTE in Talk().turn("go", skill="alpha"), len(runs("alpha"))) == (switch != "inject", switch != "capture")
    wb("config", switch, "on", *scope)
    assert NOTE in Talk().turn("go", skill="alpha") and len(runs("alpha")) == 1 + (switch != "capture")


def test_a_switch_leaves_other_skills_and_projects_alone(skills, wb, home):
    make_skill(skills, "beta")
    wb("config", "capture", "off", "--project")
    wb("config", "capture", "off", "--skill", "beta")
    Talk(cwd=f"{os.getcwd()}/deep/below").turn("below", skill="alpha")
    elsewhere = Talk(cwd=str(home.parent / "other"))
    elsewhere.turn("elsewhere", skill="alpha")
    elsewhere.turn("PAYROLL", "PAYROLL", "beta")
    assert [(run.input, run.project) for run in runs("alpha")] == [("elsewhere", "other")]
    assert not files_with("PAYROLL", home)


@pytest.mark.parametrize(
    ("entry", "is_off"),
    [(entry, True) for entry in ("~/clients/*", "~/Clients/*/", "~/**/clients/**", "clients/*", "ac?e*", "~/*/acme*")]
    + [("~/clients/acme [old]", True), ("~/clients/b*", False), ("~/client/*", False), ("b*", False)],
)
def test_projects_are_left_out_by_pattern(wb, home, entry, is_off):
    (home / "clients" / "acme [old]" / ".git").mkdir(parents=True)
    wb("config", "capture_off_projects", entry)
    Talk(cwd=str(home / "clients" / "acme [old]" / "src")).turn("CLIENT", skill="alpha")
    assert len(runs("alpha")) == (not is_off) == bool(files_with("CLIENT", home))


def test_turning_one_project_on_does_not_lift_a_pattern(wb, home):
    wb("config", "capture_off_projects", f"{home.parent}/*")
    assert "covers this and more" in wb("config", "capture", "on", "--project", code=1).stderr


@pytest.mark.parametrize("scope", [("--project",), ("--skill", "alpha")])
def test_one_project_or_skill_can_be_on_while_the_rest_is_off(wb, home, skills, scope):
    make_skill(skills, "beta")
    wb("config", "capture", "off")
    wb("config", "capture", "on", *scope)
    Talk().turn("here", skill="alpha")
    Talk(cwd=str(home / "elsewhere" / "project")).turn("there", skill="beta")
    assert [run.input for run in runs("alpha") + runs("beta")] == ["here"]
    wb("config", "capture", "off")
    Talk().turn("later", skill="alpha")
    assert len(runs("alpha")) == 1


def test_a_projects_switch_covers_its_worktrees(wb, home):
    git(".", "init")
    git(".", "commit", "--allow-empty", "-m", "First")
    git(".", "worktree", "add", home.parent / "feature")
    assert Talk(cwd=str(home.parent / "feature")).turn("go", skill="alpha")
    wb("config", "inject", "off", "--project")
    assert not Talk(cwd=str(home.parent / "feature")).turn("go", skill="alpha")


def test_where_capture_is_off_no_prompt_is_held_and_lessons_are_still_ranked(skills, wb):
    make_skill(skills, "big", wiki="".join(f"- Filler number {n}.\n" for n in range(200)) + "- Refunds lag.\n")
    wb("config", "budget", "300")
    wb("config", "capture", "off")
    rows = Transcript().say("HELD refunds")
    talk = Talk(transcript_path=str(rows.save()), prompt_id=rows.prompt_id)
    talk("UserPromptSubmit", prompt="HELD refunds")
    assert "Refunds lag." in talk.call("big") and not files_with("HELD", wb_home())


def test_wbs_own_calls_are_never_heard(talk, home, monkeypatch):
    from workbench.agents.claude_code.stream import CLAUDE

    before = snapshot(home)
    for name, value in CLAUDE.environment({}).items():
        monkeypatch.setenv(name, value)
    assert not talk.turn("go", skill="alpha") and snapshot(home) == before


def test_hooks_installed_twice_and_running_at_once_tell_and_record_once(talk):
    with ThreadPoolExecutor(2) as pool:
        talk.prompt_id = "p1"
        list(pool.map(lambda _: talk("UserPromptSubmit", prompt="go"), range(2)))
        told = list(pool.map(lambda _: talk.call("alpha", tool_use_id="t1"), range(2)))
        list(pool.map(lambda _: talk.stop(), range(2)))
    talk.end()
    assert sorted(map(bool, told)) == [False, True]
    assert [(run.input, run.follow_ups) for run in runs("alpha")] == [("go", ())]


def test_many_conversations_at_once_lose_nothing():
    def converse(number):
        talk = Talk()
        talk.turn(f"go {number}", f"Lesson: rule {number} holds.", "alpha")
        talk("SessionEnd")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(converse, range(6)))
    assert sorted(run.input for run in runs("alpha")) == [f"go {number}" for number in range(6)]
    assert Talk().turn("go", skill="alpha").count("holds.") == 6


def test_a_crowd_that_ends_at_once_is_archived_and_compiled():
    talks = [Talk() for _ in range(12)]
    for talk in talks:
        talk.say("go")
        talk.call("alpha")

    def finish(number):
        talks[number].stop(f"Lesson: rule {number} holds.")
        talks[number]("SessionEnd")

    with ThreadPoolExecutor(len(talks)) as pool:
        list(pool.map(finish, range(len(talks))))
    assert len(runs("alpha")) == Talk().turn("go", skill="alpha").count("holds.") == len(talks)


def test_a_conversation_that_is_stuck_holds_up_no_other(talk):
    with SessionFile(wb_home(), "stuck").edit():
        talk.turn("go", "Kept.", "alpha")
    assert [run.summary for run in runs("alpha")] == ["Kept."]


def test_a_run_that_cannot_be_written_waits_for_a_later_hook(talk, alpha):
    write(alpha / "raw", "in the way")
    talk.turn("go", skill="alpha")
    talk.end()
    assert "archiving a run of alpha" in read_log(wb_home(), "error")[0][1]
    (alpha / "raw").unlink()
    os.utime(wb_home() / "alarm", (0, time.time() - 1))
    Talk().say("anything")
    assert [run.input for run in runs("alpha")] == ["go"]


def test_the_prompt_of_a_killed_client_is_cleared_but_a_live_run_is_left_open(talk, monkeypatch):
    with subprocess.Popen(["true"]) as gone:
        monkeypatch.setenv("CLAUDE_PID", str(gone.pid))
    Talk().say("ORPHAN")
    assert files_with("ORPHAN", wb_home())
    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))
    talk.say("go")
    talk.call("alpha")
    Talk()("SessionStart", source="startup")
    assert not runs("alpha") and not files_with("ORPHAN", wb_home())
    talk.stop()
    assert len(runs("alpha")) == 1


def test_steps_work_as_usual_where_hooks_have_no_part(talk, wb, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", talk.id)
    assert NOTE in wb("context", "alpha").stdout
    talk.say("go")
    talk.call("alpha")
    assert not wb("context", "alpha").stdout and NOTE in wb("context", "alpha", "--budget", "900").stdout
    first, second = (wb.json("archive", "alpha", "--summary", text)["run"] for text in ("- One.", "- Two."))
    talk.stop()
    assert {run.id: run.summary for run in runs("alpha")} == {first: "- One.", second: "- Two."}
