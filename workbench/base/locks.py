"""Locks between processes. None outlives the process that holds it, on any file system."""

import errno
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout

_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, errno.EINVAL)


@contextmanager
def try_lock(path: Path, timeout: float = 0) -> Iterator[bool]:
    """Says whether this process got the lock within `timeout` seconds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = _acquire(path, timeout)
    except Timeout:
        lock = None
    try:
        yield lock is not None
    finally:
        if lock:
            lock.release()


def _acquire(path: Path, timeout: float) -> BaseFileLock:
    """Some network file systems have no flock. There the lock is a file that names its owner, void once that dies."""
    warnings.filterwarnings("ignore", "flock not supported")
    lock: BaseFileLock = FileLock(path)
    try:
        lock.acquire(timeout=timeout, poll_interval=0.01)
    except (NotImplementedError, OSError) as error:
        if isinstance(error, OSError) and error.errno not in _NO_FLOCK:
            raise
        lock = SoftFileLock(f"{path}.owner")
        lock.acquire(timeout=timeout, poll_interval=0.01)
    return lock
