"""Finding the runs in one of Claude Code's transcripts. It is streamed, and rows that make no sense are passed over."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import dropwhile
from pathlib import Path
from typing import Any

from workbench.base.files import MIB
from workbench.capture.conversation import NOTIFICATION, Conversation
from workbench.capture.open_run import OpenRun

# A longer row is a tool's result, such as an image.
MAX_ROW = 8 * MIB
# A last turn with no ending that is younger than this may still be going on.
LIVE_SECONDS = 3600
_LOADED = "Base directory for this skill: "
_NOT_A_PROMPT = ("<local-command-", "<system-reminder>", "<bash-stdout>", "<bash-stderr>")
Row = dict[str, Any]


def runs_in(path: Path, from_prompt: str = "") -> Iterator[OpenRun]:
    """Each run with its follow-ups, from the start or from the turn with this id. One under way has no outcome."""
    reader = _Reader(path)
    for row in _rows(path, from_prompt):
        reader.read(reader.main, row)
        yield from reader.take(lambda draft: bool(draft.outcome) and not draft.listening)
    reader.finish(is_whole=not from_prompt)
    yield from reader.take(lambda draft: True)


def is_transcript(path: Path) -> bool:
    return next(_rows(path), None) is not None


def prompt_of(path: Path, prompt_id: str) -> str:
    """What the user wrote in this turn, if it is near the transcript's end."""
    with open(path, "rb") as file:
        file.seek(max(path.stat().st_size - MIB, 0))
        rows = _parsed(line for line in file if prompt_id.encode("utf-8", "replace") in line)
        return next((_text(_part(row, "message").get("content")) for row in rows if row.get("type") == "user"), "")


def _rows(path: Path, start: str = "") -> Iterator[Row]:
    return _parsed(dropwhile(lambda line: start.encode("utf-8", "replace") not in line, _lines(path)))


def _parsed(lines: Iterator[bytes]) -> Iterator[Row]:
    for line in lines:
        if b'"message"' in line or b'"local_command"' in line or b'"queued_command"' in line:
            with suppress(ValueError, RecursionError):
                if isinstance(row := json.loads(line.decode("utf-8-sig", "replace")), dict):
                    yield row


def _lines(path: Path) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while line := file.readline(MAX_ROW):
            if len(line) < MAX_ROW or line.endswith(b"\n"):
                yield line
            else:
                while line and not line.endswith(b"\n"):
                    line = file.readline(MAX_ROW)


def _blocks(content: Any) -> list[Row]:
    if isinstance(content, str):
        return [{"type": "text", "text": content}]
    return [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []


def _text(content: Any) -> str:
    return "\n\n".join(str(block.get("text", "")) for block in _blocks(content) if block.get("type") == "text")


def _part(row: Row, key: str) -> Row:
    return value if isinstance(value := row.get(key), dict) else {}


def _tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


class _Lane:
    """What one agent, the main one or a subagent, is in the middle of."""

    def __init__(self, agent: str) -> None:
        self.agent = agent
        self.calls: dict[str, tuple[str, Row, str]] = {}
        self.said = self.message = self.outcome = ""


class _Reader:
    def __init__(self, path: Path) -> None:
        self.conversation, self.main = Conversation(), _Lane("")
        self.cwd, self.time = "", path.stat().st_mtime
        # A typed command, until the next rows show whether it is a skill or one of the client's own.
        self.command: tuple[str, str, str, str] | None = None
        self.after_caveat = False
        self.agent_files: dict[str, dict[str, Path]] = defaultdict(dict)
        for file in sorted(path.with_suffix("").glob("subagents/**/agent-*.jsonl")):
            with suppress(OSError):
                first = next(_rows(file), {})
                self.agent_files[str(first.get("promptId", ""))][file.stem.removeprefix("agent-")] = file
        self.on_disk = {agent for files in self.agent_files.values() for agent in files}

    def take(self, is_done: Callable[[OpenRun], bool]) -> list[OpenRun]:
        drafts = self.conversation.drafts
        taken = [draft for draft in drafts if is_done(draft)]
        drafts[:] = [draft for draft in drafts if draft not in taken]
        return taken

    @property
    def is_live(self) -> bool:
        return time.time() - self.time < LIVE_SECONDS

    def finish(self, is_whole: bool) -> None:
        self._settle()
        if not self.is_live:
            self.conversation.close()
        elif self.conversation.answered:
            self.conversation.end_turn()
        for prompt_id in [*self.agent_files] if is_whole else ():  # Subagents that no turn has claimed.
            self._read_agents(prompt_id)

    def read(self, lane: _Lane, row: Row) -> None:
        if row.get("isSidechain") and not lane.agent:
            return
        self.cwd = self.cwd or str(row.get("cwd") or "")
        with suppress(ValueError, OverflowError, OSError):
            self.time = datetime.fromisoformat(str(row.get("timestamp"))).timestamp()
        kind, attachment = row.get("type"), _part(row, "attachment")
        if kind == "assistant":
            self._start_command()
            self._assistant(lane, row)
        elif kind == "user" and not row.get("isCompactSummary"):
            self._user(lane, row)
        elif row.get("subtype") == "local_command" and not lane.agent:
            self._command_output(str(row.get("content")))
        elif attachment.get("commandMode") == "prompt" and not lane.agent:
            self.conversation.submit(self.conversation.prompt_id, _text(attachment.get("prompt")))

    def _assistant(self, lane: _Lane, row: Row) -> None:
        message = _part(row, "message")
        if text := _text(message.get("content")):
            # The blocks of one message are rows of their own.
            more = lane.said and message.get("id") and message["id"] == lane.message
            lane.said, lane.message = f"{lane.said}\n\n{text}" if more else text, message.get("id", "")
            goes_on = message.get("stop_reason") == "tool_use"
            lane.outcome = "failure" if row.get("isApiErrorMessage") else "" if goes_on else "success"
        for block in _blocks(message.get("content")):
            if block.get("type") == "tool_use":
                remark = "" if lane.calls else lane.said
                lane.calls[str(block.get("id"))] = (str(block.get("name")), _part(block, "input"), remark)
                lane.outcome = ""

    def _user(self, lane: _Lane, row: Row) -> None:
        content = _part(row, "message").get("content")
        results = [block for block in _blocks(content) if block.get("type") == "tool_result"]
        for result in results:
            self._result(lane, result, _part(row, "toolUseResult"))
        text = _text(content).strip()
        if text.startswith("[Request interrupted by user"):
            lane.outcome = "interrupted"
        elif text.startswith(_LOADED):
            self._start_command()
            for draft in self.conversation.drafts[-1:]:
                draft.folder = draft.folder or text.removeprefix(_LOADED).partition("\n")[0]
        elif text.startswith("<local-command-"):
            self.after_caveat, self.command = text.startswith("<local-command-caveat>"), None
        elif text and not (results or lane.agent or row.get("isMeta") or text.startswith(_NOT_A_PROMPT)):
            self._prompt(row, text)

    def _prompt(self, row: Row, text: str) -> None:
        prompt_id = str(row.get("promptId") or row.get("uuid") or self.time)
        is_local, self.after_caveat = self.after_caveat, False
        self._start_command(only_if=bool(row.get("stackedExpansion")))
        if text.startswith(("<command-message>", "<command-name>")):
            name, arguments = _tagged(text, "command-name").lstrip("/"), _tagged(text, "command-args")
            typed = str(row.get("stackedOriginalInput") or f"/{name} {arguments}")
            self.command = None if is_local else (prompt_id, name, arguments, typed)
        elif is_local and (fork := re.match(r"/(\S+)\s*", text)):
            self.command = (prompt_id, fork[1], text[fork.end() :], text)
        elif text.startswith(NOTIFICATION):
            self._settle()
            if (agent := _tagged(text, "task-id")) not in self.on_disk:
                outcome = "success" if _tagged(text, "status") == "completed" else "failure"
                self.conversation.end_agent(agent, outcome, _tagged(text, "result"))
            self.conversation.submit(prompt_id, text)
        else:
            self._submit(prompt_id, "" if text.startswith("<bash-input>") else text)

    def _submit(self, prompt_id: str, text: str) -> None:
        if prompt_id != self.conversation.prompt_id or self.main.outcome:
            self._settle()
            self.conversation.end_turn()
        self.conversation.submit(prompt_id, text)

    def _start_command(self, only_if: bool = True) -> OpenRun | None:
        command, self.command = self.command, None
        if not command or not only_if:
            return None
        prompt_id, name, arguments, typed = command
        if prompt_id != self.conversation.prompt_id or not self.conversation.in_turn:
            self._submit(prompt_id, typed)
        return self._start(name, prompt_id, "", arguments)

    def _command_output(self, content: str) -> None:
        """A typed fork skill reports as the client's own commands do, which have been ruled out by now."""
        if draft := self._start_command():
            draft.fork = True
            if launched := re.search(r'"agentId": ?"(\w+)"', _tagged(content, "forked-skill-launch")):
                draft.lane = launched[1]
            else:
                failed = _tagged(content, "local-command-stderr")
                self.main.said = failed or _tagged(content, "local-command-stdout")
                self.main.outcome = "failure" if failed else "success"

    def _result(self, lane: _Lane, block: Row, details: Row) -> None:
        call = str(block.get("tool_use_id"))
        if call not in lane.calls:
            return
        tool, arguments, remark = lane.calls.pop(call)
        lane.said = ""
        error = _text(block.get("content")) if block.get("is_error") else None
        if tool != "Skill" or error is not None:
            self.conversation.step(lane.agent, tool, arguments, error, remark)
            return
        fork = str(details.get("agentId") or call) if details.get("status") == "forked" else ""
        name, asked = (str(arguments.get(key) or "") for key in ("skill", "args"))
        self._start(name, call, fork or lane.agent, asked, bool(fork))
        if fork and fork not in self.on_disk and not details.get("background"):
            self.conversation.end_agent(fork, "success", str(details.get("result") or ""))

    def _start(self, name: str, source: str, lane: str, arguments: str, fork: bool = False) -> OpenRun:
        draft = OpenRun(name.lstrip("/"), source, lane, time=self.time)
        draft.cwd, draft.fork = self.cwd, fork
        return self.conversation.start(draft, arguments)

    def _settle(self) -> None:
        """The main agent has stopped: read its subagents' transcripts, and take what it said last for its answer."""
        self._read_agents(self.conversation.prompt_id)
        lane, self.main = self.main, _Lane("")
        if lane.said or lane.outcome:
            self.conversation.reply(lane.said, is_final=lane.outcome == "success")
        if lane.outcome in ("failure", "interrupted"):
            self.conversation.end_turn(lane.outcome)

    def _read_agents(self, prompt_id: str) -> None:
        for agent, file in self.agent_files.pop(prompt_id, {}).items():
            with suppress(OSError):
                self._read_agent(_Lane(agent), file)

    def _read_agent(self, lane: _Lane, file: Path) -> None:
        rows, pending = _rows(file), (self.time, self.command)
        brief = _text(_part(next(rows, {}), "message").get("content"))
        is_fork, self.command = brief.startswith(_LOADED), None
        if draft := self.conversation.start_agent(lane.agent, "" if is_fork else brief, is_fork):
            draft.folder = brief.removeprefix(_LOADED).partition("\n")[0] if is_fork else ""
        for row in rows:
            self.read(lane, row)
        if lane.outcome or not self.is_live:
            self.conversation.end_agent(lane.agent, lane.outcome or "interrupted", lane.said)
        self.time, self.command = pending
