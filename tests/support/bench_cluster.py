"""A cluster's parts in this process, on real servers, with the stages run by the test itself."""

import threading
import uuid
from contextlib import ExitStack, closing, contextmanager
from types import SimpleNamespace

from scripts.local_cluster.process import free_port
from stratamem import Memory
from stratamem._client.lazy_backend import LazyBackend
from stratamem._cluster.engine import ClusterEngine
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._cluster.search.client import SearchServer
from stratamem._cluster.search.reindex import ensure_index
from stratamem._cluster.shard import Shard
from stratamem._jobs.runner import run_stage
from stratamem._schemas.settings import load_settings
from stratamem._store import lanes
from stratamem_services.cluster.shard_app import shard_router
from stratamem_services.server import Address, Server
from tests.support.helpers import eventually

TOKEN = "a token that only the tests use"


class Bench(ExitStack):
    def __init__(self, servers, *, shards=1, recall=None, embedding=None, **cluster):
        super().__init__()
        name = f"t{uuid.uuid4().hex[:10]}"
        self.shard_ports = [free_port() for _ in range(shards)]
        self.groups = {
            "pipeline": {"idle_seconds": 0},
            # Long, since these tests are about what is missing and not about how soon that is known.
            "recall": {"deadline_seconds": 30, **(recall or {})},
            "embedding": embedding or {},
            "cluster": {
                "database_url": servers.postgres.create_database(name),
                "redis_url": servers.redis.url,
                "search_url": servers.search.url,
                "search_client": "opensearch",
                "search_alias": name,
                "search_replicas": 0,
                "shard_urls": ",".join(f"http://127.0.0.1:{port}" for port in self.shard_ports),
                "shard_token": TOKEN,
                **cluster,
            },
        }
        self.settings = load_settings(self.groups)

    def __enter__(self):
        database = self.enter_context(closing(PostgresDatabase(self.settings.cluster)))
        self.search = self.enter_context(closing(SearchServer(self.settings.cluster, 60)))
        database.migrate()
        ensure_index(database, self.search)
        self.callback(self.delete_indexes)
        self.engine = self.enter_context(closing(ClusterEngine(self.settings, "test")))
        self.engine.start_recalling()
        self.stage_context = self.engine.stage_context(with_model=True)
        self.shards = [self.enter_context(self.shard(port)) for port in self.shard_ports]
        self.memory = self.tenant("default")
        return self

    def tenant(self, name):
        return Memory._over(LazyBackend(lambda: (self.engine.backend(name), lambda: None)))

    @contextmanager
    def shard(self, port, max_bytes=2**30, **tls):
        address = Address("127.0.0.1", port, **tls)
        with closing(ClusterEngine(self.settings, "shard")) as engine, closing(Shard(engine.store, max_bytes)) as shard:
            server = Server(engine, [shard_router(shard, TOKEN)], address)
            thread = threading.Thread(target=server.run, args=([address.listen()],))
            thread.start()
            eventually(lambda: server.started)

            def stop():
                server.should_exit = True
                thread.join()

            def gauge(name):
                return next(m for m in shard.collect() if m.name == f"stratamem_shard_{name}").samples[0].value

            try:
                yield SimpleNamespace(stop=stop, gauge=gauge, url=f"http://127.0.0.1:{port}")
            finally:
                stop()

    def sql(self, statement):
        with self.engine.database.write() as connection:
            result = connection.exec_driver_sql(statement)
            return result.all() if result.returns_rows else None

    def step(self, *stages):
        """Run what is waiting for these stages once, whatever its timer."""
        # Waiting for one lane while holding another would deadlock with a request that runs beside this.
        free = "SELECT space_id, lane FROM lanes WHERE due_at IS NOT NULL FOR UPDATE SKIP LOCKED"
        self.sql(f"UPDATE lanes SET due_at = LEAST(due_at, 1), lease_until = 0 WHERE (space_id, lane) IN ({free})")
        return [run_stage(self.stage_context, *due) for due in lanes.ready(self.engine.database, stages, 1000)]

    def drain(self, *, without=()):
        while self.step(*(set(self.stage_context.stages) - {"purge", *without})):
            assert self.sql("SELECT cause FROM lanes WHERE cause IS NOT NULL AND lane <> 'purge'") == []
        if "search" not in without:
            self.search._client.indices.refresh(index=f"{self.search.alias}-*")

    def indexed_keys(self):
        self.search._client.indices.refresh(index=f"{self.search.alias}-*")
        hits = self.search._client.search(index=self.search.alias, body={"size": 10_000})["hits"]["hits"]
        return sorted((int(hit["_source"]["space"]), hit["_source"]["key"]) for hit in hits if "key" in hit["_source"])

    def stored_keys(self):
        return [
            tuple(row) for row in self.sql("SELECT space_id, key FROM memories WHERE layer <> 'persona' ORDER BY 1, 2")
        ]

    def delete_indexes(self):
        for name in self.search.indexes():
            self.search.delete_index(name)
