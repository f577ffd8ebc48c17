"""A skill keeps its knowledge through renames, moves and updates, and wb says so where it cannot be sure."""

import json
import shutil
from datetime import datetime

import pytest

from tests.support import git, learn, make_skill, read, reply_for, served, snapshot, write
from workbench import Library
from workbench.connecting import catch_up
from workbench.skills.locate import home_key
from workbench.store.editing import edit_wiki
from workbench.store.private import my_page
from workbench.store.recording import record
from workbench.store.runs import Run
from workbench.store.wiki.lines import Lesson
from workbench.store.wiki.page import read_wiki

ABOUT = "Writes the monthly sales report."
LESSON = "Totals are in cents."


@pytest.fixture
def folder(skills, library):
    folder = make_skill(skills, "report", ABOUT)
    learn(library, "report", LESSON)
    return folder


def copies(home):
    return sorted(path.parent.name.rpartition("-")[0] for path in home.glob(".skill-workbench/safety/*/source"))


def start_in_hook(wb, skill):
    """What the agent is told when the user types the skill."""
    event = {"session_id": skill, "prompt_id": "1", "cwd": ".", "hook_event_name": "UserPromptExpansion"}
    event |= {"expansion_type": "slash_command", "command_name": skill, "command_args": "", "prompt": f"/{skill}"}
    return wb("hook", stdin=json.dumps(event)).stdout


def test_links_and_private_lessons_follow_a_rename(wb, library, skills, folder, home):
    (run,) = read_wiki(library.place("report")).rows
    make_skill(skills, "billing", wiki="- See [[report/wiki]] first.\n")
    billing, me = library.place("billing"), my_page(library.settings)
    edit_wiki(billing, library.settings, lambda page: page.put(Lesson("0000000a", "Net.", (f"{run}|report",))))
    edit_wiki(me, library.settings, lambda page: page.put(Lesson("0000000b", "No dashes.", (run,), skill="report")))
    renamed = folder.rename(skills / "sales")
    assert LESSON in wb("context", "sales").stdout
    for page in (renamed / "wiki.md", billing.wiki, me.wiki):
        assert f"[[sales/raw/{run}/summary" in read(page)
        assert "report/" not in read(page)
    assert read_wiki(billing).lessons["0000000a"].runs == (f"{run}|sales",)
    assert read_wiki(me).lessons["0000000b"].skill == "sales"
    assert copies(home) == ["billing", "sales"]

    shutil.rmtree(renamed)
    make_skill(skills, "sales", ABOUT)
    assert LESSON in wb("context", "sales").stdout


def test_a_lesson_deleted_by_hand_before_a_move_stays_deleted(wb, library, skills, folder):
    learn(library, "report", "Second.", "Third.")
    write(folder / "wiki.md", "".join(x for x in read(folder / "wiki.md").splitlines(True) if "- Second." not in x))
    folder.rename(skills / "sales")
    assert sorted(served(library, "sales")) == ["Third.", LESSON]
    assert wb.json("restore") == []


def replaced(folder, home):
    shutil.rmtree(folder)
    return make_skill(folder.parent, "report", "Now described in other words.", "New steps.\n")


def renamed_by_update(folder, home):
    shutil.rmtree(folder)
    return make_skill(folder.parent, "sales-report", ABOUT)


def replaced_by_a_link(folder, home):
    shutil.rmtree(folder)
    folder.symlink_to(make_skill(home / ".agents/skills", "report", ABOUT))
    return folder


def moved_to_another_library(folder, home):
    moved = shutil.copytree(folder, home / "elsewhere/.claude/skills/report")
    shutil.rmtree(folder)
    (home / ".claude/skills/report").mkdir()
    return moved


def reinstalled_as_a_plugin(folder, home):
    shutil.rmtree(folder)
    return make_skill(install_plugin(home, "1.0") / "skills", "report", ABOUT)


def emptied_in_place(folder, home):
    shutil.rmtree(folder / "raw")
    (folder / "wiki.md").unlink()
    return make_skill(folder.parent, "report", ABOUT)


def install_plugin(home, version):
    plugin = home / ".claude/plugins/cache/market/kit" / version
    installs = {"kit@market": [{"installPath": str(plugin)}]}
    write(home / ".claude/plugins/installed_plugins.json", json.dumps({"plugins": installs}))
    return plugin


@pytest.mark.parametrize(
    "update", [replaced, renamed_by_update, replaced_by_a_link, reinstalled_as_a_plugin, emptied_in_place]
)
def test_knowledge_is_back_in_time_for_the_next_run(wb, folder, home, update):
    assert LESSON in start_in_hook(wb, "report")
    new = update(folder, home)
    name = "kit:report" if update is reinstalled_as_a_plugin else new.name
    shutil.rmtree(home / ".skill-workbench/sessions")
    assert LESSON in start_in_hook(wb, name)
    assert Library().entry(name).runs == 1
    restored = wb("restore", "--json")
    assert (json.loads(restored.stdout), restored.stderr) == ([], "")


def test_a_move_to_a_project_takes_the_safety_copy_along(wb, folder, home, monkeypatch):
    moved = moved_to_another_library(folder, home)
    monkeypatch.chdir(home / "elsewhere")
    wb("context", "report")
    assert copies(home) == ["report"]
    assert LESSON in wb("context", replaced(moved, home).name).stdout


def test_an_update_that_adds_a_link_to_the_folder_it_replaced(wb, skills, home):
    folder = make_skill(home / ".agents/skills", "report", ABOUT)
    learn(Library(), "report", LESSON)
    (skills / "report").symlink_to(replaced(folder, home))
    assert LESSON in wb("context", "report").stdout
    assert copies(home) == ["report"]


def test_a_hand_edit_is_copied_by_connecting_and_by_the_next_run(wb, library, folder, home):
    for note, act in (
        ("First.", lambda: wb("connect", "--backend", "offline")),
        ("Next.", lambda: library.archive("report", "x")),
    ):
        write(folder / "wiki.md", f"{read(folder / 'wiki.md')}\n## Mine\n\n- {note}\n")
        act()
        replaced(folder, home)
        assert note in served(library, "report")


def test_a_captured_run_is_still_compiled_after_an_update(library, folder, home):
    captured = Run("", folder, outcome="success", origin="hook", input="May", summary="Done.")
    run = record(library.place("report"), library.settings, captured, datetime.now().astimezone(), (), "turn")
    library.apply("report", reply_for(run))
    replaced(folder, home)
    assert (library.entry(library.place("report").id).runs, library.entry("report").pending) == (2, 0)


def test_a_hook_leaves_many_runs_to_the_background(wb, library, folder, home):
    for number in range(25):
        library.archive("report", f"Task {number}.", "Done.")
    replaced(folder, home)
    assert served(Library(hurry=5), "report") == [LESSON]
    assert not (folder / "raw").exists()
    assert catch_up(Library().index) == {}
    assert library.entry("report").runs == 26


def test_a_rename_that_arrives_through_git_brings_the_private_runs_along(wb, home, monkeypatch):
    project = home / "project"
    old = make_skill(project / ".claude/skills", "report", ABOUT)
    git(project, "init")
    monkeypatch.chdir(project)
    run = learn(Library(), "report", LESSON)
    (new := old.with_name("sales")).mkdir()
    for name in ("SKILL.md", "wiki.md"):
        (old / name).rename(new / name)
    wb("context", "sales")
    assert (new / "raw" / run.id / "input.md").exists()
    assert not run.path.exists()


def test_another_branch_or_another_clone_gets_nothing_unasked(wb, home, monkeypatch):
    project = home / "project"
    folder = make_skill(project / ".claude/skills", "report", ABOUT)
    git(project, "init")
    monkeypatch.chdir(project)
    learn(Library(), "report", LESSON)
    (folder / "wiki.md").unlink()
    write(folder / "SKILL.md", read(folder / "SKILL.md"))
    assert "wb restore report" in wb("context", "report").stderr
    assert not (folder / "wiki.md").exists()

    shutil.rmtree(project / ".git")
    git(project, "init")
    replaced(folder, home)
    assert "wb restore report" in wb("context", "report").stderr
    assert list(snapshot(folder)) == ["SKILL.md"]


def test_what_is_in_doubt_is_named_with_the_command_that_settles_it(wb, library, skills, folder, home):
    shutil.rmtree(folder)
    make_skill(skills, "unrelated")
    make_skill(skills, "sales", ABOUT, "All new steps.\n")
    assert (wb("context", "unrelated").stdout, wb("context", "unrelated").stderr.count("restore")) == ("", 0)
    assert "wb restore sales --from report" in json.loads(start_in_hook(wb, "sales"))["systemMessage"]
    doubt = wb("context", "sales")
    assert LESSON not in doubt.stdout
    for told in (doubt.stderr, wb("doctor", code=None).stdout, wb("restore").stderr):
        assert "1 lesson and 1 run" in told
        assert "`wb restore sales --from report`" in told
    assert wb.json("restore", "sales", "--from", "report") == [
        {"skill": "sales", "runs": 1, "wiki": True, "meta": False}
    ]
    assert served(library, "sales") == [LESSON]
    assert "[[sales/raw/" in read(skills / "sales/wiki.md")

    shutil.rmtree(skills / "sales")
    wb("restore", "--from", "sales", "--discard", code=1)
    wb("restore", "--from", "sales", "--discard", "--yes")
    assert not any(LESSON.encode() in data for data in snapshot(home / ".skill-workbench/safety").values())


def test_a_plugin_with_its_skill_at_the_root_keeps_its_lessons_and_finds_those_of_0_1_0(home):
    for version in ("0.9.1", "1.0.0-rc.1"):
        store = home / ".skill-workbench/knowledge" / home_key(version, "kit@market", f"kit:{version}")
        write(store / "wiki.md", f"- Stored for {version}.\n")
        write(store / f"raw/2026-01-01_{version[0]}/summary.md", f"Run in {version}.\n")
    for version in ("1.1.0", "2.0.0"):
        plugin = install_plugin(home, version)
        write(plugin / "SKILL.md", "---\nname: kit\ndescription: Makes kits.\n---\nDo the job.\n")
        learn(Library(), "kit:kit", f"Learned in {version}.")
    stored = ["Stored for 0.9.1.", "Stored for 1.0.0-rc.1."]
    assert sorted(served(Library(), "kit:kit")) == ["Learned in 1.1.0.", "Learned in 2.0.0.", *stored]
    assert Library().entry("kit:kit").runs == 4
    assert Library().entry("kit:kit").status == Library().skill("kit:kit").status == "ok"


def test_a_plugin_update_that_renames_a_skill(home):
    make_skill(install_plugin(home, "1.0") / "skills", "report", ABOUT)
    learn(Library(), "kit:report", LESSON)
    make_skill(install_plugin(home, "2.0") / "skills", "sales", ABOUT)
    assert served(Library(), "kit:sales") == [LESSON]
