"""`wb undo`: reversing what was last done to a lesson."""

from typing import Annotated

from workbench.cli.output import emit, say
from workbench.cli.sandboxed import or_by_the_hook
from workbench.cli.spec import Argument, Json
from workbench.library import Library
from workbench.steering.wording import describe_undone


def undo_command(
    library: Library,
    token: Annotated[str, Argument("The `undo` in an action's JSON. By default the latest action.", "[TOKEN]")] = "",
    as_json: Json = False,
) -> None:
    """Undo the last remember, accept or retraction of a lesson. Again undoes the one before.

    Example:
    wb undo
    """
    with or_by_the_hook("undo", token=token):
        result = library.undo(token)
    emit(result) if as_json else say(describe_undone(result))
