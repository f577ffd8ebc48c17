"""Ways in which a lesson that should have changed could be told as it was."""

from pathlib import Path

import pytest

from tests.hook.conversations import Talk, settle
from tests.hook.test_recall import FILLER
from tests.scopes.support import repo
from tests.support import git, learn, lesson_id, make_skill, read, reply_for, served, write
from workbench import Library

OLD, NEW = "Lisbon invoices are rounded to euros.", "Lisbon invoices are exact to the cent."


def found_wrong(library):
    """By a captured run, which changes no wiki."""
    ref = f"ops^{lesson_id(library, 'ops', OLD)}"
    run = library.archive("ops", "Invoice Lisbon.", "The bank refused it.", origin="hook", injected=[ref])
    reply = reply_for(run)
    reply["runs"][0]["wrong"] = [ref]
    library.apply("ops", reply)


def test_what_a_run_has_just_found_wrong_is_not_recalled(skills, library):
    make_skill(skills, "ops", wiki="".join(f"- {text}\n" for text in FILLER))
    learn(library, "ops", OLD, date="2026-01-05")

    def recalled():
        talk = Talk()
        assert OLD not in talk.turn("chapter by chapter, the handbook in detail", skill="ops")
        return talk.say("now the Lisbon invoices")

    assert OLD in recalled()
    settle(), found_wrong(library)
    assert recalled() == ""


@pytest.mark.parametrize("doubt", ["found wrong", "unconfirmed"])
def test_a_doubted_lesson_that_you_reword_by_hand_is_your_word(skills, library, doubt):
    page = make_skill(skills, "ops") / "wiki.md"
    run = library.archive("ops", "Invoice Lisbon.", OLD, origin="hook", date="2026-01-05")
    library.apply("ops", reply_for(run, {"op": "add", "text": OLD, "quote": OLD}))
    if doubt == "found wrong":
        found_wrong(library)
    assert doubt.split()[-1] in library.context("ops").text
    write(page, read(page).replace(OLD, NEW))
    assert f"- {NEW} (seen once" in Talk().turn("Lisbon", skill="ops")


@pytest.fixture
def corrected():
    """A project's skill, whose committed lesson a conversation has corrected since."""
    make_skill(Path(".claude/skills"), "ops")
    learn(Library(), "ops", OLD, date="2026-01-05")
    library = Library(cwd=repo(Path.cwd()))
    run = library.archive("ops", NEW, "Done.", origin="hook")
    edit = {"op": "revise", "lesson": lesson_id(library, "ops", OLD), "text": NEW, "quote": NEW}
    library.apply("ops", reply_for(run, edit))
    assert NEW in Talk().turn("Lisbon", skill="ops")
    settle()
    return library


def warnings():
    talk = Talk()
    talk.turn("Lisbon", skill="ops"), settle()
    return [notice for notice in talk.notices if "wb restore ops" in notice]


@pytest.mark.parametrize("command", ["reset --hard", "checkout .", "stash"])
def test_a_correction_that_git_throws_away_is_kept_and_you_are_told(corrected, wb, command):
    git(".", *command.split())
    assert warnings()
    wb("restore", "ops")
    assert served(corrected, "ops") == [NEW] and not warnings()


def test_a_correction_on_another_branch_is_no_loss(corrected):
    git(".", "checkout", "-b", "feature"), git(".", "commit", "-am", "Learn"), git(".", "checkout", "main")
    assert not warnings() and not corrected.losses()


def test_nor_is_a_line_that_you_delete_with_its_row(corrected):
    page = corrected.place("ops").wiki
    lines = read(page).splitlines(keepends=True)
    write(page, "".join(line for line in lines[:-1] if NEW not in line))
    assert "A topic" in lines[-1] and not warnings() and not corrected.losses()


def test_nor_is_one_that_comes_back_from_the_stash(corrected):
    git(".", "stash"), warnings(), git(".", "stash", "pop")
    assert not warnings() and not corrected.losses()


def test_nor_is_what_another_branch_learned_while_it_was_stashed(corrected):
    git(".", "stash"), git(".", "checkout", "-b", "hotfix")
    learn(Library(), "ops", "Fridays are quiet.")
    git(".", "commit", "-am", "Learn"), git(".", "checkout", "main")
    assert warnings()
    git(".", "stash", "pop")
    assert not warnings() and not corrected.losses()


@pytest.mark.parametrize(
    "commands",
    [
        ["commit --amend -m Again", "checkout main"],
        ["checkout main", "merge --squash feature", "commit -m Squash", "branch -D feature", "checkout HEAD~"],
        ["checkout main", "commit --allow-empty -m Other", "rebase main feature", "checkout main"],
        ["revert --no-edit HEAD"],
        ["checkout main", "merge -s ours --no-edit feature", "branch -d feature"],
    ],
    ids=["amended", "squashed", "rebased", "reverted", "merged away"],
)
def test_nor_is_one_in_any_commit(corrected, commands):
    git(".", "checkout", "-b", "feature"), git(".", "commit", "-am", "Learn")
    for command in commands:
        git(".", *command.split())
    assert not warnings() and not corrected.losses()


def test_a_branch_from_before_the_first_lesson_has_lost_nothing():
    make_skill(Path(".claude/skills"), "ops")
    git(repo(Path.cwd()), "checkout", "-b", "feature")
    page = make_skill(Path(".claude/skills"), "ops", topics=["invoices"]) / "wiki.md"
    learn(Library(), "ops", OLD)
    git(".", "add", "."), git(".", "commit", "-m", "Learn"), git(".", "checkout", "main")
    assert not warnings() and not Library().losses()
    git(".", "merge", "feature")
    assert not Library().losses()
    git(".", "rm", page), git(".", "commit", "-m", "Update")
    assert warnings()


def test_neighbours_are_told_a_promoted_line_as_it_reads_now(skills, library, wb):
    file = make_skill(skills, "ops", data_produces=["invoices"]) / "SKILL.md"
    make_skill(skills, "books", data_consumes=["invoices"])
    cost = " Each costs $5."
    wb("promote", library.remember(OLD + cost, skill="ops").ref, "--backend", "offline", "--no-bench", "--yes")
    assert served(library, "books") == [OLD + cost]
    write(file, read(file).replace(OLD, NEW))
    assert (served(library, "books"), served(library, "ops")) == ([NEW + cost], [])
