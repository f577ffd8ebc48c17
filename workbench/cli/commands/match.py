"""`wb match`: the skills that fit a request."""

from typing import Annotated

from workbench.cli.output import emit, remark, table
from workbench.cli.spec import Argument, Json, Option
from workbench.library import Library


def match_command(
    library: Library,
    request: Annotated[list[str], Argument("What you want done.", "REQUEST")],
    limit: Annotated[int, Option("How many skills to show.", "N")] = 5,
    as_json: Json = False,
) -> None:
    """Rank the skills that fit a request, and say why.

    Example:
    wb match "帮我写一篇关于Claude Skills的AI文章"
    """
    matches = library.match(" ".join(request), limit)
    if as_json:
        emit(matches)
    elif matches:
        rows = [(m.skill, f"{m.score:.2f}", "yes" if m.confident else "no", "; ".join(m.reasons)) for m in matches]
        table(("SKILL", "SCORE", "CONFIDENT", "WHY"), rows)
    if not any(match.confident for match in matches):
        remark("No skill clearly fits; these are only the nearest." if matches else "No skill fits.")
