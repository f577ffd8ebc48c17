"""What the user is told, and what the model is not."""

import json
import os
import time
from pathlib import Path
from string import Formatter

import pytest

from tests.hook.conversations import Talk, files_with, runs, settle, wb_home
from tests.hook.players import PLAYERS
from tests.support import make_skill, read, write
from workbench.base.settings import Settings, load_settings, setting_faults
from workbench.hook.handlers import _NOT_ABOUT_CAPTURE
from workbench.notices.wording import _SENTENCES

pytestmark = pytest.mark.usefixtures("alpha")
LESSON = "Report totals in euros."


def configure(text):
    return write(wb_home() / "config.toml", text)


def teach(line=f"Lesson: {LESSON}"):
    talk = Talk()
    talk.turn("go", skill="alpha")
    talk.turn(line)
    talk.end()


def start(**fields):
    talk = Talk(**fields)
    assert not talk("SessionStart", source="startup")
    settle()
    return talk.notices


def skill_notices(prompt="go"):
    talk = Talk()
    talk.turn(prompt, skill="alpha")
    talk.end()
    return talk.notices


def a_day_passes():
    for mark in (wb_home() / "notices" / "said").iterdir():
        os.utime(mark, (time.time() - 86401,) * 2)


def test_the_user_hears_how_many_lessons_and_the_model_does_not(talk):
    assert "wb: " not in talk.turn("go", skill="alpha")
    talk.turn("again", skill="alpha")
    assert talk.notices == ["wb: gave alpha 1 lesson"]


@pytest.mark.parametrize("agent", [name for name in PLAYERS if name != "cursor"])
def test_every_agent_that_can_shows_it(agent, skills):
    player = PLAYERS[agent]()
    context, notice = player.heard(player.prompt("go"), player.skill(skills / "alpha"))
    assert notice == "wb: gave alpha 1 lesson" and notice not in context


def test_what_was_learned_is_said_once_with_a_command_that_takes_it_back(wb):
    teach()
    (notice,) = start()
    assert LESSON in notice and not start()
    wb(*notice.split("`")[1].split()[1:])
    assert LESSON not in wb("context", "alpha").stdout


def test_a_lesson_that_is_retracted_first_is_neither_kept_nor_said(wb):
    teach()
    assert not files_with("euros", wb_home() / "notices")
    (lesson,) = (one for one in wb.json("lessons") if "euros" in one["text"])
    wb("retract", lesson["id"])
    assert not start()


def test_what_is_learned_after_a_conversation_began_comes_with_its_next_prompt(talk):
    talk("SessionStart", source="startup")
    teach()
    talk.say("hello")
    assert LESSON in talk.notices[0]


def test_a_script_does_not_use_up_what_a_person_should_hear(monkeypatch):
    teach()
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ATTENDED", "0")
    assert start() and not start()
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ATTENDED")
    assert LESSON in start()[0] and not start()


def test_doctor_does_not_use_it_up_either(wb):
    wb("connect")
    teach()
    wb("doctor")
    assert LESSON in start()[0]


def test_another_projects_lesson_is_counted_and_not_quoted(home):
    make_skill(home.parent / "project" / ".claude" / "skills", "local")
    talk = Talk()
    talk.turn("go", skill="local")
    talk.turn(f"Lesson: {LESSON}")
    talk.end()
    (home / "other").mkdir()
    (notice,) = start(cwd=str(home / "other"))
    assert "learned 1 lesson in project" in notice and "euros" not in notice


def test_notices_follow_the_language_that_the_user_writes(wb):
    assert skill_notices("做一下五月的报表") == skill_notices("/alpha May") == ["wb: 为 alpha 提供了 1 条经验"]
    assert skill_notices("Now make the report for June") == ["wb: gave alpha 1 lesson"]
    teach("经验：金额一律用欧元。")
    assert "撤回" in start()[0]
    wb("config", "language", "en")
    assert skill_notices("做一下五月的报表") == ["wb: gave alpha 2 lessons"]


def test_both_languages_name_the_same_things():
    for pair in _SENTENCES.values():
        english, chinese = ({name for _, name, _, _ in Formatter().parse(text)} - {None} for text in pair)
        assert english == chinese and pair[0].split("`")[1::2] == pair[1].split("`")[1::2]


def test_notices_can_be_turned_off():
    configure("notices = false\nbudgett = 1\n")
    teach()
    assert not start() and not skill_notices()


def test_lessons_that_wait_for_review_are_counted_daily(wb):
    configure("review = true\n")
    teach()
    assert start() == ["wb: 1 lesson waiting for your review: `wb lessons --review`"] and not start()
    a_day_passes()
    assert start()
    wb("accept", wb.json("lessons", "--review")[0]["id"])
    a_day_passes()
    assert not start()


def test_a_recalled_lesson_is_noticed(skills, talk):
    notes = [f"- Table {n} of the ledger is sorted by its column number {n * 7}.\n" for n in range(200)]
    make_skill(skills, "ledger", wiki="".join(notes) + "- On a zstd checksum mismatch, download the archive again.\n")
    assert "zstd" not in talk.turn("sort the ledger table", skill="ledger")
    assert "zstd" in talk.turn("hm") + talk.say("I get a zstd checksum mismatch on the archive")
    assert talk.notices[-1] == "wb: reminded ledger of 1 lesson"


def test_pinned_lessons_without_room_are_said_daily_and_by_doctor(wb, library):
    for number in range(12):
        library.remember(f"Rule {number}: " + f"always check item{number} twice, " * 4, skill="alpha", always=True)
    assert "budget" not in {check["name"] for check in wb.json("doctor")["checks"]}
    wb("config", "budget", "900")
    assert "no room" in skill_notices()[0] and len(skill_notices()) == 1
    assert "no room" in wb("doctor").stdout


def test_doctor_counts_the_room_that_a_request_leaves(wb, library):
    for number in range(16):
        library.remember(f"Rule {number}: " + f"always check item{number} twice, " * 6, skill="alpha", always=True)
    assert "no room" in wb("context", "alpha", "--task", "the usual").stderr
    assert "no room" in wb("doctor").stdout


def test_a_model_that_fails_is_said_daily(wb, api):
    wb("connect", "--backend", "api")
    api.rules = [{"when": "", "status": 401}]
    teach("No, use euros.")
    assert "not learning" in start()[0]
    wb("config", "budget", "3000")  # Which ends the pause, so that it fails again.
    assert not start() and not start()
    a_day_passes()
    wb("config", "budget", "3001")
    assert "not learning" in (start() + start())[0]


def test_a_home_that_cannot_be_used_is_said(home, monkeypatch):
    monkeypatch.setenv("WB_HOME", str(write(home / "a file", "")))
    assert "has stopped" in start()[0]


def test_a_misspelled_setting_stops_nothing_else_and_is_said_daily(wb):
    configure("budgett = 3000\ndaily_calls = 7\n")
    notices = skill_notices()
    assert "`budgett`" in notices[0] and "gave" in notices[1] and len(runs("alpha")) == 1
    assert len(skill_notices()) == 1 and load_settings().daily_calls == 7
    assert "write `budget`" in wb("list").stderr and "budgett" in wb("doctor", code=1).stdout


@pytest.mark.parametrize(
    "text",
    [
        "captur = false",
        "cature = false",
        'capture = "false"',
        "capture = False",
        "capture = off",
        "capture = 0",
        "capture: false",
        "capture ＝ false",
        "capture-off-skills = ['alpha']",
        'capture_off_skills = "alpha"',
        'capture_off_skills = [\n  "alpha"\nbudget = 900',
        "capture_of_projects = ['project']",
        "capture = false\ncapture = true",
        "capture_on_skills = ['alpha']\ncapture = no",
        "record = false",
        "[hooks]\ncapture = false",
        "[budget]\ncapture = false",
        "budget = lots\n禁止记录",
        "# 关\ncapture = false".encode("gbk"),
    ],
)
def test_no_mistake_turns_capture_on(text, talk, home):
    configure(text)
    talk.say("ZEBRA")
    talk.call("alpha")
    assert not files_with("ZEBRA", home)
    assert "nothing is recorded" in talk.notices[0]


@pytest.mark.parametrize(
    ("text", "cautious"),
    [
        ('backend = "ofline"', {"backend": "offline"}),
        ("dayly_calls = 0", {"background_backend": "offline"}),
        ("reveiw = true", {"review": True}),
        ("share_runs = yes", {}),
        ("injct = false", {"inject": False}),
        ("budget = 3,000", {}),
    ],
)
def test_a_mistake_changes_only_what_it_may_be_about(text, cautious):
    configure(f"\ufeff# mine\r\nmax_skills = 9\r\n{text}\r\nmore_libraries = [\r\n  '/a',\r\n]\r\n")
    assert load_settings() == Settings(str(wb_home()), max_skills=9, more_libraries=("/a",), **cautious)
    assert len(setting_faults()) == 1


def test_the_settings_that_hooks_pass_over_exist():
    assert {key.decode() for key in _NOT_ABOUT_CAPTURE} <= Settings._field_defaults.keys()


@pytest.mark.parametrize("words", [["connect"], ["config", "capture", "off", "--skill", "beta"]])
def test_stand_ins_are_never_written_down(wb, words):
    path = configure(text := 'capture_off_skills = "payroll"\ndayly_calls = 3\n')
    assert "capture_off_skills" in wb(*words, code=1).stderr and read(path) == text


@pytest.mark.parametrize("agent", PLAYERS)
def test_wiped_hooks_fail_doctor_and_commands_say_so(wb, agent):
    path = Path(wb.json("connect", "--agent", agent)["settings_file"])
    assert "hooks" not in wb("list").stderr
    path.unlink()
    assert "hooks are gone" in wb("list").stderr and "hooks are gone" in wb("doctor", code=1).stdout
    wb("connect", "--remove")
    assert "hooks" not in wb("list").stderr


def test_hooks_that_an_earlier_version_installed_are_missed_too(wb, home):
    wb("connect")
    (wb_home() / "connections.json").unlink()
    teach()
    write(home / ".claude" / "settings.json", json.dumps({"model": "opus"}))
    assert "wb connect" in wb("lessons").stderr


def test_a_projects_wiped_hooks_matter_only_there(wb, home):
    wb("connect", "--local")
    write(home.parent / "project" / ".claude" / "settings.local.json", "{}")
    assert "wb connect --local" in wb("list").stderr and "hooks" not in wb("list", cwd=home).stderr
