"""The periodic tasks. They run here rather than in Celery, so that a backlog or a lost Redis cannot stop them.

Each is safe to run twice, so there may be several of these processes.
"""

import time

from stratamem._cluster.engine import ClusterEngine
from stratamem._cluster.search.reindex import ensure_index
from stratamem._jobs.periodic import PeriodicTasks
from stratamem._lifecycle.retention import CleanUp
from stratamem._store import lanes
from stratamem._telemetry.metrics import Backlog
from stratamem_workers.probe import Probe
from stratamem_workers.queues import Dispatcher

_INDEX_SECONDS = 2
_STALE_SECONDS = 60


class Schedule:
    def __init__(self, engine: ClusterEngine) -> None:
        self._engine = engine
        self._dispatcher = Dispatcher(engine)
        self._server = engine.search_server(60)
        self._tasks = PeriodicTasks()
        self._indexes, self._woken_at = "", 0.0
        engine.start_recalling()
        engine.metrics.registry.register(Backlog(engine.database))

    def start(self) -> None:
        engine, stopping = self._engine, self._tasks.stopping
        self._tasks.start(
            [
                (self._dispatcher.sweep, engine.settings.cluster.sweep_seconds),
                (self._mend_indexes, _INDEX_SECONDS),
                (self._queue_missing_vectors, _STALE_SECONDS),
                (Probe(engine, stopping).run, engine.settings.report.probe_seconds),
                (CleanUp(engine, stopping).run, engine.settings.retention.sweep_seconds),
            ]
        )

    def stop(self) -> None:
        self._tasks.stop()
        self._dispatcher.close()

    def _mend_indexes(self) -> None:
        indexes = ensure_index(self._engine.database, self._server)
        if indexes != self._indexes or time.monotonic() - self._woken_at > _STALE_SECONDS:
            lanes.wake_stale(self._engine.database, "search", indexes)
            self._indexes, self._woken_at = indexes, time.monotonic()

    def _queue_missing_vectors(self) -> None:
        if embedder := self._engine.embeddings.embedder:
            lanes.wake_stale(self._engine.database, "index", embedder.name)
