"""Holds a fork back until nothing of the store's would cross it.

SQLite keeps its locks' state in globals. A child that inherited a connection believes that it holds locks which it does
not, even on the connections that it opens later, and then loses commits. So a fork waits for the connections in use,
and the idle ones are closed. It also waits for imports, whose locks would stay with a thread that the child lacks.
"""

import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from types import FrameType
from typing import Protocol
from weakref import WeakSet

# Its own hook stops all locking, so it must run after the one here, which means being registered before it.
import filelock  # noqa: F401

from stratamem._schemas.errors import UnavailableError

MAX_WAIT_SECONDS = 30.0
_POLL_SECONDS = 0.001
# A thread that is kept out may hold a lock that one inside needs, so it is let in after all.
_ENTRY_WAIT_SECONDS = 0.25


class Pool(Protocol):
    def before_fork(self) -> None: ...

    def after_fork_in_child(self) -> None: ...


class _Gate:
    def __init__(self, *, tainted: bool = False) -> None:
        self.changed = threading.Condition()
        self.one_fork = threading.Lock()
        self.inside: Counter[int] = Counter()
        self.forker: int | None = None
        self.tainted = tainted
        self.drained = True
        self.pools: WeakSet[Pool] = WeakSet()


_gate = _Gate()


def watch(pool: Pool) -> None:
    with _gate.changed:
        _gate.pools.add(pool)


@contextmanager
def postponed() -> Iterator[None]:
    """No other thread forks during this block."""
    gate, thread = _gate, threading.get_ident()
    if gate.tainted:
        raise UnavailableError(
            "this process was forked in the middle of a long use of a store, so SQLite would lose its writes; "
            "fork at another moment, or start the process with multiprocessing's spawn"
        )
    with gate.changed:
        if gate.forker not in (None, thread) and not gate.inside[thread]:
            gate.changed.wait_for(lambda: gate.forker is None, _ENTRY_WAIT_SECONDS)
        gate.inside[thread] += 1
    try:
        yield
    finally:
        with gate.changed:
            gate.inside[thread] -= 1
            if not gate.inside[thread]:
                del gate.inside[thread]


def _is_loading(frame: FrameType | None) -> bool:
    """Whether Stratamem's code is waiting for an import or, since Python 3.11 locks those, a cached property."""
    loading = False
    while frame:
        code = frame.f_code
        loading |= code.co_filename == "<frozen importlib._bootstrap>" or code is cached_property.__get__.__code__
        if loading and str(frame.f_globals.get("__name__")).startswith("stratamem."):
            return True
        frame = frame.f_back
    return False


def _before() -> None:
    gate, own = _gate, threading.get_ident()
    gate.one_fork.acquire()
    # Kept until the fork is over, except while waiting, so that nobody enters after the last look.
    gate.changed.acquire()
    gate.forker, gate.drained, deadline, calm = own, False, time.monotonic() + MAX_WAIT_SECONDS, 0
    # Twice in a row, because one import tends to follow another.
    while calm < 2 and time.monotonic() < deadline:
        gate.changed.wait(_POLL_SECONDS)
        others = (frame for thread, frame in sys._current_frames().items() if thread != own)
        calm = 0 if gate.inside.keys() - {own} or any(map(_is_loading, others)) else calm + 1
    if not gate.inside and not gate.tainted:
        for pool in gate.pools:
            pool.before_fork()
        gate.drained = True


def _in_parent() -> None:
    _gate.forker = None
    _gate.changed.notify_all()
    _gate.changed.release()
    _gate.one_fork.release()


def _in_child() -> None:
    global _gate
    inherited, _gate = _gate, _Gate(tainted=not _gate.drained)
    if inherited.drained:
        for pool in inherited.pools:
            pool.after_fork_in_child()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before, after_in_parent=_in_parent, after_in_child=_in_child)
