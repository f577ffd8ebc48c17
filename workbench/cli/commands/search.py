"""`wb search`: finding lessons in every wiki."""

from typing import Annotated

from workbench.base.text import count, one_line, shown
from workbench.cli.output import emit, remark, say
from workbench.cli.spec import Argument, Json, Option
from workbench.library import Library


def search_command(
    library: Library,
    words: Annotated[list[str], Argument("What to look for, in Chinese or English.", "WORDS")],
    limit: Annotated[int, Option("How many lessons to show.", "N")] = 10,
    as_json: Json = False,
) -> None:
    """Find lessons in every wiki and on your private pages.

    Example:
    wb search 时区 export
    """
    lessons = library.search(" ".join(words), limit)
    if as_json:
        emit(lessons)
        return
    for lesson in lessons:
        evidence = count(len(lesson.runs), "run") if lesson.runs else "written by hand"
        say(f"{shown(lesson.heading, lesson.text)}\n  {one_line(lesson.page)}  ^{lesson.id}  {evidence}")
    if not lessons:
        remark("No lesson matches.")
