"""Reading eval sets, and what the grader is shown and may reply."""

import io
import json
import tarfile
import zipfile
from pathlib import Path

import pytest

from tests.evals.test_bench_support import (
    asked,
    grader,
    make_run,
    play,
    read_json,
    role_of,
    text_of,
    tiny_png,
    write_json,
)
from tests.support import ROOT, make_skill, read, write
from workbench.base.errors import WorkbenchError
from workbench.evals.tasks.versions import unpack


@pytest.fixture
def evals(skills):
    return make_skill(skills, "sums") / "evals" / "evals.json"


@pytest.mark.parametrize(
    "text",
    [
        '{"skill_name": "sums", "evals": [{"id": 1, "prompt": "加一下", "expectations": ["Says 42"]}]}',
        '{"evals": [{"id": "1", "prompt": "加一下", "assertions": ["Says 42", " ", "Says 42"], "files": null}]}',
        '[{"prompt": "加一下", "assertions": [{"name": "sum", "text": "Says 42"}]}]',
        '\ufeff{"Evals": [\r\n{"ID": 1.0, "Prompt": " 加一下\\n", "expectations": "Says 42"}]}',
        '[{"prompt": "加一下", "expected_output": "Says 42", "assertions": []}]',
    ],
)
def test_every_form_of_eval_set_reads_alike(library, evals, text):
    write(evals, text)
    assert [(task.id, task.prompt, task.expectations) for task in library.task_evals("sums")] == [
        (1, "加一下", ("Says 42",))
    ]


def test_an_assertion_without_a_sentence_is_kept_whole(library, evals):
    write_json(evals, [{"prompt": "Add", "assertions": [{"name": "sum", "type": "contains", "value": "42"}]}])
    assert library.task_evals("sums")[0].expectations == ('{"name": "sum", "type": "contains", "value": "42"}',)


def test_a_skill_with_nothing_to_grade_has_no_evals(library, evals):
    assert library.task_evals("sums") == []
    write_json(evals, [{"prompt": "Add"}])
    assert library.task_evals("sums") == []


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (None, "no such file"),
        ([], "has no evals"),
        ({"cases": []}, "no list of evals"),
        ([{"prompt": "a"}], "nothing to grade"),
        ([{"expectations": ["a"]}], "eval number 1 has no `prompt`"),
        ([{"query": "a", "should_trigger": True}], "wb eval triggers"),
        ([{"id": 2, "prompt": "a"}, {"prompt": "b"}], "several evals with the id 2"),
        ([{"prompt": "a", "files": ["gone.csv"]}], "'gone.csv', which is not in"),
        ([{"prompt": "a", "files": ["../private.txt"]}], "outside the skill"),
        ([{"prompt": "a", "files": ["link.txt"]}], "outside the skill"),
        ([{"prompt": "a", "files": [".claude/settings.json"]}], "configure the agent"),
        ([{"prompt": "a", "files": ["evals"]}], "holds the evals"),
    ],
)
def test_a_bad_eval_set_is_refused_before_anything_runs(library, skills, evals, document, message):
    (skills / "sums" / "link.txt").symlink_to(write(skills / "private.txt", "private"))
    write(skills / "sums" / ".claude" / "settings.json", "{}")
    if document is not None:
        write_json(evals, document)
    with pytest.raises(WorkbenchError, match=message):
        library.eval_bench("sums")
    assert not (skills / "sums-workspace").exists()


@pytest.fixture
def run(home):
    task = Path.cwd() / "iteration-1" / "sums"
    write_json(task / "eval_metadata.json", {"prompt": "Add up", "assertions": ["It says 42", "It says 43"]})
    make_run(task / "without_skill", "nn")
    make_run(task / "with_skill" / "run-2", "yn")
    return make_run(task / "with_skill" / "run-1", **{"answer.md": "42"})


def graded(library, run):
    return library.eval_aggregate(run.parents[2], grade=True, analyze=False)


def test_the_grader_gets_its_role_file_and_every_readable_output_but_not_the_side(library, api, run, home):
    from openpyxl import Workbook

    book = Workbook()
    book.active.append(["合计", 0.1 + 0.2, "=B1*2"])
    book.save(run / "outputs" / "book.xlsx")
    with zipfile.ZipFile(run / "outputs" / "letter.docx", "w") as letter:
        letter.writestr("word/document.xml", "<w:p><w:t>Tom &amp;</w:t><w:t> Ann</w:t></w:p><w:p><w:t>Hi</w:t></w:p>")
    files = {"chart.png": tiny_png(), "bad.xlsx": "no zip", "long.txt": "x " * 500_000, "env": "password: hunter2xyz"}
    make_run(run, **files)
    (run / "outputs" / "link.txt").symlink_to(write(home / "private.txt", "private words"))
    api.rules = play()

    graded(library, run)

    (request,) = asked(api, "grader")
    shown = {entry["name"]: entry.get("text") for entry in role_of(request)[1]["outputs"]}
    assert request["system"].partition("\n\nReply with one JSON object, and")[0] == read(
        ROOT / "skill-creator/agents/grader.md"
    )
    assert (shown["book.xlsx"], shown["letter.docx"]) == ("Sheet: Sheet\n合计\t0.3\t=B1*2", "Tom & Ann\nHi")
    assert shown["chart.png"] is shown["bad.xlsx"] is None
    assert "shortened" in shown["long.txt"] and len(text_of(request)) < 140_000
    assert not any(word in text_of(request) for word in ("with_skill", "private words", "hunter2xyz"))


def test_verdicts_in_another_order_go_to_the_right_expectation(library, api, run):
    api.rules = play(grader=lambda material: {"expectations": grader(material)["expectations"][::-1]})
    graded(library, run)
    saved = read_json(run / "grading.json")
    assert [(item["text"], item["passed"]) for item in saved["expectations"]] == [
        ("It says 42", True),
        ("It says 43", False),
    ]
    assert saved["summary"] == {"passed": 1, "failed": 1, "total": 2, "pass_rate": 0.5}


GOOD = {"text": "It says 42", "passed": True, "evidence": "42"}


@pytest.mark.parametrize(
    "reply",
    [
        {"status": 401},
        {"expectations": [GOOD]},
        {"expectations": [GOOD, GOOD]},
        {"expectations": [GOOD, {"text": "It says 43", "passed": True, "evidence": ""}]},
        {"expectations": [GOOD, {"text": "It says 43", "passed": "false", "evidence": "42"}]},
        {"expectations": [GOOD, {"text": "It says 43", "evidence": "42"}]},
    ],
)
def test_a_grader_that_fails_is_a_third_outcome_and_can_be_tried_again(library, api, run, reply):
    api.rules = play(grader=lambda _: reply)
    result = graded(library, run)
    assert (result.errors, result.gain, read_json(run / "error.json")["stage"]) == (1, 0.5, "grading")
    api.rules = play()
    assert graded(library, run).errors == 0
    assert not (run / "error.json").exists()


def test_an_analyst_that_fails_costs_only_its_notes(wb, api, run):
    api.rules = play(analyzer=lambda _: {"status": 400})
    done = wb("eval", "bench", "--aggregate", run.parents[2], "--grade", "--json")
    assert "The analyst wrote no notes" in done.stderr
    assert json.loads(done.stdout)["run_summary"]["delta"]["pass_rate"] == "+0.50"


def examples(page):
    return [json.loads(block.partition("```")[0]) for block in read(ROOT / "skill-creator" / page).split("```json")[1:]]


def test_the_examples_in_the_role_files_are_replies_that_wb_accepts(library, api, run):
    (grading,), (notes,), (judgement,) = (
        examples(f"agents/{role}.md") for role in ("grader", "analyzer", "comparator")
    )
    write_json(run.parents[1] / "eval_metadata.json", {"prompt": "Add up", "assertions": ["It is right"]})
    api.rules = play(grader=lambda _: grading, analyzer=lambda _: notes, comparator=lambda _: judgement)
    result = library.eval_aggregate(run.parents[2], grade=True)
    assert (result.errors, result.document["notes"]) == (0, notes["notes"])
    assert result.document["runs"][0]["notes"] == [grading["eval_feedback"]["suggestions"][0]["reason"]]
    assert library.eval_compare(run.parents[2]).errors == 0


def test_the_examples_in_the_schemas_make_a_workspace(library, skills, evals):
    tasks, metadata, grading, timing, error, notes, feedback, _ = examples("references/schemas.md")
    write(evals.with_name("files") / "orders.csv", "West,390\n")
    write_json(evals, tasks)
    assert [(task.name, len(task.files)) for task in library.task_evals("sums")] == [("regional-summary", 1)]
    files = {"eval-1/eval_metadata": metadata, "notes": notes, "feedback": feedback}
    for side in ("with_skill", "without_skill"):
        files |= {f"eval-1/{side}/run-1/grading": grading, f"eval-1/{side}/run-1/timing": timing}
    for name, document in (files | {"eval-1/with_skill/run-2/error": error}).items():
        write_json(Path("iteration-1", f"{name}.json"), document)
    result = library.eval_aggregate(".")
    assert (result.gain, result.errors, result.document["notes"]) == (0, 1, notes["notes"])
    assert library.eval_view(".").feedback.read() == ({"eval-1-with_skill-run-1": "The chart needs labels."}, True)
    described, document = read(ROOT / "skill-creator/references/schemas.md"), result.document
    written = [*document, *document["metadata"], *document["runs"][0], *document["runs"][0]["result"]]
    assert [name for name in written if f"`{name}" not in described] == []


def tar(*members):
    """Each is a name and what it links to; with no link, an executable file."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, link in members:
            member = tarfile.TarInfo(name)
            member.type, member.linkname, member.mode = tarfile.SYMTYPE if link else tarfile.REGTYPE, link, 0o4777
            archive.addfile(member)
    return tarfile.open(fileobj=io.BytesIO(buffer.getvalue()))


def test_an_old_version_keeps_its_scripts_and_inner_links(tmp_path):
    unpack(tar(("run", "scripts/run.sh"), ("scripts/run.sh", "")), tmp_path / "old")
    assert (tmp_path / "old" / "run").stat().st_mode & 0o7777 == 0o755


@pytest.mark.parametrize("members", [[("../out", "")], [("up", "..")], [("up", ".."), ("up/out", "")]])
def test_an_old_version_cannot_reach_out_of_its_folder(tmp_path, members):
    with pytest.raises(tarfile.TarError, match="out"):
        unpack(tar(*members), tmp_path / "old")
    assert not (tmp_path / "out").exists()
