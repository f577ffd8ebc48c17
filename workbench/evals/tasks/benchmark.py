"""Adding up an iteration. The gain is always candidate minus baseline, paired by eval.

Runs of one eval resemble each other, so the eval is the unit: each gives one difference, between the means of its
runs on the two sides. An eval that lacks either side gives none, so a failed trial cannot tilt the gain by taking a
hard eval out of one side's mean.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, NamedTuple

from workbench.base.dates import utc_stamp
from workbench.base.errors import WorkbenchError
from workbench.evals.documents import fields, read_json, text_of, texts_of
from workbench.evals.statistics import Interval, paired_interval, spread
from workbench.evals.tasks.observations import observations
from workbench.evals.tasks.workspace import BASELINES, CANDIDATES, Eval, Iteration, TrialResult, configuration_name

Conclusion = Literal["better", "worse", "unclear"]
# Two evals that happen to agree give an interval of no width.
EVALS_FOR_A_VERDICT = 3
METRICS: dict[str, Callable[[TrialResult], float | None]] = {
    "pass_rate": lambda trial: trial.pass_rate,
    "time_seconds": lambda trial: trial.seconds,
    "tokens": lambda trial: trial.tokens,
}
_DELTA_FORMATS = {"pass_rate": ".2f", "time_seconds": ".1f", "tokens": ".0f"}


class Sides(NamedTuple):
    """The names of two configurations. There is no baseline where only one was run."""

    candidate: str
    baseline: str | None


class Benchmark(NamedTuple):
    """One iteration, added up. `path` is its folder, and `document` its benchmark.json.

    `gain` is the candidate's pass rate minus the baseline's, from -1 to 1, and None without a baseline. `interval` is
    its 95% interval, None under two evals. `verdict` is `better` or `worse` only when three evals or more put the
    whole interval on that side of zero. `regression` is stricter: any gain below zero. `complete` says that every eval
    was judged on as many expectations on one side as on the other, and none that has expectations went ungraded.
    `errors` counts the runs whose trial or grader failed.
    """

    path: Path
    candidate: str
    baseline: str | None
    gain: float | None
    interval: Interval | None
    verdict: Conclusion
    regression: bool
    complete: bool
    errors: int
    document: dict[str, Any]


def recorded(iteration: Path) -> dict[str, Any]:
    """What is known of an iteration apart from its runs: bench's own record, over an earlier benchmark.json's."""
    earlier = fields(fields(read_json(iteration / "benchmark.json")).get("metadata"))
    return earlier | fields(read_json(iteration / "setup.json"))


def choose_sides(iteration: Iteration, candidate: str | None = None, baseline: str | None = None) -> Sides:
    """The sides as given, else as recorded, else as their names say. Their order never decides."""
    present, known = iteration.configurations, recorded(iteration.path)
    named = {"candidate": candidate, "baseline": baseline}
    chosen = {role: configuration_name(name) for role, name in named.items() if name}
    if missing := [name for name in chosen.values() if name not in present]:
        raise WorkbenchError(f"{iteration.path}: has no configuration {missing[0]!r}, only {', '.join(present)}")
    if len(set(chosen.values())) < len(chosen):
        raise WorkbenchError("the candidate and the baseline are the same configuration; name two")
    for role, usual in (("candidate", CANDIDATES), ("baseline", BASELINES)):
        free = [name for name in present if name not in chosen.values()]
        likely = [name for name in free if name == known.get(role)] or [name for name in free if name in usual]
        if role not in chosen and len(likely) == 1:
            chosen[role] = likely[0]
    free = [name for name in present if name not in chosen.values()]
    if len(chosen) == 1 and len(free) == 1:
        chosen["baseline" if "candidate" in chosen else "candidate"] = free.pop()
    if len(present) == 1 and present[0] not in BASELINES and not baseline:
        return Sides(present[0], None)
    if len(present) == 1 and not candidate:
        raise WorkbenchError(f"{iteration.path}: has runs of the baseline {present[0]} alone; add the candidate's")
    if "candidate" not in chosen or (free and "baseline" not in chosen):
        raise WorkbenchError(
            f"{iteration.path}: has the configurations {', '.join(present)}; name two with --candidate and --baseline"
        )
    return Sides(chosen["candidate"], chosen.get("baseline"))


def add_up(iteration: Iteration, sides: Sides) -> Benchmark:
    """Raises WorkbenchError if there is nothing to add up, or nothing to compare."""
    paired = {metric: _paired(iteration.evals, sides, metric) for metric in METRICS}
    _require_signal(iteration, sides, paired["pass_rate"])
    gain = paired["pass_rate"]["mean"]
    interval = paired["pass_rate"]["interval"] and Interval(*paired["pass_rate"]["interval"])
    verdict = _verdict(interval, paired["pass_rate"]["evals"])
    complete = all(_is_complete(task, sides) for task in iteration.evals)
    errors = sum(trial.status == "error" for trial in iteration.runs if trial.configuration in sides)
    names = [name for name in dict.fromkeys([*sides, *iteration.configurations]) if name]
    delta = {metric: _signed(paired[metric]["mean"], form) for metric, form in _DELTA_FORMATS.items()}
    document = {
        "metadata": _metadata(iteration, sides),
        "runs": [
            _trial_entry(task, trial) for task in iteration.evals for name in names for trial in task.runs_of(name)
        ],
        "run_summary": {name: _summary(iteration, name) for name in names} | {"delta": delta},
        "paired": paired,
        "verdict": verdict,
        "complete": complete,
        "errors": errors,
        "evals": [_eval_entry(task, sides) for task in iteration.evals],
        "observations": observations(iteration, *sides),
        "notes": _analysts_notes(iteration.path),
    }
    return Benchmark(iteration.path, *sides, gain, interval, verdict, (gain or 0) < 0, complete, errors, document)


def _require_signal(iteration: Iteration, sides: Sides, paired: dict[str, Any]) -> None:
    graded = [trial for trial in iteration.runs if trial.status == "graded" and trial.configuration in sides]
    if graded and (paired["evals"] or not sides.baseline):
        return
    fault = "no eval was graded on both sides" if graded else "no run was graded"
    if failed := Counter(trial.error for trial in iteration.runs if trial.error):
        cause = f"{failed.total()} of {len(iteration.runs)} runs failed: {failed.most_common(1)[0][0]}"
    else:
        cause = "give each run a grading.json with verdicts, or grade them with `wb eval bench --aggregate DIR --grade`"
    raise WorkbenchError(f"{iteration.path}: {fault}; {cause}")


def _is_complete(task: Eval, sides: Sides) -> bool:
    judged = {
        max((trial.grades.total for trial in task.runs_of(side) if trial.grades), default=0) for side in sides if side
    }
    if judged == {0}:
        return not task.expectations and not any(trial.error for trial in task.runs)
    return len(judged) == 1


def _values(trials: Sequence[TrialResult], metric: str) -> list[float]:
    return [value for trial in trials if (value := METRICS[metric](trial)) is not None]


def _mean(task: Eval, side: str | None, metric: str) -> float | None:
    return fmean(values) if (values := _values(task.runs_of(side), metric)) else None


def _difference(task: Eval, sides: Sides, metric: str) -> float | None:
    candidate, baseline = (_mean(task, side, metric) for side in sides)
    return None if candidate is None or baseline is None else candidate - baseline


def _paired(evals: list[Eval], sides: Sides, metric: str) -> dict[str, Any]:
    differences = [found for task in evals if (found := _difference(task, sides, metric)) is not None]
    interval = paired_interval(differences)
    if interval and metric == "pass_rate":
        interval = Interval(max(interval.low, -1), min(interval.high, 1))
    return {
        "mean": _rounded(fmean(differences) if differences else None),
        "interval": interval and [_rounded(end) for end in interval],
        "evals": len(differences),
    }


def _verdict(interval: Interval | None, evals: int) -> Conclusion:
    if interval is None or evals < EVALS_FOR_A_VERDICT or interval.low <= 0 <= interval.high:
        return "unclear"
    return "better" if interval.low > 0 else "worse"


def _rounded(value: float | None) -> float | None:
    """Rounding also makes an exact tie exactly zero, and adding zero takes the sign off that."""
    return None if value is None else round(value, 6) + 0.0


def _signed(value: float | None, form: str) -> str | None:
    return None if value is None else format(value, f"+{form}")


def _summary(iteration: Iteration, configuration: str) -> dict[str, Any]:
    trials = [trial for trial in iteration.runs if trial.configuration == configuration]
    summary: dict[str, Any] = {}
    for metric in METRICS:
        values = _values(trials, metric)
        figures = map(_rounded, spread(values)) if values else [None] * 4
        summary[metric] = dict(zip(("mean", "stddev", "min", "max"), figures, strict=True)) | {"n": len(values)}
    statuses = Counter(trial.status for trial in trials)
    return summary | {"graded": statuses["graded"], "ungraded": statuses["ungraded"], "errors": statuses["error"]}


def _metadata(iteration: Iteration, sides: Sides) -> dict[str, Any]:
    known = recorded(iteration.path) | fields(read_json(iteration.path / "notes.json"))
    if models := sorted({trial.model for trial in iteration.runs} - {""}):
        known["executor_model"] = ", ".join(models)
    described = {name: known.get(name) for name in ("skill_path", "executor_model", "grader_model", "analyzer_model")}
    return {
        "skill_name": skill_name_of(iteration.path),
        **described,
        "timestamp": utc_stamp(),
        "evals_run": [task.id for task in iteration.evals],
        "runs_per_configuration": max(len(task.runs_of(side)) for task in iteration.evals for side in sides),
        **sides._asdict(),
        "baseline_source": known.get("baseline_source") if known.get("baseline") == sides.baseline else None,
    }


def skill_name_of(iteration: Path) -> str:
    workspaces = [folder.name for folder in (iteration, *iteration.parents) if folder.name.endswith("-workspace")]
    named = text_of(recorded(iteration).get("skill_name"))
    return named or (workspaces[0].removesuffix("-workspace") if workspaces else iteration.parent.name)


def _trial_entry(task: Eval, trial: TrialResult) -> dict[str, Any]:
    counts = trial.grades.summary() if trial.grades else dict.fromkeys(("passed", "failed", "total", "pass_rate"))
    costs = {
        "time_seconds": trial.seconds,
        "tokens": trial.tokens,
        "tool_calls": trial.tool_calls,
        "errors": trial.tool_errors,
    }
    return {
        "eval_id": task.id,
        "eval_name": task.name,
        "configuration": trial.configuration,
        "run_number": trial.number,
        "run_id": trial.id,
        "status": trial.status,
        "error": trial.error or None,
        "result": counts | costs,
        "expectations": trial.grades.listed() if trial.grades else [],
        "notes": list(trial.notes),
    }


def _eval_entry(task: Eval, sides: Sides) -> dict[str, Any]:
    rates = {role: _rounded(_mean(task, side, "pass_rate")) for role, side in sides._asdict().items()}
    return {
        "eval_id": task.id,
        "eval_name": task.name,
        **rates,
        "gain": _rounded(_difference(task, sides, "pass_rate")),
    }


def _analysts_notes(iteration: Path) -> list[str]:
    """From notes.json, or else from the benchmark.json that this one replaces."""
    document = read_json(iteration / "notes.json")
    if document is None:
        document = read_json(iteration / "benchmark.json")
    return list(texts_of(document if isinstance(document, list) else fields(document).get("notes")))
