"""The commands for task evals: measuring, comparing and reviewing what a skill produces."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Any

from workbench.base.errors import UsageError
from workbench.base.text import count, one_line
from workbench.cli.output import call_approver, emit, progress_bar, remark, say, table
from workbench.cli.spec import Argument, Backend, Json, ModelName, Option, Yes
from workbench.evals.tasks import report
from workbench.evals.tasks.benchmark import Benchmark
from workbench.library import Library

Workers = Annotated[int, Option("How many to run at once.", "N")]
Candidate = Annotated[str | None, Option("The candidate's configuration folder, if its name does not tell.", "NAME")]
Baseline = Annotated[str | None, Option("The baseline's configuration folder, if its name does not tell.", "NAME")]


def eval_bench_command(
    library: Library,
    skill: Annotated[str | None, Argument("The skill to measure.", "[SKILL]")] = None,
    skill_path: Annotated[Path | None, Option("A skill's folder, in place of SKILL.", "DIR")] = None,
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
    backend: Backend = None,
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
    if aggregate and (skill or skill_path or eval_set or workspace or allowed_tools or model):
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


def eval_compare_command(
    library: Library,
    first: Annotated[Path, Argument("A workspace or iteration; or output A, a file or folder.", "PATH")],
    second: Annotated[Path | None, Argument("Output B.", "[OTHER]")] = None,
    task: Annotated[str, Option("What the two outputs were asked to do.", "TEXT")] = "",
    expect: Annotated[list[str] | None, Option("What a good output does; may be repeated.", "TEXT")] = None,
    candidate: Candidate = None,
    baseline: Baseline = None,
    num_workers: Workers = 4,
    model: ModelName = None,
    backend: Backend = None,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Have a model judge two outputs blind, in both orders.

    Examples:
    wb eval compare weekly-report-workspace
    wb eval compare old.md new.md --task "Summarise the week for the sales team"
    """
    with progress_bar("Comparing") as progress:
        result = library.eval_compare(
            first,
            second,
            task=task,
            expectations=expect or (),
            candidate=candidate,
            baseline=baseline,
            num_workers=num_workers,
            backend=backend,
            model=model,
            progress=progress,
            approve=call_approver(yes),
        )
    if as_json:
        emit(result.comparisons[0] if second else result)
    else:
        for found in result.comparisons:
            say(one_line(report.comparison_line(found)))
        if not second:
            say(report.comparison_tally(result._asdict()))
    return int(bool(result.errors))


def eval_view_command(
    library: Library,
    workspace: Annotated[Path, Argument("An iteration; or a workspace or a skill, for its newest.", "WORKSPACE")],
    previous_workspace: Annotated[Path | None, Option("What to show beside it. By default the last.", "DIR")] = None,
    static: Annotated[Path | None, Option("Write one offline HTML file, and start no server.", "FILE")] = None,
    port: Annotated[int, Option("The port to try first.", "N")] = 3117,
    no_browser: Annotated[bool, Option("Only print the address.")] = False,
    skill_name: Annotated[str, Option("The name in the page's title.", "NAME")] = "",
    candidate: Candidate = None,
    baseline: Baseline = None,
    as_json: Json = False,
) -> None:
    """Review outputs, grades and the benchmark in a browser, and leave feedback in feedback.json.

    It serves until the review is finished on the page, or until Ctrl-C.

    Examples:
    wb eval view weekly-report-workspace
    wb eval view weekly-report-workspace/iteration-2 --static review.html
    """
    review = library.eval_view(
        workspace, previous_workspace, skill_name=skill_name, candidate=candidate, baseline=baseline
    )
    if static:
        review.write_static(static)
        _announce("path", static.absolute(), review.feedback.path, as_json)
        remark(f"The page downloads feedback.json; put it in {review.feedback.path.parent}.")
        return
    with review.server(port) as server:
        _announce("url", server.url, review.feedback.path, as_json)
        remark(f"Feedback is saved to {review.feedback.path} as it is typed. Finish on the page, or press Ctrl-C.")
        server.run(open_browser=not no_browser)
    saved = review.feedback.read()
    remark(f"The review is {'complete' if saved.complete else 'open'}, with {count(len(saved.comments), 'comment')}.")


def _announce(key: str, where: object, feedback: Path, as_json: bool) -> None:
    if as_json:
        emit({key: where, "feedback": feedback})
    else:
        say(str(where))
    sys.stdout.flush()
