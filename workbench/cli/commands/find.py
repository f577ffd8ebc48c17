"""Commands that find skills."""

from typing import Annotated

from workbench.cli.output import emit, remark, say, table
from workbench.cli.spec import Argument, Json, Option, Skill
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


def discover_command(
    library: Library,
    skill: Skill,
    every: Annotated[bool, Option("Show all of them, not the first ten.", flag="--all")] = False,
    as_json: Json = False,
) -> None:
    """List the skills related to one, with the score and the reasons.

    Example:
    wb discover competitor-analysis
    """
    related = library.discover(skill, None if every else 10)
    name = related.skill
    if as_json:
        emit(related)
        return
    for neighbour in related:
        say(f"{neighbour.skill}  score {neighbour.score}  {neighbour.basis}")
        for line in (*neighbour.reasons, *([f"wiki: {neighbour.wiki}"] if neighbour.wiki else [])):
            say(f"  {line}")
    if not related:
        remark(f"{name} has no neighbours yet. `wb init {name}` drafts the meta.md that links it to others.")
