"""One hook event: its fields, the conversation that it belongs to, and the two things a hook can do about it."""

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from workbench.capture.alarm import set_alarm
from workbench.capture.sessions import TEST_PREFIX, Session, SessionFile
from workbench.hook import BACKGROUND

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# If the process that was started has not done its work by then, a later hook starts another.
RETRY_SECONDS = 120


def text_of(fields: "dict[str, Any]", key: str) -> str:
    return value if isinstance(value := fields.get(key), str) else ""


class Event:
    """`work` names what the background should do once the event is handled; see `background.work`."""

    def __init__(self, home: str, payload: "dict[str, Any]") -> None:
        self.home, self.payload = home, payload
        self.name, self.prompt_id, self.lane = map(self.text, ("hook_event_name", "prompt_id", "agent_id"))
        self.file = SessionFile(home, self.text("session_id"))
        self.is_test = self.file.id.startswith(TEST_PREFIX)
        # The payload's folder follows the agent's `cd`; the project is where the conversation began.
        self.cwd = os.environ.get("CLAUDE_PROJECT_DIR") or self.text("cwd") or os.getcwd()
        self.work = ""

    def text(self, key: str) -> str:
        return text_of(self.payload, key)

    def part(self, key: str) -> "dict[str, Any]":
        return value if isinstance(value := self.payload.get(key), dict) else {}

    @contextmanager
    def edit(self) -> Iterator[Session]:
        with self.file.edit() as session:
            yield session
            client = os.environ.get("CLAUDE_PID", "")
            session.client, session.time = int(client) if client.isdecimal() else 0, time.time()
            session.transcript = self.text("transcript_path") or session.transcript
            named = os.environ.get("WB_LIBRARY", "").split(os.pathsep)
            session.libraries = [os.path.abspath(os.path.expanduser(path)) for path in named if path]
            if any(draft.is_due for draft in session.drafts):
                self.work = self.work or "archive"

    def add_context(self, text: str) -> None:
        reply = {"hookSpecificOutput": {"hookEventName": self.name, "additionalContext": text}}
        # Not through sys.stdout, whose last flush would change the exit code if the reader has gone.
        with open(1, "wb", closefd=False) as stdout:
            stdout.write(json.dumps(reply).encode() + b"\n")

    def start_background(self) -> None:
        """A process that outlives the client and holds none of its pipes."""
        import subprocess

        set_alarm(self.home, RETRY_SECONDS)
        program = [sys.executable, "-P", "-X", "utf8", "-m", "workbench"]
        subprocess.Popen(
            [*program, "hook", BACKGROUND, self.work, self.file.id, self.cwd],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
