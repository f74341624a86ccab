"""Runs a call on a thread of its own."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import TypeVar

T = TypeVar("T")


def run_in_thread(name: str, work: Callable[[], T]) -> Future[T]:
    """A daemon thread, since a pool refuses work once the process is exiting, and its hung thread stops the exit."""
    call: Future[T] = Future()

    def run() -> None:
        try:
            call.set_result(work())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            call.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), name=f"stratamem-{name}", daemon=True).start()
    return call
