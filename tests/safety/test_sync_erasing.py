"""What is erased leaves the history of `wb sync` and the other machines, and nothing else does."""

import os
import shutil
from subprocess import check_output

import pytest

from tests.safety import test_sync
from tests.safety.test_sync import SKILL, git_that
from tests.support import git, read, reply_for, served, snapshot, write
from workbench.store.private import my_page

machines, plugin, remote = test_sync.machines, test_sync.plugin, test_sync.remote
SECRET = "The quokka deal is net."


def in_git(repository):
    """Whether any object has the secret, be it on a branch or not."""
    return b"quokka" in check_output(["git", "cat-file", "--batch-all-objects", "--batch"], cwd=repository)


def traces(machine):
    files = [name for name, data in snapshot(machine.home).items() if b"quokka" in data]
    return files + ["sync"] * in_git(machine.home / "sync/repository.git")


def share(machines, remote, **edit):
    """Both machines get a run with the secret, and a note."""
    desk, laptop = machines
    write(my_page(desk.library().settings).wiki, "- Old wording.\n- Kept.\n")
    run = desk.teach(SECRET, **edit)
    desk.sync(remote, "--runs"), laptop.sync(remote, "--runs")
    assert SECRET in served(laptop.library(), SKILL) and in_git(remote)
    return run


@pytest.mark.parametrize("scope", [{}, {"scope": "me"}])
def test_an_erased_run_leaves_every_history_and_what_is_unsynced_stays(machines, remote, scope):
    desk, laptop = machines
    run = share(machines, remote, **scope)
    page = my_page(laptop.library().settings).wiki
    write(page, read(page).replace("Old wording", "New wording"))
    laptop.teach("Learned on the train.")
    for erased in (run, desk.teach("Another quokka.")):  # The laptop misses two histories.
        assert "next `wb sync`" in desk.wb("retract", SKILL, erased.id, "--erase", "--yes").stderr
    assert (traces(desk), in_git(remote)) == ([], False)
    laptop.sync(), desk.sync()
    assert (traces(desk), traces(laptop), in_git(remote)) == ([], [], False)
    for machine in machines:
        assert sorted(one.text for one in machine.library().learned()) == [
            "Kept.",
            "Learned on the train.",
            "New wording.",
        ]
        assert machine.wb("sync").stderr == ""
    assert git(remote, "rev-list", "--count", "main").strip() == "2"


@pytest.mark.parametrize("first", ["desk", "laptop"])
def test_an_erased_note_is_not_sent_back_by_a_machine_that_has_changed_its_page(machines, remote, first):
    desk, laptop = machines
    write(my_page(desk.library().settings).wiki, f"- {SECRET}\n- Kept.\n")
    desk.sync(remote), laptop.sync(remote)
    laptop.wb("remember", "From the laptop.")
    if first == "laptop":
        laptop.sync()
    (note,) = (one.id for one in desk.library().learned() if one.text == SECRET)
    desk.wb("retract", note, "--erase", "--yes")
    laptop.sync(), desk.sync()
    assert (traces(desk), traces(laptop), in_git(remote)) == ([], [], False)
    assert sorted(one.text for one in desk.library().learned()) == ["From the laptop.", "Kept."]


def test_another_machines_conclusion_that_restates_an_erased_lesson_goes_too(machines, remote):
    desk, laptop = machines
    desk.teach(SECRET)
    desk.sync(remote), laptop.sync(remote)
    reply = reply_for(laptop.library().archive(SKILL, "Go.", "Done."))
    reply["runs"][0]["conclusion"] = SECRET
    laptop.library().apply(SKILL, reply)
    laptop.sync()
    desk.wb("retract", desk.id_of("quokka"), "--erase", "--yes")
    laptop.sync()
    assert (traces(laptop), in_git(remote)) == ([], False)


@pytest.mark.parametrize("obstacle", ["unreachable", "protected"])
def test_what_cannot_be_erased_yet_is_named_and_goes_with_a_later_sync(machines, remote, obstacle):
    desk, laptop = machines
    run = share(machines, remote)
    away = remote.with_name("away")
    remote.rename(away) if obstacle == "unreachable" else git(remote, "config", "receive.denyNonFastForwards", "true")
    said = desk.wb("retract", SKILL, run.id, "--erase", "--yes").stderr
    assert all(words in said for words in ("still in", str(remote), str(desk.home / "sync")))
    if obstacle == "protected":
        laptop.teach("Learned on the train.")
        assert "still in" in laptop.wb("sync").stderr
        assert (laptop.knows(), traces(laptop)) == (["Learned on the train."], ["sync"])
    away.rename(remote) if obstacle == "unreachable" else git(remote, "config", "receive.denyNonFastForwards", "false")
    desk.sync(), laptop.sync()
    assert (traces(desk), traces(laptop), in_git(remote)) == ([], [], False)


def test_a_push_just_before_the_history_is_replaced_is_not_lost(machines, remote, tmp_path):
    desk, laptop = machines
    run = share(machines, remote)
    laptop.teach("Learned on the train.")
    overtake = f"WB_HOME={laptop.home} PATH={os.environ['PATH']} wb sync >/dev/null"
    desk.wb("retract", SKILL, run.id, "--erase", "--yes", path=git_that(tmp_path, "push", overtake))
    shutil.rmtree(laptop.home)
    desk.sync()
    assert (desk.knows(), traces(desk), in_git(remote)) == (["Learned on the train."], [], False)


@pytest.mark.parametrize("step", ["cat-file", "push", "rev-list", "update-ref"])
def test_a_kill_while_erasing_is_made_good_by_the_next_sync(machines, remote, tmp_path, step):
    desk, laptop = machines
    run = share(machines, remote)
    laptop.teach("Learned on the train.")
    killing = git_that(tmp_path, step, "kill -9 $PPID")
    desk.wb("retract", SKILL, run.id, "--erase", "--yes", path=killing, code=-9)
    desk.sync()
    laptop.wb("sync", path=killing, code=-9)
    laptop.sync(), desk.sync()
    assert (desk.knows(), traces(desk), traces(laptop), in_git(remote)) == (["Learned on the train."], [], [], False)


def commit_by_hand(remote, name, branch="main"):
    """Returns the commit."""
    git(remote.parent, "clone", remote, clone := remote.with_name("clone"))
    write(clone / name, os.urandom(4).hex())
    git(clone, "add", "-A"), git(clone, "commit", "-m", name), git(clone, "push", "origin", f"HEAD:refs/heads/{branch}")
    shutil.rmtree(clone)
    return git(remote, "rev-parse", branch).strip()


def test_commits_from_before_the_first_sync_are_kept(machines, remote):
    desk, laptop = machines
    own = [commit_by_hand(remote, "README.md") for _ in range(2)]
    desk.wb("retract", SKILL, share(machines, remote).id, "--erase", "--yes")
    laptop.sync()
    assert git(remote, "rev-list", "--reverse", "main").split()[:-1] == own
    assert (traces(desk), traces(laptop), in_git(remote)) == ([], [], False)


@pytest.mark.parametrize(("name", "when"), [("README.md", "after"), ("knowledge/diary.md", "before")])
def test_a_persons_commit_is_never_dropped(machines, remote, name, when):
    own = commit_by_hand(remote, name) if when == "before" else ""
    run = share(machines, remote)
    own = own or commit_by_hand(remote, name)
    assert "still in the history" in machines[0].wb("retract", SKILL, run.id, "--erase", "--yes").stderr
    assert own in git(remote, "rev-list", "main")


def test_a_folder_keeps_a_persons_commit_that_no_branch_has(machines, remote):
    run = share(machines, remote)
    own = commit_by_hand(remote, "draft.md", "draft")
    git(remote, "branch", "-D", "draft")
    assert "git gc" in machines[0].wb("retract", SKILL, run.id, "--erase", "--yes").stderr
    git(remote, "cat-file", "-e", own)


def test_a_remote_that_is_newer_than_the_erasure_is_not_rewritten(machines, remote, tmp_path):
    desk, _ = machines
    desk.wb("retract", SKILL, share(machines, remote).id, "--erase", "--yes")
    git(tmp_path, "init", "--bare", new := tmp_path / "new.git")
    commit_by_hand(new, "README.md"), git(new, "config", "receive.denyNonFastForwards", "true")
    assert desk.wb("sync", new).stderr == ""


def test_you_are_asked_before_a_remote_is_rewritten(machines, remote):
    asked = machines[0].wb("retract", SKILL, share(machines, remote).id, "--erase", code=None).stderr
    assert (str(remote) in asked, "forced push" in asked, in_git(remote)) == (True, True, True)
