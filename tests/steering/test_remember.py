"""Adding, rewording, moving, pinning, accepting and retracting lessons, and undoing each."""

import random
from datetime import date
from pathlib import Path

import pytest

from tests.support import git, learn, lesson_id, make_skill, read, reply_for, served, snapshot, write
from workbench.library import Library

CENTS, EUROS = "Amounts are in cents.", "Amounts are in euros."


def standing(library):
    return sorted((one.text, one.skill, one.scope, one.reach, one.runs, one.held) for one in library.learned())


def test_a_lesson_goes_where_its_options_say(wb, report, library):
    public = wb.json("remember", CENTS, "--skill", "report")
    mine = wb.json("remember", "回答用中文。", "--always")
    ours = wb.json("remember", "The client is Acme.", "--scope", "project", "--skill", "report")
    assert [(one["skill"], one["scope"]) for one in (public, mine, ours)] == [
        ("report", ""),
        ("", "me"),
        ("report", "project"),
    ]
    assert CENTS in (page := read(report / "wiki.md")) and "Acme" not in page and "中文" not in page
    assert "回答用中文。" in served(library, "slides", "Anything at all")
    listed = {one["id"]: one for one in wb.json("lessons")}
    assert listed.keys() == {public["id"], mine["id"], ours["id"]}
    assert {(one["learned"], one["source"]) for one in listed.values()} == {(str(date.today()), "user")}
    assert [one["id"] for one in wb.json("lessons", "--scope", "me")] == [mine["id"]]
    assert len(wb.json("lessons", "--skill", "report", "--since", "7d")) == 2
    assert wb.json("remember", CENTS, "--skill", "report")["id"] == public["id"]


@pytest.mark.parametrize(
    "words", [[""], ["x" * 2001], ["A.", "--scope", "skill"], ["A.", "--skill", "nope"], ["A.", "--replace", "nope"]]
)
def test_bad_input_changes_nothing(wb, report, words):
    assert wb("remember", *words, code=None).stderr.startswith("wb: ")
    assert wb.json("lessons") == []


def test_a_secret_is_not_remembered(report, library, home):
    key = "sk-ant-api03-" + "aB3dE6gH9" * 6
    library.remember(f"Call it with {key} every time.", skill="report")
    assert not [name for name, data in snapshot(home).items() if key.encode() in data]


def test_rewording_keeps_the_history_and_survives_a_rebuild(report, library):
    learn(library, "report", CENTS)
    new = library.remember(EUROS, replace=lesson_id(library, "report", "cents"))
    library.compile_wiki("report", "offline", rebuild=True)
    assert served(library, "report") == [EUROS]
    assert [one.text for one in library.lesson(new.id).earlier] == [CENTS]


def test_moving_to_a_private_page_leaves_no_wording_behind(report, library):
    run = learn(library, "report", "Acme pays in cents.")
    reworded = library.remember("Acme pays in euros.", replace=lesson_id(library, "report", "Acme"))
    assert library.remember(replace=reworded.id, scope="project").id == reworded.id
    library.compile_wiki("report", "offline", rebuild=True)
    assert "euros" not in (page := read(report / "wiki.md")) and "~~" not in page
    assert standing(library) == [("Acme pays in euros.", "report", "project", "", 0, False)]
    assert library.lesson(reworded.id).earlier[0].runs == [run.id]


def test_a_lesson_moved_to_another_skill_keeps_its_evidence(report, library):
    run = learn(library, "report", CENTS)
    moved = library.remember(replace=lesson_id(library, "report", "cents"), skill="slides")
    assert [one.path for one in library.lesson(moved.id).evidence] == [run.path]
    library.retract("report", run.id)
    assert library.learned() == []


def test_naming_a_skill_keeps_a_private_lesson_private(report, library):
    moved = library.remember(replace=library.remember(CENTS).id, skill="report")
    assert (moved.scope, moved.skill) == ("me", "report")


def test_a_note_can_be_pinned_and_reworded(report, library):
    write(report / "wiki.md", "# Report\n\n## Never\n\n- Round before summing.\n")
    (note,) = library.learned()
    assert library.remember(replace=note.id, always=True).reach == "skill"
    library.remember("Round only the total.", replace=note.id)
    assert served(library, "report") == ["Round only the total."]
    library.undo()
    assert [(one.text, one.reach) for one in library.learned()] == [("[Never] Round before summing.", "skill")]


def test_only_the_user_brings_a_retracted_wording_back(wb, report, library):
    learn(library, "report", CENTS)
    wb("retract", lesson_id(library, "report", "cents"))
    learn(library, "report", CENTS, input="Again.")
    assert served(library, "report") == []
    again = wb.json("remember", CENTS, "--skill", "report")
    assert served(library, "report") == [CENTS]
    wb("retract", again["id"])
    assert served(library, "report") == []


def test_an_undone_retraction_holds_when_the_retraction_is_merged_in(wb, report, library, skills):
    run = learn(library, "report", CENTS)
    library.retract(lesson_id(library, "report", "cents"))
    retracted = read(report / "wiki.md")
    assert CENTS in wb("undo").stdout
    write(report / "wiki.md", read(report / "wiki.md") + retracted)
    assert [(one.text, one.runs) for one in library.context("report").lessons] == [(CENTS, [run.id])]
    assert "nothing to undo" in wb("undo", code=1).stderr


def test_erasing_leaves_nothing_to_undo_from(report, library, home):
    library.retract(library.remember("The zebra code.", skill="report").id, erase=True)
    assert not [name for name, data in snapshot(home).items() if b"zebra" in data]


@pytest.mark.parametrize("seed", range(6))
def test_any_actions_are_undone_in_reverse(report, library, seed):
    learn(library, "report", CENTS, "Dates are in UTC.")
    chance, states = random.Random(seed), []
    for number in range(7):
        states.append(standing(library))
        ref = chance.choice(library.learned()).ref if states[-1] else ""
        wishes = [{"text": f"Rule {number}."}, {"always": True}, {"scope": "me"}, {"skill": "slides", "scope": "skill"}]
        if ref and chance.random() < 0.25:
            token = library.retract(ref).undo
        else:
            token = library.remember(replace=ref, **(chance.choice(wishes) if ref else wishes[0])).undo
        if not token:
            states.pop()
    for state in reversed(states):
        library.undo()
        assert standing(library) == state


@pytest.fixture
def held(report, library, wb, skills):
    """A revision that waits for review."""
    learn(library, "report", CENTS, date="2025-01-05")
    wb("config", "review", "true")
    run = library.archive("report", "A task.", EUROS)
    edit = {"op": "revise", "lesson": lesson_id(library, "report", "cents"), "text": EUROS, "quote": EUROS}
    Library(skills).apply("report", reply_for(run, edit))
    (lesson,) = library.learned(held=True)
    assert served(library, "report") == []
    return lesson


def test_accepting_serves_a_held_lesson(wb, held, library):
    wb("accept", held.id)
    assert served(library, "report") == [EUROS] and not library.learned(held=True)
    wb("undo")
    assert served(library, "report") == []


def test_rejecting_a_held_revision_brings_back_what_it_displaced(wb, held, library):
    assert [one["text"] for one in wb.json("retract", held.id)["restored"]] == [CENTS]
    assert served(library, "report") == [CENTS]
    wb("undo")
    assert [(one.text, one.held) for one in library.learned()] == [(EUROS, True)]


def test_a_skill_in_the_project_takes_project_lessons_itself(wb, home):
    project = home.parent / "project"
    git(project, "init")
    folder = make_skill(project / ".claude" / "skills", "deploy")
    assert wb.json("remember", CENTS, "--skill", "deploy", "--scope", "project")["scope"] == ""
    assert CENTS in read(folder / "wiki.md")


@pytest.mark.parametrize("command", [["lessons"], ["search", "cents"], ["dashboard", "--no-open"]])
def test_private_lessons_are_there_for_the_first_command_in_a_new_index(wb, report, tmp_path, command):
    wb("remember", CENTS)
    (other := tmp_path / "other").mkdir()
    printed = wb("--library", other, *command).stdout
    assert CENTS in (read(Path(printed.strip())) if "dashboard" in command else printed)


def test_undo_says_what_it_took_back(wb, report):
    wb("retract", wb.json("remember", CENTS)["id"])
    assert wb("undo").stdout.startswith("Undid the retraction.")
    assert wb("undo").stdout.startswith("Undid the addition.")
