"""Recall in a `wb run` through Claude Code: hooks for that one call, which lead back to this process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from workbench.agents import DEFAULT, replies
from workbench.agents.claude_code import payloads
from workbench.agents.events import Step
from workbench.agents.hook_command import command_for
from workbench.agents.hook_file import JsonHooks
from workbench.base.home import RELAY
from workbench.models.exchange import Recall
from workbench.web.server import HttpRequest, LocalServer, Response

_EVENTS = {"PostToolUse": "Bash|PowerShell", "PostToolUseFailure": ""}


@contextmanager
def recalling(recall: Recall | None, folder: Path) -> Iterator[list[str]]:
    """Gives the client's arguments. `folder` is private to the call, and stands in for wb's home in its hooks."""
    if not recall:
        yield []
        return
    with LocalServer({"POST /": partial(_answer, recall)}) as server:
        (folder / RELAY).write_text(f"{server.port} {server.root}", "utf-8")
        hooks = JsonHooks(folder / "settings.json", _EVENTS)
        hooks.install(command_for(folder, (), DEFAULT)._replace(event=RELAY))
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield [f"--settings={hooks.path}"]
        finally:
            server.shutdown()


def _answer(recall: Recall, request: HttpRequest) -> Response:
    reply = ""
    if heard := payloads.hear(request.json()):
        steps = (step for step in heard.events if isinstance(step, Step) and not step.interrupted)
        if lessons := "".join(recall(step.command or step.target, step.error or "", step.lane) for step in steps):
            reply = replies.reply(heard, lessons, "")
    return Response(reply.encode(), "application/json")
