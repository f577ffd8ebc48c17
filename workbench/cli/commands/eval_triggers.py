"""`wb eval triggers`: measuring which requests start a skill."""

from typing import Annotated

from workbench.agents.trials import NAME_ONLY
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.text import count
from workbench.cli.eval_options import EvalSet, Named, Runs, SkillPath, Threshold, Timeout, TrialModel, Turns, Workers
from workbench.cli.output import call_approver, emit, progress_bar, remark, say, table
from workbench.cli.spec import Json, Option, Yes
from workbench.evals.statistics import Interval
from workbench.evals.subject import skill_on_trial
from workbench.evals.triggers.probe import Method, set_up
from workbench.evals.triggers.scores import Measured, Result, measure
from workbench.library import Library

_METHOD = Method()


def eval_triggers_command(
    library: Library,
    skill: Named = None,
    skill_path: SkillPath = None,
    eval_set: EvalSet = None,
    description: Annotated[str | None, Option("Try this description instead of the skill's own.", "TEXT")] = None,
    runs_per_query: Runs = _METHOD.runs_per_query,
    num_workers: Workers = _METHOD.num_workers,
    trigger_threshold: Threshold = _METHOD.threshold,
    timeout: Timeout = _METHOD.timeout,
    max_turns: Turns = _METHOD.max_turns,
    model: TrialModel = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Measure, through Claude Code, which requests trigger a skill.

    Examples:
    wb eval triggers weekly-report
    wb eval triggers --skill-path drafts/weekly-report --eval-set cases.json --json
    """
    method = Method(runs_per_query, num_workers, trigger_threshold, timeout, max_turns, model)
    if description is not None and not description.strip():
        raise UsageError("--description is empty")
    place = skill_on_trial(library.index, skill, skill_path)
    probe, cases = set_up(library.index, place, eval_set, method, bool(library.named))
    with progress_bar("Trials") as progress:
        measured = measure(probe, cases, description, progress, call_approver(yes))
    if as_json:
        emit(measured)
    elif measured.has_signal:
        _print_measured(measured)
    for message, times in measured.error_messages.items():
        remark(f"{count(times, 'trial')} failed, counting as neither trigger nor miss: {message}")
    if measured.name_only:
        remark(f"{NAME_ONLY}.")
    if not measured.has_signal:
        raise WorkbenchError("every trial failed, so nothing was measured")


def _print_measured(measured: Measured) -> None:
    summary = measured.summary
    table(("Result", "Expected", "Triggered", "Fired instead", "Query"), [_row(result) for result in measured.results])
    unmeasured = f", {summary.unmeasured} not measured" if summary.unmeasured else ""
    rivals = count(measured.rivals, "other skill")
    say(f"\n{measured.skill_name}, among {rivals}: {summary.passed} passed, {summary.failed} failed{unmeasured}.")
    say(f"Precision: {_rate(summary.precision, summary.precision_interval)}")
    say(f"Recall:    {_rate(summary.recall, summary.recall_interval)}")


def _row(result: Result) -> tuple[str, ...]:
    errors = f" +{count(result['errors'], 'error')}" if result["errors"] else ""
    return (
        {True: "pass", False: "FAIL", None: "ERROR"}[result["pass"]],
        "yes" if result["should_trigger"] else "no",
        f"{result['triggers']}/{result['runs']}{errors}",
        ", ".join(f"{name} ×{times}" for name, times in result["fired_instead"].items()),
        result["query"],
    )


def _rate(rate: float | None, interval: Interval | None) -> str:
    return (
        f"{rate:.0%} (95% interval {interval.low:.0%} to {interval.high:.0%})" if interval else "no query to judge by"
    )
