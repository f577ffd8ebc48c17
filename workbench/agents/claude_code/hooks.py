"""Installing wb's hooks in Claude Code's settings, and what can keep them from working."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.agents.claude_code import login
from workbench.agents.claude_code.folders import managed_settings, read_json, settings_files, settings_path
from workbench.agents.claude_code.payloads import HOOKS
from workbench.agents.claude_code.tools import SKILL, WATCHED
from workbench.agents.claude_code.version import TOLERANT, older_than
from workbench.agents.hook_file import JsonHooks, Scope
from workbench.base.checks import Check
from workbench.base.files import FileFault
from workbench.base.settings import Settings
from workbench.skills.roots import project_root

# Each event, and the tools that it is for.
EVENTS = dict.fromkeys(HOOKS, "") | {"PreToolUse": SKILL, "PostToolUse": "|".join(WATCHED)}


def hook_file(scope: Scope, cwd: Path) -> JsonHooks:
    return JsonHooks(Path(settings_path(scope, cwd)), EVENTS)


def rehearsal(conversation: str, cwd: Path, skill: str) -> list[tuple[str, dict[str, Any]]]:
    fields: dict[str, dict[str, Any]] = {
        "UserPromptSubmit": {"prompt": "Is it working?"},
        "PostToolUse": {"tool_name": SKILL, "tool_input": {"skill": skill}},
    }
    common = {"session_id": conversation, "cwd": str(cwd)}
    return [(hook, {"hook_event_name": hook, **common, **own}) for hook, own in fields.items()]


def refusal() -> str:
    if not (version := older_than(TOLERANT, os.environ)):
        return ""
    wanted = ".".join(map(str, TOLERANT))
    return f"Claude Code {version} ignores a whole settings file that has wb's hooks; update it to {wanted} or later"


def after_connecting(settings: Settings, scope: Scope, cwd: Path) -> Iterator[str]:
    if login.needs_token(settings):
        login.keep_token(settings)
        yield (
            f"Claude Code hides {login.TOKEN} from hooks, so background work uses a copy in "
            f"{login.token_file(settings)}, which only you can read. `wb connect --remove` deletes it."
        )
    elif settings.background_backend != "claude":
        login.token_file(settings).unlink(missing_ok=True)
    if scope == "project" and cwd != project_root(cwd):
        yield f"Claude Code reads these settings only when it starts in {cwd}. --local covers the whole repository."
    for check in _switched_off(cwd):
        yield f"The hooks will not run: {check.detail}; {check.fix}."


def checks(settings: Settings, cwd: Path, is_connected: bool) -> Iterator[Check]:
    if not is_connected:
        with suppress(FileFault):
            if (above := hook_file("project", project_root(cwd))).commands():
                detail = f"{above.path}: Claude Code does not read it when it starts in {cwd}"
                yield Check("hooks", "problem", detail, "run `wb connect --local`, which covers the whole repository")
        return
    yield from _switched_off(cwd)
    if reason := refusal():
        yield Check.of_notice("hooks", "problem", f"{reason}, or run `wb connect --remove`")
    if login.needs_token(settings) and login.kept_token(settings) != os.environ[login.TOKEN].strip():
        detail = f"Claude Code hides {login.TOKEN} from hooks, and background work has no copy of this one"
        yield Check("back end", "problem", detail, "run `wb connect`")


def _switched_off(cwd: Path) -> Iterator[Check]:
    """Of the files that have a setting, the strongest decides."""
    managed = {path: read_json(path) for path in managed_settings()}
    layers = {path: read_json(path) for path in settings_files(cwd)} | managed
    for key, files in (
        ("disableAllHooks", layers),
        ("allowManagedHooksOnly", managed),
        ("strictPluginOnlyCustomization", managed),
    ):
        for path in [path for path, settings in files.items() if key in settings][-1:]:
            value = files[path][key]
            if value is True or (isinstance(value, list) and "hooks" in value):
                fix = "ask your administrator to allow wb's hooks" if path in managed else "remove that setting"
                yield Check("hooks", "problem", f"{path}: sets {key}", fix)
