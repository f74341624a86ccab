"""Lets recalls go before the worker threads of their process, with which they share the interpreter's lock."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

_LONGEST_WAIT_SECONDS = 0.05
# However many recalls there are, a worker waits for at most this share of the time, and saves up at most a second.
_WAITING_SHARE = 0.5
_MOST_SAVED_SECONDS = 1.0


class Courtesy:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._recalls = 0
        self._own = threading.local()

    @contextmanager
    def recalling(self) -> Iterator[None]:
        with self._changed:
            self._recalls += 1
        try:
            yield
        finally:
            with self._changed:
                self._recalls -= 1
                self._changed.notify_all()

    def between(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.give_way()
            yield item

    def give_way(self) -> None:
        """Called by a worker between steps, with no transaction open."""
        if not self._recalls:
            # A thread that is back from the model would otherwise wait five milliseconds for the lock.
            time.sleep(0)
            return
        began = time.monotonic()
        saved, at = getattr(self._own, "saved", (_MOST_SAVED_SECONDS, began))
        saved = min(saved + (began - at) * _WAITING_SHARE, _MOST_SAVED_SECONDS)
        with self._changed:
            self._changed.wait_for(lambda: not self._recalls, min(saved, _LONGEST_WAIT_SECONDS))
        self._own.saved = saved - (time.monotonic() - began), began
