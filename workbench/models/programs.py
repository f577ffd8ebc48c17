"""Running an agent's program: its JSON events read as they come, and no process left behind."""

import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple

from workbench.base.errors import ModelError
from workbench.base.files import StrPath
from workbench.base.home import OWN_CALL
from workbench.models.protocol import Backend, Question, quoted, status_advice

ProgramEvent = dict[str, Any]
# Ctrl-C reaches only the main thread. A pool gives its threads this event, and sets it to end their streams.
STOP: ContextVar[threading.Event | None] = ContextVar("STOP", default=None)
_POLL = 0.1
_GRACE = 3
_WORD_JOINER = "\u2060"


class TimedOut(ModelError):
    """The client had not finished when its time was up."""


class Program(NamedTuple):
    """An agent's program. `setup` says how to get it going, and `is_last` knows the event that ends its work.

    `defaults` are variables for it, where the user has not set them.
    """

    name: str
    setup: str
    is_last: Callable[[ProgramEvent], bool]
    defaults: Mapping[str, str] = {}

    def path(self, environment: Mapping[str, str]) -> str:
        if not (path := shutil.which(self.name, path=environment.get("PATH"))):
            raise ModelError(f"`{self.name}` is not on PATH; {self.setup}, or choose another back end")
        return os.path.abspath(path)

    def environment(self, given: Mapping[str, str]) -> dict[str, str]:
        return {**self.defaults, **given, OWN_CALL: "1"}

    def ending(self, events: list[ProgramEvent]) -> ProgramEvent:
        return next(filter(self.is_last, reversed(events)))

    def failure(self, said: object, status: int | None = None) -> ModelError:
        advice = f": {status}, {status_advice(status, f'log in to `{self.name}` again')}" if status else ""
        return ModelError(f"`{self.name}` failed ({quoted(said)}){advice}")

    @contextmanager
    def events(
        self, arguments: Sequence[str], prompt: str, cwd: StrPath, environment: Mapping[str, str], timeout: float
    ) -> Iterator[Iterator[ProgramEvent]]:
        """Run it, and give every event that it prints.

        The prompt goes in on standard input, so it may be long or start with `-`. Iterating raises TimedOut after
        `timeout` seconds, and ModelError if the program ends without its last event. However the block is left (the
        end, `break`, an error, Ctrl-C), the program and the processes under it are ended first.
        """
        command = [self.path(environment), *arguments]
        with interruptible(), tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
            stdin.write(prompt.encode("utf-8", "replace"))
            stdin.seek(0)
            try:
                client = subprocess.Popen(
                    command,
                    cwd=cwd,
                    env=self.environment(environment) | {"PWD": os.path.abspath(cwd)},
                    stdin=stdin,
                    stdout=subprocess.PIPE,
                    stderr=stderr,
                    start_new_session=True,
                )
            except OSError as error:
                raise ModelError(f"{command[0]}: cannot be started ({error.strerror}); reinstall it") from None
            try:
                yield self._parse(client, stderr, timeout)
            finally:
                _end(client)

    def _parse(self, client: subprocess.Popen[bytes], stderr: IO[bytes], timeout: float) -> Iterator[ProgramEvent]:
        finished, stray = False, b""
        for line in _lines(self.name, client, timeout):
            try:
                event = json.loads(line)
            except ValueError:
                event = None
            if isinstance(event, dict) and ("type" in event or self.is_last(event)):
                finished = finished or self.is_last(event)
                yield event
            else:
                stray = line.strip() or stray
        if not finished:
            _end(client)
            stderr.seek(0)
            said = quoted((stderr.read(10_000) or stray).decode("utf-8", "replace"))
            fix = "check that it is up to date and logged in"
            raise ModelError(f"`{self.name}` exited with {client.returncode} and no result ({said}); {fix}")


class ProgramBackend(Backend):
    """A back end that is an agent's own program."""

    program: ClassVar[Program]

    def __init_subclass__(cls) -> None:
        cls.setup = cls.program.setup

    def is_present(self) -> bool:
        return bool(shutil.which(self.program.name, path=self.environment.get("PATH")))

    def call(
        self, arguments: list[str], question: Question, cwd: Path, environment: Mapping[str, str] | None = None
    ) -> list[ProgramEvent]:
        """All the events of one question."""
        arguments, environment = [*arguments, *model_option(question)], environment or self.environment
        with self.program.events(arguments, question.prompt, cwd, environment, question.timeout) as events:
            return list(events)


def model_option(question: Question) -> list[str]:
    return [f"--model={question.model}"] if question.model else []


@contextmanager
def scratch_folder(files: Mapping[str, str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="wb-", ignore_cleanup_errors=True) as folder:
        for name, text in files.items():
            Path(folder, name).write_text(text, encoding="utf-8", errors="replace")
        yield Path(folder)


def disarmed(prompt: str, mark: str = "") -> str:
    """With an invisible character after each `mark` and before a leading slash, so that the agent acts on neither."""
    prompt = prompt.replace(mark, mark + _WORD_JOINER) if mark else prompt
    return _WORD_JOINER + prompt if prompt.lstrip().startswith("/") else prompt


def rearmed(reply: str) -> str:
    """Without those characters, which a model copies when it quotes."""
    return reply.replace(_WORD_JOINER, "").replace("\\u2060", "")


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


def _lines(name: str, client: subprocess.Popen[bytes], timeout: float) -> Iterator[bytes]:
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
    raise TimedOut(f"`{name}` had not finished after {timeout:g} seconds; allow more with --timeout")


def _pump(pipe: IO[bytes], lines: queue.SimpleQueue[bytes]) -> None:
    with pipe:
        for line in pipe:
            lines.put(line)
    lines.put(b"")


def _end(client: subprocess.Popen[bytes]) -> None:
    """Asked first, so that it is not cut off while saving its settings. Its shells are not in its process group."""
    import psutil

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
