"""Locks between processes. None outlives the process that holds it, on any file system."""

import errno
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock

_NO_FLOCK = (errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, errno.EINVAL)


@contextmanager
def try_lock(path: Path, timeout: float = 0) -> Iterator[bool]:
    """Says whether this process got the lock within `timeout` seconds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if (handle := _take_if_free(path)) is not None:
        try:
            yield True
        finally:
            os.close(handle)
        return
    from filelock import Timeout

    try:
        lock = _acquire(path, timeout)
    except Timeout:
        lock = None
    try:
        yield lock is not None
    finally:
        if lock:
            lock.release()


def _take_if_free(path: Path) -> int | None:
    """The same flock that filelock takes. Importing that costs more than most edits, so it is left for waiting."""
    with suppress(ImportError, OSError):
        import fcntl

        # Where flock is missing, a file that is there counts as a lock, so none is made before that is known.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_SH | fcntl.LOCK_NB)
        finally:
            os.close(folder)
        handle = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.fstat(handle).st_nlink:  # Else its last holder has deleted it meanwhile.
                return handle
        os.close(handle)
    return None


def _acquire(path: Path, timeout: float) -> "BaseFileLock":
    """Some network file systems have no flock. There the lock is a file that names its owner, void once that dies."""
    from filelock import FileLock, SoftFileLock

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
