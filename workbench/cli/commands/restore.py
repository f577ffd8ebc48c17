"""`wb restore`: bringing back what an update of a skill wiped."""

from typing import Annotated

from workbench.base.text import count
from workbench.cli.output import emit, require_consent, say
from workbench.cli.spec import Argument, Json, Option, Yes
from workbench.library import Library


def restore_command(
    library: Library,
    skill: Annotated[str | None, Argument("The skill to restore. By default, all.", "[SKILL]")] = None,
    discard: Annotated[bool, Option("They were deleted on purpose: drop them from the safety copy too.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Bring back the runs, wiki and meta that an update of a skill wiped.

    Example:
    wb restore user-behavior
    """
    if discard:
        require_consent("Discarding deletes the only copy of what vanished.", yes)
    results = library.restore(skill, discard)
    if as_json:
        emit(results)
        return
    for result in results:
        parts = [count(result.runs, "run")] * bool(result.runs) + ["wiki.md"] * result.wiki + ["meta.md"] * result.meta
        say(f"{result.skill}: {'discarded' if discard else 'restored'} {', '.join(parts)}.")
    if not results:
        say("Nothing has vanished.")
