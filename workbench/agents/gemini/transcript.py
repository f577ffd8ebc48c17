"""Gemini CLI's transcripts, as events."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from workbench.agents.events import Answer, Event, Prompt, SkillStarted, Step
from workbench.agents.gemini.payloads import call_ended, without_context
from workbench.agents.protocol import part_of, parts_of, text_of
from workbench.agents.rows import JsonRow, lines_in, parsed, time_of
from workbench.base.files import plain, text_or_nothing

_NOT_A_PROMPT = ("<session_context>", "<state_snapshot>", "System: Please continue.")
_ATTACHED = "\n--- Content from referenced files ---"


def is_transcript(path: Path) -> bool:
    """A subagent's is left out: its prompts are not the user's."""
    return any("projectHash" in row and row.get("kind") != "subagent" for row in parsed(islice(lines_in(path), 1)))


def events_in(path: Path) -> Iterator[Event]:
    cwd, time = plain(text_or_nothing(path.parent.parent / ".project_root")).strip(), path.stat().st_mtime
    typed: list[Event] = []  # A typed skill's call comes before its prompt, and is no model's.
    for message in _messages(path):
        time = time_of(message.get("timestamp")) or time
        for event in _events(message):
            event.time, event.cwd = time, cwd
            if message.get("type") == "gemini" and not message.get("model"):
                typed += [event] if isinstance(event, SkillStarted) else []
                continue
            yield event
            yield from typed
            typed = []


def _messages(path: Path) -> Iterator[JsonRow]:
    """A message is written again whenever it changes, so only its last row counts."""
    last = {text_of(row, "id"): number for number, row in enumerate(parsed(lines_in(path)))}
    for number, row in enumerate(parsed(lines_in(path))):
        if text_of(row, "id") and last.get(row["id"]) == number:
            yield row


def _events(message: JsonRow) -> Iterator[Event]:
    parts, calls = parts_of(message.get("content")), parts_of(message.get("toolCalls"))
    text = text_of(message, "content") or "".join(text_of(part, "text") for part in parts if not part.get("thought"))
    match message.get("type"):
        case "user" if not any("functionResponse" in part for part in parts):
            if (text := without_context(text)) and not text.startswith(_NOT_A_PROMPT):
                as_typed = "".join(text_of(part, "text") for part in parts_of(message.get("displayContent")))
                yield Prompt(text=without_context(as_typed) or text.partition(_ATTACHED)[0])
        case "gemini" if calls:
            yield from _calls(calls, text)
        case "gemini" if text:
            yield Answer(text=text)
        case "error":
            yield Answer(text=text, outcome="failure")


def _calls(calls: list[JsonRow], remark: str) -> Iterator[Event]:
    for call in calls:
        if call.get("status") not in ("success", "error"):
            continue
        result = next(iter(parts_of(call.get("result"))), {})
        response = part_of(part_of(result, "functionResponse"), "response")
        error = text_of(response, "error") if call["status"] == "error" else None
        output, shown = text_of(response, "output"), text_of(call, "resultDisplay")
        event = call_ended(text_of(call, "name"), part_of(call, "args"), output, shown, error)
        if isinstance(event, SkillStarted):
            event.source = text_of(call, "id")
        elif isinstance(event, Step):
            event.remark, remark = remark, ""
        yield event
