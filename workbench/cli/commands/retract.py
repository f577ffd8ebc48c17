"""`wb retract`: taking back a lesson or a run."""

from contextlib import nullcontext
from typing import Annotated

from workbench.base.errors import UsageError
from workbench.base.files import text_or_nothing
from workbench.base.secrets import redact
from workbench.cli.output import emit, remark, require_consent, say
from workbench.cli.sandboxed import or_by_the_hook
from workbench.cli.spec import Argument, Json, Option, Yes
from workbench.library import Library
from workbench.steering.wording import describe_retraction


def retract_command(
    library: Library,
    skill: Annotated[
        str, Argument("The skill, @me or @project. Without it, the id is looked for everywhere.", "[SKILL]")
    ] = "",
    id: Annotated[str | None, Argument("A lesson's id, or a run's id or folder.", "ID")] = None,
    erase: Annotated[bool, Option("Also delete its text from raw/, the wiki, safety copies and the index.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Withdraw a lesson, or a run and the lessons that rest only on it.

    Examples:
    wb retract 3fa9c2d1
    wb retract user-behavior 2027-01-02/093015-5be01c7a --erase
    """
    if not (skill or id):
        raise UsageError("name the lesson or run to retract; `wb lessons` lists lessons with their ids")
    if erase:
        remote = redact(text_or_nothing(library.settings.home / "sync" / "remote"))
        rewriting = f" It replaces wb's commits on {remote} by a forced push." if remote else ""
        require_consent(f"Erasing {id or skill} cannot be undone.{rewriting}", yes)
    with nullcontext() if erase else or_by_the_hook("retract", skill=skill, id=id):
        result = library.retract(skill, id, erase)
    emit(result) if as_json else say(describe_retraction(result))
    if erase:
        remark("Erased here. Git history of your libraries and the agent's own transcripts may still hold it.")
    if erase and result.kind == "lesson" and (runs := sorted({r for one in result.withdrawn for r in one.runs})):
        remark(f"The runs that taught it are kept; erase them by id: {', '.join(runs)}")
