"""Installers replace a skill's whole folder."""

import json
import shutil

import pytest

from tests.support import learn, make_skill, read, served, snapshot, write
from workbench import Library


@pytest.fixture
def folder(skills, library):
    folder = make_skill(skills, "a", topics=["mine"], wiki="# Notes\r\n\r\n- By hand.\r\n")
    write(folder / "raw/2026-01-01_old/summary.md", "- From a hand-made run.\n")
    run = learn(library, "a", "Compiled.")
    library.follow_up("a", run.id, "Thanks.")
    return folder


def reinstall(folder, **files):
    shutil.rmtree(folder)
    make_skill(folder.parent, folder.name, **files)


def test_restore_brings_back_every_byte(wb, folder):
    write(folder / "wiki.md", read(folder / "wiki.md") + "\r\nA late edit.\r\n")
    wb("doctor", code=None)
    before = snapshot(folder)
    reinstall(folder)
    assert wb.json("restore") == [{"skill": "a", "runs": 2, "wiki": True, "meta": True}]
    assert snapshot(folder) == before
    assert (wb("context", "a").stderr, wb.json("restore", "a")) == ("", [])


def test_what_the_user_may_have_deleted_is_only_mentioned(wb, folder):
    shutil.rmtree(folder / "raw")
    for name in ("wiki.md", "meta.md"):
        (folder / name).unlink()
    assert "meta.md and runs and wiki.md vanished" in wb("context", "a").stderr
    assert "wb restore a" in wb("doctor", code=None).stdout
    assert not (folder / "wiki.md").exists()


def test_reading_writes_no_safety_copy(wb, folder, skills, home):
    make_skill(skills, "b", topics=["mine"], wiki="- Never copied.\n")
    write(folder / "wiki.md", read(folder / "wiki.md") + "\r\nA late edit.\r\n")
    before = snapshot(home / ".skill-workbench/safety")
    for command in (["list"], ["context", "a"], ["context", "b"], ["show", "a"], ["search", "edit"]):
        wb(*command)
    assert snapshot(home / ".skill-workbench/safety") == before


def test_what_comes_back_is_merged_with_what_is_newer(wb, library, folder):
    reinstall(folder, topics=["theirs"], wiki="## From the author\n\n- Shipped.\n")
    assert "brought back 2 runs, wiki.md, meta.md" in wb("show", "a").stderr
    learn(library, "a", "Newer.", "Compiled.")
    assert sorted(served(library, "a")) == ["By hand.", "Compiled.", "From a hand-made run.", "Newer.", "Shipped."]
    assert [len(x.runs) for x in library.lessons("a") if x.text == "Compiled."] == [2]
    assert "topics: [mine, theirs]" in read(folder / "meta.md")
    assert library.entry("a").runs == 3


def test_two_updates_in_a_row_lose_nothing(wb, library, folder):
    reinstall(folder)
    learn(library, "a", "Between.")
    reinstall(folder)
    assert {"Between.", "Compiled."} < set(served(library, "a"))


def test_ordinary_edits_are_not_losses(wb, library, folder):
    lines = read(folder / "wiki.md").splitlines(keepends=True)
    write(folder / "wiki.md", "".join(line for line in lines if "Compiled." not in line).replace("By hand", "Mine"))
    write(folder / "meta.md", "topics: [other]")
    assert (wb("context", "a").stderr, wb.json("restore")) == ("", [])
    assert "Compiled." not in served(library, "a")


def test_what_was_deleted_on_purpose_can_be_let_go(wb, folder, home):
    shutil.rmtree(folder / "raw")
    wb("restore", "a", "--discard", code=1)
    assert wb.json("restore", "a", "--discard", "--yes")[0]["runs"] == 2
    assert wb("context", "a").stderr == ""
    assert not list((home / ".skill-workbench/safety").rglob("summary.md"))


def test_a_plugin_skill_keeps_its_knowledge_across_versions(home):
    for version in ("1.0", "2.0"):
        plugin = home / ".claude/plugins/cache/market/kit" / version
        folder = make_skill(plugin / "skills", "beta")
        installs = {"kit@market": [{"installPath": str(plugin)}]}
        write(home / ".claude/plugins/installed_plugins.json", json.dumps({"plugins": installs}))
        learn(Library(), "kit:beta", f"Learned in {version}.")
        assert list(snapshot(folder)) == ["SKILL.md"]
        shutil.rmtree(plugin.with_name("1.0"), ignore_errors=True)
    assert sorted(served(Library(), "kit:beta")) == ["Learned in 1.0.", "Learned in 2.0."]


def test_an_update_that_ships_its_own_pages_is_noticed_without_any_run(wb, skills, library):
    folder = make_skill(skills, "b", topics=["mine"], wiki="- The author's tip.\n- My note.\n")
    wb("doctor", code=None)
    reinstall(folder, topics=["theirs"], wiki="- The author's tip.\n")
    assert wb.json("restore", "b") == [{"skill": "b", "runs": 0, "wiki": True, "meta": True}]
    assert served(library, "b") == ["The author's tip.", "My note."]


def test_the_copy_follows_a_move_and_is_the_same_through_a_link(wb, skills, folder, tmp_path):
    (skills / "category").mkdir()
    moved = folder.rename(skills / "category/a")
    write(moved / "raw/2026-02-02/summary.md", "Never compiled.")
    wb("doctor", code=None)
    reinstall(moved)
    (tmp_path / "link").symlink_to(skills)
    assert wb.json("restore", "--library", tmp_path / "link")[0]["runs"] == 3


def test_rewording_every_note_or_renaming_a_run_is_no_loss(wb, skills, folder):
    other = make_skill(skills, "b", wiki="- One.\n- Two.\n")
    wb("doctor", code=None)
    write(other / "wiki.md", "- Uno.\n- Dos.\n")
    (folder / "raw/2026-01-01_old").rename(folder / "raw/2026-01-01_renamed")
    assert wb.json("restore") == []


def test_saving_the_skill_and_its_wiki_together_is_no_loss(wb, folder):
    lines = read(folder / "wiki.md").splitlines(keepends=True)
    write(folder / "wiki.md", "".join(line for line in lines if "Compiled." not in line))
    write(folder / "SKILL.md", read(folder / "SKILL.md") + "Compiled.\n")
    assert (wb("context", "a").stderr, wb.json("restore")) == ("", [])
