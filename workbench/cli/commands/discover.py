"""`wb discover`: a skill's neighbours, and why they are."""

from typing import Annotated

from workbench.cli.output import emit, remark, say
from workbench.cli.spec import Json, Option, SkillArgument
from workbench.cli.wording import describe_tie
from workbench.library import Library


def discover_command(
    library: Library,
    skill: SkillArgument,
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
        say(f"{neighbour.skill}  {describe_tie(neighbour.score, neighbour.basis)}")
        for line in (*neighbour.reasons, *([f"wiki: {neighbour.wiki}"] if neighbour.wiki else [])):
            say(f"  {line}")
    if not related:
        remark(f"{name} has no neighbours yet. `wb init {name}` drafts the meta.md that links it to others.")
