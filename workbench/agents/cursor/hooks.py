"""Installing wb's hooks for Cursor."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from workbench.agents.cursor import AGENT
from workbench.agents.cursor.payloads import HOOKS, READ
from workbench.agents.hook_command import TIMEOUT, HookCommand
from workbench.agents.hook_file import Scope
from workbench.agents.spliced_hooks import SplicedHooks
from workbench.base.checks import Check


class CursorHooks(SplicedHooks):
    skeleton: ClassVar = {"version": 1}

    def entry(self, event: str, command: HookCommand) -> dict[str, Any]:
        return {"command": str(command), "timeout": TIMEOUT}


def hook_file(scope: Scope, cwd: Path) -> CursorHooks:
    return CursorHooks(AGENT.settings_folder(scope, cwd) / "hooks.json", dict.fromkeys(HOOKS, ""))


def rehearsal(conversation: str, cwd: Path, skill: str, folder: str) -> list[tuple[str, dict[str, Any]]]:
    fields: dict[str, dict[str, Any]] = {
        "beforeSubmitPrompt": {"prompt": "Is it working?"},
        "postToolUse": {"tool_name": READ, "tool_input": {"file_path": str(Path(folder or skill, "SKILL.md"))}},
    }
    common = {"conversation_id": conversation, "workspace_roots": [str(cwd)]}
    return [(hook, {"hook_event_name": hook, **common, **own}) for hook, own in fields.items()]


def checks(cwd: Path) -> Iterable[Check]:
    return ()
