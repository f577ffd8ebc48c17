"""One person's machines, kept in step through a git remote, and a team that shares a plugin's lessons."""

import json
import os
import shutil

import pytest

from tests.scopes.support import repo
from tests.support import Wb, git, learn, lesson_id, make_skill, read, reply_for, served, snapshot, write
from workbench import Library
from workbench.store.private import my_page

SKILL = "kit:report"


class Machine:
    """Its own wb home. The plugin and the project are at the same paths on each, which sync never sees."""

    def __init__(self, home):
        self.home = home

    def library(self, cwd=None):
        return Library(home=self.home, cwd=cwd)

    def wb(self, *args, path=None, **options):
        environment = os.environ | {"WB_HOME": str(self.home)} | ({"PATH": path} if path else {})
        return Wb()(*args, env=environment, **options)

    def sync(self, *args):
        return json.loads(self.wb("sync", *args, "--json").stdout)

    def teach(self, text, **edit):
        library = self.library()
        run = library.archive(SKILL, "A private request.", f"From now on: {text}")
        library.apply(SKILL, reply_for(run, {"op": "add", "text": text, "quote": text} | edit))
        return run

    def knows(self):
        return sorted(lesson.text for lesson in self.library().lessons(SKILL) if lesson.state == "live")

    def id_of(self, words):
        return lesson_id(self.library(), SKILL, words)


@pytest.fixture(autouse=True)
def plugin(home):
    folder = home / ".claude/plugins/cache/market/kit/1.0"
    make_skill(folder / "skills", "report")
    installs = {"kit@market": [{"installPath": str(folder)}]}
    write(home / ".claude/plugins/installed_plugins.json", json.dumps({"plugins": installs}))


@pytest.fixture
def remote(tmp_path):
    git(tmp_path, "init", "--bare", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def machines(tmp_path):
    return Machine(tmp_path / "desk"), Machine(tmp_path / "laptop")


def on(remote):
    return git(remote, "ls-tree", "-r", "--name-only", "main").split()


@pytest.mark.parametrize("scope", [{}, {"scope": "me"}, {"scope": "project"}])
def test_two_machines_learn_correct_and_retract_while_apart(machines, remote, scope):
    desk, laptop = machines
    for text in ("Report gross revenue.", "Always round to thousands.", "Amounts are in cents."):
        desk.teach(text, **scope)
    desk.sync(remote)
    laptop.sync(remote)
    assert len(laptop.knows()) == 3

    desk.teach("Report net revenue.", op="revise", lesson=desk.id_of("gross"))
    desk.teach("Learned at the desk.", **scope)
    desk.teach("Always round to thousands.", **scope)
    laptop.library().retract(SKILL, laptop.id_of("round"))
    laptop.teach("Learned on the train.", **scope)
    for machine in (desk, laptop, desk):
        machine.sync()
    expected = ["Amounts are in cents.", "Learned at the desk.", "Learned on the train.", "Report net revenue."]
    assert desk.knows() == laptop.knows() == expected
    assert sorted(served(laptop.library(), SKILL, "amounts revenue learned")) == expected
    for machine in machines:
        assert "Already in step" in machine.wb("sync").stdout
    assert "A private request" not in git(remote, "log", "-p", "main")


def test_edits_by_hand_travel_and_a_lost_page_deletes_nothing(machines, remote):
    desk, laptop = machines
    pages = [my_page(machine.library().settings).wiki for machine in machines]
    write(pages[0], "- 不要用破折号。\n- Old wording.\n- To be deleted.\n")
    desk.sync(remote)
    laptop.sync(remote)
    write(pages[0], "- 不要用破折号。\n- New wording.\n")
    write(pages[1], read(pages[1]) + "- From the laptop.\n")
    for machine in (desk, laptop, desk):
        machine.sync()
    pages[1].unlink()
    for machine in (laptop, desk):
        machine.sync()
    for page in pages:
        assert sorted(filter(None, read(page).splitlines())) == [
            "- From the laptop.",
            "- New wording.",
            "- 不要用破折号。",
        ]


def test_runs_travel_only_when_asked_and_a_retracted_one_leaves(machines, remote):
    desk, laptop = machines
    run = desk.teach("Amounts are in cents.")
    assert desk.sync(remote, "--runs")["runs_pushed"] == 1
    laptop.sync(remote)
    assert laptop.library().entry(SKILL).runs == 0
    assert laptop.sync("--runs")["runs_pulled"] == 1
    desk.library().follow_up(SKILL, run.id, "Thanks.")
    desk.sync("--runs")
    laptop.sync("--runs")
    assert snapshot(laptop.library().place(SKILL).raw / run.id) == snapshot(run.path)
    desk.library().retract(SKILL, run.id, erase=True)
    for machine in (desk, laptop, desk):
        machine.sync("--runs")
    assert (laptop.knows(), run.path.exists(), [path for path in on(remote) if "/raw/" in path]) == ([], False, [])


def test_an_unreachable_remote_changes_nothing(machines, remote):
    desk, _ = machines
    assert "wb sync REMOTE" in desk.wb("sync", code=2).stderr
    desk.teach("Amounts are in cents.")
    desk.sync(remote)
    desk.teach("Learned while away.")
    before = snapshot(desk.home / "knowledge")
    away = remote.rename(remote.with_name("away"))
    assert "repository; nothing is lost" in desk.wb("sync", code=1).stderr
    assert "hunter2" not in desk.wb("sync", "http://me:hunter2@127.0.0.1:9/lessons.git", code=1).stderr
    assert snapshot(desk.home / "knowledge") == before
    away.rename(remote)
    assert len(desk.sync()["pushed"]) == 1


def test_a_repository_with_other_work_in_it_is_refused(machines, tmp_path):
    write(tmp_path / "product/src/main.py", "")
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Start"], ["clone", "--bare", ".", "../product.git"]):
        git(tmp_path / "product", *command)
    machines[0].teach("My own secret habit.", scope="me")
    assert "holds other work" in machines[0].wb("sync", tmp_path / "product.git", code=1).stderr
    assert on(tmp_path / "product.git") == ["src/main.py"]


def git_that(tmp_path, step, then):
    """A PATH whose git does its work, and after `step` runs the shell command `then`."""
    real = shutil.which("git")
    script = f'#!/bin/sh\n{real} "$@"; code=$?\ncase "$4" in {step}) {then};; esac\nexit $code\n'
    write(tmp_path / "bin/git", script).chmod(0o755)
    return f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"


@pytest.mark.parametrize("step", ["fetch", "cat-file", "fast-import", "push"])
def test_a_kill_halfway_loses_nothing_and_revives_nothing(machines, remote, tmp_path, step):
    desk, laptop = machines
    desk.teach("To be retracted soon.")
    desk.sync(remote)
    laptop.sync(remote)
    desk.library().retract(SKILL, desk.id_of("retracted"))
    desk.teach("Learned at the desk.", scope="me")
    desk.sync()
    laptop.teach("Learned on the train.")
    laptop.wb("sync", path=git_that(tmp_path, step, "kill -9 $PPID"), code=-9)
    write(laptop.home / "sync/repository.git/refs/wb/theirs.lock", "")
    laptop.teach("Learned after the kill.", scope="me")
    laptop.sync()
    desk.sync()
    assert (
        desk.knows() == laptop.knows() == ["Learned after the kill.", "Learned at the desk.", "Learned on the train."]
    )


def test_a_machine_that_pushes_in_between_is_merged_too(machines, remote, tmp_path):
    desk, laptop = machines
    desk.teach("Learned at the desk.")
    laptop.teach("Learned on the train.")
    overtake = f"WB_HOME={desk.home} PATH={os.environ['PATH']} wb sync {remote} >/dev/null"
    laptop.wb("sync", remote, path=git_that(tmp_path, "fast-import", overtake))
    desk.sync()
    assert desk.knows() == laptop.knows() == ["Learned at the desk.", "Learned on the train."]


def test_a_team_keeps_a_plugins_lessons_in_its_repository(machines, tmp_path):
    ana, bo = machines
    site, clone = tmp_path / "site", tmp_path / "clone"
    write(site / "README.md", "")
    for command in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
        git(site, *command)
    learn(ana.library(), SKILL, "Learned for another client.")
    learn(ana.library(site), SKILL, "Learned here before.")
    ana.wb("sync", "--team", SKILL, cwd=site)
    learn(ana.library(site), SKILL, "Learned here after.", input="A private request.")
    assert len(served(ana.library(site), SKILL)) == 3
    assert "Learned here after." not in served(ana.library(), SKILL)
    git(site, "add", "-A")
    git(site, "commit", "-m", "Share lessons")
    assert not any(words in git(site, "show") for words in ("another client", "A private request"))

    git(tmp_path, "clone", site, clone)
    unasked = bo.wb("context", SKILL, cwd=clone)
    assert (unasked.stdout.strip(), f"`wb sync --team {SKILL}`" in unasked.stderr) == ("", True)
    assert bo.wb("sync", "--team", SKILL, cwd=clone).stderr == ""
    assert sorted(served(bo.library(clone), SKILL)) == ["Learned here after.", "Learned here before."]

    learn(bo.library(clone), SKILL, "From Bo.")
    ana.library().retract(SKILL, ana.id_of("here before"))
    for checkout in (site, clone):
        git(checkout, "commit", "-am", "Learn")
    git(clone, "pull", "--no-rebase", "--no-edit")
    assert sorted(served(bo.library(clone), SKILL)) == ["From Bo.", "Learned here after."]


@pytest.mark.parametrize("start", ["site", "elsewhere"])
def test_compiling_everything_reaches_a_teams_page_and_your_own(machines, tmp_path, start):
    ana, _ = machines
    site, elsewhere = repo(tmp_path / "site"), repo(tmp_path / "elsewhere")
    ana.wb("sync", "--team", SKILL, cwd=site)
    ana.library(site).archive(SKILL, "Go.", "- For the team.")
    ana.library(elsewhere).archive(SKILL, "Go.", "- For myself.")
    ana.wb("compile-wiki", "--all", "--backend", "offline", cwd=tmp_path / start)
    assert sorted(served(ana.library(site), SKILL)) == ["For myself.", "For the team."]
    assert served(ana.library(elsewhere), SKILL) == ["For myself."]
