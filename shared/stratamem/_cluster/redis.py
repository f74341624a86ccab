"""What the cluster keeps in Redis beside Celery's queues. All of it may be lost at any moment."""

import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from stratamem._cluster.circuit_breaker import CircuitBreaker
from stratamem._cluster.required import required
from stratamem._engine.quotas import WINDOW_SECONDS, LocalCounts
from stratamem._schemas.errors import InvalidInputError, UnavailableError
from stratamem._schemas.settings import ClusterSettings
from stratamem._store.spaces import Due

TIMEOUT_SECONDS = 0.5
QUEUED_A_TENANT = 2
_TICKET_SECONDS = 10
_RECALL_SECONDS = 900


def connect(settings: ClusterSettings) -> redis.Redis:
    url = required(settings, "redis_url")
    try:
        # One retry, which replaces a connection that a restart has closed.
        return redis.Redis.from_url(
            url,
            socket_timeout=TIMEOUT_SECONDS,
            socket_connect_timeout=TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 1, (redis.ConnectionError,)),
            decode_responses=True,
        )
    except ValueError:
        raise InvalidInputError("settings: cluster.redis_url must look like redis://:password@host:6379/0") from None


class RedisLink:
    def __init__(self, client: redis.Redis) -> None:
        self._client = client
        self.outage = CircuitBreaker("Redis")

    @contextmanager
    def use(self) -> Iterator[redis.Redis]:
        if self.outage.current:
            raise UnavailableError("Redis is not answering")
        try:
            yield self._client
        except (redis.RedisError, OSError) as error:
            self.outage.begin(f"{type(error).__name__}: {error}")
            raise UnavailableError("Redis is not answering") from error
        self.outage.end()

    def close(self) -> None:
        self._client.close()


class Tickets:
    """Lets each tenant have only a couple of tasks in a queue, so that tenants take turns. The rest wait in SQL.

    A ticket expires, so one whose task died with a worker holds its space up only briefly.
    """

    def __init__(self, link: RedisLink) -> None:
        self._link = link

    def take(self, due: Due) -> bool:
        """Whether to queue it: it is not queued yet, and its tenant has room."""
        name, now = _queue_of_tenant(due), time.time()
        with self._link.use() as client:
            steps = client.pipeline()
            steps.zremrangebyscore(name, 0, now)
            steps.zadd(name, {str(due.space_id): now + _TICKET_SECONDS}, nx=True)
            steps.zcard(name)
            steps.expire(name, _TICKET_SECONDS)
            _, added, queued, _ = steps.execute()
            if added and queued > QUEUED_A_TENANT:
                client.zrem(name, due.space_id)
            return bool(added and queued <= QUEUED_A_TENANT)

    def give_back(self, due: Due) -> bool:
        """Whether the tenant had no room until now, so that more of its work may be waiting."""
        name = _queue_of_tenant(due)
        with self._link.use() as client:
            steps = client.pipeline()
            steps.zcard(name)
            steps.zrem(name, due.space_id)
            queued, _ = steps.execute()
        return bool(queued >= QUEUED_A_TENANT)


def _queue_of_tenant(due: Due) -> str:
    return f"stratamem:tickets:{due.stage}:{int(due.bulk)}:{due.tenant}"


class RedisCounts:
    """Counts requests for all processes together. While Redis is away, each counts its own."""

    def __init__(self, link: RedisLink) -> None:
        self._link = link
        self._own = LocalCounts()

    def __call__(self, name: str, window: int) -> int:
        own, counter = self._own(name, window), f"stratamem:requests:{window}:{name}"
        with suppress(UnavailableError), self._link.use() as client:
            steps = client.pipeline()
            steps.incr(counter)
            steps.expire(counter, 2 * WINDOW_SECONDS)
            shared, _ = steps.execute()
            return max(own, int(shared))
        return own


class RedisRecallLog:
    def __init__(self, link: RedisLink) -> None:
        self._link = link

    def note(self, owner: str, recall_id: str, hit_ids: Collection[str]) -> None:
        # Only a metric is lost without it, which must not fail a recall.
        with suppress(UnavailableError), self._link.use() as client:
            client.set(_recall(owner, recall_id), " ".join(hit_ids), ex=_RECALL_SECONDS)

    def hits(self, owner: str, recall_id: str) -> Collection[str] | None:
        with self._link.use() as client:
            found = client.get(_recall(owner, recall_id))
        return None if found is None else set(str(found).split())

    def mark(self, owner: str, recall_id: str, used_ids: Collection[str]) -> tuple[int, int]:
        name = _recall(owner, recall_id) + ":used"
        with self._link.use() as client:
            # The empty member lets the set exist, and lets an empty report be the same command.
            steps = client.pipeline()
            steps.sadd(name, "")
            steps.sadd(name, "", *used_ids)
            steps.scard(name)
            steps.expire(name, _RECALL_SECONDS)
            _, new, total, _ = steps.execute()
        return new, total - 1


def _recall(owner: str, recall_id: str) -> str:
    return f"stratamem:recall:{owner}:{recall_id}"
