"""A project is the same through a rename, a move, a second clone and every worktree, and no two become one unasked."""

import shutil
import subprocess

import pytest

from tests.scopes.support import repo
from tests.support import git, write
from workbench.base.repository import plain_address
from workbench.base.settings import load_settings
from workbench.base.stamps import identity
from workbench.store.private import project_page
from workbench.store.projects import project_at, project_with

URL = "https://example.com/acme/backend.git"


def key(folder, home=None):
    return project_at(folder, load_settings(home)).key


def page(folder):
    return project_page(key(folder), load_settings()).wiki


@pytest.mark.parametrize(
    ("address", "urls"),
    [
        (
            "github.com/acme/site",
            "git@github.com:Acme/Site.git https://github.com/acme/site/ ssh://git@ssh.github.com:443/acme/site.git "
            "https://me:p@ss@www.GitHub.com/acme/site.git/ git://github.com/acme/site github.com:/acme/site",
        ),
        ("dev.azure.com/o/p/r", "git@ssh.dev.azure.com:v3/o/p/r https://o@dev.azure.com/o/p/_git/r"),
        ("git.example.com/p/r", "ssh://git@git.example.com:7999/p/r.git https://git.example.com/scm/p/r.git"),
    ],
)
def test_one_remote_by_any_address(address, urls):
    assert set(map(plain_address, urls.split())) == {address}


@pytest.mark.parametrize("remote", ["", URL])
def test_the_same_through_a_move_a_clone_and_a_worktree_and_on_another_machine(tmp_path, remote):
    first = repo(tmp_path / "site", remote)
    expected = key(first)
    moved = first.rename(tmp_path / "网站")
    git(tmp_path, "clone", "-q", moved, "second")
    git(moved, "worktree", "add", "-q", tmp_path / "fix")
    (moved / "src").mkdir()
    assert {key(tmp_path / name) for name in ("网站", "网站/src", "second", "fix")} == {expected}
    assert key(tmp_path / "second", tmp_path / "another-home") == expected
    assert project_at(tmp_path / "fix", load_settings()).name == "网站"


@pytest.mark.parametrize("kind", ["remote", "commit", "path"])
def test_one_folder_name_is_two_projects(tmp_path, kind):
    folders = [tmp_path / client / "backend" for client in "ab"]
    for folder in folders:
        folder.mkdir(parents=True)
        if kind != "path":
            repo(folder, f"git@example.com:{folder.parent.name}/backend" if kind == "remote" else "")
    assert key(folders[0]) != key(folders[1])


def test_lessons_and_old_keys_follow_a_first_commit_an_amendment_and_a_remote(tmp_path):
    folder = tmp_path / "site"
    write(page(write(folder / "x", "").parent), "- Deploy on Mondays.\n")
    keys = []
    for step in ("init -q", "commit --allow-empty -m a", "commit --allow-empty --amend -m b", "config a.b c"):
        keys.append(key(folder))
        git(folder, *step.split())
    keys.append(key(folder))
    folder = folder.rename(tmp_path / "moved")
    git(folder, "remote", "add", "origin", URL)
    assert key(folder) == key(repo(tmp_path / "elsewhere", URL), tmp_path / "another-home")
    assert "Mondays" in page(folder).read_text()
    assert len(set(keys)) == 3
    assert {project_with(old, "", load_settings()).key for old in keys} == {key(folder)}
    (tmp_path / "site").mkdir()
    assert not page(tmp_path / "site").exists()


def test_a_clone_seen_before_its_origin_is_seen_again_has_its_lessons(tmp_path):
    first = repo(tmp_path / "site")
    write(page(first), "- Deploy on Mondays.\n")
    git(first, "remote", "add", "origin", URL)
    assert "Mondays" in page(shutil.copytree(first, tmp_path / "second")).read_text()


def test_a_template_s_offspring_and_a_replaced_folder_inherit_nothing(tmp_path):
    first = repo(tmp_path / "a")
    write(page(first), "- Confidential.\n")
    second = shutil.copytree(first, tmp_path / "b")
    git(second, "remote", "add", "origin", URL)
    assert not page(second).exists()
    write(page(second), "- Also confidential.\n")
    git(second, "remote", "set-url", "origin", "https://example.com/globex/backend")
    assert not page(second).exists()
    shutil.rmtree(first)
    git(tmp_path, "init", "-q", first)
    git(first, "commit", "--allow-empty", "-m", "Another start")
    assert not page(first).exists()


@pytest.mark.parametrize("remote", ["", URL])
def test_a_known_project_needs_no_git_and_a_damaged_record_is_made_again(tmp_path, monkeypatch, remote):
    folder = repo(tmp_path / "site", remote)
    expected = key(folder)
    (record,) = (load_settings().home / "checkouts").iterdir()
    write(record, b"\xff[")
    assert key(folder) == expected
    git(folder, "commit", "--allow-empty", "-m", "more")
    monkeypatch.setattr(subprocess, "run", None)
    assert key(folder) == expected


def test_a_folder_outside_git_keeps_its_lessons_through_a_rename(tmp_path):
    first = write(tmp_path / "acme/notes.txt", "").parent
    if identity(first).endswith(":"):
        pytest.skip("needs a file system that records when a folder was made")
    write(page(first), "- Deploy on Mondays.\n")
    second = first.rename(tmp_path / "acme-2027")
    assert "Mondays" in page(second).read_text()
    first.mkdir()
    assert not page(first).exists()
    shutil.rmtree(second)
    assert not page(write(tmp_path / "globex/notes.txt", "").parent).exists()


def test_a_custom_commands_lessons_follow_a_move_and_reach_no_namesake(wb, tmp_path, monkeypatch):
    def told_in(folder):
        monkeypatch.chdir(folder)
        return wb("context", "ship").stdout

    for name in ("acme", "globex"):
        write(tmp_path / name / ".claude" / "commands" / "ship.md", "Ship it.\n")
        repo(tmp_path / name)
    if not identity(tmp_path).partition(":")[2]:
        pytest.skip("this file system keeps no time of birth")
    monkeypatch.chdir(tmp_path / "acme")
    wb("remember", "Tag before shipping.", "--skill", "ship")
    monkeypatch.chdir(tmp_path)
    moved = (tmp_path / "acme").rename(tmp_path / "renamed")
    assert told_in(tmp_path / "globex") == ""
    assert "Tag before shipping." in told_in(moved)
    assert wb("restore").stdout == "Nothing has vanished.\n"
    assert told_in(shutil.copytree(moved, tmp_path / "copy")) == ""
    (repo(tmp_path / "linked") / ".claude").symlink_to(moved / ".claude")
    assert "Tag" not in wb("lessons", cwd=tmp_path / "linked").stdout and "Tag" in told_in(moved)
