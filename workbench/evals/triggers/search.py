"""The search for a better description: rounds on a training set, then one check of the winner on the holdout."""

import random
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple

from workbench.base.errors import UsageError
from workbench.base.text import fold
from workbench.evals.triggers.eval_set import Case
from workbench.evals.triggers.journal import SearchJournal
from workbench.evals.triggers.race import Race
from workbench.evals.triggers.scores import Result, summarise

HoldoutCheck = Literal["unchanged", "better", "same", "worse", "unchecked"]
# Given each description's training results and the best of those descriptions, it proposes another.
Rewriter = Callable[[Mapping[str, Sequence[Result]], str], str]


class SearchBudget(NamedTuple):
    """The original description is the first of the `max_iterations` rounds. `holdout` is a share of the cases."""

    max_iterations: int = 5
    holdout: float = 0.4
    seed: int = 42

    def check(self) -> None:
        if self.max_iterations < 1:
            raise UsageError("--max-iterations must be at least 1")
        if not 0 <= self.holdout < 1:
            raise UsageError("--holdout must be at least 0 and below 1")


class CaseSplit(NamedTuple):
    train: list[Case]
    test: list[Case]


class Optimized(NamedTuple):
    """Scores read like `7/8`, and test scores are None without a holdout.

    `holdout_check` is how the winner did on the holdout beside the original: `unchanged` if the original won, and
    `unchecked` without a holdout. `trials`, `errors` and `rewrites` count this call's work, not what it resumed from.
    """

    skill_name: str
    exit_reason: str
    original_description: str
    best_description: str
    final_description: str
    best_iteration: int
    best_score: str
    best_train_score: str
    best_test_score: str | None
    original_train_score: str
    original_test_score: str | None
    holdout_check: HoldoutCheck
    iterations_run: int
    holdout: float
    seed: int
    train_size: int
    test_size: int
    history: list[dict[str, Any]]
    trials: int
    errors: int
    rewrites: int
    report: Path | None = None
    applied: bool = False


def split(cases: Sequence[Case], budget: SearchBudget) -> CaseSplit:
    """By label, and whatever the order in the file. A label always keeps a case for training.

    A query that is there twice is used once, or the rewriter could be shown a query of the holdout.
    """
    unique = {fold(case.query): case for case in sorted(cases, key=lambda case: case.private)}
    held: set[str] = set()
    for label in (True, False):
        keys = sorted(key for key, case in unique.items() if case.should_trigger == label)
        size = min(max(round(len(keys) * budget.holdout), 1), len(keys) - 1) if keys and budget.holdout else 0
        held.update(random.Random(budget.seed).sample(keys, size))
    return CaseSplit(*([case for key, case in unique.items() if (key in held) == side] for side in (False, True)))


def search(
    name: str,
    original: str,
    cases: CaseSplit,
    budget: SearchBudget,
    race: Race,
    journal: SearchJournal,
    rewriter: Rewriter,
) -> Optimized:
    tried, rewrites = [original, *journal.rewrites][: budget.max_iterations], 0
    race.leader([original], cases.train, settle=True)
    while len(tried) < budget.max_iterations and (best := _imperfect_leader(race, tried, cases.train)) is not None:
        tried.append(rewriter({description: race.results(description, cases.train) for description in tried}, best))
        journal.add_rewrite(tried[-1])
        rewrites += 1
    best = race.leader(tried, cases.train, settle=True)
    for description in (original, best):
        race.leader([description], cases.test, settle=True)

    history = [_round(race, n, text, cases, text in (original, best)) for n, text in enumerate(tried, 1)]
    first, won = history[0], history[tried.index(best)]
    return Optimized(
        skill_name=name,
        exit_reason="max_iterations" if won["train_failed"] else "all_passed",
        original_description=original,
        best_description=best,
        final_description=tried[-1],
        best_iteration=won["iteration"],
        best_score=_score(won, "test" if cases.test else "train"),
        best_train_score=_score(won, "train"),
        best_test_score=_score(won, "test") if cases.test else None,
        original_train_score=_score(first, "train"),
        original_test_score=_score(first, "test") if cases.test else None,
        holdout_check="unchanged" if best == original else _check(first["test_passed"], won["test_passed"]),
        iterations_run=len(tried),
        holdout=budget.holdout,
        seed=budget.seed,
        train_size=len(cases.train),
        test_size=len(cases.test),
        history=history,
        trials=race.trials,
        errors=race.errors,
        rewrites=rewrites,
    )


def _imperfect_leader(race: Race, tried: Sequence[str], train: Sequence[Case]) -> str | None:
    """The description to improve on. One that looks perfect ends the search, so it has to prove it."""
    for settle in (False, True):
        best = race.leader(tried, train, settle)
        if race.ceiling(best, train) < len(train):
            return best
    return None


def _round(race: Race, number: int, description: str, cases: CaseSplit, checked: bool) -> dict[str, Any]:
    """One entry of the history. `train_at_most` is the best score that further trials could give."""
    train = _counts(race.results(description, cases.train))
    test = _counts(race.results(description, cases.test)) if checked and cases.test else dict.fromkeys(train)
    return {
        "iteration": number,
        "description": description,
        "settled": race.is_settled(description, cases.train),
        "train_at_most": race.ceiling(description, cases.train),
        **train,
        **{f"train_{key}": value for key, value in train.items()},
        **{f"test_{key}": value for key, value in test.items()},
    }


def _counts(results: list[Result]) -> dict[str, Any]:
    summary = summarise(results)
    return {"passed": summary.passed, "failed": summary.failed, "total": summary.total, "results": results}


def _score(entry: dict[str, Any], side: str) -> str:
    return f"{entry[f'{side}_passed']}/{entry[f'{side}_total']}"


def _check(before: int | None, after: int | None) -> HoldoutCheck:
    if before is None or after is None:
        return "unchecked"
    return "better" if after > before else "worse" if after < before else "same"
