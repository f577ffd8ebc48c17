"""`wb eval optimize`: searching for a description that triggers better."""

from pathlib import Path
from typing import Annotated

from workbench.base.errors import WorkbenchError
from workbench.base.text import count
from workbench.cli.eval_options import EvalSet, Named, Runs, SkillPath, Threshold, Timeout, TrialModel, Turns, Workers
from workbench.cli.output import call_approver, emit, progress_bar, say, table
from workbench.cli.spec import BackendOption, Json, Option, Yes
from workbench.evals.subject import skill_on_trial
from workbench.evals.triggers import report as wording
from workbench.evals.triggers.optimize import apply_winner, optimize, require_editable, work_folder
from workbench.evals.triggers.probe import Method, set_up
from workbench.evals.triggers.search import Optimized, SearchBudget
from workbench.library import Library
from workbench.models import choose_model

_METHOD, _BUDGET = Method(), SearchBudget()


def eval_optimize_command(
    library: Library,
    skill: Named = None,
    skill_path: SkillPath = None,
    eval_set: EvalSet = None,
    max_iterations: Annotated[int, Option("Rounds, of which the original is the first.", "N")] = _BUDGET.max_iterations,
    holdout: Annotated[float, Option("The share of cases that only checks the winner.", "SHARE")] = _BUDGET.holdout,
    seed: Annotated[int, Option("Decides which cases are held out.", "N")] = _BUDGET.seed,
    apply: Annotated[bool, Option("Put the winner in SKILL.md, unless it does worse on the holdout.")] = False,
    report: Annotated[Path | None, Option("Where to write the HTML report. By default, in WB_HOME.", "FILE")] = None,
    fresh: Annotated[bool, Option("Start again, instead of going on from the last run.")] = False,
    runs_per_query: Runs = _METHOD.runs_per_query,
    num_workers: Workers = _METHOD.num_workers,
    trigger_threshold: Threshold = _METHOD.threshold,
    timeout: Timeout = _METHOD.timeout,
    max_turns: Turns = _METHOD.max_turns,
    model: TrialModel = None,
    backend: BackendOption = None,
    rewriter_model: Annotated[str | None, Option("The model that rewrites, instead of the setting.", "NAME")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Rewrite a skill's description until it triggers better, and check the winner on held-out cases.

    Examples:
    wb eval optimize weekly-report
    wb eval optimize weekly-report --apply
    """
    place = skill_on_trial(library.index, skill, skill_path)
    if apply:
        require_editable(place)
    method = Method(runs_per_query, num_workers, trigger_threshold, timeout, max_turns, model)
    probe, cases = set_up(library.index, place, eval_set, method, bool(library.named))
    if not (rewriter := choose_model(library.settings, backend, rewriter_model)):
        raise WorkbenchError("rewriting needs a model; log in to `claude`, or set ANTHROPIC_API_KEY")
    budget, folder = SearchBudget(max_iterations, holdout, seed), work_folder(library.settings, probe.lineup)
    with progress_bar("Trials") as progress:
        result = optimize(probe, cases, budget, rewriter, folder, fresh, library.remark, progress, call_approver(yes))
    path = library.cwd / report if report else folder / "report.html"
    result = result._replace(report=path)
    wording.write_report(result, path)
    if apply:
        result = apply_winner(result, place.path, library.settings.max_skill_bytes)
    (emit if as_json else _print_optimized)(result)
    if apply and result.holdout_check == "worse":
        raise WorkbenchError(
            "SKILL.md is unchanged, because the winner did worse on the holdout; add cases and try again"
        )


def _print_optimized(result: Optimized) -> None:
    rows = [
        (e["iteration"], wording.train_score(e), wording.holdout_score(e), e["description"]) for e in result.history
    ]
    table(("Round", "Training", "Holdout", "Description"), rows)
    say(f"\n{wording.conclusion(result)}")
    if result.holdout_check not in ("unchanged", "worse"):
        say(f"\n{result.best_description}\n")
        say(
            "It is now in SKILL.md."
            if result.applied
            else "The same command with --apply puts it in SKILL.md, at no cost."
        )
    failed = f" ({result.errors} failed and were repeated)" if result.errors else ""
    say(f"{count(result.trials, 'trial')}{failed}, {count(result.rewrites, 'rewrite')}. Report: {result.report}")
