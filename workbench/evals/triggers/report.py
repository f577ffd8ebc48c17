"""An optimisation in words, and as one HTML file that has no script and loads nothing."""

from pathlib import Path
from typing import Any

from workbench.base.files import write_atomic
from workbench.base.templates import render
from workbench.evals.statistics import wilson
from workbench.evals.triggers.search import Optimized

_CONCLUSIONS = {
    "unchanged": "The original description stays: nothing did better in training.",
    "better": "Round {round} won in training, and beat the original on the holdout: {after} against {before}.",
    "same": "Round {round} won in training, but only tied with the original on the holdout, at {after}.",
    "worse": "Round {round} won in training, but did worse than the original on the holdout: {after} against {before}.",
    "unchecked": "Round {round} won in training. There was no holdout, so nothing shows that the gain will carry over.",
}


def conclusion(result: Optimized) -> str:
    facts = {"round": result.best_iteration, "before": result.original_test_score, "after": result.best_test_score}
    return _CONCLUSIONS[result.holdout_check].format(**facts)


def train_score(entry: dict[str, Any]) -> str:
    """A round that was dropped early has only an upper bound."""
    return f"{'' if entry['settled'] else '≤ '}{entry['train_at_most']}/{entry['train_total']}"


def holdout_score(entry: dict[str, Any]) -> str:
    return "–" if entry["test_total"] is None else f"{entry['test_passed']}/{entry['test_total']}"


def write_report(result: Optimized, path: Path) -> None:
    words = {"conclusion": conclusion(result), "train_score": train_score, "holdout_score": holdout_score}
    write_atomic(path, render(__file__, "report.html.j2", result=result, wilson=wilson, **words), durable=False)
