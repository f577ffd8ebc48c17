"""`wb eval view`: the review page of a workspace, served or as one file."""

import sys
from pathlib import Path
from typing import Annotated

from workbench.base.text import count
from workbench.cli.eval_options import BaselineName, CandidateName
from workbench.cli.output import emit, remark, say
from workbench.cli.spec import Argument, Json, Option
from workbench.library import Library


def eval_view_command(
    library: Library,
    workspace: Annotated[Path, Argument("An iteration; or a workspace or a skill, for its newest.", "WORKSPACE")],
    previous_workspace: Annotated[Path | None, Option("What to show beside it. By default the last.", "DIR")] = None,
    static: Annotated[Path | None, Option("Write one offline HTML file, and start no server.", "FILE")] = None,
    port: Annotated[int, Option("The port to try first.", "N")] = 3117,
    no_browser: Annotated[bool, Option("Only print the address.")] = False,
    skill_name: Annotated[str, Option("The name in the page's title.", "NAME")] = "",
    candidate: CandidateName = None,
    baseline: BaselineName = None,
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
