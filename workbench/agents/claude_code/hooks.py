"""Installing wb's hooks in Claude Code's settings, and what can keep them from running."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

from workbench.agents.claude_code.folders import settings_path
from workbench.agents.claude_code.payloads import HOOKS
from workbench.agents.claude_code.tools import SKILL, WATCHED
from workbench.agents.hook_file import JsonHooks, Scope
from workbench.base.checks import Check
from workbench.base.files import FileFault

# Each event, and the tools that it is for.
EVENTS = dict.fromkeys(HOOKS, "") | {"PreToolUse": SKILL, "PostToolUse": "|".join(WATCHED)}


def hook_file(scope: Scope, cwd: Path) -> JsonHooks:
    return JsonHooks(settings_path(scope, cwd), EVENTS)


def rehearsal(conversation: str, cwd: Path, skill: str) -> list[tuple[str, dict[str, Any]]]:
    fields: dict[str, dict[str, Any]] = {
        "UserPromptSubmit": {"prompt": "Is it working?"},
        "PostToolUse": {"tool_name": SKILL, "tool_input": {"skill": skill}},
    }
    common = {"session_id": conversation, "cwd": str(cwd)}
    return [(hook, {"hook_event_name": hook, **common, **own}) for hook, own in fields.items()]


def checks(cwd: Path) -> Iterator[Check]:
    disabled_in = None
    for scope in get_args(Scope):
        with suppress(FileFault):
            file = hook_file(scope, cwd)
            if "disableAllHooks" in file.data:
                disabled_in = file.path if file.data["disableAllHooks"] else None
    if disabled_in:
        yield Check("hooks", "problem", f"{disabled_in}: sets disableAllHooks", "remove that setting")
