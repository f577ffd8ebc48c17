"""The commands that measure and improve when a skill fires."""

from pathlib import Path
from typing import Annotated

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.text import count
from workbench.cli.output import call_approver, emit, progress_bar, remark, say, table
from workbench.cli.spec import Argument, Backend, Json, ModelName, Option, Yes
from workbench.evals.statistics import Interval
from workbench.evals.triggers import report as wording
from workbench.evals.triggers.drafting import Drafted
from workbench.evals.triggers.probe import NAME_ONLY, Method
from workbench.evals.triggers.scores import Measured, Result
from workbench.evals.triggers.search import Optimized, Plan
from workbench.library import Library

Named = Annotated[str | None, Argument("A skill's id, declared name or folder.", "[SKILL]")]
SkillPath = Annotated[Path | None, Option("In place of SKILL, a skill folder that need not be in a library.", "DIR")]
EvalSet = Annotated[Path | None, Option("The cases. By default, evals/triggers.json in the skill.", "FILE")]
Runs = Annotated[int, Option("Trials of each query.", "N")]
Workers = Annotated[int, Option("Trials at a time.", "N")]
Threshold = Annotated[float, Option("The share of its trials at which a query counts as triggered.", "SHARE")]
Timeout = Annotated[float, Option("After this long, a trial is an error.", "SECONDS")]
Turns = Annotated[int, Option("The turns that the model gets to call the skill.", "N")]
TrialModel = Annotated[str | None, Option("The model on trial. By default, the one that Claude Code uses.", "NAME")]
_METHOD, _PLAN = Method(), Plan()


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
    with progress_bar("Trials") as progress:
        measured = library.eval_triggers(
            _one_of(skill, skill_path),
            eval_set,
            method,
            description=description,
            progress=progress,
            approve=call_approver(yes),
        )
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


def eval_cases_command(
    library: Library,
    skill: Named = None,
    skill_path: SkillPath = None,
    eval_set: EvalSet = None,
    size: Annotated[int, Option("Fill the set up to this many cases; 0 only opens the editor.", "N", "--count")] = 20,
    share: Annotated[bool, Option("Put archived requests in the set itself, where git sees them.")] = False,
    backend: Backend = None,
    model: ModelName = None,
    no_edit: Annotated[bool, Option("Only draft. --json implies this.")] = False,
    no_browser: Annotated[bool, Option("Print the editor's address without opening a browser.")] = False,
    port: Annotated[int, Option("The port to try first. By default, any.", "N")] = 0,
    as_json: Json = False,
) -> None:
    """Draft a skill's trigger cases from archived requests and a model, and edit them in the browser.

    Examples:
    wb eval cases weekly-report
    wb eval cases weekly-report --count 30 --no-edit
    """
    target, editing = _one_of(skill, skill_path), not (no_edit or as_json)
    if size or not editing:
        drafted = library.draft_cases(target, eval_set, size, backend, model, share=share, approve=call_approver(True))
        if not (drafted.cases or editing):
            raise WorkbenchError(
                "there is no usable archived request and no model to draft from; write cases in the editor"
            )
        (emit if as_json else _print_drafted)(drafted)
    if editing:
        with library.cases_editor(target, eval_set, port) as server:
            say(server.url)
            remark("Edit the cases at that address. Done on the page, or Ctrl-C here, ends the editor.")
            server.run(open_browser=not no_browser)


def eval_optimize_command(
    library: Library,
    skill: Named = None,
    skill_path: SkillPath = None,
    eval_set: EvalSet = None,
    max_iterations: Annotated[int, Option("Rounds, of which the original is the first.", "N")] = _PLAN.max_iterations,
    holdout: Annotated[float, Option("The share of cases that only checks the winner.", "SHARE")] = _PLAN.holdout,
    seed: Annotated[int, Option("Decides which cases are held out.", "N")] = _PLAN.seed,
    apply: Annotated[bool, Option("Put the winner in SKILL.md, unless it does worse on the holdout.")] = False,
    report: Annotated[Path | None, Option("Where to write the HTML report. By default, in WB_HOME.", "FILE")] = None,
    fresh: Annotated[bool, Option("Start again, instead of going on from the last run.")] = False,
    runs_per_query: Runs = _METHOD.runs_per_query,
    num_workers: Workers = _METHOD.num_workers,
    trigger_threshold: Threshold = _METHOD.threshold,
    timeout: Timeout = _METHOD.timeout,
    max_turns: Turns = _METHOD.max_turns,
    model: TrialModel = None,
    backend: Backend = None,
    rewriter_model: Annotated[str | None, Option("The model that rewrites, instead of the setting.", "NAME")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Rewrite a skill's description until it triggers better, and check the winner on held-out cases.

    Examples:
    wb eval optimize weekly-report
    wb eval optimize weekly-report --apply
    """
    with progress_bar("Trials") as progress:
        result = library.optimize_description(
            _one_of(skill, skill_path),
            eval_set,
            Method(runs_per_query, num_workers, trigger_threshold, timeout, max_turns, model),
            Plan(max_iterations, holdout, seed),
            backend=backend,
            rewriter_model=rewriter_model,
            report=report,
            apply=apply,
            fresh=fresh,
            progress=progress,
            approve=call_approver(yes),
        )
    (emit if as_json else _print_optimized)(result)
    if apply and result.holdout_check == "worse":
        raise WorkbenchError(
            "SKILL.md is unchanged, because the winner did worse on the holdout; add cases and try again"
        )


def _one_of(skill: str | None, skill_path: Path | None) -> str | Path:
    if not (target := skill or skill_path) or (skill and skill_path):
        raise UsageError("name one skill, or pass --skill-path")
    return target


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


def _print_drafted(drafted: Drafted) -> None:
    positives, total = sum(case["should_trigger"] is True for case in drafted.cases), len(drafted.cases)
    say(f"{drafted.path}: {count(total, 'case')}, of which {positives} should trigger.")
    say(
        f"New: {drafted.from_runs} from its runs, {drafted.from_neighbours} from its neighbours' runs, "
        f"{drafted.from_model} from a model."
    )
    if drafted.private_path:
        say(f"Those that quote archived requests are kept out of git, in {drafted.private_path}.")
    if drafted.missing:
        reason = "the model wrote too few" if drafted.from_model else "no model was used"
        remark(f"The set is {count(drafted.missing, 'case')} short, because {reason}.")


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
