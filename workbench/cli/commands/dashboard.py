"""`wb dashboard`: one page with the graph, the lessons and the runs."""

import gc
import sys
from pathlib import Path
from typing import Annotated

from workbench.base.errors import UsageError
from workbench.cli.output import emit, remark, say
from workbench.cli.spec import Json, Option
from workbench.library import Library


def dashboard_command(
    library: Library,
    output: Annotated[Path | None, Option("Write the page here, without private lessons.", "FILE")] = None,
    live: Annotated[bool, Option("Serve the page, so that lessons can be changed on it.")] = False,
    port: Annotated[int, Option("With --live, the port to try first.", "N")] = 3119,
    no_open: Annotated[bool, Option("Do not open a browser.")] = False,
    as_json: Json = False,
) -> None:
    """Open one page with what is new, what needs attention, and the graph. It needs no network.

    With --live, lessons are accepted, reworded, pinned, moved and retracted in place, until Ctrl-C.

    Examples:
    wb dashboard --live
    wb dashboard --output skills.html --no-open
    """
    from workbench.base.browser import open_in_browser

    if live and output:
        raise UsageError("give only one of --live and --output")
    if live:
        _serve(library, port, no_open, as_json)
        return
    gc.disable()  # It would go through a large page's data again and again, and find nothing to free.
    page = library.dashboard(output)
    opened = not no_open and open_in_browser(page.as_uri())
    if as_json:
        emit({"path": page, "opened": opened})
    else:
        say(str(page))
    if not opened and not no_open:
        remark("There is no desktop here; open that file in a browser.")


def _serve(library: Library, port: int, no_open: bool, as_json: bool) -> None:
    with library.live_dashboard(port) as server:
        emit({"url": server.url}) if as_json else say(server.url)
        sys.stdout.flush()
        remark("The dashboard is at that address, for this machine only. Ctrl-C ends it.")
        server.run(open_browser=not no_open)
