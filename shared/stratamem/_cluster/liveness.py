"""Tells a PostgreSQL that is frozen from one that is working on a long statement.

Both are silent, and the kernel of both acknowledges packets, so no timeout can tell them apart. But only the second
answers on another connection.
"""

import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.errors import ConnectionTimeout

T = TypeVar("T")

_QUIET_SECONDS = 2.0
_PROBE_SECONDS = 5
# After a failed probe, so that a request which tries twice does not wait for a second one.
_REST_SECONDS = 1.0
_PROBE_WAIT_SECONDS = 0.1


class _WatchedConnection(psycopg.Connection[Any]):
    """psycopg has no timeout for a statement's answer, but it wakes ten times a second while it waits for one."""

    on_answer: Callable[[], None] = staticmethod(lambda: None)
    gives_up: Callable[[float], bool] = staticmethod(lambda _began: False)

    def wait(self, gen: PQGen[T], *arguments: Any, **options: Any) -> T:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, gen: PQGen[T]) -> PQGen[T]:
        began, waited = time.monotonic(), False
        try:
            wanted = next(gen)
            while True:
                ready, waited = (yield wanted), True
                if not ready and self.gives_up(began):
                    self.pgconn.finish()
                    raise ConnectionTimeout("the server has stopped answering")
                wanted = gen.send(ready)
        except StopIteration as done:
            if waited:
                self.on_answer()
            result: T = done.value
            return result


class Liveness:
    """Opens one database's connections, and is their circuit breaker. All of them share one probe."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        self._arguments = arguments
        self._probing = threading.Lock()
        self._answered_at = self._failed_at = 0.0

    def connect(self) -> psycopg.Connection[Any]:
        if self.is_down():
            raise ConnectionTimeout("the server has stopped answering")
        began = time.monotonic()
        try:
            connection = _WatchedConnection.connect(**self._arguments)
        except ConnectionTimeout:
            self._unanswered_since(began)
            raise
        connection.on_answer, connection.gives_up = self._answered, self._gives_up
        return connection

    def is_down(self) -> bool:
        """During an outage one caller at a time finds out whether it is over, and the others fail at once."""
        if self._down and not self._resting and self._probing.acquire(timeout=_PROBE_WAIT_SECONDS):
            try:
                if self._down and not self._resting:
                    self._probe()
            finally:
                self._probing.release()
        return self._down

    @property
    def _down(self) -> bool:
        return self._failed_at > self._answered_at

    @property
    def _resting(self) -> bool:
        return time.monotonic() < self._failed_at + _REST_SECONDS

    def _answered(self) -> None:
        self._answered_at = time.monotonic()

    def _unanswered_since(self, began: float) -> None:
        if self._answered_at < began:
            self._failed_at = time.monotonic()

    def _gives_up(self, began: float) -> bool:
        quiet = time.monotonic() - max(began, self._answered_at) > _QUIET_SECONDS
        if quiet and not self._down and self._probing.acquire(blocking=False):
            try:
                self._probe()
            finally:
                self._probing.release()
        return self._down

    def _probe(self) -> None:
        began = time.monotonic()
        try:
            with closing(_WatchedConnection.connect(**self._arguments, autocommit=True)) as connection:
                # A pooler accepts the connection by itself, so only a statement proves that the server is there.
                connection.gives_up = lambda _: time.monotonic() - began > _PROBE_SECONDS
                connection.execute("SELECT 1")
        except ConnectionTimeout:
            self._unanswered_since(began)
            return
        except psycopg.OperationalError:
            # A refusal, such as for too many clients, is an answer too.
            pass
        self._answered()
