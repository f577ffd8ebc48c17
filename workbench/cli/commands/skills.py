"""Commands that list skills and show one."""

from typing import Annotated

from workbench.base.text import count
from workbench.cli.output import emit, remark, say, table
from workbench.cli.spec import Json, Option, Skill
from workbench.knowledge.history import History
from workbench.library import Library


def list_command(library: Library, as_json: Json = False) -> None:
    """List the skills, with their status and runs.

    Example:
    wb list
    """
    entries = library.list()
    if as_json:
        emit(entries)
    elif entries:
        rows = [(e.id, e.status, e.runs, e.pending, e.lessons, e.description) for e in entries]
        table(("SKILL", "STATUS", "RUNS", "PENDING", "LESSONS", "DESCRIPTION"), rows)
    else:
        remark("No skills found. Name their folder with --library, or try `wb demo`.")


def show_command(
    library: Library,
    skill: Skill,
    lessons: Annotated[bool, Option("List its lessons, with their ids.")] = False,
    runs: Annotated[bool, Option("List its runs, with their ids.")] = False,
    lesson: Annotated[str | None, Option("Show one lesson's evidence and history.", "ID")] = None,
    as_json: Json = False,
) -> None:
    """Show a skill's instructions, or what it has learned.

    Example:
    wb show user-behavior --lessons
    """
    if lesson:
        (emit if as_json else _print_history)(library.lesson(skill, lesson))
    elif lessons and as_json:
        emit(library.lessons(skill))
    elif lessons:
        table(("ID", "STATE", "RUNS", "LESSON"), [(x.id, x.state, len(x.runs), x.text) for x in library.lessons(skill)])
    elif runs and as_json:
        emit(library.runs(skill))
    elif runs:
        table(("RUN", "OUTCOME", "REQUEST"), [(run.id, run.outcome, run.request[:200]) for run in library.runs(skill)])
    elif as_json:
        emit(library.skill(skill)._asdict() | library.entry(skill)._asdict())
    else:
        say(library.skill(skill).body)


def _print_history(history: History) -> None:
    scope = f", served only in {history.project}" if history.project else ""
    say(f"{history.text}\n^{history.id} of {history.skill}: {history.state}{scope}".lstrip())
    for title, runs in (("Evidence", history.evidence), ("Retired by", history.retired_by)):
        for run in runs:
            details = f"{run.outcome}  {run.request}".strip() if run.path else "(not on this machine)"
            say(f"{title}: {run.run}  {details}")
    for title, lessons in (("Replaced", history.earlier), ("Replaced by", history.later)):
        for other in lessons:
            say(f"{title}: {other.text} ^{other.id}")
    if history.injected:
        outcomes = ", ".join(f"{number} {outcome}" for outcome, number in history.injected.items())
        say(f"Given to {count(sum(history.injected.values()), 'run')}: {outcomes}")
