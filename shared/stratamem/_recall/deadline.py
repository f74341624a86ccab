"""One recall's deadline, and the list of what it had to go without."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from stratamem._embedding.embedder import EmbeddingError
from stratamem._jobs.background import run_in_thread
from stratamem._schemas.errors import UnavailableError
from stratamem._telemetry.metrics import Metrics

T = TypeVar("T")

_WAITING_SHARE = 0.6
_MAX_OVERDUE = 8


class Overdue:
    """Counts the calls that outlived their recall and still run, so that a hung part is not given ever more threads."""

    def __init__(self) -> None:
        self._calls: dict[str, set[object]] = {}

    def add(self, part: str, call: Future[T]) -> None:
        calls = self._calls.setdefault(part, set())
        calls.add(call)
        call.add_done_callback(calls.discard)

    def hung(self, part: str) -> bool:
        return len(self._calls.get(part, ())) >= _MAX_OVERDUE


class RecallDeadline:
    def __init__(self, seconds: float, overdue: Overdue, metrics: Metrics) -> None:
        self._deadline = time.monotonic() + seconds
        self._overdue = overdue
        self.metrics = metrics
        self.degraded: list[str] = []

    @property
    def call_timeout(self) -> float:
        """How long a call may take from now. It is never all that is left, so one hung part cannot starve the rest."""
        return max(0.0, self._deadline - time.monotonic()) * _WAITING_SHARE

    @contextmanager
    def not_counting(self) -> Iterator[None]:
        """Stop the clock for work that no answer can do without, so that it does not use up the others' time."""
        began = time.monotonic()
        yield
        self._deadline += time.monotonic() - began

    def missing(self, part: str) -> None:
        if part not in self.degraded:
            self.degraded.append(part)

    def start(self, part: str, arm: str, work: Callable[[], T]) -> Callable[[], T | None]:
        """Begin `work` beside the caller. The result gives its value, or None if it failed or was late."""
        until = time.monotonic() + self.call_timeout

        def timed() -> T:
            with self.metrics.arm(arm):
                return work()

        def result() -> T | None:
            try:
                return call.result(max(0.0, until - time.monotonic()))
            except TimeoutError:
                self._overdue.add(arm, call)
            except (EmbeddingError, UnavailableError):
                pass
            self.missing(part)
            return None

        if self._overdue.hung(arm):
            call: Future[T] = Future()
            call.set_exception(UnavailableError(f"{arm} hangs"))
        else:
            call = run_in_thread("recall", timed)
        return result
