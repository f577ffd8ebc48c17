"""A repository's skill has one memory for all its worktrees."""

import pytest

from tests.scopes.support import repo
from tests.support import git, learn, lesson_id, make_skill, read, served, write
from workbench import Library


def test_what_is_learned_in_a_worktree_outlives_it(tmp_path):
    shop, fix = tmp_path / "shop", tmp_path / "fix"
    skill = make_skill(shop / ".claude/skills", "report", wiki="- Committed note.\n", topics=["main"])
    learn(Library(cwd=repo(shop)), "report", "Totals are cents.")
    git(shop, "worktree", "add", "-q", fix)
    there = Library(cwd=fix)
    assert set(served(there, "report")) == {"Committed note.", "Totals are cents."}
    run = learn(there, "report", "Dates are UTC.")
    there.retract("report", lesson_id(there, "report", "Committed"))
    assert set(served(there, "report")) == {"Totals are cents.", "Dates are UTC."}
    assert there.place("report").meta.is_relative_to(fix)
    assert not git(fix, "status", "--short")
    git(shop, "worktree", "remove", fix)

    main = Library(cwd=shop)
    assert set(served(main, "report")) == {"Totals are cents.", "Dates are UTC."}
    assert run.id in [one.id for one in main.runs("report")]
    assert f"[[report/raw/{run.id}/summary" in (skill / "wiki.md").read_text()
    assert not main.losses()


@pytest.mark.parametrize("where", ["shop", "fix"])
def test_what_is_reworded_or_deleted_by_hand_in_one_checkout_is_not_served_from_the_other(tmp_path, where):
    shop, fix = tmp_path / "shop", tmp_path / "fix"
    make_skill(shop / ".claude/skills", "report", wiki="- Due on Monday.\n- Totals are cents.\n")
    learn(Library(cwd=shop), "report", "Dates are UTC.", "Weeks are ISO.")
    git(repo(shop), "worktree", "add", "-q", fix)
    page = tmp_path / where / ".claude/skills/report/wiki.md"
    lines = read(page).replace("Monday", "Friday").splitlines(keepends=True)
    write(page, "".join(line for line in lines if not line.startswith("- Dates")))
    standing = {"Due on Friday.", "Totals are cents.", "Weeks are ISO."}
    assert set(served(Library(cwd=fix), "report")) == standing
    git(tmp_path / where, "commit", "-am", "Edit"), learn(Library(cwd=fix), "report", "Round up.")
    assert set(served(Library(cwd=fix), "report")) == {*standing, "Round up."}
    assert ("Dates are UTC." in served(Library(cwd=shop), "report")) == (where == "fix")


@pytest.mark.parametrize("where", ["shop", "fix"])
def test_a_note_that_is_formatted_in_one_checkout_is_still_served(tmp_path, where):
    shop, fix = tmp_path / "shop", tmp_path / "fix"
    make_skill(shop / ".claude/skills", "report", wiki="- Use *net* sums.\n- Totals are cents.\n")
    git(repo(shop), "worktree", "add", "-q", fix)
    page = tmp_path / where / ".claude/skills/report/wiki.md"
    write(page, read(page).replace("*", "_"))
    assert any("net" in text for text in served(Library(cwd=fix), "report"))


def test_what_is_taught_again_in_a_worktree_that_had_deleted_it_is_served(tmp_path):
    shop, fix = tmp_path / "shop", tmp_path / "fix"
    make_skill(shop / ".claude/skills", "report", wiki="- Due on Monday.\n- Totals are cents.\n")
    git(repo(shop), "worktree", "add", "-q", fix)
    write(fix / ".claude/skills/report/wiki.md", "- Totals are cents.\n")
    Library(cwd=fix).remember("Due on Monday.", skill="report")
    assert "Due on Monday." in served(Library(cwd=fix), "report")


def test_a_conflict_in_one_checkout_takes_no_note_from_the_other(tmp_path):
    shop, fix = tmp_path / "shop", tmp_path / "fix"
    page = make_skill(shop / ".claude/skills", "report", wiki="- Totals are cents.\n") / "wiki.md"
    git(repo(shop), "worktree", "add", "-q", fix)
    write(page, "<<<<<<< HEAD\n- Totals are cents.\n=======\n- Round up.\n>>>>>>> theirs\n")
    assert served(Library(cwd=fix), "report") == ["Totals are cents."]


def test_a_command_that_only_a_worktree_has_is_not_gone_for_the_main_checkout(wb, tmp_path):
    shop, fix = repo(tmp_path / "shop"), tmp_path / "fix"
    git(shop, "worktree", "add", "-q", fix)
    command = write(fix / ".claude/commands/ship.md", "Ship it.\n")
    with Library(cwd=fix) as library:
        learn(library, "ship", "Tag first.")
        assert "is gone" not in wb("doctor", cwd=shop, code=None).stdout
        assert served(library, "ship") == ["Tag first."]
    command.unlink()
    assert wb.json("list", cwd=shop) == []
