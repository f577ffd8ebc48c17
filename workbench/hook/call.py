"""One call of the hook: the conversation that it belongs to, its reply, and the work that it leaves behind."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager

from workbench.agents.events import Heard
from workbench.agents.protocol import Agent
from workbench.base.home import runs_as_plugin
from workbench.capture.alarm import RETRY_SECONDS, call_archiver, set_alarm
from workbench.capture.sessions import TEST_PREFIX, Session, SessionFile, busy_sessions
from workbench.hook import BACKGROUND, CROWD, LAY_OUT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from workbench.base.settings import Settings
    from workbench.hook.notices import Notices


class HookCall:
    """`work` names what the background should do afterwards; see `background.worker.work`.

    It also lays out the reserve of a skill that has just started, if that `lacks_reserve`.
    """

    def __init__(self, home: str, agent: Agent, heard: Heard) -> None:
        self.home, self.agent, self.heard = home, agent, heard
        self.file = SessionFile(home, heard.conversation)
        self.is_test = self.file.id.startswith(TEST_PREFIX)
        self.project = heard.project or heard.cwd or os.getcwd()
        self.room, self.work = heard.room, ""
        self.lacks_reserve = False
        self._contexts: list[str] = []
        self._notices: list[str] = []

    @contextmanager
    def edit(self) -> Iterator[Session]:
        with self.file.edit() as session:
            yield session
            session.agent, session.client, session.time = self.agent.name, self.heard.pid, time.time()
            session.transcript = self.heard.transcript or session.transcript
            named = os.environ.get("WB_LIBRARY", "").split(os.pathsep)
            session.libraries = [os.path.abspath(os.path.expanduser(path)) for path in named if path]
            if any(run.is_due for run in session.runs):
                self.work = self.work or "archive"

    def add_context(self, text: str) -> None:
        """For the model. It must fit in what is left of `room`, as `agent.size` counts."""
        self._contexts.append(text)
        self.room = max(self.room - self.agent.size(text) - 1, 0)

    def add_notice(self, text: str) -> None:
        """A line for the user."""
        self._notices.append(text)

    def say(self, language: str, kind: str, **details: "Any") -> None:
        """One of wb's own notices."""
        from workbench.notices.wording import phrase

        line = phrase(language, kind, **details)
        # A plugin's wb is not on the user's PATH, but `!` runs a command in the agent's own shell.
        self.add_notice("wb: " + (line.replace("`wb ", "`!wb ") if runs_as_plugin() else line))

    def notices(self, settings: "Settings | None" = None) -> "Notices":
        """For an event that has something to say."""
        from workbench.hook.notices import Notices

        return Notices(self, settings)

    def send_reply(self) -> None:
        if self._contexts or self._notices:
            reply = self.agent.reply(self.heard, "\n".join(self._contexts), "\n".join(self._notices))
            # Not through sys.stdout, whose last flush would change the exit code if the reader has gone.
            with open(1, "wb", closefd=False) as stdout:
                stdout.write(reply.encode("utf-8", "replace") + b"\n")

    def start_background(self) -> None:
        from workbench.hook.detaching import detach

        if self.work:
            set_alarm(self.home, RETRY_SECONDS)
            # A process for each of many conversations would starve their hooks. Any one archives for all that are busy.
            busy = busy_sessions(self.home)
            can_share = len(busy) > CROWD and self.file.id in busy and self.work != "start"
            if not can_share or call_archiver(self.home):
                detach("hook", BACKGROUND, self.work, self.file.id, self.project)
        if self.lacks_reserve:
            detach("hook", BACKGROUND, LAY_OUT, self.file.id, self.project)
