"""An optimisation in words, and as one HTML file that loads nothing."""

from pathlib import Path
from typing import Any

from workbench.base.files import write_atomic
from workbench.evals.statistics import wilson
from workbench.evals.triggers.search import Optimized
from workbench.web.page import Page

PAGE = Page(Path(__file__).parent, "report.html.j2", "words.toml", "page.css")


def conclusion(result: Optimized) -> str:
    return PAGE.english(*_conclusion(result))


def _conclusion(result: Optimized) -> tuple[str, int, str | None, str | None]:
    """The sentence's name, and its values."""
    return f"check {result.holdout_check}", result.best_iteration, result.best_test_score, result.original_test_score


def too_few_to_train_on(labels: list[bool]) -> bool:
    return min(labels.count(True), labels.count(False)) < 3


def train_score(entry: dict[str, Any]) -> str:
    """A round that was dropped early has only an upper bound."""
    return f"{'' if entry['settled'] else '≤ '}{entry['train_at_most']}/{entry['train_total']}"


def holdout_score(entry: dict[str, Any]) -> str:
    return "–" if entry["test_total"] is None else f"{entry['test_passed']}/{entry['test_total']}"


def write_report(result: Optimized, path: Path) -> None:
    helpers = {
        "wilson": wilson,
        "too_few_to_train_on": too_few_to_train_on,
        "train_score": train_score,
        "holdout_score": holdout_score,
    }
    html = PAGE.html(("reportTitle", result.skill_name), result=result, conclusion=_conclusion(result), **helpers)
    write_atomic(path, html, durable=False)
