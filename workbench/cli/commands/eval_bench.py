"""`wb eval bench`: a skill's task evals against a baseline, or adding up a workspace."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from workbench.base.errors import UsageError
from workbench.base.text import one_line
from workbench.cli.eval_options import Named, SkillPath, Workers
from workbench.cli.output import call_approver, emit, progress_bar, remark, say, table
from workbench.cli.spec import BackendOption, Json, Option, Yes
from workbench.evals.tasks import report
from workbench.evals.tasks.benchmark import Benchmark
from workbench.library import Library


def eval_bench_command(
    library: Library,
    skill: Named = None,
    skill_path: SkillPath = None,
    eval_set: Annotated[Path | None, Option("The evals, instead of the skill's evals/evals.json.", "FILE")] = None,
    baseline: Annotated[
        str | None,
        Option("none (the default), no-lessons, current, previous, git:REVISION, or a folder or SKILL.md.", "WHAT"),
    ] = None,
    candidate: Annotated[str | None, Option("A folder or SKILL.md to try in the skill's place.", "PATH")] = None,
    workspace: Annotated[Path | None, Option("Where iterations go, instead of SKILL-workspace.", "DIR")] = None,
    aggregate: Annotated[
        Path | None,
        Option("Run nothing: add up this workspace. --candidate and --baseline then name its folders.", "DIR"),
    ] = None,
    grade: Annotated[bool, Option("With --aggregate, first grade the runs that have no grades.")] = False,
    runs_per_query: Annotated[int, Option("Runs of each eval on each side.", "N")] = 3,
    num_workers: Workers = 4,
    timeout: Annotated[float, Option("How long one trial may take.", "SECONDS")] = 600,
    allowed_tools: Annotated[
        list[str] | None, Option("A permission rule for trials, such as 'Bash(python3 *)'; may be repeated.", "RULE")
    ] = None,
    model: Annotated[str | None, Option("The model that does the tasks. By default Claude Code's.", "NAME")] = None,
    grader_model: Annotated[str | None, Option("The grader, instead of the `model` setting.", "NAME")] = None,
    backend: BackendOption = None,
    no_analysis: Annotated[bool, Option("Do not ask a model for the analyst's notes.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Run a skill's task evals against a baseline, grade them, and report the gain.

    Examples:
    wb eval bench weekly-report
    wb eval bench weekly-report --baseline no-lessons
    wb eval bench --skill-path ./draft --baseline git:HEAD --runs-per-query 5
    wb eval bench --aggregate weekly-report-workspace/iteration-2
    """
    for_trials = (skill, skill_path, eval_set, workspace, allowed_tools, model)
    if aggregate and any(for_trials):
        raise UsageError("--aggregate runs no trial, so it takes no skill, eval set, workspace, tools or --model")
    if grade and not aggregate:
        raise UsageError("--grade goes with --aggregate; new trials are always graded")
    with progress_bar("Grading" if aggregate else "Running and grading") as progress:
        how: dict[str, Any] = {"candidate": candidate, "backend": backend, "grader_model": grader_model}
        how |= {"analyze": not no_analysis, "num_workers": num_workers}
        how |= {"progress": progress, "approve": call_approver(yes)}
        if aggregate:
            result = library.eval_aggregate(aggregate, baseline, grade=grade, **how)
        else:
            how |= {"skill_path": skill_path, "eval_set": eval_set, "workspace": workspace, "model": model}
            how |= {"runs_per_query": runs_per_query, "timeout": timeout, "allowed_tools": allowed_tools or ()}
            result = library.eval_bench(skill, baseline, **how)
    if as_json:
        emit({"path": result.path, **result.document})
    else:
        _print_benchmark(result)


def _print_benchmark(result: Benchmark) -> None:
    header, *rows = report.summary_rows(result.document)
    table(header, rows)
    say()
    say(report.conclusion(result.document))
    for note in (*result.document["observations"], *result.document["notes"]):
        say(f"- {one_line(note)}")
    remark(f"Saved. To see the outputs: wb eval view {shlex.quote(str(result.path))}")
