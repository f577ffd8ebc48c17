"""`wb project`: naming, joining and splitting."""

import shutil

import pytest

from tests.scopes.support import repo
from tests.support import git, make_skill, read, served, write
from workbench import Library
from workbench.base.settings import load_settings
from workbench.capture.switches import allows


@pytest.fixture(autouse=True)
def report(skills):
    make_skill(skills, "report")


def teach(folder, text):
    library = Library(cwd=folder)
    library.archive("report", "A task.", f"- {text}", scope="project")
    library.compile_wiki("report", "offline")


def told(folder):
    return set(served(Library(cwd=folder), "report"))


def test_a_name_holds_in_every_clone_and_no_password_is_shown(tmp_path, wb):
    site = repo(tmp_path / "site", "https://me:hunter2@example.com/acme/site.git")
    teach(site, "Deploy on Mondays.")
    assert "example.com/acme/site" in (shown := wb("project", cwd=site).stdout)
    assert "hunter2" not in shown
    wb("project", "name", " ", cwd=site, code=2)
    wb("project", "name", "光年 site", cwd=site)
    git(tmp_path, "clone", "-q", site, "lumen")
    facts = wb.json("project", cwd=tmp_path / "lumen")
    assert (facts["name"], facts["lessons"], len(facts["folders"])) == ("光年 site", 1, 2)
    assert "光年 site" in wb("project", "list").stdout


def test_joining_shares_lessons_and_splitting_gives_each_its_own_back(tmp_path, wb):
    api, web = repo(tmp_path / "api"), repo(tmp_path / "web")
    teach(api, "Port is 80.")
    teach(web, "Use pnpm.")
    assert "no project" in wb("project", "join", "nonesuch", cwd=web, code=1).stderr
    assert "nothing to split" in wb("project", "split", cwd=web, code=1).stderr
    for other in ("api", "../api"):
        wb("project", "join", other, cwd=web)
        assert told(api) == told(web) == {"Port is 80.", "Use pnpm."}
        assert "already" in wb("project", "join", "../web", cwd=api, code=1).stderr
        assert wb.json("project", "split", cwd=web)["taken"] == 1
        assert (told(api), told(web)) == ({"Port is 80."}, {"Use pnpm."})


def test_a_template_s_repositories_are_split_for_good(tmp_path, wb):
    acme = repo(tmp_path / "acme")
    globex = shutil.copytree(acme, tmp_path / "globex")
    teach(acme, "Acme pays late.")
    teach(globex, "Globex pays early.")
    wb("project", "split", cwd=globex)
    globex = globex.rename(tmp_path / "moved")
    assert (told(acme), told(globex)) == ({"Acme pays late."}, {"Globex pays early."})
    git(globex, "remote", "add", "origin", "git@example.com:globex/site")
    assert (told(acme), told(globex)) == ({"Acme pays late."}, {"Globex pays early."})
    (lesson,) = Library(cwd=acme).lessons("@project")
    wb("project", "claim", lesson.id, "--from", "acme", cwd=globex)
    assert (told(acme), len(told(globex))) == (set(), 2)


def test_a_changed_remote_says_how_to_join(tmp_path, wb):
    site = repo(tmp_path / "site", "git@example.com:acme/site")
    teach(site, "Deploy on Mondays.")
    git(site, "remote", "set-url", "origin", "git@example.com:acme/lumen")
    assert not told(site)
    wb(*wb("project", cwd=site).stderr.rpartition(": wb ")[2].split(), cwd=site)
    assert told(site) == {"Deploy on Mondays."}


def test_undoing_a_join_takes_back_notes_and_leaves_what_both_knew(tmp_path, wb):
    api, web = repo(tmp_path / "api"), repo(tmp_path / "web")
    write(Library(cwd=web).project().page, "- Written by hand.\n")
    for folder in (api, web):
        teach(folder, "Both know this.")
    wb("project", "join", api, cwd=web)
    wb("project", "split", cwd=web)
    assert (told(api), told(web)) == ({"Both know this."}, {"Both know this.", "Written by hand."})
    assert "by hand" not in read(Library(cwd=api).project().page)


def test_a_project_that_is_switched_off_stays_off_through_a_rename(tmp_path, wb):
    wb("config", "capture", "off", "--project", cwd=repo(tmp_path / "site"))
    moved = (tmp_path / "site").rename(tmp_path / "lumen")
    assert [allows(load_settings(), "capture", folder) for folder in (moved, tmp_path)] == [False, True]
    wb("config", "capture", "on", "--project", cwd=moved)
    assert allows(load_settings(), "capture", moved)
