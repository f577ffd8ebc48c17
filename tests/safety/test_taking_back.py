import re
import shutil

import pytest

from tests.scripted_api import structured
from tests.support import learn, lesson_id, make_skill, read, reply_for, served, snapshot, write


@pytest.fixture(autouse=True)
def folder(skills):
    make_skill(skills, "down", data_consumes=["x"])
    return make_skill(skills, "a", data_produces=["x"])


def revise(library, old, new):
    run = library.archive("a", "x", new)
    library.apply(
        "a", reply_for(run, {"op": "revise", "lesson": lesson_id(library, "a", old), "text": new, "quote": new})
    )
    return run


def test_a_run_takes_the_lessons_that_rest_only_on_it_from_every_skill(wb, library):
    learn(library, "a", "Shared.")
    run = learn(library, "a", "Shared.", "Only here.", input="aardvark census")
    assert library.match("aardvark census")
    assert [x["text"] for x in wb.json("retract", "a", run.path)["withdrawn"]] == ["Only here."]
    assert served(library, "a") == served(library, "down") == ["Shared."]
    assert (library.search("only here"), library.match("aardvark census")) == ([], [])
    assert (len(library.lessons("a")[0].runs), library.entry("a").pending, library.entry("a").offline) == (1, 0, 1)
    assert wb.json("retract", "a", run.id)["withdrawn"] == []


def test_what_a_run_displaced_comes_back_with_a_new_id(library):
    learn(library, "a", "Port 80.")
    old = lesson_id(library, "a", "80")
    result = library.retract("a", revise(library, "80", "Port 99.").id)
    assert served(library, "a") == ["Port 80."]
    assert [x.id for x in result.restored] == [lesson_id(library, "a", "80")] != [old]


def test_a_lesson_stays_retired_while_a_later_word_stands(library):
    learn(library, "a", "Port 80.")
    second, third = revise(library, "80", "Port 99."), revise(library, "99", "Port 55.")
    library.retract("a", second.id)
    assert served(library, "a") == ["Port 55."]
    library.retract("a", third.id)
    assert served(library, "a") == ["Port 80."]


def test_nothing_brings_a_retracted_lesson_back(wb, library, folder):
    run = learn(library, "a", "Use gross revenue.", "Keep this.")
    old_page, name = read(folder / "wiki.md"), lesson_id(library, "a", "gross")
    wb("retract", "a", name)
    assert "gross" not in read(folder / "wiki.md")

    learn(library, "a", "use GROSS revenue")
    library.apply("a", reply_for(run, {"op": "add", "text": "Prefer the gross figure.", "quote": "Use gross"}))
    wb("compile-wiki", "a", "--rebuild")
    assert served(library, "a") == ["Keep this."]
    write(folder / "wiki.md", read(folder / "wiki.md") + old_page)
    assert served(library, "a") == ["Keep this."]
    write(folder / "wiki.md", old_page)
    wb("restore", "a")
    assert served(library, "a") == ["Keep this."]
    assert wb.json("show", "a", "--lesson", name)["state"] == "retracted"


def test_a_retraction_holds_while_the_wiki_is_lost(library, folder):
    learn(library, "a", "Wrong.")
    library.retract("a", lesson_id(library, "a", "Wrong"))
    (folder / "wiki.md").unlink()
    library.compile_wiki("a", "offline")
    assert served(library, "a") == []


def test_retracting_a_promoted_lesson_says_that_the_skill_still_has_it(wb, library):
    learn(library, "a", "Use gross.")
    name = lesson_id(library, "a", "gross")
    wb("promote", "a", "--lesson", name, "--yes")
    assert "SKILL.md" in wb("retract", "a", name).stderr


def test_a_note_is_withdrawn_but_left_in_place_unless_erased(library, folder):
    write(folder / "wiki.md", "- Mine.\n- Wrong\n  note.\n")
    name = lesson_id(library, "a", "Wrong")
    library.retract("a", name)
    assert served(library, "a") == ["Mine."]
    assert read(folder / "wiki.md").startswith("- Mine.\n- Wrong\n  note.\n")
    library.retract("a", name, erase=True)
    assert "Wrong" not in read(folder / "wiki.md")


@pytest.mark.parametrize("retracted_first", [False, True])
def test_erase_leaves_no_trace_in_the_library_or_the_home(wb, library, home, tmp_path, retracted_first):
    learn(library, "a", "Innocent.")
    attachment = write(tmp_path / "out.txt", "quokka")
    run = learn(
        library,
        "a",
        "The quokka deal closes soon.",
        input="Price the quokka deal for me",
        topic="quokka",
        attach=[attachment],
    )
    library.follow_up("a", run.id, "more on quokka")
    revise(library, "quokka", "The deal is off.")
    library.match("quokka")
    wb("eval", "cases", "down", "--no-edit", "--backend", "offline")
    assert b"quokka" in b"".join(snapshot(home / ".claude/skills/down").values())
    library.close()
    if retracted_first:
        wb("retract", "a", run.id)
    assert "--yes" in wb("retract", "a", run.id, "--erase", code=1).stderr
    assert run.path.exists()
    remarks = wb("retract", "a", run.id, "--erase", "--yes").stderr
    assert "Git history" in remarks
    assert "transcripts" in remarks
    assert wb("context", "a").stderr == ""
    assert [name for name, data in snapshot(home).items() if "quokka" in name or b"quokka" in data] == []
    assert "Innocent." in served(library, "a")


def test_erasing_a_date_folders_run_keeps_the_runs_inside_it(library, folder):
    inner = library.archive("a", "x", "- Inner.", date="2026-01-01")
    write(folder / "raw/2026-01-01/summary.md", "- Outer.")
    library.compile_wiki("a", "offline")
    library.retract("a", "2026-01-01", erase=True)
    assert ([run.id for run in library.runs("a")], served(library, "a")) == ([inner.id], ["Inner."])


def test_rebuild_recompiles_and_keeps_what_people_wrote(wb, api, library, folder):
    write(folder / "wiki.md", "# Mine\n\nA paragraph.\n")
    first, struck = learn(library, "a", "Clumsy wording.", "To be reworded."), learn(library, "a", "Struck out.")
    page = read(folder / "wiki.md").replace("To be reworded.", "Reworded by a person.")
    write(folder / "wiki.md", page.replace("Struck out.", "~~Struck out.~~"))
    api.rules = lambda body: structured(reply_for(first, {"op": "add", "text": "Better.", "quote": "Clumsy"}), body)
    wb("compile-wiki", "a", "--rebuild")
    assert sorted(served(library, "a")) == ["A paragraph.", "Better.", "Reworded by a person."]
    assert struck.id not in api.sent()
    page = read(folder / "wiki.md")
    wb("compile-wiki", "a", "--rebuild", "--backend", "offline")
    assert read(folder / "wiki.md") == page


def test_an_offline_rebuild_of_an_offline_wiki_changes_nothing(library, folder):
    learn(library, "a", "One.", "Two.")
    learn(library, "a", "Two.", "Three.")
    page = read(folder / "wiki.md")
    assert library.compile_wiki("a", "offline", rebuild=True).runs == 2
    assert read(folder / "wiki.md") == page


def test_a_lessons_evidence_and_history(wb, library, folder):
    first = learn(library, "a", "Port 80.", input="Which port?")
    name = lesson_id(library, "a", "80")
    library.archive("down", "x", "y", outcome="failure", injected=[f"a^{name}"])
    second = revise(library, "80", "Port 99.")
    shown = wb("show", "a", "--lesson", name).stdout
    assert re.search(rf"retired\nEvidence: {first.id}  success  Which port\?\nRetired by: {second.id}", shown)
    assert "Replaced by: Port 99." in shown
    assert "Given to 1 run: 1 failure" in shown
    shutil.rmtree(first.path)
    assert "not on this machine" in wb("show", "a", "--lesson", name).stdout
    assert "no run or lesson" in wb("retract", "a", "../../x", code=1).stderr


def test_an_older_page_or_a_discard_brings_no_retracted_lesson_back(wb, library, folder):
    learn(library, "a", "Wrong.", "Right.")
    old_page = read(folder / "wiki.md")
    library.retract("a", lesson_id(library, "a", "Wrong"))
    write(folder / "wiki.md", old_page)
    assert (served(library, "a"), library.search("wrong"), wb("context", "a").stderr) == (["Right."], [], "")
    (folder / "wiki.md").unlink()
    library.restore("a", discard=True)
    library.compile_wiki("a", "offline")
    assert "Wrong." not in served(library, "a")


def test_a_rebuild_keeps_corrections_rewordings_and_peoples_rows(library, folder):
    write(folder / "raw/2026-01-01/summary.md", "- Old.")
    mine = "| 2026-01-01 | Mine | Said by me | [[raw/2026-01-01/summary\\|details]] |"
    write(folder / "wiki.md", f"## Run index\n\n| Date | Topic | Conclusion | Run |\n|-|-|-|-|\n{mine}\n")
    learn(library, "a", "Limit is 10.")
    revise(library, "Limit", "Limit is 20.")
    learn(library, "a", "Port is 80.", "Other.")
    learn(library, "a", "One.", "Two.", "Three.")
    write(folder / "wiki.md", read(folder / "wiki.md").replace("is 80", "is 99").replace("3 lessons", "My words"))
    library.compile_wiki("a", "offline", rebuild=True)
    assert sorted(served(library, "a")) == ["Limit is 20.", "One.", "Other.", "Port is 99.", "Three.", "Two."]
    assert mine in read(folder / "wiki.md")
    assert "My words" in read(folder / "wiki.md")


@pytest.mark.parametrize("target", ["lesson", "2026-01-01"])
def test_erase_reaches_the_copy_from_before_a_rename(library, skills, folder, home, target):
    write(folder / "raw/2026-01-01/summary.md", "- The quokka deal." if target != "lesson" else "x")
    row = "## Run index\n| 2026-01-01 | quokka | raw/2026-01-01/ |\n"
    write(folder / "wiki.md", "- The quokka deal.\n- Other.\n" if target == "lesson" else row)
    library.context("a")
    folder.rename(skills / "b")
    library.retract("b", lesson_id(library, "b", "quokka") if target == "lesson" else target, erase=True)
    assert [name for name, data in snapshot(home).items() if b"quokka" in data] == []
