"""`wb compile-wiki`: turning pending runs into lessons, with wb's model or any other."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from workbench.base.callbacks import Approve, get_approval
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import MIB
from workbench.base.text import count
from workbench.cli.output import call_approver, emit, progress_bar, remark, say, text_from
from workbench.cli.spec import Argument, BackendOption, Json, ModelName, Option, Yes
from workbench.cli.wording import describe_compiled
from workbench.compiler.compile import Compiled
from workbench.library import Library
from workbench.models import require_model

if TYPE_CHECKING:
    from workbench.compiler.tidy import Tidied


def compile_wiki_command(
    library: Library,
    skill: Annotated[str | None, Argument("The skill whose runs to compile.", "[SKILL]")] = None,
    every: Annotated[bool, Option("Compile every skill, going on past one that fails.", flag="--all")] = False,
    backend: BackendOption = None,
    model: ModelName = None,
    dry_run: Annotated[bool, Option("Only count the runs and calls; call and write nothing.")] = False,
    prompt: Annotated[bool, Option("Print the request, for another model to answer.")] = False,
    apply: Annotated[Path | None, Option("Apply a reply to --prompt from this file, or -.", "FILE")] = None,
    rebuild: Annotated[bool, Option("Compile the runs in raw/ afresh, keeping what people wrote.")] = False,
    tidy: Annotated[bool, Option("Merge repeats, settle contradictions and add missing cues instead.")] = False,
    undo: Annotated[bool, Option("With --tidy: take back the latest tidying.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Compile pending runs into a skill's wiki.md.

    Examples:
    wb compile-wiki user-behavior
    wb compile-wiki --all --backend offline
    wb compile-wiki user-behavior --tidy
    """
    if bool(skill) == every:
        raise UsageError("name one skill, or pass --all")
    is_answered_elsewhere = prompt or apply
    if (prompt and apply) or (is_answered_elsewhere and any((every, rebuild, dry_run))):
        raise UsageError("--prompt and --apply each take one skill, without --all, --rebuild, --dry-run or the other")
    can_undo = tidy and not (every or is_answered_elsewhere or dry_run)
    if (tidy and rebuild) or (undo and not can_undo):
        raise UsageError("--tidy does not go with --rebuild, and --undo goes only with one skill and --tidy")
    if skill and prompt:
        _print_prompt(library.compile_prompt(skill, tidy=tidy), as_json)
        return 0
    reply, approve = text_from(apply, 8 * MIB) if apply else None, call_approver(yes)
    if tidy and skill:
        tidied = library.tidy(skill, backend, model, reply=reply, undo=undo, dry_run=dry_run, approve=approve)
        emit(tidied) if as_json else say(_describe_tidying(tidied, dry_run))
        return 0
    if tidy:
        return _tidy_all(library, backend, model, dry_run, approve, as_json)
    with progress_bar("Compiling") as progress:
        how: dict[str, Any] = {"rebuild": rebuild, "dry_run": dry_run, "approve": approve}
        if skill and reply is not None:
            results = [library.apply(skill, reply)]
        elif skill:
            results = [library.compile_wiki(skill, backend, model, progress=progress, **how)]
        else:
            results = library.compile_all(backend, model, progress=progress, **how)
    if any(result.calls and result.runs for result in results):
        from workbench.capture.queue import end_pauses

        end_pauses(library.settings)  # The model answers again.
    for result in results:
        if result.error:
            remark(f"wb: {result.error}")
        elif not as_json:
            say(_describe_plan(result) if dry_run else describe_compiled(result))
    if as_json:
        emit(results if every else results[0])
    elif not results:
        say("Nothing is pending.")
    return int(any(result.error for result in results))


def _tidy_all(
    library: Library, backend: str | None, model: str | None, dry_run: bool, approve: Approve, as_json: bool
) -> int:
    """The calls are counted for all skills together, and one skill's failure does not stop the others."""
    errors = []

    def tidy_each(skills: list[str], dry_run: bool) -> Iterator["Tidied"]:
        for skill in skills:
            try:
                yield library.tidy(skill, backend, model, dry_run=dry_run)
            except WorkbenchError as error:
                errors.append(f"{skill}: {error}")

    results = list(tidy_each([entry.id for entry in library.list() if entry.lessons], dry_run=True))
    if results and not dry_run:
        require_model(library.settings, "tidying", backend, model)
        get_approval(approve, sum(plan.calls for plan in results))
        results = list(tidy_each([plan.skill for plan in results], dry_run=False))
    if as_json:
        emit(results)
    elif results or not errors:
        say("\n".join(_describe_tidying(result, dry_run) for result in results) or "There are no lessons yet.")
    for fault in errors:
        remark(f"wb: {fault}")
    return int(bool(errors))


def _describe_tidying(result: "Tidied", dry_run: bool) -> str:
    if dry_run:
        return f"{result.skill}: would tidy {count(result.pending, 'lesson')} in {count(result.calls, 'model call')}."
    kinds = {"merged": "merged", "retired": "retired", "cued": "given cues", "skipped": "skipped", "undone": "put back"}
    edits = ", ".join(f"{getattr(result, kind)} {words}" for kind, words in kinds.items() if getattr(result, kind))
    parts = [f"{result.skill}: lessons: {edits}" if edits else f"{result.skill}: nothing to tidy"]
    parts += [f"{result.pending} not looked at yet"] if result.pending else []
    parts += ["add --undo to take it back"] if result.merged or result.retired else []
    return "; ".join(parts) + "."


def _describe_plan(plan: Compiled) -> str:
    runs, calls = count(plan.pending, "run"), count(plan.calls, "model call")
    return f"{plan.skill}: would compile {runs} in {calls}, with the {plan.backend} back end."


def _print_prompt(prompt: str, as_json: bool) -> None:
    if as_json:
        emit({"prompt": prompt})
    elif prompt:
        say(prompt, end="")
    else:
        remark("Nothing is pending.")
