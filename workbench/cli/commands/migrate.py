"""`wb migrate`: moving the project lessons that version 0.1.0 kept in wiki.md."""

from typing import Annotated

from workbench.cli.output import emit, remark, say
from workbench.cli.spec import Json, Option
from workbench.library import Library
from workbench.steering.migration import described, history_notice


def migrate_command(
    library: Library, dry_run: Annotated[bool, Option("Only say what would move.")] = False, as_json: Json = False
) -> None:
    """Move the project lessons that 0.1.0 kept in wiki.md to their private pages.

    Example:
    wb migrate
    """
    moves = library.migrate(dry_run)
    if as_json:
        emit(moves)
    else:
        say("\n".join(map(described, moves)) or "There is nothing to move.")
    if dry_run:
        remark("Nothing was changed.")
    elif notice := history_notice(library.settings):
        remark(notice)
