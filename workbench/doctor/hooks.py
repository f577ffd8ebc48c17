"""Checking the installed hooks by playing a short conversation through the very command that the client runs."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workbench.base.files import FileFault
from workbench.base.home import OWN_CALL
from workbench.capture.client_settings import (
    EVENTS,
    SCOPES,
    TIMEOUT,
    ClientSettings,
    HookCommand,
    Scope,
    command_for,
    parse_command,
    settings_path,
)
from workbench.capture.sessions import TEST_PREFIX, SessionFile
from workbench.capture.switches import allows
from workbench.doctor.checks import Check
from workbench.index import Index

_CONNECT = {"user": "wb connect", "project": "wb connect --project", "local": "wb connect --local"}


def check_hooks(index: Index, libraries: list[str], skill: str) -> Iterator[Check]:
    """`libraries` are those that were named for this command. `skill`, if any, has lessons that a hook should give."""
    found, disabled_in = False, None
    paths = {settings_path(scope, index.cwd): scope for scope in reversed(SCOPES)}
    for path, scope in reversed(paths.items()):
        try:
            client = ClientSettings(path)
        except FileFault as error:
            found = True
            yield Check("hooks", "problem", str(error), "Claude Code ignores the whole file until it is mended")
            continue
        if "disableAllHooks" in client.data:
            disabled_in = path if client.data["disableAllHooks"] else None
        if client.commands():
            found = True
            yield from _check_file(index, client, scope, command_for(index.settings.home, libraries), skill)
    if not found:
        yield Check("hooks", "warning", "not installed, so Claude Code's runs are not captured", "run `wb connect`")
    elif disabled_in:
        yield Check("hooks", "problem", f"{disabled_in}: sets disableAllHooks", "remove that setting")


def _check_file(index: Index, client: ClientSettings, scope: Scope, ours: HookCommand, skill: str) -> Iterator[Check]:
    commands, fix = client.commands(), f"run `{_CONNECT[scope]}`"
    command = parse_command(next(iter(commands.values())))
    if missing := EVENTS.keys() - commands.keys():
        fault = f"has no hook for {', '.join(sorted(missing))}"
    elif not command or len(set(commands.values())) > 1:
        fault = "has hooks that were changed by hand"
    elif not os.path.isfile(command.program[0]):
        fault = f"its hooks run {command.program[0]}, which is gone"
    elif command.home != ours.home:
        fault = f"its hooks use the home {command.home}, and this command uses {ours.home}"
    elif scope != "user" and command.program != ours.program:
        # A project's settings come with a clone, and what they name is not ours to run.
        fault = f"its hooks run {command.program[0]}, which is not this wb"
    else:
        if command.libraries != ours.libraries:
            seen = ", ".join(command.libraries) or "the libraries that the agent reads"
            yield Check("hooks", "warning", f"{client.path}: its hooks see {seen}, unlike this command", fix)
            skill = ""
        started = time.monotonic()
        if not (fault := _play(command, index.cwd, skill, allows(index.settings, "capture", index.cwd))):
            given = f"was given the lessons of {skill}" if skill else "was answered"
            took = f"{(time.monotonic() - started) * 1000:.0f} ms"
            yield Check("hooks", "ok", f"{client.path}: a test conversation {given} ({took})")
            return
    yield Check("hooks", "problem", f"{client.path}: {fault}", fix)


def _play(command: HookCommand, cwd: Path, skill: str, captures: bool) -> str:
    """What went wrong, or nothing."""
    file = SessionFile(command.home, TEST_PREFIX + os.urandom(6).hex())
    environment = {name: value for name, value in os.environ.items() if name not in (OWN_CALL, "CLAUDE_PROJECT_DIR")}

    def send(event: str, **fields: Any) -> bytes:
        payload = json.dumps({"hook_event_name": event, "session_id": file.id, "cwd": str(cwd), **fields}).encode()
        shell = [shutil.which("sh") or "/bin/sh", "-c", str(command)]
        return subprocess.run(shell, input=payload, env=environment, capture_output=True, timeout=TIMEOUT).stdout

    try:
        if send("UserPromptSubmit", prompt="Is it working?") or (captures and not file.exists()):
            return "a test event was not handled"
        reply = send("PostToolUse", tool_name="Skill", tool_input={"skill": skill or TEST_PREFIX})
        if not file.exists() or (skill and not json.loads(reply)["hookSpecificOutput"]["additionalContext"]):
            return "a test call of a skill was not handled"
    except (ValueError, LookupError, TypeError):
        return f"a test call of {skill} was given no lessons"
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"the hook could not be run ({error})"
    finally:
        file.remove()
    return ""
