"""Waits out a server's 429. The client tries a few times by itself, but an import's own backlog can last longer."""

import time
from collections.abc import Callable
from typing import TypeVar

from stratamem import RateLimitedError

T = TypeVar("T")

_LONGEST_SECONDS = 3600


class Patience:
    def __init__(self, tell: Callable[[str], None] | None = None) -> None:
        self._tell = tell

    def __call__(self, call: Callable[[], T]) -> T:
        waited = 0
        while True:
            try:
                return call()
            except RateLimitedError as error:
                pause = max(1, error.retry_after)
                if (waited := waited + pause) > _LONGEST_SECONDS:
                    raise
                if self._tell:
                    self._tell(f"waiting for the server: {error}")
                    self._tell = None
                time.sleep(pause)
