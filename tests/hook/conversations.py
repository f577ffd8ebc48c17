"""Playing Claude Code's side of a conversation: as hook events, recorded or made up, and as transcript rows."""

import json
import os
import time
import uuid
from contextlib import suppress
from pathlib import Path

import psutil

from tests.support import DATA, Wb, write
from workbench import Library
from workbench.store.runs import find_run

RECORDED = DATA / "claude-code"


def command_line(process):
    """One that has only just been spawned has none for a moment."""
    while not (words := process.cmdline()) and process.name().startswith(("python", "wb")):
        time.sleep(0.001)
    return words


def workers():
    """The background processes of this test's home."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if "--background" in command_line(process) and process.environ().get("HOME") == os.environ["HOME"]:
                found.append(process)
    return found


def settle():
    deadline = time.monotonic() + 120
    while workers():
        assert time.monotonic() < deadline, "background work did not end"
        time.sleep(0.03)


def runs(skill, *libraries):
    settle()
    with Library(*libraries) as library:
        found = [find_run(library.place(skill), run.id) for run in library.runs(skill)]
    return sorted(found, key=lambda run: (run.time, run.input))


def wb_home():
    return Path.home() / ".skill-workbench"


def files_with(text, *folders):
    paths = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in paths if text.encode() in path.read_bytes()]


def send(payload, notices=None):
    """The context that the hook adds, if any. Its lines for the user are added to `notices`."""
    done = Wb()("hook", stdin=json.dumps(payload))
    assert not done.stderr
    reply = json.loads(done.stdout or "{}")
    lines = reply.pop("systemMessage", "").splitlines()
    if notices is not None:
        notices += lines
    if not reply:
        return ""
    (output,) = reply.values()
    assert output["hookEventName"] == payload["hook_event_name"]
    return output["additionalContext"]


def replay(name):
    """Each event of a recording that was answered, as its name and the context."""
    lines = (RECORDED / "hooks" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    payloads = [json.loads(line) | {"cwd": os.getcwd()} for line in lines]
    return [(payload["hook_event_name"], context) for payload in payloads if (context := send(payload))]


class Talk:
    def __init__(self, **fields):
        self.id, self.prompt_id, self.fields = str(uuid.uuid4()), "", fields
        self.notices = []

    def __call__(self, event, **fields):
        common = {"session_id": self.id, "cwd": os.getcwd(), "prompt_id": self.prompt_id, "hook_event_name": event}
        return send(common | self.fields | fields, self.notices)

    def say(self, prompt):
        self.prompt_id = str(uuid.uuid4())
        return self("UserPromptSubmit", prompt=prompt)

    def call(self, skill, args="", **fields):
        call = {"tool_name": "Skill", "tool_input": {"skill": skill, "args": args}, "tool_use_id": uuid.uuid4().hex}
        return self("PostToolUse", **call | {"tool_response": {"success": True}} | fields)

    def tool(self, name, error=None, **arguments):
        event = {"error": error} if error else {}
        return self("PostToolUseFailure" if error else "PostToolUse", tool_name=name, tool_input=arguments, **event)

    def stop(self, answer="Done.", **fields):
        return self("Stop", last_assistant_message=answer, **fields)

    def turn(self, prompt, answer="Done.", skill=None):
        self.say(prompt)
        context = self.call(skill) if skill else ""
        self.stop(answer)
        return context

    def end(self):
        self("SessionEnd", reason="other")
        settle()


class Transcript:
    """Rows in the client's form, dated long ago."""

    def __init__(self):
        self.rows, self.prompt_id = [], ""

    def row(self, kind, content, **fields):
        common = {"type": kind, "cwd": os.getcwd(), "timestamp": "2026-05-04T10:00:00Z", "uuid": str(uuid.uuid4())}
        self.rows.append(common | {"message": {"content": content}} | fields)
        return self

    def say(self, text, **fields):
        self.prompt_id = str(uuid.uuid4())
        return self.row("user", text, promptId=self.prompt_id, **fields)

    def answer(self, text, **fields):
        return self.row("assistant", [{"type": "text", "text": text}], **fields)

    def tool(self, name, result="ok", error=False, id=None, **arguments):
        call = id or uuid.uuid4().hex
        self.row("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        block = {"type": "tool_result", "tool_use_id": call, "content": result, "is_error": error}
        return self.row("user", [block], promptId=self.prompt_id)

    def save(self, name="one"):
        text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in self.rows)
        return write(Path.home() / ".claude" / "projects" / "-project" / f"{name}.jsonl", text)
