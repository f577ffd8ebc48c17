"""`wb new`: scaffolding a skill."""

from typing import Annotated, Literal

from workbench.cli.output import emit, remark, say
from workbench.cli.spec import Argument, Json, Option
from workbench.library import Library


def new_command(
    library: Library,
    name: Annotated[str, Argument("Lower-case words joined by hyphens. It also names the folder.", "NAME")],
    description: Annotated[str, Option("What the skill does, and when to use it.", "TEXT")],
    trigger: Annotated[
        list[str] | None, Option("A phrase that should start it, in Chinese or English; may be repeated.", "TEXT")
    ] = None,
    language: Annotated[Literal["en", "zh"] | None, Option("Of its text. By default, the description's.")] = None,
    as_json: Json = False,
) -> None:
    """Scaffold a skill that is valid, learns from its runs and has starter evals.

    Example:
    wb new churn-report --description "Explains last month's churn by plan." --trigger churn --trigger 流失分析
    """
    created = library.new(name, description, triggers=trigger or (), chinese=language and language == "zh")
    if as_json:
        emit(created)
    else:
        say(str(created.path))
        remark(f"Write its steps in SKILL.md, then link it to your other skills with `wb init {created.skill}`.")
