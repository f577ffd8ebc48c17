"""What a trial did and cost, read from the client's events."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from workbench.agents.claude_code.stream import answer_of, tool_calls
from workbench.base.errors import ModelError
from workbench.base.text import clip, shorten
from workbench.models.programs import Event

STEP_LIMIT = 4000
_TOKENS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")


def final_result(events: list[Event]) -> Event:
    """The last `result` event. Raises ModelError if the client failed, or never reached the model."""
    result = [event for event in events if event["type"] == "result"][-1]
    said = answer_of(result).text
    if not result.get("modelUsage"):
        raise ModelError(f"`claude` did not start the task ({clip(said, 300)}); mend the skill, or use --allowed-tools")
    return result


def timing(events: list[Event]) -> dict[str, Any]:
    """Tokens come from `modelUsage`, because `usage` leaves out subagents and forked skills."""
    results = [event for event in events if event["type"] == "result"]
    tokens = sum(used.get(kind) or 0 for used in results[-1]["modelUsage"].values() for kind in _TOKENS)
    milliseconds = sum(result["duration_ms"] for result in results)
    return {"total_tokens": tokens, "duration_ms": milliseconds, "total_duration_seconds": milliseconds / 1000}


def metrics(events: list[Event]) -> dict[str, Any]:
    calls = Counter(call["name"] for event in events for call in tool_calls(event))
    denials = [denial for event in events for denial in event.get("permission_denials") or ()]
    return {
        "model": next((event.get("model") for event in events if event.get("subtype") == "init"), None),
        "tool_calls": dict(calls),
        "total_tool_calls": calls.total(),
        "errors_encountered": sum(bool(block.get("is_error")) for _, block in _blocks(events)),
        "permission_denials": list(dict.fromkeys(map(_denied, denials))),
    }


def markdown(events: list[Event]) -> str:
    """The agent's words, tool calls and their results. The prompt, the skill and its lessons are not in it."""
    steps = []
    for speaker, block in _blocks(events):
        if block.get("type") == "text" and speaker == "assistant":
            steps.append(_step("Agent", block["text"]))
        elif block.get("type") == "tool_use":
            steps.append(_step(f"Tool call: {block['name']}", json.dumps(block["input"], ensure_ascii=False, indent=2)))
        elif block.get("type") == "tool_result":
            steps.append(_step("Tool error" if block.get("is_error") else "Tool result", _text(block.get("content"))))
    return "\n".join(steps)


def _blocks(events: list[Event]) -> Iterator[tuple[str, dict[str, Any]]]:
    for event in events:
        content = event.get("message", {}).get("content") if event["type"] in ("assistant", "user") else None
        yield from ((event["type"], block) for block in content or () if isinstance(block, dict))


def _denied(denial: dict[str, Any]) -> str:
    """The tool, and for a command the program."""
    words = str(denial.get("tool_input", {}).get("command", "")).split()
    return f"{denial['tool_name']}({words[0]} *)" if words else str(denial["tool_name"])


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(part.get("text") or f"[{part.get('type')}]" for part in content)
    return str(content or "")


def _step(title: str, text: str) -> str:
    """Indented, so that no text in it can pass for another step."""
    return f"## {title}\n\n" + "".join(f"    {line}\n" for line in shorten(text, STEP_LIMIT).splitlines())
