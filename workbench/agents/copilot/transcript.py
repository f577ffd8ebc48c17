"""Copilot CLI's transcripts, as events."""

import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from workbench.agents.copilot.payloads import NOTIFICATION, arguments_in, call_ended
from workbench.agents.events import Answer, Event, Prompt, SkillStarted, Step, SubagentStarted
from workbench.agents.protocol import part_of, parts_of, text_of
from workbench.agents.rows import JsonRow, lines_in, parsed, time_of

_HOOK_CONTEXT = "Additional guidance from postToolUse"


def is_transcript(path: Path) -> bool:
    return any(row.get("type") == "session.start" for row in parsed(islice(lines_in(path), 1)))


def events_in(path: Path) -> Iterator[Event]:
    reader, time = _CopilotReader(), path.stat().st_mtime
    for row in parsed(lines_in(path)):
        time = time_of(row.get("timestamp")) or time
        for event in reader.read(row):
            event.time, event.cwd, event.lane = time, reader.cwd, text_of(row, "agentId")
            yield event


class _CopilotReader:
    def __init__(self) -> None:
        self.cwd = self.remark = ""
        self.calls: dict[str, JsonRow] = {}
        # A typed skill's row comes before that of its prompt.
        self.typed: list[Event] = []

    def read(self, row: JsonRow) -> list[Event]:
        data = part_of(row, "data")
        text, is_main = text_of(data, "content"), not row.get("agentId")
        match row.get("type"):
            case "session.start" | "session.resume":
                self.cwd = text_of(part_of(data, "context"), "cwd") or self.cwd
            case "user.message" if not is_main:
                return [SubagentStarted(brief=text, may_be_fork=False)]
            case "user.message" if not data.get("source") and not text.startswith(NOTIFICATION):
                typed, self.typed = self.typed, []
                return [Prompt(text=text), *typed]
            case "skill.invoked" | "skill.invoked_ref":
                folder = os.path.dirname(text_of(data, "path"))
                started = SkillStarted(name=text_of(data, "name"), folder=folder, source=text_of(row, "id"))
                if data.get("trigger") != "user-invoked":
                    return [started]
                self.typed.append(started)
            case "assistant.message" if parts_of(data.get("toolRequests")):
                self.remark = text
            case "assistant.message" if text:
                return [Answer(text=text)]
            case "tool.execution_start":
                self.calls[text_of(data, "toolCallId")] = data
            case "tool.execution_complete":
                return self._result(self.calls.pop(text_of(data, "toolCallId"), {}), data)
            case "abort":
                return [Answer(outcome="interrupted")]
            case "session.error":
                return [Answer(text=text_of(data, "message"), outcome="failure")]
        return []

    def _result(self, call: JsonRow, result: JsonRow) -> list[Event]:
        """A skill that did load has a row of its own."""
        output = text_of(part_of(result, "result"), "content").partition(_HOOK_CONTEXT)[0]
        message = text_of(part_of(result, "error"), "message").partition(_HOOK_CONTEXT)[0]
        error = None if result.get("success") else message
        event = call_ended(text_of(call, "toolName"), arguments_in(call, "arguments"), output, error)
        if not (call and isinstance(event, Step)):
            return []
        event.remark, self.remark = self.remark, ""
        return [event]
