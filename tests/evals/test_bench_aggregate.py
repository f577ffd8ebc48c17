"""Adding up a workspace that an agent filled in. Every expected figure is worked out by hand or with fractions."""

import random
import shutil
from fractions import Fraction
from pathlib import Path
from statistics import mean

import pytest

from tests.evals.test_bench_support import (
    asked,
    make_iteration,
    make_run,
    play,
    read_json,
    write_json,
)
from tests.support import make_skill, read, write
from workbench.base.errors import WorkbenchError


@pytest.fixture
def iteration(home):
    return Path.cwd() / "report-workspace" / "iteration-1"


def test_the_figures_and_the_written_form(wb, iteration):
    make_iteration(iteration, ("yyyy yyyn", "yynn ynnn"), ("yy yy", "yn yn"), ("yyyy yyyy", "yyyy yynn"))
    for number, run in enumerate(sorted(iteration.glob("*/with_skill/run-*"))):
        make_run(run, seconds=10 + number, tokens=1000)
    for run in iteration.glob("*/without_skill/run-*"):
        make_run(run, seconds=20, tokens=400)

    printed = wb.json("eval", "bench", "--aggregate", iteration.parent)

    saved = read_json(iteration / "benchmark.json")
    assert printed == saved | {"path": str(iteration)}
    summary = saved["run_summary"]
    assert summary["with_skill"]["pass_rate"] == {"mean": 0.958333, "stddev": 0.102062, "min": 0.75, "max": 1, "n": 6}
    assert summary["without_skill"]["pass_rate"]["mean"] == 0.541667
    assert summary["with_skill"]["time_seconds"]["stddev"] == 1.870829
    assert summary["delta"] == {"pass_rate": "+0.42", "time_seconds": "-7.5", "tokens": "+600"}
    # The differences are 1/2, 1/2 and 1/4: a mean of 5/12, a standard error of 1/12, and t(2) = 4.302653.
    assert saved["paired"]["pass_rate"]["interval"] == pytest.approx([0.697347 / 12, 9.302653 / 12], abs=1e-6)
    assert (saved["verdict"], saved["complete"], saved["errors"]) == ("better", True, 0)
    metadata = saved["metadata"]
    assert (metadata["skill_name"], metadata["evals_run"], metadata["runs_per_configuration"]) == (
        "report",
        [1, 2, 3],
        2,
    )
    second = saved["runs"][1]
    assert [second[key] for key in ("eval_id", "eval_name", "configuration", "run_number")] == [
        1,
        "eval-1",
        "with_skill",
        2,
    ]
    counts = {"pass_rate": 0.75, "passed": 3, "failed": 1, "total": 4}
    assert second["result"] == counts | {"time_seconds": 11, "tokens": 1000, "tool_calls": None, "errors": None}
    assert "| Pass rate | 95.8% ± 10.2% | 54.2% ± 24.6% | +41.7% (+5.8% to +77.5%) |" in read(
        iteration / "benchmark.md"
    )
    assert (
        "with_skill is better than without_skill, by 41.7 points"
        in wb("eval", "bench", "--aggregate", iteration).stdout
    )


@pytest.mark.parametrize(
    "sides",
    [
        ("with_skill", "old_skill"),
        ("with_skill", "without_skill"),
        ("new_skill", "old_skill"),
        ("With-Skill", "Baseline"),
        ("with_skill", "a-first"),
        ("z-last", "without_skill"),
    ],
)
def test_folder_names_never_turn_the_sign(library, iteration, sides):
    assert library.eval_aggregate(make_iteration(iteration, ("yy", "yn"), sides=sides)).gain == 0.5


@pytest.mark.parametrize("name", ["report", "report-workspace", "report-workspace/iteration-1"])
def test_a_skills_own_workspace_is_found_by_name(library, skills, name):
    make_skill(skills, "report")
    make_iteration(skills / "report-workspace/iteration-1", ("yy", "yn"))
    assert library.eval_aggregate(name).gain == 0.5


def test_sides_that_names_do_not_tell_must_be_named(wb, iteration):
    make_iteration(iteration, ("yy", "yn"), sides=("v2", "v10"))
    assert "--candidate and --baseline" in wb("eval", "bench", "--aggregate", iteration, code=1).stderr
    assert "only v2, v10" in wb("eval", "bench", "--aggregate", iteration, "--baseline", "v3", code=1).stderr
    for option, delta in (("--baseline=v10", "+0.50"), ("--candidate=v10", "-0.50"), ("--yes", "-0.50")):
        assert wb.json("eval", "bench", "--aggregate", iteration, option)["run_summary"]["delta"]["pass_rate"] == delta


def test_of_two_baselines_one_must_be_named(library, iteration):
    make_iteration(iteration, ("yy", "yn", "nn"), sides=("with_skill", "old_skill", "without_skill"))
    with pytest.raises(WorkbenchError, match="name two"):
        library.eval_aggregate(iteration)
    assert [library.eval_aggregate(iteration, name).gain for name in ("old_skill", "without_skill")] == [0.5, 1]


def test_failed_trials_on_a_hard_eval_do_not_flatter_the_candidate(library, iteration):
    result = library.eval_aggregate(make_iteration(iteration, ("yyyn yyyn", "yyyy yyyy"), ("! !", "nnnn nnnn")))
    summary = result.document["run_summary"]
    assert summary["with_skill"]["pass_rate"]["mean"] > summary["without_skill"]["pass_rate"]["mean"]
    assert (result.gain, result.regression, result.complete, result.errors) == (-0.25, True, False, 2)
    assert summary["delta"]["pass_rate"] == "-0.25"
    assert [run["result"]["pass_rate"] for run in result.document["runs"] if run["status"] == "error"] == [None, None]
    assert "eval-2 was graded on one side only" in " ".join(result.document["observations"])


def test_what_could_not_be_judged_is_left_out_and_makes_the_result_incomplete(library, iteration):
    result = library.eval_aggregate(make_iteration(iteration, ("y??", "yyn")))
    assert (result.gain, result.complete) == (0.333333, False)
    assert "Not every eval was judged alike" in read(iteration / "benchmark.md")


def test_the_gain_is_exact_for_any_workspace(library, iteration):
    chance = random.Random(7)
    for number in range(25):
        evals = []
        for size in chance.choices(range(1, 8), k=chance.randint(1, 4)):
            sides = [["".join(chance.choices("yn", k=size)) for _ in range(chance.randint(1, 3))] for _ in "ab"]
            evals.append([" ".join(runs + ["!"] * chance.randint(0, 1)) for runs in sides])
        rates = [[mean(Fraction(r.count("y"), len(r)) for r in side.split() if r != "!") for side in e] for e in evals]
        exact = mean(ours - theirs for ours, theirs in rates)
        result = library.eval_aggregate(make_iteration(iteration / str(number), *evals))
        assert (result.gain, result.regression) == (pytest.approx(float(exact), abs=1e-6), exact < 0)


def test_a_tie_is_no_regression_whatever_the_rounding(library, iteration):
    evals = [("y" * a + "n" * (10 - a), "y" * b + "n" * (10 - b)) for a, b in ((3, 0), (0, 1), (0, 2))]
    result = library.eval_aggregate(make_iteration(iteration, *evals))
    assert (result.regression, result.document["run_summary"]["delta"]["pass_rate"]) == (False, "+0.00")


@pytest.mark.parametrize(
    ("evals", "verdict"),
    [
        ([("y", "n")], "unclear"),
        ([("y", "n")] * 2, "unclear"),
        ([("n", "y")] * 3, "worse"),
        ([("y", "y")] * 3, "unclear"),
    ],
)
def test_a_verdict_takes_three_evals(library, iteration, evals, verdict):
    result = library.eval_aggregate(make_iteration(iteration, *evals))
    assert (result.verdict, result.interval is None) == (verdict, len(evals) == 1)


@pytest.mark.parametrize(
    ("evals", "message"),
    [
        ([("", "")], "holds no runs"),
        ([("!", "!")], "2 of 2 runs failed: timed out"),
        ([("y", "!"), ("!", "y")], "no eval was graded on both sides"),
        ([("", "y")], "baseline without_skill alone"),
    ],
)
def test_nothing_to_add_up_is_an_error(wb, iteration, evals, message):
    assert message in wb("eval", "bench", "--aggregate", make_iteration(iteration, *evals), code=1).stderr
    assert not (iteration / "benchmark.json").exists()


def test_the_newest_iteration_is_taken_by_number_even_if_it_is_empty(library, iteration):
    for number, verdicts in ((2, "n"), (10, "y")):
        make_iteration(iteration.with_name(f"iteration-{number}"), (verdicts, "n"))
    assert library.eval_aggregate(iteration.parent).gain == 1
    iteration.with_name("iteration-11").mkdir()
    with pytest.raises(WorkbenchError, match="iteration-11: holds no runs"):
        library.eval_aggregate(iteration.parent)


@pytest.mark.parametrize(
    "layout",
    [
        "iteration-1/月报-总结/{}",
        "iteration-1/baseline/{}",
        "iteration-1/runs/eval-0/{}/run-1",
        "benchmarks/2027-01-02T10/eval-a/{}/run-1",
    ],
)
def test_every_layout_is_read(library, iteration, layout):
    workspace = iteration.parent
    write(workspace / "skill-snapshot" / "SKILL.md", "old")
    make_run(workspace / layout.format("with_skill"), "yy")
    make_run(workspace / layout.format("old_skill"), "yn")
    result = library.eval_aggregate(workspace)
    assert (result.gain, len(result.document["runs"]), result.document["metadata"]["skill_name"]) == (0.5, 2, "report")


@pytest.mark.parametrize(
    "grading",
    [
        '{"assertion_results": [{"text": "a", "passed": true}, {"text": "b", "passed": false}]}',
        '{"expectations": [{"passed": true}, {"passed": false}], "summary": {"passed": 2, "total": 2, "pass_rate": 1}}',
        '\ufeff{"Expectations": [\r\n{"Text": "a", "Passed": "PASS"}, {"text": "b", "passed": "false"}]}',
        '[{"name": "a", "met": true}, {"name": "b", "met": false, "details": "no"}]',
        '{"summary": {"passed": 1, "failed": 1, "pass_rate": 0.9}}',
    ],
)
def test_every_form_of_grading_is_counted_afresh(library, iteration, grading):
    make_iteration(iteration, ("y", "n"))
    write(iteration / "eval-1/with_skill/run-1/grading.json", grading)
    assert library.eval_aggregate(iteration).gain == 0.5


@pytest.mark.parametrize("grading", ["{", "{}", '{"expectations": [{"text": "a"}]}', '[{"passed": "partly"}]', b"\xff"])
def test_a_grading_that_cannot_be_read_is_an_error_not_a_fail(library, iteration, grading):
    make_iteration(iteration, ("y y", "n"))
    path = write(iteration / "eval-1/with_skill/run-2/grading.json", grading)
    result = library.eval_aggregate(iteration)
    assert (result.gain, result.errors) == (1, 1)
    assert str(path) in result.document["observations"][0]


def test_tokens_are_tokens_and_what_is_missing_is_not_zero(library, iteration):
    run = make_iteration(iteration, ("y y", "n")) / "eval-1/with_skill/run-1"
    extras = {"timing": {"total_duration_seconds": 99}, "execution_metrics": {"output_chars": 12450}}
    write_json(run / "grading.json", read_json(run / "grading.json") | extras)
    write_json(run / "timing.json", {"total_tokens": 840, "duration_ms": 2500})
    summary = library.eval_aggregate(iteration).document["run_summary"]
    assert [summary["with_skill"][metric]["mean"] for metric in ("tokens", "time_seconds")] == [840, 2.5]
    assert summary["without_skill"]["tokens"]["mean"] is summary["delta"]["tokens"] is None


def test_a_timing_that_cannot_be_read_costs_only_the_timing(library, iteration):
    run = make_iteration(iteration, ("y", "n")) / "eval-1/with_skill/run-1"
    write_json(run / "timing.json", {"total_tokens": "84k"})
    result = library.eval_aggregate(iteration)
    assert (result.gain, result.errors, result.document["runs"][0]["result"]["tokens"]) == (1, 0, None)
    assert "timing.json: `total_tokens` cannot be '84k'" in result.document["observations"][0]


def test_one_side_alone_has_no_gain(wb, iteration):
    shutil.rmtree(make_iteration(iteration, ("yn", "n")) / "eval-1/without_skill")
    assert "Only with_skill was run" in wb("eval", "bench", "--aggregate", iteration).stdout


def test_notes_survive_and_stay_text(library, iteration):
    write_json(make_iteration(iteration, ("y", "n")) / "benchmark.json", {"notes": ["<b>Bold</b> | [x](y)"]})
    for _ in range(2):
        assert library.eval_aggregate(iteration).document["notes"] == ["<b>Bold</b> | [x](y)"]
    assert r"- \<b\>Bold\</b\> \| \[x\](y)" in read(iteration / "benchmark.md")
    write_json(iteration / "notes.json", ["Newer."])
    assert library.eval_aggregate(iteration).document["notes"] == ["Newer."]


def test_observations_name_each_pattern_in_the_prompts_language(library, iteration):
    found = library.eval_aggregate(make_iteration(iteration, ("nnyy nnny", "ynny ynny"))).document["observations"]
    assert [line.split("” ")[1][:12] for line in found] == [
        "passes less ",
        "never passes",
        "passes in on",
        "always passe",
    ]
    write_json(iteration / "eval-1/eval_metadata.json", {"prompt": "写一份周报"})
    assert "双方都从未通过" in library.eval_aggregate(iteration).document["observations"][1]


def test_grading_fills_in_only_what_is_missing(wb, api, iteration):
    write_json(iteration / "sums/eval_metadata.json", {"prompt": "Add up", "assertions": [{"text": "It says 42"}]})
    make_run(iteration / "sums/with_skill/run-1", **{"a.txt": "42"})
    make_run(iteration / "sums/without_skill/run-1", **{"a.txt": "41"})
    assert "--grade" in wb("eval", "bench", "--aggregate", iteration, code=1).stderr
    make_run(iteration / "sums/without_skill/run-2", "y")
    api.rules = play()

    done = wb("eval", "bench", "--aggregate", iteration, "--grade")

    saved = read_json(iteration / "benchmark.json")
    assert (saved["paired"]["pass_rate"]["mean"], saved["notes"], len(asked(api, "grader"))) == (0.5, ["A note."], 2)
    assert "3 model calls" in done.stderr


def test_an_interval_of_no_width_is_not_passed_off_as_certain(wb):
    iteration = make_iteration(Path("alike"), *[("yy", "yn")] * 3)
    printed = wb("eval", "bench", "--aggregate", iteration).stdout
    for text in (printed, read(iteration / "benchmark.md")):
        assert "is better" in text and "does not make it certain" in text
