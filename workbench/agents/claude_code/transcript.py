"""Claude Code's transcripts, as events."""

import re
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

from workbench.agents.claude_code.branches import prompt_id_of, taken_back
from workbench.agents.claude_code.folders import claude_home
from workbench.agents.claude_code.payloads import NOTIFICATION
from workbench.agents.claude_code.subagents import use_of
from workbench.agents.claude_code.tools import ToolCall, ToolResult, calls_in, results_in, text_in
from workbench.agents.events import Answer, End, Event, Prompt, SkillStarted, SubagentStarted
from workbench.agents.protocol import part_of, text_of
from workbench.agents.rows import LIVE_SECONDS, JsonRow, lines_in, parsed, time_of
from workbench.base.files import MIB

_LOADED = "Base directory for this skill: "
_NOT_A_PROMPT = ("<local-command-", "<system-reminder>", "<bash-stdout>", "<bash-stderr>")


def transcripts(folder: Path | None) -> list[Path]:
    """Subagents' files go with their conversation's."""
    top = folder or Path(claude_home("projects"))
    files = (file for file in top.rglob("*.jsonl") if "subagents" not in file.relative_to(top).parts)
    return sorted(file for file in files if file.is_file())


def is_transcript(path: Path) -> bool:
    return any(row.get("type") in ("user", "assistant") and part_of(row, "message") for row in _rows(path))


def events_in(path: Path, from_prompt: str = "") -> Iterator[Event]:
    reader = _ClaudeReader(path)
    for row in _rows(path, from_prompt):
        reader.read(reader.main, row)
        if row.get("type") == "assistant":  # Until then, a row may add its folder to a skill that has started.
            yield from reader.events
            reader.events.clear()
    reader.finish(is_whole=not from_prompt)
    yield from reader.events


def prompt_in(path: Path, prompt_id: str) -> str:
    """Only the transcript's end is searched."""
    with open(path, "rb") as file:
        file.seek(max(path.stat().st_size - MIB, 0))
        rows = _spoken(line for line in file if prompt_id.encode("utf-8", "replace") in line)
        return next((text_in(part_of(row, "message")) for row in rows if row.get("type") == "user"), "")


def _rows(path: Path, start: str = "") -> Iterator[JsonRow]:
    return _spoken(dropwhile(lambda line: start.encode("utf-8", "replace") not in line, lines_in(path)))


def _spoken(lines: Iterable[bytes]) -> Iterator[JsonRow]:
    """Most rows are bookkeeping, and are not worth parsing."""
    marks = (b'"message"', b'"local_command"', b'"queued_command"')
    return parsed(line for line in lines if any(mark in line for mark in marks))


def _tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0]


def _folder_in(text: str) -> str:
    return text.removeprefix(_LOADED).partition("\n")[0] if text.startswith(_LOADED) else ""


class _Lane:
    """What one agent, the main one or a subagent, is in the middle of. `answer` is the last thing that it said."""

    def __init__(self, id: str) -> None:
        self.id, self.message_id = id, ""
        self.calls: dict[str, ToolCall] = {}
        self.answer = Answer(lane=id, outcome="")


class _ClaudeReader:
    def __init__(self, path: Path) -> None:
        self.events: list[Event] = []
        self.main, self.undone = _Lane(""), taken_back(path)
        self.cwd, self.time = "", path.stat().st_mtime
        self.prompt_id, self.in_turn = "", False
        # A typed command, until the next rows show whether it is a skill or one of the client's own.
        self.command: SkillStarted | None = None
        self.last_skill: SkillStarted | None = None
        self.after_caveat = False
        self.subagent_files: dict[str, dict[str, Path]] = defaultdict(dict)
        for file in sorted(path.with_suffix("").glob("subagents/**/agent-*.jsonl")):
            with suppress(OSError):
                first = next(_rows(file), {})
                self.subagent_files[str(first.get("promptId", ""))][file.stem.removeprefix("agent-")] = file
        self.on_disk = {subagent for files in self.subagent_files.values() for subagent in files}

    @property
    def is_live(self) -> bool:
        return time.time() - self.time < LIVE_SECONDS

    def read(self, lane: _Lane, row: JsonRow) -> None:
        if not lane.id and (row.get("isSidechain") or text_of(row, "uuid") in self.undone.rows):
            return
        self.cwd = self.cwd or str(row.get("cwd") or "")
        self.time = time_of(row.get("timestamp")) or self.time
        kind, attachment = row.get("type"), part_of(row, "attachment")
        if kind == "assistant":
            self._start_command()
            self._assistant(lane, row)
        elif kind == "user" and not row.get("isCompactSummary"):
            self._user(lane, row)
        elif row.get("subtype") == "local_command" and not lane.id:
            self._command_output(str(row.get("content")))
        elif attachment.get("commandMode") == "prompt" and not lane.id:
            text = text_in(attachment, "prompt")
            self._tell(Prompt(prompt_id=self.prompt_id, text=text, by_user=not text.lstrip().startswith(NOTIFICATION)))

    def finish(self, is_whole: bool) -> None:
        self._settle(may_go_on=True)
        if not self.is_live:
            self._tell(End())
        for prompt_id in [*self.subagent_files] if is_whole else ():  # Those that no turn has claimed.
            if prompt_id not in self.undone.prompt_ids:
                self._read_subagents(prompt_id)

    def _tell(self, event: Event) -> None:
        event.time, event.cwd = self.time, self.cwd
        self.events.append(event)
        if isinstance(event, SkillStarted):
            self.last_skill = event
        elif isinstance(event, Prompt):
            self.prompt_id, self.in_turn = event.prompt_id, self.in_turn or event.by_user

    def _assistant(self, lane: _Lane, row: JsonRow) -> None:
        message, answer = part_of(row, "message"), lane.answer
        if text := text_in(message):
            # The blocks of one message are rows of their own.
            is_more = answer.text and message.get("id") and message["id"] == lane.message_id
            answer.text, lane.message_id = f"{answer.text}\n\n{text}" if is_more else text, message.get("id", "")
            goes_on = message.get("stop_reason") == "tool_use"
            answer.outcome = "failure" if row.get("isApiErrorMessage") else "" if goes_on else "success"
        for call in calls_in(message):
            call.remark = "" if lane.calls else answer.text
            lane.calls[call.id], answer.outcome = call, ""

    def _user(self, lane: _Lane, row: JsonRow) -> None:
        message = part_of(row, "message")
        results, text = results_in(message), text_in(message).strip()
        for result in results:
            self._result(lane, result, part_of(row, "toolUseResult"))
        is_users = not (results or lane.id or row.get("isMeta"))
        if text.startswith("[Request interrupted by user"):
            lane.answer.outcome = "interrupted"
        elif lane.id and row.get("isMeta") and text.startswith("<command-message>"):
            name, folder = _tagged(text, "command-name"), _folder_in(text[max(text.find(_LOADED), 0) :])
            self._tell(SkillStarted(lane=lane.id, name=name, source=use_of(name, lane.id), folder=folder))
        elif text.startswith(_LOADED):
            self._start_command()
            if self.last_skill:
                self.last_skill.folder = self.last_skill.folder or _folder_in(text)
        elif text.startswith("<local-command-"):
            self.after_caveat, self.command = text.startswith("<local-command-caveat>"), None
        elif is_users and text and not text.startswith(_NOT_A_PROMPT):
            self._prompt(row, text)

    def _prompt(self, row: JsonRow, text: str) -> None:
        prompt_id = prompt_id_of(row) or str(row.get("uuid") or self.time)
        is_local, self.after_caveat = self.after_caveat, False
        if row.get("stackedExpansion"):
            self._start_command()
        self.command = None
        if text.startswith(("<command-message>", "<command-name>")):
            name, arguments = _tagged(text, "command-name").lstrip("/"), _tagged(text, "command-args")
            typed = str(row.get("stackedOriginalInput") or f"/{name} {arguments}")
            self.command = None if is_local else _typed(row, prompt_id, name, arguments, typed)
        elif is_local and (fork := re.match(r"/(\S+)\s*", text)):
            self.command = _typed(row, prompt_id, fork[1], text[fork.end() :], text)
        elif text.startswith(NOTIFICATION):
            self._settle(may_go_on=True)
            if (subagent := _tagged(text, "task-id")) and subagent not in self.on_disk:
                result, is_done = _tagged(text, "result"), _tagged(text, "status") == "completed"
                self._tell(Answer(lane=subagent, text=result, outcome="success" if is_done else "failure"))
            self._tell(Prompt(prompt_id=prompt_id, by_user=False))
        else:
            self._submit(prompt_id, "" if text.startswith("<bash-input>") else text)

    def _submit(self, prompt_id: str, text: str) -> None:
        if prompt_id != self.prompt_id or self.main.answer.outcome:
            self._settle(may_go_on=False)
        self._tell(Prompt(prompt_id=prompt_id, text=text))

    def _start_command(self) -> None:
        command, self.command = self.command, None
        if command:
            if command.prompt_id != self.prompt_id or not self.in_turn or self.main.answer.outcome:
                self._submit(command.prompt_id, command.prompt)
            self._tell(command)

    def _command_output(self, content: str) -> None:
        """A typed fork skill reports as the client's own commands do, which have been ruled out by now."""
        if not (command := self.command):
            return
        self._start_command()
        command.fork = True
        if launched := re.search(r'"agentId": ?"(\w+)"', _tagged(content, "forked-skill-launch")):
            command.fork_lane = launched[1]
        elif failed := _tagged(content, "local-command-stderr"):
            self.main.answer = Answer(text=failed, outcome="failure")
        else:
            self.main.answer = Answer(text=_tagged(content, "local-command-stdout"))

    def _result(self, lane: _Lane, result: ToolResult, details: JsonRow) -> None:
        if not (call := lane.calls.pop(result.id, None)):
            return
        event = call.ended(details, result.error)
        event.lane, lane.answer.text = lane.id, ""
        self._tell(event)
        fork = event.fork_lane if isinstance(event, SkillStarted) else ""
        if fork and fork not in self.on_disk and not details.get("background"):
            self._tell(Answer(lane=fork, text=text_of(details, "result")))

    def _settle(self, may_go_on: bool) -> None:
        """The main agent has stopped: read its subagents' transcripts, and take what it said last for its answer."""
        self._read_subagents(self.prompt_id)
        answer, self.main.answer, self.main.calls = self.main.answer, Answer(outcome=""), {}
        if answer.text or answer.outcome:
            answer.waits_for = "subagent" if may_go_on else ""
            self._tell(answer)
        self.in_turn &= may_go_on and answer.outcome not in ("failure", "interrupted")

    def _read_subagents(self, prompt_id: str) -> None:
        for subagent, file in self.subagent_files.pop(prompt_id, {}).items():
            with suppress(OSError):
                self._read_subagent(_Lane(subagent), file)

    def _read_subagent(self, lane: _Lane, file: Path) -> None:
        rows, pending = _rows(file), (self.time, self.command)
        brief = text_in(part_of(next(rows, {}), "message"))
        folder, self.command = _folder_in(brief), None
        self._tell(
            SubagentStarted(lane=lane.id, brief="" if folder else brief, may_be_fork=bool(folder), folder=folder)
        )
        for row in rows:
            self.read(lane, row)
        if lane.answer.outcome or not self.is_live:
            lane.answer.outcome = lane.answer.outcome or "interrupted"
            self._tell(lane.answer)
        self.time, self.command = pending


def _typed(row: JsonRow, prompt_id: str, name: str, arguments: str, prompt: str) -> SkillStarted:
    started = SkillStarted(prompt_id=prompt_id, name=name, arguments=arguments, typed=True, prompt=prompt)
    started.source, started.copy_id = prompt_id, "" if row.get("turnPromptId") else text_of(row, "uuid")
    return started
