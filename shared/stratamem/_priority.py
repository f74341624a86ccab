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
from itertools import islice
from typing import TypeVar

T = TypeVar("T")

QUICK_SECONDS = 0.1
"""A request that has run for longer is long work itself."""
_MAX_WAIT_SECONDS = 0.05
_MIN_RUN_SECONDS = 0.0002
# However many requests there are, a thread waits for at most this share of the time, and saves up at most a second.
_WAITING_SHARE = 0.5
_MAX_SAVED_SECONDS = 1.0


@dataclass(eq=False, slots=True)
class _Request:
    until: float


class _Budget(threading.local):
    def __init__(self) -> None:
        self.seconds = _MAX_SAVED_SECONDS
        self.counted_at = self.ran_from = time.monotonic()


class _Requests:
    def __init__(self) -> None:
        self.running: set[_Request] = set()
        self.changed = threading.Condition()

    def any_urgent(self) -> bool:
        now = time.monotonic()
        return any(request.until > now for request in tuple(self.running))

    def end(self, ended: Iterable[_Request]) -> None:
        with self.changed:
            self.running.difference_update(ended)
            self.changed.notify_all()


_requests = _Requests()
_budget = _Budget()
_own: ContextVar[tuple[_Request, ...]] = ContextVar("requests", default=())
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: _Requests.__init__(_requests))


@contextmanager
def uninterrupted(seconds: float = math.inf) -> Iterator[_Request]:
    """This block does not pause for requests, during its first `seconds`."""
    token = _own.set((*_own.get(), request := _Request(time.monotonic() + seconds)))
    try:
        yield request
    finally:
        _own.reset(token)


@contextmanager
def urgent(seconds: float = math.inf) -> Iterator[None]:
    """Long work pauses for this block, during its first `seconds`."""
    with uninterrupted(seconds) as request:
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
    if began - _budget.ran_from < _MIN_RUN_SECONDS or any(request.until > began for request in _own.get()):
        return
    if _requests.any_urgent():
        saved = min(_budget.seconds + (began - _budget.counted_at) * _WAITING_SHARE, _MAX_SAVED_SECONDS)
        with _requests.changed:
            _requests.changed.wait_for(lambda: not _requests.any_urgent(), min(saved, _MAX_WAIT_SECONDS))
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
