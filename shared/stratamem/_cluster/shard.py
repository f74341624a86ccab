"""A vector shard: a cache of FAISS indexes, one a space, loaded from SQL on demand and kept under a memory cap."""

import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from stratamem._cluster.shard_protocol import Closeness, Compare, Keys, Lend, Nearest, PoolCloseness, SpaceAt, unpack
from stratamem._recall.index_cache import LoadedSpace, LocalIndexes
from stratamem._recall.index_protocols import Unembedded
from stratamem._schemas.errors import UnavailableError
from stratamem._store import vectors
from stratamem._store.spaces import Store

_LOADS_AT_ONCE = 2
_LOADS_WAITING = 256


class Shard(Collector):
    def __init__(self, store: Store, max_bytes: int) -> None:
        self._store = store
        self._indexes = LocalIndexes(store, max_bytes, words=False)
        self._loader = ThreadPoolExecutor(_LOADS_AT_ONCE, "stratamem-load")
        self._loading: dict[tuple[int, str], Future[LoadedSpace]] = {}
        self._lock = threading.Lock()
        self._loads = 0

    def unembedded(self, request: SpaceAt) -> Unembedded:
        return self._open(request).unembedded()

    def lend(self, request: Lend) -> None:
        rows = {key: np.frombuffer(data, "<f2").reshape(-1, request.width) for key, data in request.vectors.items()}
        self._open(request).lend_vectors(request.revision, rows)

    def nearest(self, request: Nearest) -> Keys:
        with self._open(request).view() as index:
            keys = [index.nearest(unpack(q.vector), q.scope, q.depth) for q in request.queries]
            return Keys(keys=keys, unembedded=index.unembedded_count)

    def compare(self, request: Compare) -> Closeness:
        with self._open(request).view() as index:
            found = [index.similarities(unpack(pool.vector), pool.keys, pool.of_turns) for pool in request.pools]
        return Closeness(pools=[PoolCloseness.of(close) for close in found])

    def refresh(self, request: SpaceAt) -> None:
        """After a forget. Dropping the space, not just its rows, leaves no forgotten vector in memory."""
        self._indexes.drop(request.space_id)

    def audit(self, request: SpaceAt) -> int:
        """How many of the space's memories it holds otherwise than SQL does. It loads nothing for this."""
        loaded = self._indexes.held(request.space_id)
        return loaded.count_wrong() if loaded else 0

    def rebuild(self, request: SpaceAt) -> None:
        if loaded := self._indexes.held(request.space_id):
            self._loader.submit(loaded.rebuild).result()

    def _open(self, request: SpaceAt) -> LoadedSpace:
        name = (request.space_id, request.model)
        if not self._indexes.is_loaded(*name):
            with self._lock:
                load = self._loading.get(name)
                if load is None:
                    if len(self._loading) >= _LOADS_WAITING:
                        raise UnavailableError("too many spaces are waiting to be loaded")
                    load = self._loading[name] = self._loader.submit(self._load, request)
            try:
                loaded = load.result(request.wait_seconds)
            except TimeoutError:
                raise UnavailableError("the space is still being loaded") from None
            # A shared load may have begun before this caller's revision.
            loaded.catch_up(request.revision)
            return loaded
        return self._within_cap(request, self._indexes.load(request.space_id, request.revision, request.model))

    def _load(self, request: SpaceAt) -> LoadedSpace:
        try:
            with self._store.read(request.space_id) as space:
                # An index takes no more than its vectors do in SQL, for a space of any size that matters.
                expected = vectors.stored_bytes(space, request.model)
            if expected > self._indexes.max_bytes:
                raise UnavailableError("the space is larger than recall.cache_megabytes")
            self._loads += 1
            loaded = self._indexes.load(request.space_id, request.revision, request.model, expected)
            return self._within_cap(request, loaded)
        finally:
            with self._lock:
                del self._loading[request.space_id, request.model]

    def _within_cap(self, request: SpaceAt, loaded: LoadedSpace) -> LoadedSpace:
        """A space that has outgrown the whole cap serves this call, and is not kept."""
        if loaded.nbytes > self._indexes.max_bytes:
            self._indexes.drop(request.space_id)
        return loaded

    def collect(self) -> Iterator[Metric]:
        indexes = self._indexes
        yield GaugeMetricFamily("stratamem_shard_bytes", "Memory held by loaded indexes.", indexes.nbytes)
        yield GaugeMetricFamily("stratamem_shard_cap_bytes", "The cap on it.", indexes.max_bytes)
        yield GaugeMetricFamily("stratamem_shard_spaces", "Spaces loaded.", len(indexes))
        yield CounterMetricFamily("stratamem_shard_loads", "Cold loads.", self._loads)

    def close(self) -> None:
        self._loader.shutdown(cancel_futures=True)
