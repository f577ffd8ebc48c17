"""`wb show`: one skill's instructions, files, runs or lessons."""

import sys
from pathlib import Path
from typing import Annotated

from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.files import decode
from workbench.base.text import count
from workbench.cli.output import emit, remark, say, table
from workbench.cli.spec import Argument, Json, Option
from workbench.cli.wording import why_left_out
from workbench.library import Library
from workbench.steering.history import History, outcome_of
from workbench.store.private import ME, PROJECT
from workbench.views.bundle import bundled_files
from workbench.views.rows import skill_rows
from workbench.workflows.looking_up import lesson_named


def show_command(
    library: Library,
    skill: Annotated[str, Argument("A skill's id, declared name or folder; or a lesson's id.", "[SKILL]")] = "",
    file: Annotated[str | None, Argument("Print this file from the skill's folder.", "[FILE]")] = None,
    compiled: Annotated[bool, Option("Print SKILL.md as it applies on this machine.")] = False,
    normalize: Annotated[bool, Option("Like --compiled, and rewrite pip and npm for uv, pnpm or yarn.")] = False,
    files: Annotated[bool, Option("List its bundled files.")] = False,
    lessons: Annotated[bool, Option("List its lessons, with their ids.")] = False,
    runs: Annotated[bool, Option("List its runs, with their ids.")] = False,
    lesson: Annotated[str | None, Option("Show one lesson's evidence and history.", "ID")] = None,
    as_json: Json = False,
) -> None:
    """Show a skill's instructions, one of its files, or what it has learned.

    Examples:
    wb show user-behavior --compiled
    wb show user-behavior --lessons
    wb show @me
    wb show 3fa9c2d1
    """
    if sum(map(bool, (file is not None, compiled or normalize, files, lessons, runs, lesson))) > 1:
        raise UsageError("give only one of FILE, --compiled, --files, --lessons, --runs and --lesson")
    if not (skill or lesson):
        raise UsageError("name a skill or a lesson, as in `wb show report`; `wb list` and `wb lessons` list them")
    if not any((file, compiled, normalize, files, lessons, runs, lesson)) and lesson_named(library.index, skill):
        skill, lesson = "", skill
    lessons = lessons or (skill in (ME, PROJECT) and not (lesson or runs))
    if file is not None and as_json:
        data = library.read_file(skill, file)
        emit({"file": file, "text": decode(data, file, len(data))})
    elif file is not None:
        _print_exactly(library.read_file(skill, file), file)
    elif compiled or normalize:
        _print_compiled(library, skill, normalize or None, as_json)
    elif files:
        _print_files(library.place(skill).path, bundled_files(library.place(skill).folder), as_json)
    elif lesson:
        (emit if as_json else _print_history)(library.lesson(skill, lesson) if skill else library.lesson(lesson))
    elif lessons and as_json:
        emit(library.lessons(skill))
    elif lessons:
        rows = [
            (x.id, f"{x.state} ({x.scope})" if x.scope else x.state, len(x.runs), x.shown)
            for x in library.lessons(skill)
        ]
        if rows:
            table(("ID", "STATE", "RUNS", "LESSON"), rows, whole=True)
        else:
            remark("No lessons yet.")
    elif runs and as_json:
        emit(library.runs(skill))
    elif runs:
        listed = [(run.id, outcome_of(run), run.request[:200]) for run in library.runs(skill)]
        table(("RUN", "OUTCOME", "REQUEST"), listed)
    elif as_json:
        place = library.place(skill)
        row = skill_rows(library.index, place.id)[0]
        emit(library.skill(skill)._asdict() | row | {"files": list(bundled_files(place.folder))})
    else:
        _print_instructions(library, skill)


def _print_instructions(library: Library, skill: str) -> None:
    parsed, entry = library.skill(skill), library.entry(skill)
    if parsed.status == "error" and not parsed.body:
        raise WorkbenchError(str(parsed.diagnostics[0]))
    say(parsed.body)
    for diagnostic in parsed.diagnostics:
        remark(str(diagnostic))
    if why := why_left_out(entry.unavailable, entry.model_invocable):
        remark(f"{entry.id} is {why}")
    if files := bundled_files(library.place(skill).folder):
        remark(f"It has {count(len(files), 'bundled file')} in {entry.path}; --files lists them.")


def _print_compiled(library: Library, skill: str, normalize: bool | None, as_json: bool) -> None:
    result = library.compiled(skill, normalize)
    if as_json:
        emit(result)
    else:
        _print_exactly(result.text.encode(), "SKILL.md")
    for line in (*result.diagnostics, *result.notes):
        remark(str(line))


def _print_files(folder: Path, sizes: dict[str, int], as_json: bool) -> None:
    if as_json:
        emit([{"file": name, "bytes": size, "path": folder / name} for name, size in sizes.items()])
    elif sizes:
        table(("BYTES", "FILE"), [(f"{size:,}", name) for name, size in sizes.items()])
        remark(f"They are in {folder}.")
    else:
        remark(f"{folder} has no bundled files.")


def _print_exactly(data: bytes, name: str) -> None:
    """Byte for byte into a pipe or a file. A terminal is given only text."""
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(data)
    elif b"\0" in data:
        raise WorkbenchError(f"{name}: is not text; redirect the output to a file")
    else:
        say(data.decode("utf-8", "replace"), end="")


def _print_history(history: History) -> None:
    scope = f", served only in {history.project}" if history.project else ""
    page = f"@{history.scope}" if history.scope else history.skill
    say(f"{history.shown}\n^{history.id} of {page}: {history.state}{scope}".lstrip())
    for title, runs in (("Evidence", history.evidence), ("Retired by", history.retired_by)):
        for run in runs:
            details = f"{run.outcome}  {run.request}".strip() if run.path else "(not on this machine)"
            say(f"{title}: {run.run}  {details}")
    for title, lessons in (("Replaced", history.earlier), ("Replaced by", history.later)):
        for other in lessons:
            say(f"{title}: {other.shown} ^{other.id}")
    if history.injected:
        outcomes = ", ".join(f"{number} {outcome}" for outcome, number in history.injected.items())
        say(f"Given to {count(sum(history.injected.values()), 'run')}: {outcomes}")
