"""A trial in which Claude Code does a task, and what its events say of what it did and cost.

It may edit files in its project. Anything else that needs permission is refused unless it was allowed for this
benchmark, and what the user's settings deny stays denied.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from workbench.agents.claude_code.settings import client_settings, read_client_settings
from workbench.agents.claude_code.stream import answer_of, message_from, stream
from workbench.agents.claude_code.tools import calls_in, results_in, text_in
from workbench.agents.claude_code.trial import Trial
from workbench.base.errors import ModelError
from workbench.base.files import write_atomic
from workbench.base.text import clip
from workbench.models.programs import ProgramEvent

_TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def task_settings(cwd: Path, allowed_tools: Sequence[str]) -> dict[str, Any]:
    """The user's login, model and restrictions. Their standing approvals were not given for unattended runs."""
    layers = read_client_settings(cwd)
    given = [layer["permissions"] for layer in layers if isinstance(layer.get("permissions"), dict)]
    rules = {kind: [rule for layer in given for rule in layer.get(kind) or ()] for kind in ("deny", "ask")}
    sandbox = {"sandbox": layers[0]["sandbox"]} if "sandbox" in layers[0] else {}
    # As in the client's own option, one value may hold several rules.
    allowed = [rule for text in allowed_tools for rule in re.findall(r"[^\s,，(]+(?:\((?:[^()]|\([^()]*\))*\))?", text)]
    return client_settings(cwd) | sandbox | {"permissions": rules | {"allow": allowed}}


class TaskTrial:
    """`skill` is started for certain, if one is named. `fork` says that it runs in a subagent."""

    def __init__(self, fresh: Trial, skill: str, fork: bool) -> None:
        self._fresh, self._skill, self._fork = fresh, skill, fork
        self._events: list[ProgramEvent] = []

    def run(self, request: str, instructions: str, env: Mapping[str, str], timeout: float) -> str:
        """The last message. Raises ModelError if the client failed, or never reached the model."""
        file = self._fresh.project.with_name("instructions.md")
        write_atomic(file, instructions, durable=False)
        arguments = [*self._fresh.arguments, "--permission-mode=acceptEdits", f"--append-system-prompt-file={file}"]
        if self._fork:
            arguments.append(f"--append-subagent-system-prompt-file={file}")
        # Without a skill, the leading space keeps the request from being a command.
        typed = f"/{self._skill} {request}" if self._skill else f" {request}"
        with stream(typed, arguments, cwd=self._fresh.project, env=env, timeout=timeout) as events:
            self._events.extend(events)
        result = self._results()[-1]
        said = answer_of(result).text
        if not result.get("modelUsage"):
            raise ModelError(
                f"`claude` did not start the task ({clip(said, 300)}); mend the skill, or use --allowed-tools"
            )
        return result.get("result") or ""

    def steps(self) -> Iterator[tuple[str, str]]:
        """The agent's words, tool calls and their results so far, each with a title. The prompt is not among them."""
        for event in self._events:
            said = message_from("assistant", event)
            if words := text_in(said):
                yield "Agent", words
            for call in calls_in(said):
                yield f"Tool call: {call.tool}", json.dumps(call.arguments, ensure_ascii=False, indent=2)
            for result in results_in(message_from("user", event)):
                yield "Tool result" if result.error is None else "Tool error", result.text

    def timing(self) -> dict[str, Any]:
        """Tokens come from `modelUsage`, because `usage` leaves out subagents and forked skills."""
        results = self._results()
        tokens = sum(used.get(kind) or 0 for used in results[-1]["modelUsage"].values() for kind in _TOKENS)
        milliseconds = sum(result["duration_ms"] for result in results)
        return {"total_tokens": tokens, "duration_ms": milliseconds, "total_duration_seconds": milliseconds / 1000}

    def metrics(self) -> dict[str, Any]:
        events = self._events
        calls = Counter(call.tool for event in events for call in calls_in(message_from("assistant", event)))
        results = (result for event in events for result in results_in(message_from("user", event)))
        denials = [denial for event in events for denial in event.get("permission_denials") or ()]
        return {
            "model": next((event.get("model") for event in events if event.get("subtype") == "init"), None),
            "tool_calls": dict(calls),
            "total_tool_calls": calls.total(),
            "errors_encountered": sum(result.error is not None for result in results),
            "permission_denials": list(dict.fromkeys(map(_denied, denials))),
        }

    def _results(self) -> list[ProgramEvent]:
        return [event for event in self._events if event["type"] == "result"]


def _denied(denial: dict[str, Any]) -> str:
    """The tool, and for a command the program."""
    words = str(denial.get("tool_input", {}).get("command", "")).split()
    return f"{denial['tool_name']}({words[0]} *)" if words else str(denial["tool_name"])
