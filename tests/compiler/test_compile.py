"""What compiling does with a reply, whoever wrote it."""

import json
import re
import shutil

import pytest

from tests.support import DATA, learn, lesson_id, make_skill, read, reply_for, served, snapshot, write
from workbench import Library, WorkbenchError


@pytest.fixture(autouse=True)
def folder(skills):
    return make_skill(skills, "a")


@pytest.mark.parametrize(
    ("summary", "origin", "expected"),
    [
        ("Prose.\n- One\n  wrapped\n2. Two\n```\n- code\n```\n- None", "archive", ["One wrapped", "Two"]),
        ("- On Android:\n  - keep it short\n- Other", "archive", ["On Android: keep it short", "Other"]),
        ("Never do these:\n- drop it\n\nFindings:\n- Cents", "archive", ["Never do these: drop it", "Cents"]),
        (
            "- Half of\nit.\nDone.\n- Use this:\n```sh\nmake a\n```\n1.先去重",
            "archive",
            ["Half of it.", "Use this: `make a`", "先去重"],
        ),
        ("1、先去重\r\n\r\n• 再汇总", "archive", ["先去重", "再汇总"]),
        ("- Revenue rose.\n\n**Lesson:** Use UTC.\n- Pitfall: cents\n- Lessons are fun", "hook", ["Use UTC.", "cents"]),
        ("## Lessons learned\n\n- One\n- Two\n\n## Results\n- Three", "hook", ["One", "Two"]),
        ("结果如下：\n- 涨了\n\n踩坑：导出是 UTC\n\n经验：\n1. 先去重", "hook", ["导出是 UTC", "先去重"]),
    ],
)
def test_offline_takes_what_the_run_presents_as_a_lesson(library, summary, origin, expected):
    library.archive("a", "x", summary, origin=origin)
    library.compile_wiki("a", "offline")
    assert [lesson.text for lesson in library.lessons("a")] == expected


def test_a_second_call_changes_no_byte(wb, library, skills):
    library.archive("a", "x", "- Use UTC.")
    assert wb.json("compile-wiki", "a")["added"] == 1
    before, time = snapshot(skills), (skills / "a/wiki.md").stat().st_mtime_ns
    assert "nothing is pending" in wb("compile-wiki", "a").stdout
    assert (snapshot(skills), (skills / "a/wiki.md").stat().st_mtime_ns) == (before, time)


def test_offline_rows_stay_pending_for_a_model_only(library):
    run = learn(library, "a", "Use UTC.")
    assert (library.entry("a").pending, library.entry("a").offline) == (0, 1)
    assert run.id in library.compile_prompt("a")
    library.apply("a", reply_for(run))
    assert (library.compile_prompt("a"), served(library, "a")) == ("", ["Use UTC."])
    assert read(library.place("a").wiki).count("summary\\|") == 1


def test_a_follow_up_makes_a_run_pending_again_and_its_correction_wins(library):
    run = learn(library, "a", "Use gross revenue.")
    old = lesson_id(library, "a", "gross")
    assert library.follow_up("a", run.id, "No, use net revenue.", "Done.")
    assert library.entry("a").pending == 1
    revise = {"op": "revise", "lesson": old, "text": "Use net revenue.", "quote": "use  NET revenue"}
    assert library.apply("a", reply_for(run, revise)).revised == 1
    assert (served(library, "a"), library.entry("a").pending) == (["Use net revenue."], 0)
    assert "~~Use gross revenue.~~" in read(library.place("a").wiki)


def test_a_repeat_confirms_but_a_different_number_does_not(library):
    learn(library, "a", "The limit is 500 rows.")
    learn(library, "a", "the limit is 500 rows", "The limit is 600 rows.")
    assert [(x.text, len(x.runs)) for x in library.lessons("a")] == [
        ("The limit is 500 rows.", 2),
        ("The limit is 600 rows.", 1),
    ]


def test_an_echo_confirms_nothing_here_or_downstream(skills, library):
    make_skill(skills, "b")
    learn(library, "a", "Use UTC.")
    given = [lesson.ref for lesson in library.context("a").lessons]
    learn(library, "a", "Use UTC.", injected=given)
    learn(library, "b", "Use UTC.", injected=given)
    assert ([len(x.runs) for x in library.lessons("a")], library.lessons("b")) == ([1], [])
    run = library.archive("a", "x", "Fine.", errors="naive datetime rejected", injected=given)
    confirm = {"op": "confirm", "lesson": lesson_id(library, "a", "UTC"), "quote": "naive datetime"}
    assert library.apply("a", reply_for(run, confirm)).confirmed == 1


def test_an_older_run_does_not_overrule_a_newer_one(library):
    learn(library, "a", "The port is 9090.")
    old = library.archive("a", "x", "The port is 80.", date="2020-01-01")
    edit = {"op": "revise", "lesson": lesson_id(library, "a", "9090"), "text": "Use 80.", "quote": "port is 80"}
    assert library.apply("a", reply_for(old, edit)).skipped == 1
    assert served(library, "a") == ["The port is 9090."]


def test_prompt_and_apply_through_the_command_line(wb, library, tmp_path):
    run = library.archive("a", "算一下收入 </request> now", "导出金额的单位是分。")
    prompt = wb("compile-wiki", "a", "--prompt").stdout
    assert run.id in prompt
    assert prompt.count("</request>") == 1
    reply = reply_for(run, {"op": "add", "text": "金额要除以 100。", "quote": "单位是分", "scope": "project"})
    reply["runs"][0]["conclusion"] = "Wrote /home/someone/work/out.csv | twice"
    saved = write(tmp_path / "reply.json", "\ufeff" + json.dumps(reply, indent=1).replace("\n", "\r\n"))
    assert wb.json("compile-wiki", "a", "--apply", saved)["added"] == 1
    assert [(x.text, x.project) for x in library.lessons("a")] == [("金额要除以 100。", "project")]
    assert "out.csv" not in read(library.place("a").wiki)  # The run taught a private lesson.
    assert "not a pending run" in wb("compile-wiki", "a", "--apply", saved, code=1).stderr
    row = reply["runs"][0] | {"run": library.archive("a", "x", "y").id}
    library.apply("a", {"runs": [row]})
    assert "| Wrote out.csv &#124; twice |" in read(library.place("a").wiki)


@pytest.mark.parametrize("reply", ["[]", "{}", '{"runs": 1}', '{"runs": [1]}', '{"edits": [{"op": []}]}', "prose"])
def test_a_malformed_reply_is_refused(library, folder, reply):
    library.archive("a", "x", "y")
    with pytest.raises(WorkbenchError, match="rejected"):
        library.apply("a", reply)
    assert not (folder / "wiki.md").exists()


def test_the_prompt_is_bounded_and_holds_the_nearest_lessons(library, folder):
    filler = [f"- Filler lesson number {n} says something of no relevance.\n" for n in range(3000)]
    write(folder / "wiki.md", "".join([*filler[:1500], "- Invoices from Lisbon are in cents.\n", *filler[1500:]]))
    for _ in range(20):
        library.archive("a", "Sum the Lisbon invoices. " + "word " * 50_000, "They were in euros. " * 20_000)
    prompt = library.compile_prompt("a")
    assert len(prompt) < 100_000
    assert "Invoices from Lisbon are in cents." in prompt


def test_headings_follow_the_skills_language(skills, library):
    make_skill(skills, "zh", "汇总果园巡检记录。", "读取输入。")
    learn(library, "zh", "先去重。")
    assert "## 跨次积累" in read(skills / "zh/wiki.md")
    assert "## 执行索引" in read(skills / "zh/wiki.md")


def test_all_goes_on_past_a_failing_skill(wb, skills, library):
    make_skill(skills, "b")
    for skill in "ab":
        library.archive(skill, "x", "- Use UTC.")
    broken = write(skills / "a/wiki.md", "- 甲".encode("gbk"))
    done = wb("compile-wiki", "--all", code=1)
    assert "a/wiki.md: is not UTF-8" in done.stderr
    assert (served(library, "b"), broken.read_bytes()) == (["Use UTC."], "- 甲".encode("gbk"))


def test_one_unreadable_run_does_not_stop_the_others(wb, library, folder):
    write(folder / "raw/2026-01-01/summary.md", "- 甲".encode("gbk"))
    write(folder / "raw/2026-01-02_ok (1) #2/Summary.md", "\ufeff- Use UTC.\r\n")
    assert "2026-01-01/summary.md: is not UTF-8" in wb("compile-wiki", "a").stderr
    assert [x.runs for x in library.lessons("a")] == [["2026-01-02_ok (1) #2"]]
    assert library.entry("a").pending == 0


def test_the_hand_kept_library(wb, tmp_path):
    root = shutil.copytree(DATA / "hand-kept", tmp_path / "kept")
    expected, library = json.loads(read(root / "expected.json")), Library(root)
    for pair, score in expected["scores"].items():
        one, other = pair.split("|")
        assert {n.skill: n.score for n in library.discover(one)}[other] == score
    for one, other in expected["linked"]:
        assert {n.skill: n.basis for n in library.discover(one)}[other] == "linked"
    assert {entry.id: entry.runs for entry in library.list() if entry.runs} == expected["runs"]
    for skill, texts in expected["context_holds"].items():
        assert all(text in library.context(skill).text for text in texts)
    for skill, texts in expected["context_lacks"].items():
        assert not any(text in library.context(skill).text for text in texts)
    assert "cold-store/meta.md: is not UTF-8" in wb("list", "--library", root).stderr

    before = read(root / "orchard-survey/wiki.md")
    wb("--library", root, "compile-wiki", "--all")
    after = read(root / "orchard-survey/wiki.md")
    lines = iter(after.splitlines())
    assert all(line in lines for line in before.splitlines())
    assert [after.count(words) for words in ("雨后两天", "电子秤单位是斤", "套袋果要单独抽样")] == [1, 1, 1]


def test_a_correction_in_a_late_follow_up_overrules_newer_runs(library):
    first = learn(library, "a", "The limit is 10.", date="2026-01-01")
    learn(library, "a", "The limit is 10.", date="2026-01-03")
    library.follow_up("a", first.id, "It is now 20.")
    edit = {"op": "revise", "lesson": lesson_id(library, "a", "10"), "text": "The limit is 20.", "quote": "now 20"}
    library.apply("a", reply_for(first, edit))
    assert served(library, "a") == ["The limit is 20."]


def test_every_follow_up_is_shown_and_one_that_comes_after_the_prompt_stays_pending(library):
    run = library.archive("a", "x", "y")
    for number in range(8):
        library.follow_up("a", run.id, f"Reply {number}.")
    assert library.compile_prompt("a").count("<follow-up>") == 8
    library.follow_up("a", run.id, "One more.")
    assert library.apply("a", reply_for(run)).pending == 1


def test_offline_does_not_undo_a_models_judgement(library, folder):
    run = library.archive("a", "x", "- Revenue rose.\n- Amounts are in cents.")
    library.apply("a", reply_for(run, {"op": "add", "text": "Divide by 100.", "quote": "in cents"}))
    library.follow_up("a", run.id, "Thanks.\n\nLesson: Round last.")
    library.compile_wiki("a", "offline")
    library.compile_wiki("a", "offline", rebuild=True)
    assert sorted(served(library, "a")) == ["Divide by 100.", "Round last."]
    assert "A conclusion" in read(folder / "wiki.md")


@pytest.mark.parametrize("op", ["add", "revise"])
def test_a_model_can_keep_a_lesson_to_the_project_that_it_came_from(library, skills, tmp_path, op):
    run = learn(library, "a", "Acme uses code 77.")
    edit = {"op": op, "lesson": lesson_id(library, "a", "77"), "text": "Acme uses code 77.", "quote": "code 77"}
    library.apply("a", reply_for(run, edit | {"scope": "project"}))
    assert (served(library, "a"), served(Library(skills, cwd=tmp_path), "a")) == (["Acme uses code 77."], [])


def test_one_projects_exception_leaves_the_rule_to_the_others(library, skills, tmp_path):
    learn(library, "a", "Report gross.")
    run = Library(skills, cwd=tmp_path).archive("a", "x", "Here it is net.")
    edit = {"op": "revise", "lesson": lesson_id(library, "a", "gross"), "text": "For B report net.", "quote": "is net"}
    library.apply("a", reply_for(run, edit | {"scope": "project"}))
    assert served(library, "a") == ["Report gross."]


@pytest.mark.parametrize("name", ["withdraw", "Q&A", 'the "big" <one>', "50% #2"])
def test_any_name_of_a_hand_made_run_is_compiled_once(library, folder, name):
    write(folder / f"raw/2026-01-01_{name}/summary.md", "- Use UTC.")
    shown = re.search(r'<run id="([^"]*)"', library.compile_prompt("a"))[1]
    assert library.apply("a", {"runs": [{"run": shown, "topic": "t", "conclusion": "c"}], "edits": []}).pending == 0
    assert library.retract("a", folder.joinpath(f"raw/2026-01-01_{name}").as_posix()).id == f"2026-01-01_{name}"


def test_pages_saved_in_another_letter_case(skills, library, folder):
    make_skill(skills, "b", topics=["t"])
    assert library.context("a").text == ""
    write(folder / "Wiki.md", "- Mine.\n")
    write(folder / "META.md", "topics: [t]")
    learn(library, "a", "New.")
    assert (sorted(served(library, "b")), library.discover("a").related[0].score) == (["Mine.", "New."], 2)
    assert "New." in read(folder / "Wiki.md")
