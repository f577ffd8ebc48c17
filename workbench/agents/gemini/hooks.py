"""Installing wb's hooks in Gemini CLI's settings, and what can keep them from running."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.agents.gemini import AGENT
from workbench.agents.gemini.payloads import HOOKS, SKILL
from workbench.agents.hook_command import HookCommand
from workbench.agents.hook_file import Scope
from workbench.agents.protocol import part_of
from workbench.agents.spliced_hooks import SplicedHooks, without_comments
from workbench.base.checks import Check
from workbench.base.files import FileFault, is_inside, read_text

# It shows this beside a notice, in place of the whole command.
NAME = "wb"
EVENTS = dict.fromkeys(HOOKS, "") | {"PreCompress": "manual"}


class GeminiHooks(SplicedHooks):
    allows_comments = True

    def entry(self, event: str, command: HookCommand) -> dict[str, Any]:
        entry = super().entry(event, command)
        (hook,) = entry["hooks"]
        return entry | {"hooks": [hook | {"name": NAME, "timeout": hook["timeout"] * 1000}]}


def hook_file(scope: Scope, cwd: Path) -> GeminiHooks:
    return GeminiHooks(AGENT.settings_folder(scope, cwd) / "settings.json", EVENTS)


def rehearsal(conversation: str, cwd: Path, skill: str, folder: str) -> list[tuple[str, dict[str, Any]]]:
    activated = {"llmContent": "<activated_skill>"}
    fields: dict[str, dict[str, Any]] = {
        "BeforeAgent": {"prompt": "Is it working?"},
        "AfterTool": {"tool_name": SKILL, "tool_input": {"name": skill}, "tool_response": activated},
    }
    common = {"session_id": conversation, "cwd": str(cwd)}
    return [(hook, {"hook_event_name": hook, **common, **own}) for hook, own in fields.items()]


def checks(cwd: Path) -> Iterator[Check]:
    asks_for_trust = True
    for scope in AGENT.scopes:
        with suppress(FileFault):
            file = hook_file(scope, cwd)
            switches = part_of(file.data, "hooksConfig")
            disabled = switches.get("disabled")
            if switches.get("enabled") is False or (isinstance(disabled, list) and NAME in disabled):
                yield Check("hooks", "problem", f"{file.path}: hooksConfig turns wb's hooks off", "remove that setting")
            if scope == "user":
                asks_for_trust = part_of(part_of(file.data, "security"), "folderTrust").get("enabled") is not False
    if asks_for_trust and not _is_trusted(cwd):
        detail = f"{cwd}: not trusted in Gemini CLI, which runs no hooks there"
        yield Check("hooks", "warning", detail, "start `gemini` there and trust the folder, or type /permissions")


def _is_trusted(cwd: Path) -> bool:
    """The longest rule that covers the folder decides."""
    if forced := os.environ.get("GEMINI_CLI_TRUST_WORKSPACE"):
        return forced == "true"
    path = os.environ.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or Path(AGENT.home(), "trustedFolders.json")
    with suppress(OSError, FileFault, ValueError, TypeError):
        rules = dict(json.loads(without_comments(read_text(path))))
        for folder in sorted(rules, key=len, reverse=True):
            covered = os.path.dirname(folder) if rules[folder] == "TRUST_PARENT" else folder
            if is_inside(os.path.realpath(cwd), os.path.realpath(covered)):
                return rules[folder] in ("TRUST_FOLDER", "TRUST_PARENT")
    return False
