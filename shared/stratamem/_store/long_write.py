"""A write to one space that is too long for one transaction, and still happens whole or not at all.

It holds a lease on the space, and commits in slices between which other spaces' writers get their turn. Until its last
transaction it may only add rows with new keys. If it fails or its lease runs out, the next writer deletes those.
"""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Protocol, TypeVar

from stratamem._priority import yield_to_requests, yielding
from stratamem._schemas.errors import StratamemError
from stratamem._store import clock, lanes
from stratamem._store.spaces import Space, SpaceWriter, Store

T = TypeVar("T")

_LEASE_SECONDS = 30
_MIN_SLICE, _MAX_SLICE = 4, 2000
_TIMES_THE_SMALLEST = 2.5


class Writes(Protocol):
    def each(self, items: Iterable[T], step: Callable[[SpaceWriter, list[T]], None]) -> None:
        """Calls `step` on a few items at a time."""

    def finish(self, step: Callable[[SpaceWriter], T]) -> T:
        """Once this step has committed, all that came before it stands."""


class OneTransaction:
    def __init__(self, space: SpaceWriter) -> None:
        self._space = space

    def each(self, items: Iterable[T], step: Callable[[SpaceWriter, list[T]], None]) -> None:
        rest = iter(items)
        while batch := list(islice(rest, _MAX_SLICE)):
            step(self._space, batch)

    def finish(self, step: Callable[[SpaceWriter], T]) -> T:
        return step(self._space)


class Slices:
    """Sizes the transactions of long work: short, yet long enough that most of each goes to its items."""

    def __init__(self, store: Store) -> None:
        self._seconds = store.database.slice_seconds
        self._smallest_took = deque([0.0] * 3, maxlen=3)
        self.size = _MIN_SLICE

    @contextmanager
    def timed(self) -> Iterator[None]:
        began = time.perf_counter()
        yield
        took = time.perf_counter() - began
        if self.size == _MIN_SLICE:
            self._smallest_took.append(took)
        fitting = self.size * min(2, max(self._seconds, _TIMES_THE_SMALLEST * min(self._smallest_took)) / took)
        self.size = max(_MIN_SLICE, min(_MAX_SLICE, round(fitting)))

    def pause(self) -> None:
        """Writers in other processes poll for the lock, and would never find it free."""
        time.sleep(0.002)
        yield_to_requests()


class LongWrite:
    """`check` runs at the end of each transaction, and may raise."""

    def __init__(self, store: Store, space: Space, check: Callable[[SpaceWriter], None]) -> None:
        self._store = store
        self._space = space
        self._check = check
        self._lease: int | None = None
        self.was_empty = False

    def __enter__(self) -> "LongWrite":
        with self._write(hold=True) as space:
            self.was_empty = not space.last_key
            space.mark(undo_key=space.last_key)
        return self

    def __exit__(self, *_: object) -> None:
        if self._lease is not None:
            # Should the store be away, the lease runs out by itself.
            with suppress(StratamemError):
                with self._store.write(self._space, self._lease) as space:
                    space.mark(leased_until=0)
                with self._store.write(self._space):
                    pass

    def each(self, items: Iterable[T], step: Callable[[SpaceWriter, list[T]], None]) -> None:
        rest, slices = yielding(items), Slices(self._store)
        while batch := list(islice(rest, slices.size)):
            with self._write(hold=self._lease is not None) as space, slices.timed():
                step(space, batch)
            slices.pause()

    def finish(self, step: Callable[[SpaceWriter], T]) -> T:
        with self._write(hold=False) as space:
            space.mark(leased_until=None)
            lanes.hold(space, 0)
            return step(space)

    @contextmanager
    def _write(self, *, hold: bool) -> Iterator[SpaceWriter]:
        with self._store.write_when_free(self._space, self._lease) as space:
            yield space
            self._check(space)
            lease = clock.after(_LEASE_SECONDS) if hold else None
            if lease:
                space.mark(leased_until=lease)
                lanes.hold(space, lease)
        self._lease = lease
