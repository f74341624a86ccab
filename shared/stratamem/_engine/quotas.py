"""Holds each tenant to its request rate, its backlog and the size of a space."""

import math
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Generic, TypeVar

from stratamem._schemas.errors import RateLimitedError, TooLargeError
from stratamem._schemas.grants import Grant
from stratamem._schemas.policies import limits_of
from stratamem._schemas.settings import LimitSettings, Settings
from stratamem._store import row_counts, tables, tenants
from stratamem._store.database import Database
from stratamem._store.spaces import SpaceReader

T = TypeVar("T")

WINDOW_SECONDS = 10
_FRESH_SECONDS = 1
_BACKLOG_RETRY_SECONDS = 5
# So that one user's key, which may sit in a browser, cannot use up its whole tenant's rate.
_KEYS_TO_FILL_THE_RATE = 10

CountRequest = Callable[[str, int], int]
"""Counts one more request under a name in a window, and returns how many there have been."""


class LocalCounts:
    """A `CountRequest` for one process."""

    def __init__(self) -> None:
        self._window = 0
        self._counts: Counter[str] = Counter()
        self._lock = threading.Lock()

    def __call__(self, name: str, window: int) -> int:
        with self._lock:
            if window != self._window:
                self._window, self._counts = window, Counter()
            self._counts[name] += 1
            return self._counts[name]


class _Recent(Generic[T]):
    """Answers that are at most a second old, so that a limit costs a busy tenant no query a request."""

    def __init__(self, load: Callable[[str], T]) -> None:
        self._load = load
        self._until = 0.0
        self.known: dict[str, T] = {}

    def __getitem__(self, tenant: str) -> T:
        if time.monotonic() >= self._until:
            self._until, self.known = time.monotonic() + _FRESH_SECONDS, {}
        known = self.known
        if (value := known.get(tenant)) is None:
            value = known[tenant] = self._load(tenant)
        return value


class Quotas:
    def __init__(self, settings: Settings, database: Database, count_request: CountRequest) -> None:
        self._settings = settings
        self._database = database
        self._count_request = count_request
        self._limits = _Recent(self._load_limits)
        self._backlogs = _Recent(self._load_backlog)

    def _load_limits(self, tenant: str) -> LimitSettings:
        with self._database.glance() as connection:
            return limits_of(self._settings, tenants.settings(connection, tenant))

    def _load_backlog(self, tenant: str) -> int:
        with self._database.glance() as connection:
            return row_counts.backlog_turns(connection, tenant)

    def limits(self, tenant: str) -> LimitSettings:
        return self._limits[tenant]

    def changed(self, tenant: str) -> None:
        self._limits.known.pop(tenant, None)

    def admit_request(self, grant: Grant) -> None:
        most = self.limits(grant.tenant).requests_per_second * WINDOW_SECONDS
        share = max(1, most // _KEYS_TO_FILL_THE_RATE)
        if grant.user_id is not None:
            self._admit(f"key:{grant.actor}", share, "a key of one user")
        try:
            self._admit(f"tenant:{grant.tenant}", most, "this tenant")
        except RateLimitedError:
            # A leaked key that floods its tenant must not keep the admin from revoking it.
            if grant.access != "admin":
                raise
            self._admit(f"admins:{grant.tenant}", share, "past their tenant's rate, admin keys")

    def _admit(self, name: str, most: int, who: str) -> None:
        window, passed = divmod(time.time(), WINDOW_SECONDS)
        if self._count_request(name, int(window)) > most:
            raise RateLimitedError(
                f"{who} may send {most:,} requests in {WINDOW_SECONDS} seconds", math.ceil(WINDOW_SECONDS - passed)
            )

    def admit_turns(self, tenant: str) -> None:
        """A request is refused for what waits already, never for its own size, or it could never be sent."""
        most = self.limits(tenant).backlog_turns
        if self._backlogs[tenant] >= most:
            raise RateLimitedError(
                f"{most:,} or more of this tenant's turns are waiting for the workers", _BACKLOG_RETRY_SECONDS
            )

    def took_turns(self, tenant: str, count: int) -> None:
        known = self._backlogs.known
        if (waiting := known.get(tenant)) is not None:
            known[tenant] = waiting + count


def check_room(space: SpaceReader, more: int, limits: LimitSettings) -> None:
    """Whether the space can hold what it has in this transaction, and `more`."""
    most = limits.space_memories
    # Every memory took a key, so most spaces need no counting.
    if space.last_key + more > most and space.count(tables.memories) + more > most:
        raise TooLargeError(f"user_id: a space holds at most {most:,} memories; forget some, or raise the limit")
