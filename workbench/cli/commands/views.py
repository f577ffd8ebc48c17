"""`wb views`: choosing which skills an agent sees at once."""

import shlex
from pathlib import Path
from typing import Annotated

from workbench.base.errors import UsageError
from workbench.base.text import count, some
from workbench.cli.output import emit, remark, require_consent, say, table
from workbench.cli.spec import Argument, Json, Option, Yes
from workbench.library import Library
from workbench.views.arrange import Arrangement, Classification
from workbench.views.targets import synced_targets

DryRun = Annotated[bool, Option("Only say what would change.")]
NAMES_SHOWN = 8


def views_show_command(
    library: Library,
    view: Annotated[str | None, Argument("Print this view's skills, one a line.", "[VIEW]")] = None,
    as_json: Json = False,
) -> None:
    """Show the views, and whether the default one fits in Claude Code's listing.

    Example:
    wb views show
    """
    if view is None:
        (emit if as_json else _print_arrangement)(library.views())
    elif as_json:
        emit(library.view(view))
    else:
        say("".join(f"{skill}\n" for skill in library.view(view)), end="")


def views_add_command(
    library: Library,
    view: Annotated[str, Argument("The new view's name.", "VIEW")],
    skills: Annotated[list[str] | None, Argument("Skills to move into it.", "[SKILL]...")] = None,
    description: Annotated[str, Option("What its skills are for. The agent is told this.", "TEXT")] = "",
    default: Annotated[bool, Option("Make it the view that an agent sees at once.")] = False,
    as_json: Json = False,
) -> None:
    """Add a view.

    Example:
    wb views add writing ai-article release-notes --description "Articles and release notes"
    """
    path = library.add_view(view, skills or (), description=description, default=default)
    _report_edit(library, f"{path}: added {view}, with {count(len(skills or ()), 'skill')}.", as_json)


def views_move_command(
    library: Library,
    names: Annotated[list[str], Argument("The skills, and last the view to move them to.", "SKILL... VIEW")],
    as_json: Json = False,
) -> None:
    """Move skills into a view, and out of any other.

    Example:
    wb views move sql-review writing
    """
    *skills, view = names
    if not skills:
        raise UsageError("name at least one skill, and then the view: wb views move SKILL... VIEW")
    path = library.move_to_view(skills, view)
    _report_edit(library, f"{path}: moved {count(len(skills), 'skill')} to {view}.", as_json)


def views_classify_command(
    library: Library,
    primary_count: Annotated[int | None, Option("Take at most this many skills.", "N")] = None,
    budget: Annotated[int | None, Option("The listing's size in columns, if not Claude Code's.", "N")] = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Make the default view the most used skills that fit in Claude Code's listing.

    Example:
    wb views classify --dry-run
    """

    def approve(result: Classification) -> None:
        if result.promoted or result.demoted:
            require_consent(f"{' '.join(_moves(result))} Save this to {result.path}?", yes)

    result = library.classify_views(primary_count=primary_count, budget=budget, dry_run=dry_run, approve=approve)
    if as_json:
        emit(result)
        return
    visible = count(len(result.visible), "skill")
    say(f"Default view: {visible}, {result.used:,} chosen by use. {_names(result.visible)}".strip())
    say(f"Hidden: {count(len(result.hidden), 'skill')}. {_names(result.hidden)}".strip())
    for line in (*_moves(result), _listing(result.listing, result.room)):
        say(line)
    remark("Nothing was written." if dry_run else f"Saved to {result.path}. {_next_step(library)}")


def views_sync_command(
    library: Library,
    target: Annotated[Path, Argument("The folder that the agent reads, such as ~/.claude/skills.", "TARGET")],
    remove: Annotated[bool, Option("Take out all that sync has put there.")] = False,
    dry_run: DryRun = False,
    as_json: Json = False,
) -> None:
    """Fill an agent's folder with the default view, and a skill that leads to the rest.

    It never changes or deletes what it did not create. Runs of the copies are archived with their source.

    Example:
    wb views sync ~/.claude/skills --library ~/skill-library
    """
    result = (library.unsync_view if remove else library.sync_view)(target, dry_run=dry_run)
    if as_json:
        emit(result)
    else:
        say(f"{result.target}: {result.changes or 'nothing to change'}{' (dry run)' if dry_run else ''}.")
        if not remove:
            visible = count(len(result.visible), "skill")
            say(f"The agent sees {visible}; skill-discover leads to {len(result.hidden):,} more.")
    if remove and not dry_run:
        remark(f"The agent no longer sees those skills. To undo views, move the library's skills into {result.target}.")
    for problem in result.problems:
        remark(problem)
    if "skill-discover" in result.added and result.hidden and not dry_run:
        remark("skill-discover runs `wb`. In Claude Code, allow `Bash(wb *)` under /permissions to not be asked.")


def _print_arrangement(found: Arrangement) -> None:
    if found.views:
        rows = [
            (view.name, "yes" if view.default else "", len(view.skills), _about(view.description, view.skills))
            for view in found.views
        ]
        table(("VIEW", "DEFAULT", "SKILLS", "HOLDS"), rows)
    else:
        say(f"{found.path.parent} has no views, so all {len(found.visible):,} of its skills are visible.")
    if found.views and found.unassigned:
        say(f"In no view, and so visible: {_names(found.unassigned)}")
    if found.missing:
        say(f"Listed, but not in the library: {_names(found.missing)}")
    say(_listing(found.listing, found.room))
    if found.listing > found.room:
        remark("Some will be listed without a description. `wb views classify` chooses a default view that fits.")


def _about(description: str, skills: tuple[str, ...]) -> str:
    return ": ".join(filter(None, [description, _names(list(skills))]))


def _names(names: list[str]) -> str:
    return some(names, NAMES_SHOWN)


def _moves(result: Classification) -> list[str]:
    moves = (("Into the default view", result.promoted), ("Out of the default view", result.demoted))
    return [f"{where}: {_names(skills)}." for where, skills in moves if skills]


def _listing(listing: int, room: int) -> str:
    return f"The visible skills take {listing:,} of the {room:,} columns that Claude Code's listing has for them."


def _report_edit(library: Library, message: str, as_json: bool) -> None:
    if as_json:
        emit(library.views())
    else:
        say(message)
        remark(_next_step(library))


def _next_step(library: Library) -> str:
    targets = synced_targets(library.settings, library.roots)
    target = shlex.quote(str(targets[0])) if targets else "TARGET"
    return f"`wb views sync {target}` shows this to the agent."
