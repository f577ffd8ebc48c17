"""The iteration before the one under review: which of its evals is which, and how the pass rate has changed since."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from workbench.evals.tasks.workspace import Eval, Iteration, TrialResult


class Earlier(NamedTuple):
    """`runs` are by the folder of today's eval, and `comments` by run id. `fault` says what could not be read."""

    runs: dict[Path, list[TrialResult]]
    comments: dict[str, str]
    fault: str = ""


class RateChange(NamedTuple):
    """The candidate's pass rate then and now, over the `evals` that were graded both times."""

    before: float
    now: float
    change: float
    evals: int


def earlier_runs(iteration: Iteration, previous: Iteration, candidate: str) -> dict[Path, list[TrialResult]]:
    """The previous candidate's runs, by the folder of today's eval. Evals may have been renumbered or reworded."""
    by_prompt = {(old.prompt, key): old for old in previous.evals if old.prompt for key in (old.name, "")}
    prompts = {task.prompt for task in iteration.evals} - {""}
    by_name = {old.name: old for old in previous.evals if old.prompt not in prompts}

    def same_as(task: Eval) -> Eval | None:
        return by_prompt.get((task.prompt, task.name)) or by_prompt.get((task.prompt, "")) or by_name.get(task.name)

    return {task.path: old.runs_of(candidate) for task in iteration.evals if (old := same_as(task))}


def change_of(before: Sequence[TrialResult], now: Sequence[TrialResult]) -> RateChange | None:
    """Of one eval's runs. None unless it was graded both times."""
    old, new = ([run.pass_rate for run in runs if run.pass_rate is not None] for runs in (before, now))
    return _change(fmean(old), fmean(new), 1) if old and new else None


def overall(changes: Sequence[RateChange]) -> RateChange | None:
    if not changes:
        return None
    return _change(fmean(one.before for one in changes), fmean(one.now for one in changes), len(changes))


def _change(before: float, now: float, evals: int) -> RateChange:
    # Rounding makes an exact tie exactly zero.
    return RateChange(before, now, round(now - before, 6), evals)
