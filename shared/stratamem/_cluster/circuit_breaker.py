"""Remembers for a moment that a server failed, so that each request need not wait to find that out again."""

import logging
import time

logger = logging.getLogger("stratamem.cluster")

_REST_SECONDS = 1.0


class CircuitBreaker:
    def __init__(self, server: str) -> None:
        self._server = server
        self._until = 0.0

    @property
    def current(self) -> bool:
        return time.monotonic() < self._until

    def begin(self, cause: str) -> None:
        if not self._until:
            logger.warning("%s is not answering: %s", self._server, cause)
        self._until = time.monotonic() + _REST_SECONDS

    def end(self) -> None:
        if self._until:
            logger.info("%s is answering again", self._server)
            self._until = 0.0
