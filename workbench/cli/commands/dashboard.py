"""`wb dashboard`: one page with the graph, the lessons and the runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from workbench.cli.output import emit, remark, say
from workbench.cli.spec import Json, Option
from workbench.library import Library

if TYPE_CHECKING:
    pass


def dashboard_command(
    library: Library,
    output: Annotated[Path | None, Option("Write the page here, without other projects' lessons.", "FILE")] = None,
    no_open: Annotated[bool, Option("Do not open a browser.")] = False,
    as_json: Json = False,
) -> None:
    """Write one page with the graph, the lessons and the runs, and open it. It needs no network.

    Example:
    wb dashboard --output skills.html --no-open
    """
    from workbench.base.browser import open_in_browser

    page = library.dashboard(output)
    opened = not no_open and open_in_browser(page.as_uri())
    if as_json:
        emit({"path": page, "opened": opened})
    else:
        say(str(page))
    if not opened and not no_open:
        remark("There is no desktop here; open that file in a browser.")
