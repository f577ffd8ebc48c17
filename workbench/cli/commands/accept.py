"""`wb accept`: letting a lesson that waits for review be served."""

from typing import Annotated

from workbench.cli.output import emit, say
from workbench.cli.sandboxed import or_by_the_hook
from workbench.cli.spec import Argument, Json
from workbench.library import Library
from workbench.steering.wording import describe_steered


def accept_command(
    library: Library, id: Annotated[str, Argument("A lesson's id.", "ID")], as_json: Json = False
) -> None:
    """Accept a lesson that waits for review, or one that is in doubt. `wb retract` rejects it.

    Example:
    wb accept 3fa9c2d1
    """
    with or_by_the_hook("accept", id=id):
        result = library.accept(id)
    emit(result) if as_json else say(describe_steered(result))
