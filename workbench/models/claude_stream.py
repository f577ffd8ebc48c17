"""Claude Code as an agent: `claude -p` with its events read as they come, and no process left behind.

with stream("Compare May with June", ["--max-turns", "5"], cwd=project, timeout=60) as events:
    for event in events:
        if event["type"] == "result":
            answer = claude_cli.answer_of(event)  # Raises ModelError if the client says that it failed.
"""

import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import IO, Any

import psutil

from workbench.base.errors import ModelError
from workbench.base.files import StrPath
from workbench.base.secrets import redact
from workbench.base.text import clip
from workbench.models.claude_cli import TIMEOUT, environment, program

Event = dict[str, Any]
# Ctrl-C reaches only the main thread. A pool gives its threads this event, and sets it to end their streams.
STOP: ContextVar[threading.Event | None] = ContextVar("STOP", default=None)
_POLL = 0.1
_GRACE = 3


class TimedOut(ModelError):
    """The client had not finished when its time was up."""


@contextmanager
def stream(
    prompt: str,
    arguments: Sequence[str] = (),
    *,
    cwd: StrPath,
    env: Mapping[str, str] | None = None,
    timeout: float = TIMEOUT,
) -> Iterator[Iterator[Event]]:
    """Run `claude -p --output-format stream-json --verbose` with `arguments`, and give every event that it prints.

    The prompt goes in on standard input, so it may be long or start with `-`. `env` is added to the environment.
    Iterating raises TimedOut after `timeout` seconds, and ModelError if the client ends without a `result` event; a
    `result` that reports a failure is given like any other event. However the block is left (the end, `break`, an
    error, Ctrl-C), the client and the processes under it are ended first.
    """
    command = [program(), "-p", "--output-format", "stream-json", "--verbose", *arguments]
    with interruptible(), tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(prompt.encode("utf-8", "replace"))
        stdin.seek(0)
        try:
            client = subprocess.Popen(
                command,
                cwd=cwd,
                env={**environment(), **(env or {})},
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            raise ModelError(f"{command[0]}: cannot be started ({error.strerror}); reinstall Claude Code") from None
        try:
            yield _events(client, stderr, timeout)
        finally:
            _end(client)


@contextmanager
def interruptible() -> Iterator[None]:
    """Being terminated or losing the terminal acts like Ctrl-C in here, so that there is time to end the clients."""
    in_main = threading.current_thread() is threading.main_thread()
    endings = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGHUP") and signal.getsignal(s) == signal.SIG_DFL]
    for ending in endings if in_main else ():
        signal.signal(ending, signal.default_int_handler)
    try:
        yield
    finally:
        for ending in endings if in_main else ():
            signal.signal(ending, signal.SIG_DFL)


def tool_calls(event: Event) -> list[dict[str, Any]]:
    """The `tool_use` blocks of an `assistant` event, each with its `id`, `name` and `input`."""
    blocks = event.get("message", {}).get("content") if event["type"] == "assistant" else None
    return [block for block in blocks or () if isinstance(block, dict) and block.get("type") == "tool_use"]


def _events(client: subprocess.Popen[bytes], stderr: IO[bytes], timeout: float) -> Iterator[Event]:
    finished, stray = False, b""
    for line in _lines(client, timeout):
        try:
            event = json.loads(line)
        except ValueError:
            event = None
        if isinstance(event, dict) and "type" in event:
            finished = finished or event["type"] == "result"
            yield event
        else:
            stray = line.strip() or stray
    if not finished:
        _end(client)
        stderr.seek(0)
        said = clip(redact((stderr.read(10_000) or stray).decode("utf-8", "replace")), 300) or "it said nothing"
        raise ModelError(
            f"`claude` exited with {client.returncode} and no result ({said}); check that it is up to date"
        )


def _lines(client: subprocess.Popen[bytes], timeout: float) -> Iterator[bytes]:
    """Read by a thread, because a read from a pipe cannot be given a time limit on every system."""
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_pump, args=(client.stdout, lines), daemon=True).start()
    deadline, stop = time.monotonic() + timeout, STOP.get()
    while time.monotonic() < deadline:
        if stop and stop.is_set():
            raise KeyboardInterrupt
        try:
            if not (line := lines.get(timeout=_POLL)):
                return
        except queue.Empty:
            if client.poll() is not None:  # Something that it left behind holds the pipe open.
                _end(client)
        else:
            yield line
    raise TimedOut(f"`claude` had not finished after {timeout:g} seconds; allow more with --timeout")


def _pump(pipe: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    with pipe:
        for line in pipe:
            lines.put(line)
    lines.put(b"")


def _end(client: subprocess.Popen[bytes]) -> None:
    """Asked first, so that it is not cut off while saving its settings. Its shells are not in its process group."""
    descendants = []
    try:
        if client.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                descendants = psutil.Process(client.pid).children(recursive=True)
                client.terminate()
                client.wait(_GRACE)
    finally:
        client.kill()
        for process in descendants:
            with suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(client.pid, signal.SIGKILL)
        client.wait()
