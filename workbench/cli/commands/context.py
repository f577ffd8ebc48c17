"""`wb context`: the lessons to read before a run."""

from typing import Annotated

from workbench.cli.output import emit, has_terminal, remark, say
from workbench.cli.spec import Json, Option, SkillArgument
from workbench.library import Library
from workbench.workflows.telling import was_given_by_hook


def context_command(
    library: Library,
    skill: SkillArgument,
    task: Annotated[str, Option("What the skill is about to do. Lessons that fit it come first.", "TEXT")] = "",
    budget: Annotated[int | None, Option("The most to print, in UTF-16 units. By default 4,000.", "N")] = None,
    as_json: Json = False,
) -> None:
    """Print the lessons to read before running a skill: its own and its neighbours'.

    Example:
    wb context competitor-analysis --task "compare weekly retention"
    """
    if not as_json and budget is None and was_given_by_hook(library.index, skill):
        remark("A hook has already put this skill's lessons in the conversation. --budget N prints them anyway.")
        return
    context = library.context(skill, task, budget)
    if as_json:
        emit(context)
    elif context.text:
        say(context.text)
    elif has_terminal():
        remark("No lessons yet.")
