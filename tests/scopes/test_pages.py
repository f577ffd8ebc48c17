"""Private pages are indexed, edited and searched like any wiki, but only where they apply."""

import json

import pytest

from tests.scopes.support import repo
from tests.support import git, make_skill, snapshot, write
from workbench import Library
from workbench.store.editing import edit_wiki
from workbench.store.runs import Run
from workbench.store.wiki.lines import Lesson, lesson_id


def put(library, page, text, **fields):
    lesson = Lesson(lesson_id(text), text, **fields)
    edit_wiki(library.index.page(page), library.settings, lambda draft: draft.put(lesson))
    return lesson.id


def test_search_finds_mine_everywhere_and_a_project_s_only_there(skills, tmp_path, wb):
    make_skill(skills, "report")
    acme, globex = (Library(cwd=repo(tmp_path / client / "backend")) for client in ("acme", "globex"))
    assert acme.search("ledger") == []
    run = acme.archive("report", "Sum the okapi accounts", "Done")
    before = snapshot(skills)
    mine = put(acme, "@me", "Never round the ledger.", reach="all", basis="user")
    ours = put(acme, "@project", "The ledger is in cents.", skill="report", runs=(run.id,))
    put(acme, "@project", "The ledger waits for review.", held=True)
    assert {(x.ref, x.scope, x.skill, x.reach) for x in acme.search("ledger")} == {
        (f"@me^{mine}", "me", "", "all"),
        (f"@project^{ours}", "project", "report", ""),
    }
    assert [x.id for x in acme.search("okapi")] == [ours]
    assert [x.id for x in globex.search("ledger")] == [mine]
    assert [x["scope"] for x in wb.json("search", "ledger")] == ["me"]
    assert [entry.id for entry in acme.list()] == ["report"]
    assert snapshot(skills) == before


def test_a_run_s_pages_are_its_project_s_wherever_it_is_compiled(skills, tmp_path):
    make_skill(skills, "report")
    acme, elsewhere = Library(cwd=repo(tmp_path / "acme")), Library()
    run = Run("", skills, project="acme", project_key=acme.index.project_key)
    for known in (run, run._replace(project_key=""), run._replace(project_key="../../../etc/abc")):
        assert elsewhere.index.pages_for(known) == {page.scope: page for page in acme.index.private_pages()}
    assert list(elsewhere.index.pages_for(Run("", skills))) == ["me"]


@pytest.mark.parametrize("dotfiles", [".claude", ".claude/skills"])
def test_a_repository_owns_only_the_skills_that_are_read_nowhere_else(home, skills, tmp_path, dotfiles):
    shop = tmp_path / "shop"
    for root, name in ((skills, "mine"), (shop / ".claude/skills", "stock"), (shop / "shared", "lent")):
        make_skill(root, name)
    (shop / ".claude/skills/linked").symlink_to(make_skill(tmp_path, "linked"))
    write(home / ".skill-workbench/config.toml", f"more_libraries = {json.dumps([str(shop / 'shared')])}")
    git(repo(shop), "worktree", "add", "-q", tmp_path / "fix")
    for cwd, owned in ((shop, ["stock"]), (tmp_path / "fix", ["stock"]), (repo(home / dotfiles), [])):
        index = Library(cwd=cwd).index
        assert [place.id for place in index.all_places() if index.owns(place)] == owned
    index = Library(cwd=shop).index
    assert not index.owns(index.resolve("stock"), Run("", shop, project="shop", project_key="0" * 16))
