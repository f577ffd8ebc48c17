"""Dividing work among calls."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def in_batches(
    items: Iterable[T], most: int, room: int = 0, size: Callable[[T], int] = lambda _: 0
) -> Iterator[list[T]]:
    """In order, at `most` so many at a time, with sizes that fit the `room`. One that is too large goes alone."""
    batch: list[T] = []
    used = 0
    for item in items:
        needed = size(item)
        if batch and (len(batch) == most or used + needed > room):
            yield batch
            batch, used = [], 0
        batch.append(item)
        used += needed
    if batch:
        yield batch
