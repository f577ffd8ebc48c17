"""One optimisation from start to end: its journal, its cost, the search, the report, and the change to SKILL.md."""

import json
import math
import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path

from workbench.agents.trials import NAME_ONLY
from workbench.base.callbacks import Approve, Progress, get_approval
from workbench.base.errors import WorkbenchError
from workbench.base.files import locked, read_exact, write_atomic
from workbench.base.settings import Settings
from workbench.base.text import count, digest, slug
from workbench.evals.triggers import report
from workbench.evals.triggers.eval_set import Case
from workbench.evals.triggers.journal import SearchJournal
from workbench.evals.triggers.lineup import Lineup
from workbench.evals.triggers.probe import Method, Probe, Probed
from workbench.evals.triggers.prompts import rewrite
from workbench.evals.triggers.race import Race
from workbench.evals.triggers.scores import Result
from workbench.evals.triggers.search import CaseSplit, Optimized, SearchBudget, search, split
from workbench.models import Model
from workbench.skills.header import replace_value
from workbench.skills.locate import Place
from workbench.skills.parse import parse_skill, skill_file


def work_folder(settings: Settings, lineup: Lineup) -> Path:
    """Under wb's home, because the report shows private requests."""
    return settings.folder("optimize", f"{slug(lineup.name)}-{digest(str(lineup.skill.path))}")


def forget_searches(settings: Settings) -> None:
    shutil.rmtree(settings.folder("optimize"))


def optimize(
    probe: Probe,
    cases: Sequence[Case],
    budget: SearchBudget,
    model: Model,
    folder: Path,
    fresh: bool,
    remark: Callable[[str], None],
    progress: Progress | None,
    approve: Approve | None,
) -> Optimized:
    """Goes on from the journal in `folder`, unless it is to start `fresh`."""
    budget.check()
    original, sides = probe.lineup.skill.description, split(cases, budget)
    if repeats := len(cases) - len(sides.train) - len(sides.test):
        remark(f"Leaving out {count(repeats, 'repeated case')}.")
    if report.too_few_to_train_on([case.should_trigger for case in sides.train]):
        remark(report.PAGE.english("fewCases"))
    if probe.lists_name_only():
        raise WorkbenchError(NAME_ONLY)
    most = _expected_trials(sides, budget, probe.method)

    @cache
    def before_spending() -> None:
        get_approval(approve, max(most - journal.size, len(sides.train)) + budget.max_iterations - 1)

    def attempt(query: str, description: str) -> Probed:
        # The original is tried in its own bytes, which the client may read differently from wb.
        return probe.run(query, None if description == original else description)

    def rewriter(attempts: Mapping[str, Sequence[Result]], best: str) -> str:
        before_spending()
        remark(f"Best so far: {race.ceiling(best, sides.train)}/{len(sides.train)} in training. Rewriting.")
        return rewrite(model, probe.lineup, attempts, best, [case.query for case in sides.train if case.private])

    def tick(done: int) -> None:
        before_spending()
        if progress:
            progress(done, max(done, most))

    with locked(folder / "lock", timeout=1):
        trained_on = json.dumps([original, model.name, sorted(case[:2] for case in sides.train)])
        journal = SearchJournal(folder / "journal.json", probe.conditions(), digest(trained_on, 16), resume=not fresh)
        if journal.size:
            remark(f"Going on from {count(journal.size, 'earlier trial')}; --fresh starts again.")
        race = Race(attempt, probe.method, journal, tick)
        return search(probe.lineup.name, original, sides, budget, race, journal, rewriter)


def require_editable(place: Place) -> None:
    if place.plugin or not os.access(place.folder, os.W_OK):
        raise WorkbenchError(f"{place.folder}: is read-only or a plugin's; leave out --apply, or work on a copy")


def apply_winner(result: Optimized, folder: Path, limit: int) -> Optimized:
    """Put the winner in SKILL.md, changing no other byte, unless it is the original or did worse on the holdout."""
    if result.holdout_check in ("unchanged", "worse"):
        return result
    path = skill_file(folder)
    if parse_skill(folder, limit).description != result.original_description:
        raise WorkbenchError(
            f"{path}: its description was edited meanwhile, and stays; the winner is in {result.report}"
        )
    write_atomic(path, replace_value(read_exact(path, limit), "description", result.best_description))
    return result._replace(applied=True)


def _expected_trials(sides: CaseSplit, budget: SearchBudget, method: Method) -> int:
    """Where trials agree: the original and the winner settled on both sides, and the other rounds looked over."""
    needed = math.ceil(method.runs_per_query * method.threshold)
    settling = max(needed, method.runs_per_query - needed + 1)
    in_full = min(budget.max_iterations, 2)
    glance = math.ceil(len(sides.train) * (1 + settling) / 2)
    return in_full * settling * (len(sides.train) + len(sides.test)) + (budget.max_iterations - in_full) * glance
