"""Running many trials or judgements at once."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from workbench.base.callbacks import Progress
from workbench.base.errors import UsageError
from workbench.models.programs import STOP, interruptible

Item = TypeVar("Item")
Done = TypeVar("Done")


def run_all(
    work: Callable[[Item], Done], items: Sequence[Item], workers: int, progress: Progress | None = None
) -> list[Done]:
    """`work` on every item, `workers` at a time, with the results in the items' order.

    `progress` is told the number done and the total, in this thread. If `work` raises, or on Ctrl-C, the waiting items
    are dropped and the running clients are ended.
    """
    if workers < 1:
        raise UsageError("--num-workers must be at least 1")
    report, stop = progress or (lambda done, total: None), threading.Event()
    pool = ThreadPoolExecutor(workers, initializer=STOP.set, initargs=(stop,))
    with interruptible():
        try:
            futures = [pool.submit(work, item) for item in items]
            report(0, len(items))
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                report(done, len(items))
            return [future.result() for future in futures]
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
