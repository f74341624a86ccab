"""The engine in one process of a cluster. It connects only to the servers that the process goes on to use."""

import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property
from typing import TypeVar

from stratamem._cluster import redis
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._cluster.redis import RedisCounts, RedisLink, RedisRecallLog
from stratamem._cluster.search import sync
from stratamem._cluster.search.client import SearchServer
from stratamem._cluster.search.reindex import warm_up
from stratamem._cluster.shard_client import Shards
from stratamem._cluster.view import ClusterIndexes
from stratamem._embedding.encoder import embedding_settings
from stratamem._embedding.provider import Embeddings
from stratamem._engine.engine import Engine
from stratamem._engine.quotas import CountRequest
from stratamem._jobs.stage import StageContext
from stratamem._lifecycle.upkeep import with_upkeep
from stratamem._llm.chat import open_llm
from stratamem._pipeline.reader import ReaderLoader, first_reader
from stratamem._pipeline.stages import STAGES
from stratamem._recall.recall import Recaller
from stratamem._schemas.errors import UnavailableError
from stratamem._schemas.fields import ENDED
from stratamem._schemas.results import Health, Job
from stratamem._schemas.settings import Settings
from stratamem._store.spaces import Store
from stratamem._telemetry.metrics import Metrics
from stratamem._telemetry.traces import Tracer
from stratamem._text.tokens import count_tokens

logger = logging.getLogger("stratamem.cluster")

T = TypeVar("T")

START_SECONDS = 300
_WARM_UP_SECONDS = 10
_WRITE_TIMEOUT_SECONDS = 10


def until_available(step: Callable[[], T], seconds: float = START_SECONDS) -> T:
    """Servers and the migration start in any order, so a process waits for what it needs."""
    deadline, last = time.monotonic() + seconds, ""
    while True:
        try:
            return step()
        except UnavailableError as error:
            if time.monotonic() >= deadline:
                raise
            if str(error) != last:
                logger.warning("Waiting: %s", last := str(error))
            time.sleep(0.5)


class ClusterEngine(Engine):
    def __init__(self, settings: Settings, component: str, wait_seconds: float = START_SECONDS) -> None:
        self.settings = settings
        self.embeddings = Embeddings(embedding_settings(settings))
        self._recalls = False
        with ExitStack() as closing:
            self.metrics = Metrics(Tracer(settings.report.traces_url, f"stratamem-{component}"))
            closing.callback(self.metrics.tracer.close)
            self.database = PostgresDatabase(settings.cluster)
            closing.callback(self.database.close)
            until_available(self.database.check_schema, wait_seconds)
            reader = first_reader(settings.reader)
            self.store = until_available(lambda: Store(self.database, reader, searched=True), wait_seconds)
            self.reader_loader = ReaderLoader(self.store, settings.reader)
            self._closing = closing.pop_all()

    @cached_property
    def redis(self) -> RedisLink:
        link = RedisLink(redis.connect(self.settings.cluster))
        self._closing.callback(link.close)
        return link

    @cached_property
    def shards(self) -> Shards:
        shards = Shards(self.settings.cluster, self.settings.recall.deadline_seconds)
        self._closing.callback(shards.close)
        return shards

    def _request_counter(self) -> CountRequest:
        return RedisCounts(self.redis) if self.settings.cluster.redis_url else super()._request_counter()

    def search_server(self, timeout: float = _WRITE_TIMEOUT_SECONDS) -> SearchServer:
        server = SearchServer(self.settings.cluster, timeout)
        self._closing.callback(server.close)
        return server

    def start_reading(self, *, extracts: bool = False) -> None:
        """Load the reader's model. Only a process that takes notes, answers queries or distils needs it."""
        self.reader_loader.wakes_lanes = extracts
        self._closing.callback(self.reader_loader.keep_loading())

    def start_recalling(self) -> None:
        self._searched = self.search_server(self.settings.recall.deadline_seconds)
        indexes, log = ClusterIndexes(self.store, self._searched, self.shards), RedisRecallLog(self.redis)
        self.recaller = Recaller(self.store, self.settings, self.embeddings, indexes, log, self.metrics, count_tokens)
        self._recalls = True
        warm_up(self.store, self.search_server(_WARM_UP_SECONDS))
        self._closing.callback(self.embeddings.keep_loading())

    def stage_context(self, *, with_model: bool) -> StageContext:
        server = self.search_server()
        own = {"search": sync.search_stage(server), "purge": sync.purge_stage(server, self.shards)}
        if with_model:
            self._closing.callback(self.embeddings.keep_loading())
        llm = self._closing.enter_context(open_llm(self.settings.llm))
        return StageContext(
            self.store, self.settings, self.embeddings, self.metrics, {**with_upkeep(STAGES), **own}, llm
        )

    def health(self) -> Health:
        with self.store.read(0):
            pass
        causes = {"reader": problem} if (problem := self.reader_loader.problem) else {}
        if not self._recalls:
            return Health(degraded=list(causes), causes=causes)
        try:
            lexical = any(self._searched.indexes().values())
        except UnavailableError:
            lexical = False
        working = {"lexical": lexical, "vector": self.embeddings.embedder is not None and self.shards.any_answers()}
        return Health(degraded=[*(part for part, works in working.items() if not works), *causes], causes=causes)

    def await_job(self, read: Callable[[], tuple[Job, int]], deadline: float) -> Job:
        pause = 0.02
        while True:
            job, left = read()[0], deadline - time.monotonic()
            if job.status in ENDED or left <= 0:
                return job
            time.sleep(min(pause, left))
            pause *= 1.25

    def after_forget(self, space_id: int, revision: int) -> None:
        """Nothing: every read is checked against SQL, and the lanes clear the indexes."""

    def close(self) -> None:
        self._closing.close()
