"""`wb import` of notes files, with and without a model; and runs that wait in other projects."""

import json

import pytest

from tests.scripted_api import structured
from tests.support import git, make_skill, read, served, snapshot, write
from workbench.library import Library

NOTES = """# Notes

## report

- Totals use net revenue.

## Never

- Push on a Friday.

## 其他

- slides 技能要用 16:9。
- ~~Use the old server.~~
"""
LEARNINGS = """# Learnings

Corrections captured during development.

## [LRN-20260301-001] correction

**Logged**: 2026-03-01T09:10:00Z
**Status**: pending

### Summary

Weekly totals must use net revenue.

### Details

It came up in March.

### Metadata

- Source: user_feedback

## [LRN-20260302-002] insight

### Summary
Run `make data` first.
"""


@pytest.fixture
def project(home, report):
    git(folder := home.parent / "project", "init")
    return folder


def known(wb, **options):
    return {one["text"]: (one["skill"], one["scope"]) for one in wb.json("lessons", **options)}


@pytest.mark.parametrize("saved", [NOTES, "\ufeff" + NOTES.replace("\n", "\r\n")])
def test_notes_are_previewed_filed_privately_and_imported_once(wb, project, skills, library, saved):
    file, before = write(project / "NOTES.md", saved), snapshot(skills)
    assert "Totals use net revenue." in wb("import", file).stdout and known(wb) == {}
    assert "Learned 3 lessons" in wb("import", file, "--yes").stdout
    assert known(wb) == {
        "Totals use net revenue.": ("report", "project"),
        "[Never] Push on a Friday.": ("", "project"),
        "[其他] slides 技能要用 16:9。": ("slides", "project"),
    }
    assert "Totals use net revenue." in served(library, "report", "May")
    assert read(file) == saved and snapshot(skills) == before

    first = wb.json("lessons", "--skill", "report")[0]
    wb("remember", "--replace", first["id"], "--scope", "me")
    write(file, saved + "- Back up first.\n")
    again = wb.json("import", file, "--yes")
    assert (again["new"], again["known"]) == (1, 3)
    wb("undo")
    assert len(known(wb)) == 3 and wb.json("import", file, "--yes")["new"] == 1


def test_a_learnings_file_belongs_to_its_project_from_any_folder(wb, project, home):
    wb("import", write(project / ".learnings" / "LEARNINGS.md", LEARNINGS).parent, "--yes", cwd=home)
    assert known(wb).keys() == {"Weekly totals must use net revenue.", "Run `make data` first."}
    assert known(wb, cwd=home) == {}


def test_a_memory_index_stands_for_its_files_in_the_project_of_its_transcripts(wb, project, home):
    folder = home / ".claude" / "projects" / "-project"
    row = {"uuid": "u", "parentUuid": None, "type": "user", "cwd": str(project), "timestamp": "2026-12-01T10:00:00Z"}
    write(folder / "s.jsonl", json.dumps(row | {"message": {"role": "user", "content": "Hello"}}) + "\n")
    body = "---\nname: tests\ntype: feedback\n---\n\nUse a real database in tests.\n\n**Why:** a mock hid a fault.\n"
    write(folder / "memory" / "tests.md", body)
    index = write(folder / "memory" / "MEMORY.md", "- [Tests](tests.md) — no mocks\n- Deploy from main.\n")
    wb("import", index, "--yes", cwd=home)
    assert known(wb) == dict.fromkeys(["Use a real database in tests.", "Deploy from main."], ("", "project"))


def test_the_user_can_file_them_all(wb, report, home):
    wb("import", write(home / "tips.txt", "Dates are in UTC.\n"), "--skill", "report", "--scope", "skill", "--yes")
    assert "Dates are in UTC." in read(report / "wiki.md")


def test_a_model_files_them_and_code_keeps_private_text_private(wb, api, report, home):
    git(folder := write(home / "acme" / "N.md", "").parent, "init")
    notes = ["net revenue, always!", "Acme pays late", "I like short answers", "TODO tidy up", "wait 30 s"]
    write(folder / "N.md", "".join(f"- {note}\n" for note in notes))
    lessons = [
        {"note": 1, "text": "Use net revenue.", "skill": "report", "scope": "skill", "cues": ["sales", "acme"]},
        {"note": 2, "text": "Acme pays late.", "skill": "report", "scope": "skill"},
        {"note": 3, "text": "Answer briefly.", "scope": "me"},
    ]
    replies = iter([[*lessons, {"note": 5, "text": "Wait 60 s."}], lessons])
    api.rules = lambda body: structured({"lessons": next(replies)}, body)
    assert len(wb.json("import", folder / "N.md", "--yes")["left_out"]) == 2
    assert known(wb, cwd=folder) == {
        "Use net revenue.": ("report", ""),
        "Acme pays late.": ("report", "project"),
        "Answer briefly.": ("", "me"),
    }
    assert "cues=sales" in (page := read(report / "wiki.md")) and "acme" not in page.lower()
    assert wb.json("import", folder / "N.md", "--yes")["new"] == 0 and len(api.requests) == 2


def test_all_and_doctor_see_the_runs_of_other_projects(wb, project, home):
    make_skill(project / ".claude" / "skills", "deploy")
    Library(cwd=project).archive("deploy", "Ship it.", "- Tag first.")
    checks = wb.json("doctor", cwd=home, code=None)
    assert "1 run, of deploy" in json.dumps(checks)
    assert [one["added"] for one in wb.json("compile-wiki", "--all", "--backend", "offline", cwd=home)] == [1]
    assert wb.json("compile-wiki", "--all", "--backend", "offline", cwd=home) == []


def test_to_do_items_are_no_lessons_offline_either(wb, report, tmp_path):
    to_do = "- TODO: buy some milk\n- 待办：给老王回电话\n- TODO comments fail the build.\n"
    to_do += "\n## To do\n\n- Call Bob about it\n"
    wb("import", write(tmp_path / "notes.md", to_do), "--backend", "offline", "--yes")
    assert [one["text"] for one in wb.json("lessons")] == ["TODO comments fail the build."]
