"""`wb init`: drafting meta.md, and adding wb's steps to SKILL.md."""

from typing import Annotated

from workbench.authoring.adopt import Adopted
from workbench.base.errors import UsageError
from workbench.base.text import count
from workbench.cli.output import call_approver, emit, progress_bar, remark, say
from workbench.cli.spec import Argument, BackendOption, Json, ModelName, Option, Yes
from workbench.library import Library


def init_command(
    library: Library,
    skill: Annotated[str | None, Argument("The skill to adopt.", "[SKILL]")] = None,
    every: Annotated[bool, Option("Adopt every skill that declares nothing yet.", flag="--all")] = False,
    steps: Annotated[bool, Option("Also add the opening context and closing archive steps to SKILL.md.")] = False,
    dry_run: Annotated[bool, Option("Show the drafts, and write nothing.")] = False,
    backend: BackendOption = None,
    model: ModelName = None,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Draft meta.md from a skill's text and runs, in the library's own terms. What is declared stays as it is.

    Examples:
    wb init --all --dry-run
    wb init user-behavior --steps
    """
    if bool(skill) == every:
        raise UsageError("name one skill, or pass --all")
    with progress_bar("Drafting") as progress:
        approve = call_approver(yes)
        results = library.init(skill, backend, model, steps=steps, dry_run=dry_run, progress=progress, approve=approve)
    for result in results:
        if result.error:
            remark(f"wb: {result.error}")
        elif not as_json and (result.added or result.steps):
            _print_draft(result)
    if as_json:
        emit(results if every else results[0])
    elif changed := sum(bool(result.added or result.steps) for result in results):
        say(f"Would change {count(changed, 'skill')}." if dry_run else f"Changed {count(changed, 'skill')}.")
    elif not any(result.error for result in results):
        say("Found nothing to add.")
    return int(any(result.error for result in results))


def _print_draft(result: Adopted) -> None:
    say(result.skill)
    for field, terms in result.added.items():
        say(f"  {field}: {', '.join(terms)}")
    if result.steps:
        say("  SKILL.md: the context and archive steps")
