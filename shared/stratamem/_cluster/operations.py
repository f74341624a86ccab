"""What an operator's commands do with a cluster."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

from stratamem._cluster.engine import ClusterEngine, until_available
from stratamem._cluster.health import ClusterTarget
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._cluster.search import reindex as search_index
from stratamem._cluster.search.client import SearchServer
from stratamem._cluster.shard_client import Shards
from stratamem._engine.engine import Engine
from stratamem._schemas.settings import Settings

_SERVER_SECONDS = 120


def migrate(settings: Settings) -> None:
    with closing(PostgresDatabase(settings.cluster)) as database, closing(SearchServer(settings.cluster, 60)) as server:
        until_available(database.migrate)
        until_available(lambda: search_index.ensure_index(database, server))


def reindex(settings: Settings, progress: Callable[[int], None]) -> str:
    with closing(ClusterEngine(settings, "reindex", 0)) as engine:
        return search_index.reindex(engine.database, engine.search_server(_SERVER_SECONDS), progress)


@contextmanager
def cluster_target(engine: Engine, stalled_seconds: float, *, words: bool, vectors: bool) -> Iterator[ClusterTarget]:
    assert isinstance(engine, ClusterEngine)
    with ExitStack() as stack:
        server = engine.search_server(_SERVER_SECONDS) if words else None
        shards = stack.enter_context(closing(Shards(engine.settings.cluster, _SERVER_SECONDS))) if vectors else None
        yield ClusterTarget(engine.stage_context(with_model=vectors), stalled_seconds, engine.database, server, shards)
