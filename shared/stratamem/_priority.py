"""Lets requests go before the long work of their process, with which they share the interpreter's lock.

A request gives that lock up at every SQL statement. Beside a busy thread, it would wait five milliseconds for it each
time. The lock is the process's, so this state is too, however many stores are open.
"""

import math
import os
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

QUICK_SECONDS = 0.1
"""After this long, a request that comes to a step of long work gives up its priority."""
# One that comes to none was only held up, and keeps its priority for this many times as long.
_GRACE = 10
_MAX_WAIT_SECONDS = 0.05
_MIN_RUN_SECONDS = 0.0002
# However many requests there are, a thread waits for at most this share of the time, and saves up at most a second.
_WAITING_SHARE = 0.5
_MAX_SAVED_SECONDS = 1.0


class Rank(IntEnum):
    BULK = 0
    QUICK_JOB = 1
    REQUEST = 2


@dataclass(eq=False, slots=True)
class _Request:
    began: float
    seconds: float
    rank: Rank


class _Budget(threading.local):
    def __init__(self) -> None:
        self.seconds = _MAX_SAVED_SECONDS
        self.counted_at = self.ran_from = time.monotonic()


class _Requests:
    def __init__(self) -> None:
        self.running: set[_Request] = set()
        self.changed = threading.Condition()

    def outrank(self, rank: Rank) -> bool:
        return _highest(tuple(self.running), _GRACE) > rank

    def end(self, ended: Iterable[_Request]) -> None:
        with self.changed:
            self.running.difference_update(ended)
            self.changed.notify_all()


def _highest(requests: Iterable[_Request], grace: float = 1) -> Rank:
    now = time.monotonic()
    return max((each.rank for each in requests if now - each.began < each.seconds * grace), default=Rank.BULK)


_requests = _Requests()
_budget = _Budget()
_own: ContextVar[tuple[_Request, ...]] = ContextVar("requests", default=())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _Requests.__init__(_requests))


@contextmanager
def uninterrupted(seconds: float = math.inf, rank: Rank = Rank.REQUEST) -> Iterator[_Request]:
    """This block pauses only for work of a higher rank, during its first `seconds`."""
    token = _own.set((*_own.get(), request := _Request(time.monotonic(), seconds, rank)))
    try:
        yield request
    finally:
        _own.reset(token)


@contextmanager
def urgent(seconds: float = math.inf, rank: Rank = Rank.REQUEST) -> Iterator[None]:
    """Work of a lower rank pauses for this block, during its first `seconds`."""
    with uninterrupted(seconds, rank) as request:
        _requests.running.add(request)
        try:
            yield
        finally:
            _requests.end([request])


def waive() -> None:
    """For a request that goes on to wait for the workers."""
    _requests.end(_own.get())


def yield_to_requests() -> None:
    """Called between the steps of long work."""
    began = time.monotonic()
    if began - _budget.ran_from < _MIN_RUN_SECONDS or (rank := _highest(_own.get())) is Rank.REQUEST:
        return
    if rank is Rank.BULK and not _requests.running.isdisjoint(_own.get()):
        waive()
    if _requests.outrank(rank):
        saved = min(_budget.seconds + (began - _budget.counted_at) * _WAITING_SHARE, _MAX_SAVED_SECONDS)
        with _requests.changed:
            _requests.changed.wait_for(lambda: not _requests.outrank(rank), min(saved, _MAX_WAIT_SECONDS))
        _budget.seconds, _budget.counted_at = saved - (time.monotonic() - began), began
    else:
        # Hands the lock to a thread that is about to begin a request.
        time.sleep(0)
    _budget.ran_from = time.monotonic()


def yielding(items: Iterable[T], every: int = 1) -> Iterator[T]:
    """The items, with a `yield_to_requests` after `every` so many."""
    rest = iter(items)
    while batch := list(islice(rest, every)):
        yield from batch
        if len(batch) == every:
            yield_to_requests()
