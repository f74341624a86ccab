"""Calls memory so that an agent never fails with it, and never waits long for it."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from stratamem._client.fork import reset_after_fork
from stratamem._schemas.errors import StratamemError

logger = logging.getLogger("stratamem.agents")

T = TypeVar("T")

_MAX_OVERDUE = 32


class FailOpen:
    def __init__(self) -> None:
        self._overdue: set[object] = set()
        reset_after_fork(self)

    def _after_fork(self) -> None:
        self._overdue.clear()

    def run(self, what: str, call: Callable[[], T], seconds: float) -> T | None:
        """None if memory failed or was late. A late call goes on, so a slow write is still stored."""
        if len(self._overdue) >= _MAX_OVERDUE:
            logger.warning("Going on without %s: earlier calls to memory still hang", what)
            return None
        outcome: Future[T] = Future()
        # A daemon, so that a server that hangs cannot keep the program from ending.
        threading.Thread(target=_settle, args=(outcome, call), name="stratamem-agent", daemon=True).start()
        try:
            return outcome.result(seconds)
        except StratamemError as error:
            logger.warning("Going on without %s: %s", what, error)
        except TimeoutError:
            logger.warning("Going on without waiting for %s: memory took over %g seconds", what, seconds)
            self._overdue.add(outcome)
            outcome.add_done_callback(lambda late: self._ended(what, late))
        except Exception as error:  # noqa: BLE001 - its message may quote what was said
            logger.warning("Going on without %s: %s", what, type(error).__name__)
        return None

    def _ended(self, what: str, late: Future[T]) -> None:
        self._overdue.discard(late)
        if error := late.exception():
            cause = error if isinstance(error, StratamemError) else type(error).__name__
            logger.warning("The late %s failed: %s", what, cause)


def _settle(outcome: Future[T], call: Callable[[], T]) -> None:
    try:
        outcome.set_result(call())
    except Exception as error:  # noqa: BLE001 - handed to the caller's thread
        outcome.set_exception(error)
