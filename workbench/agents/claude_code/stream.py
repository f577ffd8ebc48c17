"""Claude Code as an agent: `claude -p`, with its events read as they come.

with stream("Compare May with June", ["--max-turns", "5"], cwd=project, timeout=60) as events:
    for event in events:
        if event["type"] == "result":
            answer = answer_of(event)  # Raises ModelError if the client says that it failed.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

from workbench.agents.protocol import part_of
from workbench.base.files import StrPath
from workbench.models.programs import Program, ProgramEvent
from workbench.models.protocol import TIMEOUT, Completion

CLAUDE = Program(
    "claude",
    "install Claude Code and log in",
    is_last=lambda event: event.get("type") == "result" or "is_error" in event,
    # Left alone, it retries a failing API ten times, for minutes.
    defaults={"CLAUDE_CODE_MAX_RETRIES": "2"},
)
STREAMING = ["-p", "--output-format", "stream-json", "--verbose"]


def program() -> str:
    return CLAUDE.path(os.environ)


def stream(
    prompt: str,
    arguments: Sequence[str] = (),
    *,
    cwd: StrPath,
    env: Mapping[str, str] | None = None,
    timeout: float = TIMEOUT,
) -> AbstractContextManager[Iterator[ProgramEvent]]:
    """As `Program.events`, with `env` added to the environment. A failed `result` is given like any other event."""
    return CLAUDE.events([*STREAMING, *arguments], prompt, cwd, {**os.environ, **(env or {})}, timeout)


def message_from(speaker: str, event: ProgramEvent) -> dict[str, Any]:
    """The event's message if it is from `assistant` or `user` as asked, for `tools` to read. Else an empty one."""
    return part_of(event, "message") if event["type"] == speaker else {}


def answer_of(result: ProgramEvent) -> Completion:
    """The client's `result` event. It says `success` even for a failure, so `is_error` decides."""
    if result.get("is_error"):
        said = result.get("result") or result.get("errors") or result.get("subtype")
        raise CLAUDE.failure(said, result.get("api_error_status"))
    structured, used = result.get("structured_output"), result.get("usage") or {}
    text = str(result.get("result") or "") if structured is None else json.dumps(structured, ensure_ascii=False)
    read = sum(used.get(key) or 0 for key in ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"))
    return Completion(text, read, used.get("output_tokens") or 0)
