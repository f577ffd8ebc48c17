"""Checking the installed hooks by playing a short conversation through the very commands that an agent runs."""

import json
import os
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from workbench import agents
from workbench.agents.connections import connect_line, wiped, wiped_notice
from workbench.agents.hook_command import TIMEOUT, HookCommand, command_for, parse_command, shell_for
from workbench.agents.hook_file import HookFile, Scope
from workbench.agents.protocol import Agent
from workbench.base.checks import Check
from workbench.base.files import FileFault
from workbench.base.home import OWN_CALL
from workbench.capture.sessions import TEST_PREFIX, SessionFile
from workbench.capture.switches import allows
from workbench.index import Index


def check_hooks(index: Index, libraries: list[str], skill: str) -> Iterator[Check]:
    """`libraries` are those that were named for this command. `skill`, if any, has lessons that a hook should give."""
    found = {
        agent: list(_check_files(index, agent, libraries, skill)) or list(_check_plugin(index, agent, libraries, skill))
        for agent in agents.every()
    }
    lost = list(wiped(index.settings, index.cwd))
    for agent, checks in found.items():
        checks = [*checks, *agent.checks(index.settings, index.cwd, is_connected=bool(checks))]
        checks += [Check("hooks", "problem", *wiped_notice(one)) for one in lost if one.agent == agent.name]
        yield from checks
        is_expected = agent.is_installed() or (agent.name == agents.DEFAULT and not any(found.values()))
        if is_expected and not checks:
            detail = f"not installed, so {agent.title}'s runs are not captured"
            yield Check("hooks", "warning", detail, f"run `{connect_line(agent, 'user')}`")


def _check_plugin(index: Index, agent: Agent, libraries: list[str], skill: str) -> Iterator[Check]:
    if not (plugin := agent.plugin(index.cwd)):
        return
    if plugin.trouble:
        yield plugin.trouble
    if plugin.is_ready and plugin.hooks.commands():  # After an update that failed, the old folder may be gone.
        if fault := _play(index, agent, plugin.hooks.commands(), "" if libraries else skill, plugin.variables):
            fix = f"start a new conversation; if that does not mend it, `{plugin.removal}` and install it again"
            yield Check("plugin", "problem", f"{plugin.hooks.path}: {fault}", fix)
        else:
            yield Check("plugin", "ok", f"{plugin.hooks.path}: a test conversation was answered")


def _check_files(index: Index, agent: Agent, libraries: list[str], skill: str) -> Iterator[Check]:
    seen = set()
    for scope in agent.scopes:
        try:
            file = agent.hook_file(scope, index.cwd)
        except FileFault as error:
            if str(error) not in seen:
                yield Check("hooks", "problem", str(error), f"{agent.title} ignores the whole file until it is mended")
            seen.add(str(error))
            continue
        if file.commands() and str(file.path) not in seen:
            seen.add(str(file.path))
            yield from _check_file(index, agent, file, scope, libraries, skill)


def _check_file(
    index: Index, agent: Agent, file: HookFile, scope: Scope, libraries: list[str], skill: str
) -> Iterator[Check]:
    fix, ours = f"run `{connect_line(agent, scope)}`", command_for(index.settings.home, libraries, agent.name)
    commands = {event: parse_command(text) for event, text in file.commands().items()}
    command, *different = {command and command._replace(event="") for command in commands.values()}
    if missing := set(file.events) - commands.keys():
        fault = f"has no hook for {', '.join(sorted(missing))}"
    elif not command or different:
        fault = "has hooks that were changed by hand"
    elif not (fault := _fault_in(command, ours, scope)):
        if command.libraries != ours.libraries:
            seen = ", ".join(command.libraries) or "the libraries that the agent reads"
            yield Check("hooks", "warning", f"{file.path}: its hooks see {seen}, unlike this command", fix)
            skill = ""
        started = time.monotonic()
        if not (fault := _play(index, agent, file.commands(), skill, {})):
            given = f"was given the lessons of {skill}" if skill else "was answered"
            took = f"{(time.monotonic() - started) * 1000:.0f} ms"
            yield Check("hooks", "ok", f"{file.path}: a test conversation {given} ({took})")
            return
    yield Check("hooks", "problem", f"{file.path}: {fault}", fix)


def _fault_in(command: HookCommand, ours: HookCommand, scope: Scope) -> str:
    if not os.path.isfile(command.program[0]):
        return f"its hooks run {command.program[0]}, which is gone"
    if command.home != ours.home:
        return f"its hooks use the home {command.home}, and this command uses {ours.home}"
    if scope != "user" and command.program != ours.program:
        # A project's settings come with a clone, and what they name is not ours to run.
        return f"its hooks run {command.program[0]}, which is not this wb"
    return ""


def _play(index: Index, agent: Agent, commands: dict[str, str], skill: str, variables: dict[str, str]) -> str:
    """What went wrong, or nothing."""
    file = SessionFile(index.settings.home, TEST_PREFIX + os.urandom(6).hex())
    environment = {name: value for name, value in os.environ.items() if name not in (OWN_CALL, *agent.hook_variables)}
    environment |= variables
    folder = index.resolve(skill).folder if skill else ""
    prompt, start = agent.rehearsal(file.id, index.cwd, skill or TEST_PREFIX, folder)

    def send(event: str, payload: dict[str, Any]) -> bytes:
        shell, data = shell_for(commands[event]), json.dumps(payload).encode()
        return subprocess.run(shell, input=data, env=environment, capture_output=True, timeout=TIMEOUT).stdout

    try:
        if send(*prompt) or (allows(index.settings, "capture", index.cwd) and not file.exists()):
            return "a test event was not handled"
        reply = send(*start)
        if not file.exists():
            return "a test call of a skill was not handled"
        if skill and not (reply.startswith(b"{") and any(file.read().shown.values())):
            return f"a test call of {skill} was given no lessons"
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"the hook could not be run ({error})"
    finally:
        file.remove()
    return ""
