"""Changing a lesson from an agent's sandboxed shell, which can write neither to a skill nor to wb's home."""

import errno
import json
from collections.abc import Iterator
from contextlib import contextmanager

from workbench import agents
from workbench.base.errors import WorkbenchError
from workbench.capture.own_skill import REQUEST_MARK

_REFUSALS = (errno.EROFS, errno.EACCES, errno.EPERM)


@contextmanager
def or_by_the_hook(verb: str, **arguments: object) -> Iterator[None]:
    """If a write is refused inside a conversation, fail with a request that the hook, outside the sandbox, reads."""
    try:
        yield
    except (OSError, WorkbenchError) as error:
        if not (_is_refusal(error) and agents.conversations_here()):
            raise
        request = json.dumps({"verb": verb, "arguments": arguments}, ensure_ascii=False)
        raise WorkbenchError(
            "this shell cannot write wb's files, so wb's hook is asked to. Its answer follows; do not retry. "
            f"If none follows, nothing was changed.\n{REQUEST_MARK}{request}"
        ) from None


def _is_refusal(error: BaseException | None) -> bool:
    while error and not isinstance(error, OSError):
        error = error.__context__
    return isinstance(error, OSError) and error.errno in _REFUSALS
