"""Retracting reaches every page, and erasing every copy of the text."""

import shutil
from datetime import datetime, timedelta

import pytest

from tests.support import learn, lesson_id, make_skill, reply_for, served, snapshot
from workbench.store.editing import edit_wiki
from workbench.store.private import my_page, project_page
from workbench.store.recording import record
from workbench.store.runs import Run
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.page import read_wiki

PROMPT = "Send the ZEBRA figures to the board."


@pytest.fixture(autouse=True)
def two_skills(skills):
    return [make_skill(skills, name) for name in "ab"]


def holding(home, word):
    return [name for name, data in snapshot(home).items() if word.encode() in data]


def capture(library, skill, request, answer, minutes_ago=0):
    run = Run("", library.cwd, outcome="success", origin="hook", input=request, summary=answer)
    when = datetime.now().astimezone() - timedelta(minutes=minutes_ago)
    return record(library.place(skill), library.settings, run, when, (), f"{skill}{request}{minutes_ago}")


@pytest.mark.parametrize("b_is_deleted", [False, True])
def test_the_other_skills_run_of_the_same_turn_is_erased_too(wb, library, skills, home, b_is_deleted):
    run = capture(library, "a", PROMPT, "Sent.", minutes_ago=5)
    twin = capture(library, "b", f"{PROMPT}\n\nas a chart", "A subagent's own answer.")
    other = capture(library, "b", "Another turn.", "Sent.")
    if b_is_deleted:
        shutil.rmtree(skills / "b")
    assert f"b/{twin.id}" in wb("retract", "a", run.id, "--erase", "--yes").stderr
    assert holding(home, "ZEBRA") == []
    assert any(other.id in name for name in holding(home, "Another turn."))


def test_a_short_request_that_came_again_is_another_turn(library):
    run = capture(library, "a", "go on", "One.", minutes_ago=10)
    other = capture(library, "b", "go on", "Two.")
    assert library.retract("a", run.id, erase=True).same_turn == ()
    assert other.path.exists()


def test_a_run_of_a_deleted_skill_can_be_erased(wb, library, skills, home):
    run = learn(library, "a", "ZEBRA is the codename.", input=PROMPT)
    shutil.rmtree(skills / "a")
    wb("retract", "a", run.id, "--erase", "--yes")
    assert holding(home, "ZEBRA") == []


def test_erasing_a_lesson_clears_conclusions_that_restate_or_quote_it(library, skills):
    taught = library.archive("a", "A task.", "The codename is ZEBRA, as it turned out.")
    reply = reply_for(taught, {"op": "add", "text": "The codename is ZEBRA.", "quote": "The codename is ZEBRA"})
    reply["runs"][0]["conclusion"] = "ZEBRA was used throughout"
    library.apply("a", reply)
    reply = reply_for(library.archive("b", "Later.", "Done."))
    reply["runs"][0]["conclusion"] = "Recalled that the codename is ZEBRA"
    library.apply("b", reply)
    library.retract("a", lesson_id(library, "a", "ZEBRA"), erase=True)
    assert {name.rpartition("/")[2] for name in holding(skills.parent.parent, "ZEBRA")} == {"summary.md"}
    assert library.entry("a").pending == library.entry("b").pending == 0


def test_a_run_is_withdrawn_from_every_page_that_cites_it(library):
    run, settings = library.archive("a", "A task.", "Done."), library.settings
    pages = [library.place("b"), my_page(settings), project_page("0123456789abcdef", settings)]
    for page in pages:
        cited, skill = (run.id, "a") if page.scope else (f"{run.id}|a", "")
        old = Lesson("0000000a", "Old.", retired=True, retired_by=(cited,), skill=skill, reach="all")
        new = Lesson("0000000b", "New.", (cited,), replaces=old.id, skill=skill)
        edit_wiki(page, settings, lambda draft, lessons=(old, new): list(map(draft.put, lessons)))
    assert len(library.retract("a", run.id).withdrawn) == 3
    for page in pages:
        assert [(lesson.text, lesson.reach) for lesson in read_wiki(page).live()] == [("Old.", "all")]


def test_retracting_a_refinement_brings_the_plain_lesson_back(library):
    learn(library, "a", "Amounts are in cents.")
    run = library.archive("a", "Refunds.", "Amounts are in cents, but for refunds.")
    edit = {
        "op": "revise",
        "lesson": lesson_id(library, "a", "cents"),
        "text": "Amounts are in cents, but for refunds.",
    }
    library.apply("a", reply_for(run, edit | {"quote": "in cents, but for refunds"}))
    assert served(library, "a") == [edit["text"]]
    library.retract("a", run.id)
    assert served(library, "a") == ["Amounts are in cents."]
