"""A repository's skill that is copied or linked elsewhere leaves that project's lessons behind."""

import os
import re
import shutil

import pytest

from tests.scopes.support import repo
from tests.support import git, make_skill, read, reply_for, served, write
from workbench import Library

GENERAL, OWN = "Amounts are in cents.", ["The quokka host is slow.", "The quokka port is 90."]
EVERYTHING = [GENERAL, *OWN]


@pytest.fixture
def deploy(home):
    """The skill of the repository `shop`."""
    folder = make_skill(home / "shop/.claude/skills", "deploy", "Ships orders.", data_produces=["orders"])
    library = Library(cwd=repo(home / "shop", "git@example.com:acme/shop.git"))
    for text, scope in (OWN[0], "project"), (GENERAL, ""):
        run = library.archive("deploy", text, "Done.")
        reply = reply_for(run, {"op": "add", "text": text, "quote": text, "scope": scope})
        reply["runs"][0]["conclusion"] = "The quokka host" if scope else "Shipped for Acme"
        library.apply("deploy", reply)
    library.remember(OWN[1], skill="deploy", scope="project")
    return folder


def told(folder, skill="deploy", task=""):
    return sorted(served(Library(cwd=folder), skill, task))


@pytest.mark.parametrize("library", ["", "blog"])
@pytest.mark.parametrize("runs", [(), ("raw",)], ids=["with its runs", "without"])
def test_a_copy_tells_and_keeps_only_what_is_true_anywhere(wb, deploy, home, library, runs):
    blog = repo(home / "blog")
    copy = shutil.copytree(deploy, home / library / ".claude/skills/deploy", ignore=shutil.ignore_patterns(*runs))
    make_skill(copy.parent, "bill", "Bills orders.", data_consumes=["orders"])
    before = read(deploy / "wiki.md")
    for command in (["search", "quokka"], ["lessons"], ["context", "bill"], ["context", "deploy"]):
        assert "quokka" not in wb(*command, cwd=blog, code=None).stdout.replace("'quokka'", "")
    assert (told(blog), told(home / "shop")) == ([GENERAL], EVERYTHING)
    assert ("quokka" in read(copy / "wiki.md"), "Acme" in read(copy / "wiki.md")) == (False, False)
    assert read(deploy / "wiki.md") == before
    assert len(Library(cwd=home / "shop").learned()) == len(EVERYTHING)


def test_a_link_to_it_tells_the_projects_lessons_only_there(deploy, home, skills):
    (skills / "deploy").symlink_to(deploy)
    before, blog = read(deploy / "wiki.md"), repo(home / "blog")
    assert (told(blog), told(home / "shop")) == ([GENERAL], EVERYTHING)
    assert read(deploy / "wiki.md") == before
    Library(cwd=blog).archive("deploy", "Go.", "Done.")
    assert "quokka" not in Library(cwd=blog).compile_prompt("deploy")


@pytest.mark.parametrize("machine", ["this", "a teammate's"])
def test_a_fork_is_no_copy(deploy, home, machine):
    git(home / "shop", "add", "-A"), git(home / "shop", "commit", "-m", "Learn")
    git(home, "clone", "shop", "fork")
    git(home / "fork", "remote", "set-url", "origin", "git@example.com:bo/shop.git")
    library = Library(cwd=home / "fork", home=None if machine == "this" else home / "theirs")
    assert sorted(served(library, "deploy")) == EVERYTHING
    assert git(home / "fork", "status", "--short") == ""


def test_a_dashboard_elsewhere_shows_none_of_them(wb, deploy, home, skills):
    (skills / "deploy").symlink_to(deploy)
    wb("dashboard", "--output", home / "page.html", cwd=repo(home / "blog"))
    assert ("cents" in read(home / "page.html"), "quokka" in read(home / "page.html")) == (True, False)


def test_copying_it_back_retracts_nothing(deploy, home):
    git(home / "shop", "add", "-A"), git(home / "shop", "commit", "-m", "Learn")
    copy = shutil.copytree(deploy, repo(home / "blog") / ".claude/skills/deploy")
    assert told(home / "blog") == [GENERAL]
    shutil.copytree(copy, deploy, dirs_exist_ok=True)
    Library(cwd=home / "shop").losses()
    git(home / "shop", "checkout", ".")
    assert told(home / "shop") == EVERYTHING


def test_a_shallow_fork_is_no_copy(wb, deploy, home):
    git(home / "shop", "add", "-A"), git(home / "shop", "commit", "-m", "Learn")
    git(home, "clone", "--depth=1", (home / "shop").as_uri(), "fork")
    git(home / "fork", "remote", "set-url", "origin", "git@example.com:bo/shop.git")
    assert "quokka" in wb("context", "deploy", cwd=home / "fork").stdout
    assert git(home / "fork", "status", "--short") == ""


@pytest.mark.parametrize("remote", ["shop", "store"])
@pytest.mark.parametrize("in_its_place", ["a folder", "a repository"])
def test_a_repository_that_is_renamed_keeps_them(wb, deploy, home, remote, in_its_place):
    before = read(deploy / "wiki.md")
    store = (home / "shop").rename(home / "store")
    git(store, "remote", "set-url", "origin", f"git@example.com:acme/{remote}.git")
    (home / "shop/.idea").mkdir(parents=True)
    if in_its_place == "a repository":
        git(home / "shop", "init"), git(home / "shop", "commit", "--allow-empty", "-m", "Anew")
    assert "quokka" in wb("context", "deploy", cwd=store).stdout
    assert read(store / ".claude/skills/deploy/wiki.md") == before


def test_a_copy_under_another_name_leaves_no_double_to_go_stale(wb, deploy, home, skills):
    shutil.copytree(deploy, skills / "ship")
    assert "taken out" in wb("context", "ship").stderr
    library = Library(cwd=home / "shop")
    run = library.archive("deploy", text := "The quokka port is 91.", "Done.")
    old = next(one.id for one in library.lessons("deploy") if one.text == OWN[1])
    library.apply("deploy", reply_for(run, {"op": "revise", "lesson": f"deploy^{old}", "text": text, "quote": text}))
    assert "port is 90" not in wb("context", "deploy", cwd=home / "shop").stdout


def test_a_linked_skill_still_tells_them_when_its_project_gets_another_key(wb, deploy, home, skills):
    (skills / "deploy").symlink_to(deploy)
    os.utime(deploy / "wiki.md", (1, 1))
    assert told(home / "shop") == EVERYTHING
    git(home / "shop", "remote", "set-url", "origin", "git@example.com:acme/store.git")
    assert "quokka" in wb("context", "deploy", cwd=home / "shop").stdout


@pytest.mark.parametrize("library", ["", "blog"])
def test_one_that_names_no_project_is_known_by_its_runs(wb, deploy, home, library):
    before = read(write(deploy / "wiki.md", re.sub(r"local=\w+", "local", read(deploy / "wiki.md"))))
    blog = repo(home / "blog")
    copy = shutil.copytree(deploy, home / library / ".claude/skills/deploy")
    assert OWN[0] not in wb("context", "deploy", cwd=blog).stdout + read(copy / "wiki.md")
    assert OWN[0] in told(home / "shop")
    assert read(deploy / "wiki.md") == before
