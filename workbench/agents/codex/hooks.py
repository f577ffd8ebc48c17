"""Installing wb's hooks for Codex, and whether the user has trusted them. wb reads that trust and never writes it."""

import hashlib
import json
import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.agents.codex import AGENT
from workbench.agents.codex.payloads import HOOKS, SHELL
from workbench.agents.hook_command import HookCommand
from workbench.agents.hook_file import Scope
from workbench.agents.protocol import part_of, parts_of, text_of
from workbench.agents.spliced_hooks import SplicedHooks
from workbench.base.checks import Check
from workbench.base.files import FileFault, read_text

# The longest that it waits for these, in seconds.
_SHORT_TIMEOUTS = {"Interrupt": 3, "SessionEnd": 3}


class CodexHooks(SplicedHooks):
    def entry(self, event: str, command: HookCommand) -> dict[str, Any]:
        entry = super().entry(event, command)
        if event in _SHORT_TIMEOUTS:
            entry["hooks"][0]["timeout"] = _SHORT_TIMEOUTS[event]
        return entry

    def fingerprints(self) -> Iterator[tuple[str, str, str]]:
        """For each of wb's hooks: its event, its place in the file as Codex names it, and the hash that it trusts."""
        for event, command in self.commands().items():
            label = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
            for group_number, group in enumerate(parts_of(self.data["hooks"][event])):
                for number, hook in enumerate(parts_of(group.get("hooks"))):
                    if command in hook.values():
                        identity = group | {"event_name": label, "hooks": [{"async": False} | hook]}
                        text = json.dumps(identity, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
                        digest = hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()
                        yield event, f"{label}:{group_number}:{number}", f"sha256:{digest}"


def hook_file(scope: Scope, cwd: Path) -> CodexHooks:
    return CodexHooks(AGENT.settings_folder(scope, cwd) / "hooks.json", dict.fromkeys(HOOKS, ""))


def rehearsal(conversation: str, cwd: Path, skill: str, folder: str) -> list[tuple[str, dict[str, Any]]]:
    fields: dict[str, dict[str, Any]] = {
        "UserPromptSubmit": {"prompt": "Is it working?"},
        "PostToolUse": {
            "tool_name": SHELL,
            "tool_input": {"command": f"cat {conversation}/SKILL.md"},
            "tool_response": f"---\nname: {skill}\n---\nInstructions.\n",
        },
    }
    common = {"session_id": conversation, "cwd": str(cwd)}
    return [(hook, {"hook_event_name": hook, **common, **own}) for hook, own in fields.items()]


def checks(cwd: Path) -> Iterator[Check]:
    path = Path(AGENT.home(), "config.toml")
    try:
        config = tomllib.loads(read_text(path))
    except FileNotFoundError:
        config = {}
    except (FileFault, tomllib.TOMLDecodeError) as error:
        yield Check("hooks", "problem", f"{path}: cannot be read ({error})", "mend it")
        return
    if False in (part_of(config, "features").get(name) for name in ("hooks", "codex_hooks")):
        yield Check("hooks", "problem", f"{path}: turns hooks off under [features]", "remove that setting")
    files = {}
    for scope in reversed(AGENT.scopes):  # In the home folder, the project's file is the user's.
        with suppress(FileFault):
            file = hook_file(scope, cwd)
            files[file.path] = (scope, file)
    for scope, file in files.values():
        if scope == "project" and file.commands() and not _is_trusted(config, project := file.path.parent.parent):
            detail = f"{project}: not trusted in Codex, which ignores the project's hooks"
            yield Check("hooks", "problem", detail, "start `codex` there and trust the folder")
        if skipped := list(_skipped(config, file)):
            detail = f"{file.path}: not yet trusted in Codex, or turned off, so it skips {', '.join(skipped)}"
            yield Check("hooks", "problem", detail, "start `codex`, type /hooks and trust wb's hooks")


def _is_trusted(config: dict[str, Any], project: Path) -> bool:
    projects = part_of(config, "projects")
    trusted = (path for path in projects if text_of(part_of(projects, path), "trust_level") == "trusted")
    return os.path.realpath(project) in map(os.path.realpath, trusted)


def _skipped(config: dict[str, Any], file: CodexHooks) -> Iterator[str]:
    states = part_of(part_of(config, "hooks"), "state")
    for event, place, digest in file.fingerprints():
        state = part_of(states, f"{file.path}:{place}") or part_of(states, f"{file.path.resolve()}:{place}")
        if state.get("trusted_hash") != digest or state.get("enabled") is False:
            yield event
