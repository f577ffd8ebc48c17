"""The day's model calls and tokens, and the cap on those made in the background."""

import json
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from workbench.base.errors import ModelError
from workbench.base.files import locked, write_atomic
from workbench.base.settings import Settings


class CapReached(ModelError):
    """No more background calls today."""


class Usage(NamedTuple):
    """`background_calls` are part of `calls`."""

    calls: int = 0
    background_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


def today(settings: Settings) -> Usage:
    with suppress(OSError, ValueError, TypeError):
        day, *counts = json.loads((settings.home / "usage.json").read_bytes())
        if day == date.today().isoformat():
            return Usage(*counts)
    return Usage()


def add(settings: Settings, more: Usage) -> None:
    """Raises CapReached, and adds nothing, if `more` has a background call that is one too many."""
    with locked(settings.folder("locks") / "usage.lock"):
        total = Usage(*map(sum, zip(today(settings), more, strict=True)))
        if more.background_calls and total.background_calls > settings.daily_calls:
            raise CapReached(f"today's {settings.daily_calls} background calls are used; runs wait until tomorrow")
        write_atomic(settings.home / "usage.json", json.dumps([date.today().isoformat(), *total]), durable=False)
