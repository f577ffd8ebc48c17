"""Blind comparison, in both orders."""

from pathlib import Path

import pytest

from tests.evals.test_bench_support import asked, comparator, make_run, play, read_json, role_of, text_of, write_json
from tests.support import write


@pytest.fixture
def iteration(api):
    api.rules = play()
    folder = Path.cwd() / "sums-workspace" / "iteration-1"
    for number, texts in enumerate([("GOOD 42", "poor"), ("poor", "GOOD"), ("GOOD", "GOOD"), ("GOOD", "poor")], 1):
        write_json(
            folder / f"eval-{number}/eval_metadata.json", {"prompt": f"Task {number}", "assertions": ["Says 42"]}
        )
        for side, text in zip(("with_skill", "old_skill"), texts, strict=True):
            run = folder / f"eval-{number}" / side
            make_run(run, **{"answer.md": f"{text}, saved in {run}/outputs"})
    return folder


def test_a_workspace_is_judged_blind_in_both_orders(wb, api, iteration):
    done = wb("eval", "compare", iteration.parent)

    assert "eval-2: old_skill wins." in done.stdout and "with_skill won 2, old_skill won 1, 1 tied." in done.stdout
    assert done.stdout.startswith("A is with_skill and B is old_skill.\n")
    assert "8 model calls" in done.stderr and len(api.requests) == 8
    assert "with_skill" not in api.sent() and "old_skill" not in api.sent()
    one, other = (m for body in asked(api, "comparator") if (m := role_of(body)[1])["prompt"] == "Task 1")
    assert (one["A"], one["B"]) == (other["B"], other["A"]) and one["A"] != one["B"]
    saved = read_json(iteration / "eval-1/comparison.json")
    assert (saved["winner"], saved["consistent"], saved["sides"]) == ("A", True, {"A": "with_skill", "B": "old_skill"})
    assert [saved["rubric"][side]["overall_score"] for side in "AB"] == [10, 4]
    assert [saved["expectation_results"][side]["pass_rate"] for side in "AB"] == [1, 0]
    assert saved["output_quality"]["A"] == {"score": 10, "strengths": ["It is good."], "weaknesses": []}


@pytest.mark.parametrize("favoured", ["A", "B"])
def test_a_judge_that_favours_a_position_gives_only_ties(library, api, iteration, favoured):
    api.rules = play(comparator=lambda material: comparator(material, favoured))
    result = library.eval_compare(iteration)
    assert (result.wins, result.losses, result.ties) == (0, 0, 4)
    assert not any(found["consistent"] for found in result.comparisons)


def test_two_files_keep_their_names_to_themselves(wb, api):
    api.rules = play()
    files = write(Path("original.md"), "poor"), write(Path("improved.md"), "GOOD 42")
    assert "--task" in wb("eval", "compare", *files, code=2).stderr
    result = wb.json("eval", "compare", *files, "--task", "Add up", "--expect", "Says 42")
    assert (result["winner"], result["expectation_results"]["B"]["passed"]) == ("B", 1)
    assert "improved" not in api.sent()
    assert "no such file" in wb("eval", "compare", files[0], "gone", "--task", "Add up", code=1).stderr


def test_two_runs_bring_their_evals_prompt(wb, api, iteration):
    assert wb.json("eval", "compare", iteration / "eval-2/with_skill", iteration / "eval-2/old_skill")["winner"] == "B"
    assert "Task 2" in api.sent()


def test_a_pair_that_cannot_be_judged_is_no_tie(wb, api, iteration):
    def judge(material):
        second_order = material["prompt"] == "Task 1" and "poor" in text_of(material["A"])
        return {"winner": "A"} if second_order else comparator(material)

    api.rules = play(comparator=judge)
    write_json(iteration / "eval-2/old_skill/error.json", {"stage": "trial", "error": "timed out"})
    result = wb.json("eval", "compare", iteration, code=1)
    assert [result[key] for key in ("wins", "losses", "ties", "errors")] == [1, 0, 1, 2]
    assert not (iteration / "eval-1/comparison.json").exists()
    api.rules = [{"status": 401}]
    assert "401" in wb("eval", "compare", iteration, code=1).stderr
