"""wb's own file among Copilot CLI's hooks, and what can keep them from running."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from workbench.agents.copilot import AGENT
from workbench.agents.copilot.payloads import HOOKS, SKILL
from workbench.agents.hook_command import TIMEOUT, HookCommand
from workbench.agents.hook_file import Scope
from workbench.agents.spliced_hooks import SplicedHooks, without_comments
from workbench.base.checks import Check
from workbench.base.files import FileFault, is_inside, read_text


class CopilotHooks(SplicedHooks):
    skeleton: ClassVar = {"version": 1}

    def entry(self, event: str, command: HookCommand) -> dict[str, Any]:
        shells = ("bash", "powershell") if os.name == "nt" else ("bash",)
        return {"type": "command", **dict.fromkeys(shells, str(command._replace(event=event))), "timeoutSec": TIMEOUT}


def hook_file(scope: Scope, cwd: Path) -> CopilotHooks:
    return CopilotHooks(AGENT.settings_folder(scope, cwd) / "hooks" / "skill-workbench.json", dict.fromkeys(HOOKS, ""))


def rehearsal(conversation: str, cwd: Path, skill: str, folder: str) -> list[tuple[str, dict[str, Any]]]:
    common = {"sessionId": conversation, "cwd": str(cwd)}
    return [
        ("userPromptSubmitted", {**common, "prompt": "Is it working?"}),
        ("postToolUse", {**common, "toolName": SKILL, "toolArgs": {"skill": skill}}),
    ]


def checks(cwd: Path) -> Iterator[Check]:
    trusted = []
    for path in (Path(AGENT.home(), name) for name in ("config.json", "settings.json")):
        with suppress(OSError, FileFault, ValueError, TypeError):
            settings = dict(json.loads(without_comments(read_text(path))))
            trusted += [os.path.realpath(folder) for folder in settings.get("trustedFolders", ())]
            if settings.get("disableAllHooks"):
                yield Check("hooks", "problem", f"{path}: sets disableAllHooks", "remove that setting")
    with suppress(FileFault):
        if hook_file("project", cwd).commands() and not any(is_inside(os.path.realpath(cwd), top) for top in trusted):
            detail = f"{cwd}: not trusted in Copilot CLI, which ignores the project's hooks"
            yield Check("hooks", "problem", detail, "start `copilot` there and trust the folder")
