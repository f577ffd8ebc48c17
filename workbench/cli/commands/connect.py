"""`wb connect`: installing and removing an agent's hooks."""

from typing import Annotated

from workbench.base.errors import UsageError
from workbench.base.text import count
from workbench.capture.client_settings import Scope
from workbench.capture.connecting import CREATOR, Connection, connected_scopes, creator_folder, install_creator
from workbench.cli.output import emit, hanging, has_terminal, offer, remark, say
from workbench.cli.spec import Backend, Json, ModelName, Option, Yes
from workbench.library import Library


def connect_command(
    library: Library,
    project: Annotated[bool, Option("Use this project's .claude/settings.json instead of the user's.")] = False,
    local: Annotated[bool, Option("Use this project's settings.local.json, which is not committed.")] = False,
    remove: Annotated[bool, Option("Take wb's hooks out again. Runs and lessons stay.")] = False,
    backend: Backend = None,
    model: ModelName = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Install the hooks that let every skill in Claude Code learn from its runs.

    Examples:
    wb connect
    wb connect --project --backend offline
    wb connect --remove
    """
    scope: Scope = "local" if local else "project" if project else "user"
    if remove:
        if backend or model:
            raise UsageError("--remove takes no --backend or --model")
        _report_removal([str(path) for path in library.disconnect(scope)], scope, as_json)
        for other in connected_scopes(library.cwd):
            flag = "" if other == "user" else f" --{other}"
            remark(f"The {other} settings still have wb's hooks; `wb connect --remove{flag}` takes them out.")
        return
    connection = library.connect(scope, backend, model)
    if not as_json:
        _describe(connection, len(library.index.all_places()))
    if scope == "project":
        remark("The hooks name paths on this machine. To keep them out of a shared file, use --local instead.")
    folder = creator_folder(library.index, scope)
    if folder and offer(f"Also install {CREATOR}, a skill that builds and tests skills, in {folder}?", yes):
        install_creator(folder)
        remark(f"Installed {folder}.")
    elif folder and not has_terminal():
        remark(f"`wb connect --yes` also installs {CREATOR}, a skill that builds and tests skills.")
    elif not folder and yes:
        remark(f"A skill named {CREATOR} is there already, and is left as it is.")
    if as_json:
        emit(connection)


def _report_removal(files: list[str], scope: Scope, as_json: bool) -> None:
    if as_json:
        emit({"removed_from": files})
    elif files:
        say(f"Removed wb's hooks from {' and '.join(files)}. Runs and lessons are kept.")
    else:
        say(f"The {scope} settings have no hooks of wb's.")


def _describe(connection: Connection, skills: int) -> None:
    libraries = ", ".join(connection.libraries) or "the folders that Claude Code reads"
    learning = (
        f"{connection.model} through the {connection.backend} back end compiles runs into each skill's wiki.md, in "
        f"the background, in at most {count(connection.daily_calls, 'call')} a day (`wb config daily_calls`)."
        if connection.model
        else "The back end is offline: with no model, only labelled lessons will be learned, from lines that start "
        "`Lesson:` or `经验：`. Once `claude` is logged in or a key is set, run `wb connect --backend auto`."
    )
    facts = {
        "Skills": f"{count(skills, 'skill')} in {libraries}.",
        "Recorded": "Each use of a skill: the request, the answer, tool errors, file names and up to 3 more turns. "
        "Secrets and <private>…</private> are removed. Conversations that use no skill leave nothing. "
        "`wb config capture off --skill NAME` (or `--project`) leaves one out.",
        "Where": "In the skill's raw/ folder, which git ignores unless `share_runs` is set. "
        f"Safety copies and plugins' runs are in {connection.home}.",
        "Learning": learning,
    }
    say(f"{'Connected' if connection.changed else 'Already connected'}: the hooks are in {connection.settings_file}.\n")
    for name, text in facts.items():
        hanging(f"  {name:<10}", text)
    say()
    hanging("", "Start a new conversation to use it. `wb import` learns from past ones, and `wb doctor` checks it all.")
