"""`wb connect`: installing and removing an agent's hooks."""

from collections.abc import Iterator
from typing import Annotated

from workbench import agents
from workbench.agents.connections import connect_line, connections
from workbench.agents.hook_file import Scope
from workbench.agents.protocol import Agent
from workbench.authoring.offered import OFFERED_SKILLS
from workbench.base.errors import UsageError, WorkbenchError
from workbench.base.text import count
from workbench.capture.own_skill import STEERING_SKILL
from workbench.cli.output import emit, hanging, has_terminal, offer, remark, say
from workbench.cli.spec import BackendOption, Json, ModelName, Option, Yes
from workbench.connecting import (
    Connection,
    connected_scopes,
    folder_for,
    install_shipped,
    update_shipped,
)
from workbench.leftovers import Leftover, leftovers, uninstall_line
from workbench.library import Library

_PATHS_SHOWN = 3
_WHICH_AGENT = f"One of {', '.join(agents.names())}. By default, Claude Code, with an offer for each other agent found."


def connect_command(
    library: Library,
    project: Annotated[bool, Option("Use this project's settings instead of the user's.")] = False,
    local: Annotated[bool, Option("Use this project's local settings, which are not committed.")] = False,
    remove: Annotated[
        bool, Option("Take wb's hooks out of every agent, or of --agent. Runs and lessons stay.")
    ] = False,
    agent: Annotated[str | None, Option(_WHICH_AGENT, "NAME")] = None,
    backend: BackendOption = None,
    model: ModelName = None,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Install the hooks that let an agent's skills learn from their runs.

    Examples:
    wb connect
    wb connect --agent codex
    wb connect --project --backend offline
    wb connect --remove
    """
    scope: Scope = "local" if local else "project" if project else "user"
    chosen = agents.named(agent or agents.DEFAULT)
    if remove:
        if backend or model:
            raise UsageError("--remove takes no --backend or --model")
        known = {one.agent for one in connections(library.settings)}  # Their hooks may have been wiped.
        found = (other for other in _others(scope) if other.name in known or any(connected_scopes(other, library.cwd)))
        others = [] if agent else list(found)
        _remove(library, [chosen, *others], scope, as_json)
        return
    connection = library.connect(scope, backend, model, chosen.name)
    if not as_json:
        _describe(connection, chosen, len(library.index.all_places()))
    for line in filter(None, (chosen.approval, *connection.remarks)):
        remark(line)
    if scope == "project":
        advice = (
            "To keep them out of a shared file, use --local instead"
            if "local" in chosen.scopes
            else "Do not commit them"
        )
        remark(f"The hooks name paths on this machine. {advice}.")
    accepted = [] if agent else list(_offer_others(library, scope, yes))
    _offer_skills(library, [chosen, *(agents.named(one.agent) for one in accepted)], scope, yes)
    if as_json:
        emit(connection._asdict() | {"others": accepted})


def _offer_skills(library: Library, connected: list[Agent], scope: Scope, yes: bool) -> None:
    for name, what in OFFERED_SKILLS.items():
        homes = (agent.skills_home(scope, library.cwd) / name for agent in connected)
        if updated := [str(folder) for folder in homes if update_shipped(folder)]:
            remark(f"Updated {' and '.join(updated)}, which an earlier release installed.")
            continue
        wanting = connected if name == STEERING_SKILL else connected[:1]
        found = filter(None, (folder_for(name, library.index, agent, scope) for agent in wanting))
        folders = {folder.resolve(): folder for folder in found}.values()  # One agent's may be a link to another's.
        if folders and offer(f"Also install {name}, {what}, in {' and '.join(map(str, folders))}?", yes):
            for folder in folders:
                install_shipped(folder)
                remark(f"Installed {folder}.")
        elif folders and not has_terminal():
            remark(f"`wb connect --yes` also installs {name}, {what}.")
        elif not folders and yes:
            remark(f"A skill named {name} is there already, and is left as it is.")


def _others(scope: Scope) -> list[Agent]:
    return [agent for agent in agents.every() if agent.name != agents.DEFAULT and scope in agent.scopes]


def _offer_others(library: Library, scope: Scope, yes: bool) -> Iterator[Connection]:
    """One that is connected already is brought up to date. One that cannot be connected does not stop the rest."""
    for agent in _others(scope):
        is_connected = scope in connected_scopes(agent, library.cwd)
        if not (is_connected or agent.is_installed()):
            continue
        if not (is_connected or offer(f"Also connect {agent.title}?", yes)):
            remark(f"{agent.title} is installed too; `{connect_line(agent, scope)}` connects it.")
            continue
        try:
            connection = library.connect(scope, None, None, agent.name)
        except WorkbenchError as error:
            remark(f"{agent.title} was not connected: {error}")
            continue
        if connection.changed:
            remark(f"Connected {agent.title}: the hooks are in {connection.settings_file}.")
            if connection.backend != "offline":
                remark(f"{_compiler(connection)} compiles its runs in the background, within the same daily cap.")
            for line in filter(None, (agent.approval, *connection.remarks)):
                remark(line)
        yield connection


def _remove(library: Library, chosen: list[Agent], scope: Scope, as_json: bool) -> None:
    files = [str(path) for agent in chosen for path in library.disconnect(scope, agent.name)]
    staying = leftovers(library.index)
    if as_json:
        emit({"removed_from": files, "stays": staying})
    elif files:
        say(f"Removed wb's hooks from {' and '.join(files)}. Runs and lessons are kept.")
    else:
        say(f"The {scope} settings have no hooks of wb's.")
    for agent in chosen:
        for other in connected_scopes(agent, library.cwd):
            line = connect_line(agent, other, "--remove")
            remark(f"The {other} settings still have wb's hooks; `{line}` takes them out.")
    if staying and not as_json:
        _list_leftovers(staying)


def _list_leftovers(staying: list[Leftover]) -> None:
    say("\nThis stays, for you to keep or delete:")
    for what, paths in staying:
        hanging("  ", what)
        for path in paths[:_PATHS_SHOWN]:
            say(f"    {path}")
        if more := paths[_PATHS_SHOWN:]:
            say(f"    and {len(more):,} more, which --json lists")
    say()
    hanging(
        "",
        "Other projects' skills keep their own such files. Lessons that you promoted stay in SKILL.md, and an MCP "
        f"server that you set up stays in that agent's settings. `{uninstall_line()}` removes the program.",
    )


def _compiler(connection: Connection) -> str:
    return f"{connection.model or 'Your own model'} through the {connection.backend} back end"


def _describe(connection: Connection, agent: Agent, skills: int) -> None:
    libraries = ", ".join(connection.libraries) or "the folders that your agents read"
    learning = (
        f"{_compiler(connection)} compiles runs into each skill's wiki.md, in the background, "
        f"in at most {count(connection.daily_calls, 'call')} a day (`wb config daily_calls`). "
        "A run goes only to the provider that it came from, or to one that you name with --backend."
        if connection.backend != "offline"
        else f"For {agent.title}'s runs the back end is offline: with no model, only labelled lessons will be learned, "
        "from lines that start `Lesson:` or `经验：`. "
        "Once `claude` is logged in or a key is set, run `wb connect --backend auto`."
    )
    facts = {
        "Skills": f"{count(skills, 'skill')} in {libraries}.",
        "Recorded": "Each use of a skill: the request, the answer, tool errors, file names and up to 20 more turns. "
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
