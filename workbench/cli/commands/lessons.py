"""`wb lessons`: what has been learned, across the library."""

import sys
from typing import Annotated, Literal

from workbench.base.text import count
from workbench.cli.output import emit, hanging, has_terminal, remark, say, table
from workbench.cli.spec import Json, Option
from workbench.index.learned import Learned
from workbench.library import Library
from workbench.steering.wording import facts_of, record_of, source_of

SHOWN = 200
_HEADER = ("ID", "LEARNED", "SKILL", "SCOPE", "SOURCE", "RECORD", "LESSON")


def lessons_command(
    library: Library,
    since: Annotated[str | None, Option("From this day on: 2027-01-31, yesterday, 7d or 2w.", "DATE")] = None,
    skill: Annotated[str | None, Option("Only those about this skill.", "SKILL")] = None,
    scope: Annotated[Literal["skill", "project", "me"] | None, Option("Only those of this scope.")] = None,
    doubtful: Annotated[bool, Option("Only those that were contradicted, ignored or never confirmed.")] = False,
    review: Annotated[bool, Option("Step through those that wait for review, or with --doubtful those.")] = False,
    every: Annotated[bool, Option(f"List all, not only the newest {SHOWN}. --json always does.", flag="--all")] = False,
    as_json: Json = False,
) -> None:
    """List every lesson that applies here, newest first, with its date, scope, source and record.

    Examples:
    wb lessons --since 7d
    wb lessons --doubtful
    wb lessons --review
    """
    waiting, limit = review and not doubtful, None if every or as_json or review else SHOWN + 1
    found = library.learned(since=since, skill=skill, scope=scope, doubtful=doubtful, held=waiting, limit=limit)
    if as_json:
        emit(found)
    elif not found:
        is_filtered = since or skill or scope or doubtful
        nothing = "No lesson fits." if is_filtered else 'No lessons yet. `wb remember "…"` adds one.'
        remark("No lesson waits for review." if waiting else nothing)
    elif review and has_terminal() and sys.stdout.isatty():
        from workbench.cli import reviewing

        reviewing.review(library, found[::-1])
    else:
        _print(found if every else found[:SHOWN])
        if found[SHOWN:] and not every:
            remark(f"These are the newest {SHOWN}; --all lists the rest, and `wb search` finds one.")
        if held := sum(lesson.held for lesson in found):
            remark(f"{count(held, 'lesson')} held: `wb lessons --review`, `wb accept ID` or `wb retract ID`.")


def _print(lessons: list[Learned]) -> None:
    """A pipe gets a line for each. In a terminal so many columns would leave the text no room."""
    if not sys.stdout.isatty():
        table(_HEADER, [*map(_row, lessons)])
        return
    for lesson in lessons:
        hanging(f"{lesson.id:<8}  ", lesson.text, "1")
        hanging(" " * 10, facts_of(lesson))
        say()


def _row(lesson: Learned) -> list[str]:
    cells = (lesson.id, lesson.learned, lesson.skill, lesson.scope or "skill", source_of(lesson), record_of(lesson))
    return [*(cell or "-" for cell in cells), lesson.text]
