"""`wb eval compare`: a blind comparison of two outputs, or of a workspace's two sides."""

from pathlib import Path
from typing import Annotated

from workbench.base.text import one_line
from workbench.cli.eval_options import BaselineName, CandidateName, Workers
from workbench.cli.output import call_approver, emit, progress_bar, say
from workbench.cli.spec import Argument, BackendOption, Json, ModelName, Option, Yes
from workbench.evals.tasks import report
from workbench.library import Library


def eval_compare_command(
    library: Library,
    first: Annotated[Path, Argument("A workspace or iteration; or output A, a file or folder.", "PATH")],
    second: Annotated[Path | None, Argument("Output B.", "[OTHER]")] = None,
    task: Annotated[str, Option("What the two outputs were asked to do.", "TEXT")] = "",
    expect: Annotated[list[str] | None, Option("What a good output does; may be repeated.", "TEXT")] = None,
    candidate: CandidateName = None,
    baseline: BaselineName = None,
    num_workers: Workers = 4,
    model: ModelName = None,
    backend: BackendOption = None,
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
        say(one_line(f"A is {result.candidate} and B is {result.baseline}."))
        for found in result.comparisons:
            say(one_line(report.comparison_line(found)))
        if not second:
            say(report.comparison_tally(result._asdict()))
    return int(bool(result.errors))
