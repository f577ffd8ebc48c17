"""Long work on many skills, shared among the processors.

The workers are plain subprocesses: `multiprocessing` would run the script of whoever uses `Library` again in each.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from math import ceil
from queue import SimpleQueue
from typing import Generic, TypeVar, cast

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_WORKERS = 8
# A worker takes a while to start, and the index is locked while a share is copied into it.
SMALLEST_SHARE, LARGEST_SHARE = 100, 400
_WORKER = "import sys; sys.path[:] = sys.argv[1:]; from workbench.index.workers import serve; serve()"


def processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def workers_for(items: int) -> int:
    """None, unless there is enough to do for two."""
    workers = min(processors(), MAX_WORKERS, items // SMALLEST_SHARE)
    return workers if workers > 1 else 0


def in_shares(
    work: Callable[[list[Item]], Result], items: list[Item], tell: Callable[[int], None]
) -> Iterator[tuple[list[Item], Result]]:
    """Each share of the items, in order, with what `work` makes of it. `tell` is told how many items are done.

    All of it must pickle. A share that no worker has done, for whatever reason, is done in this process.
    """
    idle: SimpleQueue[_Worker[Item, Result]] = SimpleQueue()
    workers, done = workers_for(len(items)), 0
    shares = _split(items, workers or 1)

    def hand_out(share: list[Item]) -> Result | None:
        worker = idle.get()
        try:
            return worker.answer(share)
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        answers: Iterable[Result | None] = [None] * len(shares)
        with suppress(OSError):
            if workers:
                pool = stack.enter_context(ThreadPoolExecutor(workers))
                for _ in range(workers):
                    idle.put(worker := _Worker(work))
                    stack.callback(worker.end)
                answers = pool.map(hand_out, shares)
        tell(done)
        for share, answer in zip(shares, answers, strict=True):
            yield share, work(share) if answer is None else answer
            tell(done := done + len(share))


def _split(items: list[Item], workers: int) -> list[list[Item]]:
    """As many shares for each worker, so that all end together, and if they can be had, ten to tell progress by."""
    size = min(max(len(items) // 10, SMALLEST_SHARE), LARGEST_SHARE)
    count = workers * ceil(len(items) / (workers * size))
    return [items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count)]


class _Worker(Generic[Item, Result]):
    """It lasts for all its shares, since what it has worked out about words serves the next."""

    def __init__(self, work: Callable[[list[Item]], Result]) -> None:
        self.unsent = pickle.dumps(work)
        command = [sys.executable, "-P", f"-Xutf8={sys.flags.utf8_mode}", "-c", _WORKER, *sys.path]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )

    def answer(self, share: list[Item]) -> Result | None:
        """None, if the process has failed or been ended."""
        assert self.process.stdin and self.process.stdout
        try:
            self.process.stdin.write(self.unsent + pickle.dumps(share))
            self.process.stdin.flush()
            self.unsent = b""
            return cast(Result, pickle.load(self.process.stdout))
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.process.kill()
            return None

    def end(self) -> None:
        self.process.kill()
        with suppress(OSError), self.process:
            pass


def serve() -> None:
    """A worker: the work and then the shares come on stdin, until that is closed."""
    gc.disable()
    work = pickle.load(sys.stdin.buffer)
    while True:
        pickle.dump(work(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.flush()
        gc.collect(0)
