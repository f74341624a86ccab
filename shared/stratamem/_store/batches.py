"""Cuts a list into pieces. It imports no SQL library, so a client can use it."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
BATCH = 2000


def batches(items: Sequence[T], size: int = BATCH) -> Iterator[Sequence[T]]:
    """Pieces small enough for an `IN` list."""
    return (items[start : start + size] for start in range(0, len(items), size))
