"""`wb restore`: bringing back what an update of a skill wiped."""

from typing import Annotated

from workbench.cli.output import emit, require_consent, say
from workbench.cli.spec import Argument, Json, Option, Yes
from workbench.library import Library


def restore_command(
    library: Library,
    skill: Annotated[str | None, Argument("The skill to restore. By default, all.", "[SKILL]")] = None,
    discard: Annotated[bool, Option("They were deleted on purpose: drop them from the safety copy too.")] = False,
    source: Annotated[str | None, Option("A skill that is gone, and left them.", "OLD", flag="--from")] = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Bring back the runs, wiki and meta that vanished from a skill, or attach those of one that is gone.

    Examples:
    wb restore user-behavior
    wb restore user-behavior --from old-name
    """
    if discard:
        require_consent("Discarding deletes the only copy of what vanished.", yes)
    results = library.restore(skill, discard, source)
    if as_json:
        emit(results)
        return
    for result in results:
        say(f"{result.skill}: {'discarded' if discard else 'restored'} {result.parts}.")
    if not results:
        say("Nothing has vanished.")
