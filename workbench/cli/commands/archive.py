"""`wb archive`: recording one run of a skill by hand."""

from pathlib import Path
from typing import Annotated, Any, Literal

from workbench.base.errors import UsageError
from workbench.cli.output import call_approver, emit, remark, say, text_from
from workbench.cli.spec import BackendOption, Json, ModelName, Option, SkillArgument
from workbench.cli.wording import describe_compiled
from workbench.library import Library
from workbench.workflows.archiving import gathered_by_hooks


def archive_command(
    library: Library,
    skill: SkillArgument,
    input: Annotated[str | None, Option("What the skill was asked; - reads standard input.", "TEXT")] = None,
    summary: Annotated[str | None, Option("What came of it, a finding per list item; or -.", "TEXT")] = None,
    input_file: Annotated[Path | None, Option("Read the input from a file, or -.", "FILE")] = None,
    summary_file: Annotated[Path | None, Option("Read the summary from a file, or -.", "FILE")] = None,
    topic: Annotated[str, Option("A few words for the folder's name and the run index.", "TEXT")] = "",
    attach: Annotated[
        list[Path] | None, Option("A file or folder to keep with the run; may be repeated.", "PATH")
    ] = None,
    outcome: Annotated[Literal["success", "partial", "failure", "interrupted"], Option("How it ended.")] = "success",
    date: Annotated[str | None, Option("When it ran, if not now: 2027-01-31 or 2027-01-31T09:30.", "DATE")] = None,
    scope: Annotated[
        Literal["skill", "project", "me"] | None, Option("Whose lessons it teaches. By default, decided for each.")
    ] = None,
    compile: Annotated[bool, Option("Compile the skill's wiki afterwards.")] = False,
    backend: BackendOption = None,
    model: ModelName = None,
    as_json: Json = False,
) -> None:
    """Record one run of a skill under its raw/ folder. No model is called without --compile.

    Example:
    wb archive user-behavior --input "May retention" --summary "- The export is in UTC."
    """
    sources = [_source("input", input, input_file), _source("summary", summary, summary_file)]
    if sources.count(Path("-")) == 2:
        raise UsageError("only one of the input and the summary can come from standard input")
    request, findings = (text_from(source) if isinstance(source, Path) else source for source in sources)
    details: dict[str, Any] = {"topic": topic, "attach": attach or (), "outcome": outcome, "date": date}
    details["scope"] = scope or ""
    may_be_open = findings.strip() and not date
    hooked = gathered_by_hooks(library.index, skill, request, library.index_at) if may_be_open else {}
    run = library.archive(skill, summary=findings, **(hooked or {"input": request}), **details)
    if as_json:
        emit({"run": run.id, "path": run.path})
    else:
        say(str(run.path))
    if compile and hooked and not (backend or model):
        remark("The hooks will compile it, with its follow-ups, when the conversation ends.")
    elif compile:
        remark(describe_compiled(library.compile_wiki(skill, backend, model, approve=call_approver(False))))


def _source(name: str, text: str | None, file: Path | None) -> str | Path:
    if text is not None and file:
        raise UsageError(f"give --{name} or --{name}-file, not both")
    return Path("-") if text == "-" else file or text or ""
