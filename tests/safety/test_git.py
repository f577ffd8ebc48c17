"""Teams keep skills in git."""

import random

import pytest

from tests.support import git, learn, lesson_id, make_skill, read, reply_for, served, write
from workbench import Library


def commit(clone):
    git(clone.cwd, "add", "-A")
    git(clone.cwd, "commit", "--allow-empty", "-qm", "Learn")


def pull(clone, other):
    commit(clone)
    commit(other)
    git(clone.cwd, "pull", "--no-rebase", "--no-edit", "-q", other.cwd, "main")


@pytest.fixture
def clones(tmp_path):
    make_skill(tmp_path / "one/.claude/skills", "a")
    git(tmp_path / "one", "init")
    one = Library(home=tmp_path / "home-one", cwd=tmp_path / "one")
    commit(one)
    git(tmp_path, "clone", "one", "two")
    return one, Library(home=tmp_path / "home-two", cwd=tmp_path / "two")


def test_two_first_compiles_on_one_day_merge(clones):
    one, two = clones
    learn(one, "a", "From one.", "From both.")
    learn(two, "a", "From both.", "From two.")
    pull(one, two)
    assert {x.text: len(x.runs) for x in one.lessons("a")} == {"From one.": 1, "From both.": 2, "From two.": 1}
    learn(one, "a", "Later.")
    assert read(one.place("a").wiki).count("From both.") == 1


@pytest.mark.parametrize("seed", range(4))
def test_random_histories_lose_no_lesson_and_retirement_wins(clones, seed):
    rng, live, dead = random.Random(seed), set(), set()
    for number in range(16):
        clone = rng.choice(clones)
        known, action = served(clone, "a"), rng.choice(["add", "add", "confirm", "retire", "retract"])
        if action == "add" or not known:
            live.add(f"Lesson {number}.")
            learn(clone, "a", f"Lesson {number}.")
        elif action == "confirm":
            learn(clone, "a", rng.choice(known))
        else:
            dead.add(text := rng.choice(known))
            edit = {"op": "retire", "lesson": lesson_id(clone, "a", text), "quote": "wrong"}
            if action == "retire":
                clone.apply("a", reply_for(clone.archive("a", "x", "That is wrong."), edit))
            else:
                clone.retract("a", edit["lesson"])
        if rng.random() < 0.3:
            pull(*rng.sample(clones, 2))
    pull(*clones)
    pull(*reversed(clones))
    assert [sorted(served(clone, "a")) for clone in clones] == [sorted(live - dead)] * 2


def test_a_clone_without_the_runs_works_and_a_rebuild_drops_nothing(clones):
    one, two = clones
    run = learn(one, "a", "From one.", "Wrong.")
    pull(two, one)
    assert not two.place("a").raw.exists()
    learn(two, "a", "From two.", "From one.")
    two.compile_wiki("a", "offline", rebuild=True)
    assert {x.text: len(x.runs) for x in two.lessons("a")} == {"From one.": 2, "Wrong.": 1, "From two.": 1}
    two.retract("a", run.id)
    pull(one, two)
    assert sorted(served(one, "a")) == ["From one.", "From two."]
    assert one.compile_wiki("a", "offline", rebuild=True).runs == 0


def test_git_add_picks_up_no_prompt_whoever_made_raw(clones):
    one, folder = clones[0], clones[0].place("a").path
    write(folder / "raw/.gitignore", "!*\n")
    write(folder / "raw/2026-01-01/summary.md", "- Made by hand.")
    write(folder / ".gitattributes", "*.png binary")
    run = learn(one, "a", "A lesson.", input="my private prompt", files_read=["/home/someone/secret.txt"])
    one.follow_up("a", run.id, "my private reply")
    one.archive("a", "my private prompt", "my private answer", origin="hook")
    one.compile_wiki("a", "offline")
    commit(one)
    history = git(one.cwd, "log", "-p")
    assert "A lesson." in history
    assert "private" not in history
    assert "someone" not in history
    assert "raw/2026-01-01/summary.md" in git(one.cwd, "ls-files")
    assert read(folder / ".gitattributes") == "*.png binary\n/wiki.md merge=union\n"


def test_runs_can_be_shared(clones, tmp_path):
    write(tmp_path / "home-one/config.toml", "share_runs = true")
    one = Library(home=tmp_path / "home-one", cwd=tmp_path / "one")
    run = one.archive("a", "x", "y")
    pull(clones[1], one)
    assert [shared.id for shared in clones[1].runs("a")] == [run.id]


def test_conflict_markers_are_reported_and_stop_compiling(wb, skills, library):
    page = "- Fine.\n<<<<<<< HEAD\n- Ours.\n=======\n- Theirs.\n>>>>>>> main\n"
    folder = make_skill(skills, "a", wiki=page)
    library.archive("a", "x", "- New.")
    done = wb("context", "a")
    assert "wiki.md:2: has git conflict markers" in done.stderr
    assert served(library, "a") == ["Fine."]
    assert "conflict markers" in wb("compile-wiki", "a", code=1).stderr
    assert read(folder / "wiki.md") == page


def test_a_worktree_is_its_repositorys_project(clones, tmp_path):
    git(clones[0].cwd, "worktree", "add", "-q", tmp_path / "feature")
    assert Library(cwd=tmp_path / "feature").archive("a", "x").project == "one"


def test_a_shared_run_that_a_teammate_erased_is_not_restored(clones, tmp_path):
    write(tmp_path / "home-one/config.toml", "share_runs = true")
    one, two = Library(home=tmp_path / "home-one", cwd=tmp_path / "one"), clones[1]
    run = learn(one, "a", "Private.")
    pull(two, one)
    two.retract("a", run.id, erase=True)
    pull(one, two)
    assert (one.restore(), list((tmp_path / "home-one").rglob("summary.md"))) == ([], [])
