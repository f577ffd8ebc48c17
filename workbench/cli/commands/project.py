"""`wb project`: which project this folder is, and saying otherwise."""

from typing import Annotated

from workbench.base.errors import UsageError
from workbench.base.text import count, one_line
from workbench.cli.output import emit, remark, say, table
from workbench.cli.spec import Argument, Json, Option
from workbench.library import Library
from workbench.steering.projects import ProjectFacts


def project_show_command(library: Library, as_json: Json = False) -> None:
    """Show which project this folder is, what identifies it, and where its lessons are.

    Example:
    wb project
    """
    _report(library.project(), as_json)


def project_list_command(library: Library, as_json: Json = False) -> None:
    """List the projects that have lessons or a name.

    Example:
    wb project list
    """
    projects = library.projects()
    if as_json:
        emit(projects)
    else:
        rows = [(one.key, one.name, one.lessons, ", ".join(one.folders)) for one in projects]
        table(("KEY", "NAME", "LESSONS", "FOLDERS"), rows, whole=True)


def project_name_command(
    library: Library, name: Annotated[str, Argument("What to call it.", "NAME")], as_json: Json = False
) -> None:
    """Name this project, in every clone and worktree of it.

    Example:
    wb project name "Acme shop"
    """
    _report(library.name_project(name), as_json)


def project_join_command(
    library: Library,
    other: Annotated[str, Argument("The other project's folder, name or key.", "PROJECT")],
    as_json: Json = False,
) -> None:
    """Make this project and another one project, with the lessons of both.

    Example:
    wb project join ../acme-api
    """
    _report(library.join_project(other), as_json)


def project_split_command(library: Library, as_json: Json = False) -> None:
    """Make this folder a project of its own, with the lessons that were learned only here.

    Example:
    wb project split
    """
    split = library.split_project()
    if as_json:
        emit(split)
        return
    _report(split.project, as_json)
    remark(f"{count(split.taken, 'lesson')} came along, and {split.left} stayed with the other project.")
    if split.left:
        remark(f"`wb project claim ID --from {split.other}` takes one of those.")


def project_claim_command(
    library: Library,
    ids: Annotated[list[str] | None, Argument("The lessons that belong to this project.", "[ID]...")] = None,
    everything: Annotated[bool, Option("Take them all.", flag="--all")] = False,
    source: Annotated[str | None, Option("Take them from this old name or other project.", "NAME", "--from")] = None,
    as_json: Json = False,
) -> None:
    """Take lessons for this project that wait because two projects share a folder name.

    Examples:
    wb project claim 5b3fe30e
    wb project claim --all --from old-folder-name
    """
    if bool(ids) == everything:
        raise UsageError("give the lessons' ids or --all; `wb project` lists those that wait")
    claimed = library.claim(ids or (), source)
    if as_json:
        emit(claimed)
    else:
        say(f"Claimed {count(len(claimed), 'lesson')}.")


def _report(project: ProjectFacts, as_json: bool) -> None:
    if as_json:
        emit(project)
        return
    say(f"{project.name} ({project.key}), known by its {project.basis}: {one_line(project.identity)}")
    for folder in project.folders:
        say(f"  {one_line(folder)}")
    say(f"{count(project.lessons, 'private lesson')} in {project.page}")
    if project.earlier:
        remark(f"This folder was once another project, which has lessons. To join: wb project join {project.earlier}")
    if project.waiting:
        say("These may belong here or to another project of this name. `wb project claim ID` takes one:")
        table(("ID", "SKILL", "LESSON"), project.waiting, whole=True)
