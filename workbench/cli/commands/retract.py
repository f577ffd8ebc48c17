"""`wb retract`: taking back a lesson or a run."""

from typing import Annotated

from workbench.base.text import count
from workbench.cli.output import emit, remark, require_consent, say
from workbench.cli.spec import Argument, Json, Option, Yes
from workbench.library import Library
from workbench.store.wiki.lines import shown


def retract_command(
    library: Library,
    skill: Annotated[str, Argument("The skill, @me or @project; or the id alone.", "SKILL")],
    id: Annotated[str | None, Argument("A lesson's id, or a run's id or folder.", "[ID]")] = None,
    erase: Annotated[bool, Option("Also delete its text from raw/, the wiki, safety copies and the index.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Withdraw a lesson, or a run and the lessons that rest only on it.

    Examples:
    wb retract 3fa9c2d1
    wb retract user-behavior 2027-01-02/093015-5be01c7a --erase
    """
    if erase:
        require_consent(f"Erasing {id or skill} cannot be undone.", yes)
    result = library.retract(skill, id, erase)
    if as_json:
        emit(result)
    elif result.kind == "lesson" and not result.withdrawn:
        say(f"Lesson {result.id} is retracted. It was not being served.")
    else:
        say(f"Retracted {result.kind} {result.id}: {count(len(result.withdrawn), 'lesson')} withdrawn.")
        for word, lessons in (("withdrawn", result.withdrawn), ("back", result.restored)):
            for lesson in lessons:
                say(f"  {word}: {shown(lesson.heading, lesson.text)} ^{lesson.id}")
    if erase:
        remark("Erased from wb's files. Git history and the agent's own transcripts remain, and may still hold it.")
    if erase and result.kind == "lesson" and (runs := sorted({r for one in result.withdrawn for r in one.runs})):
        remark(f"The runs that taught it are kept; erase them by id: {', '.join(runs)}")
