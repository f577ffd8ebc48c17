"""Markdown is the truth: the index follows every edit, and whatever happens to it goes unnoticed."""

import json
import re
import shutil
import sqlite3

import pytest

from tests.support import ROOT, make_skill, read, served, snapshot, write
from workbench import Library, WorkbenchError, ranking
from workbench.index import healing


def ids(library):
    return [entry.id for entry in library.list()]


def test_an_edit_shows_in_the_very_next_call(skills, library):
    a, b = make_skill(skills, "a", topics=["x"], wiki="- Use 0.\n"), make_skill(skills, "b", topics=["y"])
    for number in range(30):  # The same size each time, and faster than the file system's clock.
        write(a / "wiki.md", f"- Use {number % 10}.\n")
        assert served(library, "a") == [f"Use {number % 10}."]
    write(b / "meta.md", "topics: [x]")
    assert [(n.skill, n.score) for n in library.discover("a")] == [("b", 2)]
    make_skill(a / "scripts", "inner")
    assert ids(library) == ["a", "b", "inner"]
    b.rename(skills / "c")
    (a / "wiki.md").unlink()
    assert (ids(library), served(library, "a")) == (["a", "c", "inner"], [])
    write(a / "raw/2026-01-01_by-hand/summary.md", "- x")
    assert library.entry("a").pending == 1


def test_reading_never_writes_into_a_library(wb, skills):
    make_skill(skills, "a", topics=["x"], wiki="- One.")
    before = snapshot(skills)
    for command in (["list"], ["show", "a"], ["context", "a"], ["discover", "a"], ["search", "one"], ["match", "a"]):
        wb(*command)
    assert snapshot(skills) == before


def other_version(path):
    with sqlite3.connect(path) as db:
        db.execute("PRAGMA user_version = 99")
    db.close()


def lose_a_table(path):
    with sqlite3.connect(path) as db:
        db.execute("DROP TABLE lessons")
    db.close()


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b"junk" * 5000),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        lambda path: path.write_bytes(path.read_bytes()[:8192].ljust(path.stat().st_size, b"\xff")),
        lambda path: (shutil.rmtree(path.parent), path.parent.write_text("in the way")),
        other_version,
        lose_a_table,
    ],
    ids=["deleted", "junk", "cut", "overwritten", "unwritable", "version", "table"],
)
def test_a_damaged_index_is_rebuilt_unnoticed(wb, skills, home, damage):
    make_skill(skills, "a", wiki="- Use UTC.\n")
    before = wb("context", "a").stdout
    (path,) = (home / ".skill-workbench/index").glob("*.sqlite")
    damage(path)
    after = wb("context", "a")
    assert (after.stdout, after.stderr) == (before, "")
    assert "Use UTC." in before


@pytest.mark.parametrize(
    "mistake", ["SELECT nothing FROM skills", "SELEC 1", "SELECT ?", "INSERT INTO skills (number) VALUES (1)"]
)
def test_a_faulty_statement_is_raised_and_the_index_is_kept(skills, library, mistake):
    make_skill(skills, "a")
    library.list()
    attempts = []
    with pytest.raises(sqlite3.Error):
        healing(lambda index: (attempts.append(1), index.db.execute(mistake)))(library.index)
    assert (attempts, [place.id for place in library.index.places()]) == ([1], ["a"])


def test_an_sqlite_without_fts5_is_named(skills, library, monkeypatch):
    monkeypatch.setattr(ranking, "SCHEMA", ranking.SCHEMA.replace("USING fts5 ", "USING absent "))
    make_skill(skills, "a")
    with pytest.raises(WorkbenchError, match=r"built without FTS5.*another Python"):
        library.list()


def test_only_the_index_and_ranking_speak_sql():
    package = ROOT / "workbench"
    others = [path for path in package.rglob("*.py") if path.relative_to(package).parts[0] not in ("index", "ranking")]
    others.remove(package / "agents/opencode/transcript.py")  # It reads OpenCode's database, not wb's.
    sql = r"import sqlite3|\bdb\.execute|\bindex\.(?:column|writing)\(|\bSELECT\b.*\bFROM\b"
    assert others and [path for path in others if re.search(sql, read(path))] == []


def test_layouts_and_what_is_not_a_skill(skills, library):
    for name in ("flat", "cat/inner", "a/b/c/d/e/six", "google-workspace", ".github/skills/copilot"):
        make_skill(skills, name)
    for name in ("a/b/c/d/e/f/seven", ".hidden/x", "flat/raw/x", "node_modules/x", "flat-workspace/skill-snapshot"):
        make_skill(skills, name)
    (skills / "again").symlink_to(skills / "flat")
    (skills / "loop").symlink_to(skills)
    (skills / "dangling").symlink_to(skills / "nowhere")
    assert ids(library) == ["copilot", "flat", "google-workspace", "inner", "six"]


def test_names(skills, library):
    make_skill(skills, "one/twin")
    make_skill(skills, "two/twin")
    write(skills / "folder/SKILL.md", "---\nname: declared\ndescription: x\n---\n")
    assert ids(library) == ["folder", "one/twin", "two/twin"]
    assert [library.place(name).id for name in ("Declared", "FOLDER/", str(skills / "folder"))] == ["folder"] * 3
    with pytest.raises(WorkbenchError, match="one/twin, two/twin"):
        library.place("twin")
    with pytest.raises(WorkbenchError, match=r"Did you mean folder\?"):
        library.place("foldr")


def test_default_libraries_in_claude_codes_order(home, skills, tmp_path):
    plugin = home / ".claude/plugins/cache/market/kit/1.0"
    (tmp_path / ".git").mkdir()
    for root, name in [(skills, "both"), (tmp_path / ".claude/skills", "both"), (tmp_path / ".claude/skills", "local")]:
        make_skill(root, name)
    make_skill(plugin / "skills", "beta")
    make_skill(home / ".agents/skills", "shared")
    installs = {"kit@market": [{"installPath": str(plugin)}]}
    write(home / ".claude/plugins/installed_plugins.json", json.dumps({"plugins": installs}))
    library = Library(cwd=tmp_path / "src")
    assert ids(library) == ["both", "kit:beta", "local", "shared"]
    assert (library.place("both").path, library.place("beta").id) == (skills / "both", "kit:beta")


def test_too_many_skills_are_refused(home, skills, wb):
    write(home / ".skill-workbench/config.toml", "max_skills = 2")
    for name in "abc":
        make_skill(skills, name)
    assert "limit of 2 skills" in wb("list", code=1).stderr


def test_a_users_own_skill_in_a_synced_folder_wins_over_its_source(wb, skills, tmp_path):
    make_skill(tmp_path, "both")
    make_skill(tmp_path, "synced")
    wb("views", "sync", skills, "--library", tmp_path)
    shutil.rmtree(skills / "both")
    make_skill(skills, "both")
    assert [Library().place(name).path for name in ("both", "synced")] == [skills / "both", tmp_path / "synced"]
