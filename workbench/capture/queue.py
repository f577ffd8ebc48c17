"""The skills whose captured runs wait to be compiled, and when each may be tried. It holds no text of any run."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass

from workbench.base.files import locked, write_atomic
from workbench.base.settings import Settings
from workbench.capture.alarm import set_alarm

# A conversation that has been silent for this long is not waited for.
IDLE_SECONDS = 1800
FIRST_PAUSE, LONGEST_PAUSE = 60, 6 * 3600


@dataclass
class QueuedSkill:
    """`called`, `cwd` and `libraries` are how the conversation `session` saw the skill."""

    skill: str
    called: str
    cwd: str
    libraries: list[str]
    session: str
    due: float
    added: float
    failures: int = 0
    paused_until: float = 0
    # Whether its runs wait for a conversation with the provider that they came from.
    needs_provider: bool = False
    # Whether a process should stay until it is due, since its conversation has left and no hook may come.
    is_awaited: bool = False

    @property
    def next_try(self) -> float:
        return max(self.due, self.paused_until)

    def back_off(self) -> None:
        self.paused_until = time.time() + min(FIRST_PAUSE * 2 ** min(self.failures, 20), LONGEST_PAUSE)
        self.failures += 1


def read_queue(settings: Settings) -> dict[str, QueuedSkill]:
    """By the folder that holds each skill's runs."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        saved = json.loads((settings.home / "queue.json").read_bytes())
        return {store: QueuedSkill(**fields) for store, fields in saved.items()}
    return {}


@contextmanager
def edit_queue(settings: Settings) -> Iterator[dict[str, QueuedSkill]]:
    with locked(settings.folder("locks") / "queue.lock"):
        queue, path = read_queue(settings), settings.home / "queue.json"
        yield queue
        if queue:
            write_atomic(path, json.dumps({store: asdict(entry) for store, entry in queue.items()}), durable=False)
        else:
            path.unlink(missing_ok=True)


def end_pauses(settings: Settings) -> None:
    """The user has changed something, so what failed or met the cap is worth trying at the next hook."""
    if read_queue(settings):
        with edit_queue(settings) as queue:
            for entry in queue.values():
                entry.failures, entry.paused_until, entry.due = 0, 0, 0
            set_alarm(settings.home, 0)
