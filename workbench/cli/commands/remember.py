"""`wb remember`: adding, rewording, moving or pinning a lesson."""

from typing import Annotated, Literal

from workbench.base.errors import UsageError
from workbench.cli.output import emit, say
from workbench.cli.sandboxed import or_by_the_hook
from workbench.cli.spec import Argument, Json, Option
from workbench.library import Library
from workbench.steering.wording import describe_steered


def remember_command(
    library: Library,
    text: Annotated[str, Argument("The lesson, in a sentence. With --replace it may be left out.", "[TEXT]")] = "",
    skill: Annotated[str | None, Option("The skill that it is about.", "SKILL")] = None,
    scope: Annotated[
        Literal["skill", "project", "me"] | None,
        Option("Whose it is. By default the skill's, in its wiki.md; without a skill, yours."),
    ] = None,
    always: Annotated[bool, Option("Pin it: tell it on every run of its skill, or with none, of every skill.")] = False,
    unpin: Annotated[bool, Option("Tell it only when it fits.")] = False,
    replace: Annotated[str, Option("The lesson to reword, move, pin or unpin.", "ID")] = "",
    as_json: Json = False,
) -> None:
    """Add a lesson in your own words, or reword, move or pin one. No model is called.

    Examples:
    wb remember "Amounts in the export are in cents." --skill report
    wb remember "Answer in British English." --always
    wb remember --replace 3fa9c2d1 --scope project
    """
    if always and unpin:
        raise UsageError("give only one of --always and --unpin")
    pinned = always if always or unpin else None
    with or_by_the_hook("remember", text=text, skill=skill, scope=scope, always=pinned, replace=replace):
        result = library.remember(text, skill=skill, scope=scope, always=pinned, replace=replace)
    emit(result) if as_json else say(describe_steered(result))
