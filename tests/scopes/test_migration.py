"""A home that 0.1.0 made opens whole, and its project lessons reach their own projects and no other."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.scopes.support import released_home
from tests.support import git, learn, read, served, snapshot
from workbench import Library

SHARED = {"Amounts are in cents.", "Round to whole euros."}
FISCAL, LEDGER, INVOICES = "0d3bc6ae", "5b3fe30e", "764e7b38"
PRIVATE_WORDS = ("fiscal", "acme_ledger", "GLX", "CDN", "squashes")


@pytest.fixture(autouse=True)
def released(home):
    released_home(home)


def at(home, folder):
    return Library(cwd=home / folder)


def told(home):
    """Every project lesson that each folder is told, by a word of it."""
    found = {}
    for folder in ("work/shop", "work/博客", "acme/backend", "globex/backend", "work"):
        with at(home, folder) as library:
            texts = [text for entry in library.list() for text in served(library, entry.id, " ".join(PRIVATE_WORDS))]
            assert set(texts) >= SHARED
            texts += [lesson.text for word in PRIVATE_WORDS for lesson in library.search(word)]
        found[folder] = {word for word in (*PRIVATE_WORDS, "Mondays") if any(word in text for text in texts)}
    return {folder: words for folder, words in found.items() if words}


OWN = {"work/shop": {"fiscal", "squashes", "Mondays"}, "work/博客": {"CDN"}}


def test_it_opens_whole_and_reading_moves_nothing(home):
    before = snapshot(home / ".claude")
    assert told(home) == OWN
    shop = at(home, "work/shop")
    assert (shop.settings.budget, shop.settings.daily_calls, shop.settings.background_backend) == (3000, 5, "offline")
    counts = {entry.id: (entry.runs, entry.pending, entry.lessons) for entry in shop.list()}
    assert counts == {"deploy": (1, 0, 1), "kit:review": (2, 0, 2), "report": (7, 1, 5), "stock": (1, 0, 1)}
    assert not shop.losses()
    assert snapshot(home / ".claude") == before


def test_moved_lessons_are_served_as_before_and_leave_every_wiki(home, wb):
    shop, skills = home / "work/shop", home / ".claude/skills"
    old = read(skills / "report/wiki.md")
    assert "project-lesson" in wb("lint", cwd=shop, code=None).stdout
    assert {move["outcome"] for move in wb.json("migrate", "--dry-run", cwd=shop)} == {"private", "unmarked", "waiting"}
    assert read(skills / "report/wiki.md") == old
    assert "Git history still holds the old lines" in wb("migrate", cwd=shop).stderr
    assert told(home) == OWN
    wikis = "".join(read(path) for path in skills.glob("*/wiki.md"))
    assert not [word for word in (*PRIVATE_WORDS, "shop", "backend") if word in wikis]
    assert "project=" not in read(shop / ".claude/skills/stock/wiki.md")

    library = at(home, "work/shop")
    moved = library.lesson("report", FISCAL)
    assert (moved.scope, moved.project, moved.state, bool(moved.evidence[0].path)) == ("project", "shop", "live", True)
    assert [x.by_hand for x in (*library.lessons("@project"), *library.lessons("stock"))] == [False] * 3
    assert [entry.pending for entry in library.list()] == [0, 0, 1, 0]
    assert (library.losses(), library.migrate()) == ({}, [])

    wb("retract", FISCAL, cwd=shop)
    (skills / "report/wiki.md").write_text(old)  # An old branch is checked out.
    library.migrate()
    assert "fiscal" not in told(home)["work/shop"]


def test_retractions_hold_after_the_move_and_a_rebuild(home):
    shop = at(home, "work/shop")
    shop.migrate()
    shop.compile_wiki("report", "offline", rebuild=True)
    learn(shop, "report", "Use gross revenue.", "Ignore refunds.")
    learn(shop, "report", "the shop's totals leave out gift cards")
    texts = [lesson.text for lesson in shop.lessons("report") if lesson.state == "live"]
    assert sorted(texts) == sorted(
        [*SHARED, "Quarters end on the last Friday.", "the shop's fiscal year starts in April"]
    )
    assert told(home) == OWN


def test_compiling_moves_that_skill_s_and_a_second_clone_has_them(home, wb):
    assert "private page" in wb("compile-wiki", "report", "--backend", "offline", cwd=home / "work/shop").stderr
    git(home, "clone", "-q", "work/shop", "lumen")
    assert {"the shop's fiscal year starts in April"} == set(served(at(home, "lumen"), "report", "fiscal year")) - {
        *SHARED,
        "Quarters end on the last Friday.",
    }
    assert "the shop squashes every pull request" in served(at(home, "lumen"), "kit:review")


@pytest.mark.parametrize("moved_first", [False, True])
def test_a_name_of_two_projects_waits_for_the_user(home, wb, moved_first):
    shutil.rmtree(home / ".skill-workbench/sessions")
    acme, globex = home / "acme/backend", home / "globex/backend"
    if moved_first:
        wb("migrate", cwd=acme)
    context = wb("context", "report", "--task", "ledger", cwd=acme)
    assert "ledger" not in context.stdout
    assert "2 lessons may be this project's" in context.stderr
    assert [one["id"] for one in wb.json("project", cwd=acme)["waiting"]] == [LEDGER, INVOICES]
    wb("project", "claim", cwd=acme, code=2)
    wb("project", "claim", "nonesuch", cwd=acme, code=1)
    wb("project", "claim", LEDGER, cwd=acme)
    assert told(home) == OWN | {"acme/backend": {"acme_ledger"}}
    wb("project", "claim", "--all", cwd=globex)
    assert told(home) == OWN | {"acme/backend": {"acme_ledger"}, "globex/backend": {"GLX"}}
    assert not wb("context", "report", cwd=acme).stderr


def test_a_name_that_no_folder_has_is_left_until_it_is_claimed(home, wb):
    blog = (home / "work/博客").rename(home / "work/blog")
    assert [move["outcome"] for move in wb.json("migrate", cwd=blog) if move["skill"] == "deploy"] == ["left"]
    assert "CDN" in read(home / ".claude/skills/deploy/wiki.md")
    wb("project", "claim", "--all", "--from", "博客", cwd=blog)
    assert served(Library(cwd=blog), "deploy") == ["博客部署前要先清空 CDN 缓存"]


KILLED = """
import os, sys
from workbench import Library
left, replace = int(sys.argv[1]), os.replace
def replace_or_die(source, target):
    global left
    if str(target).endswith(("wiki.md", "retracted")) and (left := left - 1) < 0:
        os.kill(os.getpid(), 9)
    replace(source, target)
os.replace = replace_or_die
Library().migrate()
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_kill_before_any_write_loses_nothing(home):
    """Each attempt gets one write further than the state that the last one left."""
    shop, kills = home / "work/shop", 0
    while subprocess.run([sys.executable, "-c", KILLED, "1"], cwd=shop).returncode:
        kills += 1
        assert kills < 40
        assert told(home) == OWN
        assert len(at(home, "acme/backend").project().waiting) == 2
    assert kills > 5
    assert told(home) == OWN
    assert len(Library(cwd=shop).lessons("@project")) == 2
    assert not Library(cwd=shop).losses()


@pytest.mark.parametrize("folder", ["lumen-shop", "other/shop"])
def test_a_repository_s_own_skill_serves_a_teammate_s_clone_of_any_name(home, folder):
    git(home, "clone", "-q", "work/shop", folder)
    git(home / folder, "remote", "set-url", "origin", "git@example.com:acme/shop.git")
    with Library(cwd=home / folder, home=home / "teammate") as library:
        assert "the warehouse closes on Mondays" in served(library, "stock")
        assert "warehouse" in library.propose("stock", "offline", min_runs=1).after
        assert ("stock", "shop", 1, "unmarked") in library.migrate()
        assert "the warehouse closes on Mondays" in served(library, "stock")


@pytest.mark.parametrize("retracted", [False, True])
def test_a_teammates_move_that_is_pulled_first_takes_no_lesson_away(home, wb, tmp_path, retracted):
    shop, skills = home / "work/shop", home / ".claude/skills"
    git(skills, "init"), git(skills, "add", "-A"), git(skills, "commit", "-m", "Learn")
    teammate = Library(cwd=shop, home=tmp_path / "their-home")
    teammate.retract(FISCAL) if retracted else teammate.migrate()
    git(skills, "commit", "-am", "Move")
    shutil.rmtree(home / ".skill-workbench/safety")
    wb("migrate", cwd=shop)
    assert ("fiscal" in told(home)["work/shop"], "fiscal" in read(skills / "report/wiki.md")) == (not retracted, False)
    if not retracted:
        wb("retract", FISCAL, cwd=shop)
    assert (wb.json("migrate", cwd=shop), "fiscal" in told(home)["work/shop"]) == ([], False)
