"""`wb import`: making runs from an agent's past conversations, and lessons from notes files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.text import count, one_line
from workbench.capture.importing import Imported
from workbench.cli.output import call_approver, emit, has_terminal, offer, progress_bar, remark, say, table
from workbench.cli.spec import Argument, BackendOption, Json, ModelName, Option, Yes
from workbench.cli.wording import describe_compiled
from workbench.compiler.compile import Compiled
from workbench.compiler.notes.reading import is_notes
from workbench.library import Library

REASONS_SHOWN = 8


def import_command(
    library: Library,
    paths: Annotated[
        list[Path] | None,
        Argument("Transcripts or notes files, or folders of them. By default all transcripts.", "[PATH]..."),
    ] = None,
    since: Annotated[str | None, Option("Only runs from this day on: 2027-01-31.", "DATE")] = None,
    dry_run: Annotated[bool, Option("Only show what was found.")] = False,
    compile: Annotated[bool, Option("Compile the imported runs afterwards.")] = False,
    skill: Annotated[str | None, Option("File every note with this skill.", "SKILL")] = None,
    scope: Annotated[Literal["skill", "project", "me"] | None, Option("File every note in this scope.")] = None,
    backend: BackendOption = None,
    model: ModelName = None,
    yes: Yes = False,
    as_json: Json = False,
) -> int:
    """Turn transcripts into runs, or notes into lessons. It shows what it found and asks, and adds nothing twice.

    Examples:
    wb import
    wb import --since 2027-01-01 --yes --compile
    wb import .learnings/LEARNINGS.md
    """
    if notes := [path for path in paths or () if is_notes(path)]:
        from workbench.cli.importing_notes import import_notes

        if since or len(notes) < len(paths or ()):
            raise UsageError("notes are imported on their own, without --since, transcripts or missing files")
        plan = library.plan_notes(notes, backend, model, skill=skill, scope=scope, approve=call_approver(yes))
        import_notes(library, plan, dry_run, yes, as_json)
        return 0
    if skill or scope:
        raise UsageError("--skill and --scope go with a notes file that exists")
    if (backend or model) and not compile:
        raise UsageError("--backend and --model go with --compile")

    def scan(only_look: bool) -> Imported:
        with progress_bar("Reading transcripts" if only_look else "Importing") as progress:
            return library.import_transcripts(paths or (), since=since, dry_run=only_look, progress=progress)

    result = scan(dry_run or not yes)
    if not as_json:
        _show(result)
    if result.dry_run and not dry_run and (news := _news(result)):
        if offer(f"Import {news}?", yes):
            result = scan(only_look=False)
            compile = compile or offer("Compile them into lessons now?", False)
        else:
            remark("Nothing was imported." + ("" if has_terminal() else " Pass --yes to import them."))
    if as_json:
        emit(result)
    elif not result.dry_run and (news := _news(result)):
        say(f"Imported {news}." + ("" if compile else " `wb compile-wiki --all` turns them into lessons."))
    elif not _news(result):
        say("There is nothing new to import.")
    errors = list(result.errors)
    if compile and not dry_run and not (result.dry_run and _news(result)):
        errors += _compile(library, result, backend, model, yes)
    for error in errors:
        remark(f"wb: {error}")
    return int(bool(errors))


def _news(result: Imported) -> str:
    counts = ((result.new, "run"), (sum(found.follow_ups for found in result.skills), "follow-up"))
    return " and ".join(count(number, noun) for number, noun in counts if number)


def _show(result: Imported) -> None:
    say(f"Read {count(result.transcripts, 'transcript')}.")
    if result.skills:
        rows = [(found.skill, found.new, found.known, found.last) for found in result.skills]
        table(("SKILL", "NEW", "KNOWN", "LAST USED"), rows)
    reasons = [f"{one_line(reason)} ({runs:,})" for reason, runs in result.skipped.items()]
    if reasons:
        say(f"Left out: {'; '.join(reasons[:REASONS_SHOWN])}{'; and more' if reasons[REASONS_SHOWN:] else ''}.")


def _compile(library: Library, result: Imported, backend: str | None, model: str | None, yes: bool) -> list[str]:
    """The calls are counted for all skills together, and one skill's failure does not stop the others."""

    def compile_each(dry_run: bool) -> Iterator[Compiled]:
        for found in result.skills:
            try:
                with library.seen_from(found.project, remark if dry_run else None) as opened:
                    yield opened.compile_wiki(found.skill, backend, model, dry_run=dry_run)
            except WorkbenchError as error:
                yield Compiled(found.skill, "", error=str(error))

    if plans := [plan for plan in compile_each(dry_run=True) if not plan.error]:
        remark(f"Using the {plans[0].backend} back end.")
    if (calls := sum(plan.calls for plan in plans)) and not call_approver(yes)(calls):
        return ["nothing was compiled"]
    errors = []
    for done in compile_each(dry_run=False):
        if done.error:
            errors.append(done.error)
        else:
            remark(describe_compiled(done))
    return errors
