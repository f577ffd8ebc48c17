"""Codex's transcripts, as events."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from workbench.agents.codex.payloads import TOOLS, command_events
from workbench.agents.events import Answer, Event, Prompt, SkillStarted, Step
from workbench.agents.protocol import part_of, parts_of, text_of
from workbench.agents.rows import JsonRow, lines_in, parsed, time_of

_TYPED_SKILL = re.compile(r"<skill>\s*<name>(.+?)</name>\s*<path>(.+?)[/\\]SKILL\.md</path>")


def is_transcript(path: Path) -> bool:
    return any(row.get("type") == "session_meta" for row in parsed(islice(lines_in(path), 1)))


def events_in(path: Path) -> Iterator[Event]:
    reader, time = _CodexReader(), path.stat().st_mtime
    for row in parsed(lines_in(path)):
        payload, time = part_of(row, "payload"), time_of(row.get("timestamp")) or time
        if row.get("type") == "session_meta" and "subagent" in part_of(payload, "source"):
            return  # Its prompts are another agent's words, which must not pass for the user's.
        for event in reader.read(text_of(row, "type"), payload):
            event.prompt_id, event.time, event.cwd = reader.turn, time, reader.cwd
            yield event


class _CodexReader:
    def __init__(self) -> None:
        self.cwd = self.turn = self.said = self.error = ""

    def read(self, kind: str, payload: JsonRow) -> list[Event]:
        if kind in ("session_meta", "turn_context"):
            self.cwd = text_of(payload, "cwd") or self.cwd
        match kind, payload.get("type"):
            case "event_msg", "task_started":
                self.turn, self.said, self.error = text_of(payload, "turn_id"), "", ""
            case "event_msg", "item_completed":
                return self._item(part_of(payload, "item"))
            case "event_msg", "error":
                self.error = text_of(payload, "message")
            case "event_msg", "turn_aborted":
                return [Answer(text=self.said, outcome="interrupted")]
            case "event_msg", "task_complete":
                answer = text_of(payload, "last_agent_message")
                error = text_of(part_of(payload, "error"), "message") or self.error
                return [Answer(text=error, outcome="failure") if error and not answer else Answer(text=answer)]
            case "response_item", "message" if payload.get("role") == "user":
                if typed := _TYPED_SKILL.match(_text_in(payload)):
                    return [SkillStarted(name=typed[1], folder=typed[2], source=self.turn, typed=True)]
        return []

    def _item(self, item: JsonRow) -> list[Event]:
        if item.get("type") == "UserMessage":
            return [Prompt(text=_text_in(item))]
        if item.get("type") == "AgentMessage":
            self.said = _text_in(item)
            return []
        events = self._tool(item)
        for event in events:
            if isinstance(event, Step):
                event.remark = self.said
            self.said = ""
        return events

    def _tool(self, item: JsonRow) -> list[Event]:
        has_failed = item.get("status") in ("failed", "declined")
        match item.get("type"), item.get("command"):
            case "CommandExecution", [*_, str(command)]:
                cwd = unquote(text_of(item, "cwd").removeprefix("file://")) or self.cwd
                output = text_of(item, "aggregated_output")
                events = command_events(text_of(item, "id"), command, output, item.get("exit_code"), cwd)
                if isinstance(step := events[0], Step):
                    reads = (part for part in parts_of(item.get("parsed_cmd")) if part.get("type") == "read")
                    step.read = tuple(filter(None, (text_of(part, "path") for part in reads)))
                return events
            case "FileChange", _:
                paths, error = tuple(part_of(item, "changes")), text_of(item, "stderr") if has_failed else None
                return [Step(tool="apply_patch", target=", ".join(paths), wrote=paths, error=error)]
            case "McpToolCall", _:
                tool = f"mcp__{text_of(item, 'server')}__{text_of(item, 'tool')}"
                error = text_of(part_of(item, "error"), "message") or _text_in(part_of(item, "result"))
                return [TOOLS.step(tool, part_of(item, "arguments"), error if has_failed else None)]
        return []


def _text_in(holder: JsonRow) -> str:
    return "\n\n".join(filter(None, (text_of(part, "text") for part in parts_of(holder.get("content")))))
