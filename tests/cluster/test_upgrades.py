import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg
import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from stratamem import IncompatibleDataError, Memory, UnavailableError
from stratamem._cluster.engine import ClusterEngine
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._store import schema, tables
from tests.support.bench_cluster import Bench
from tests.support.helpers import ended, listed

NO_MODEL = {"enabled": False}


def test_migrations_started_together_build_the_schema_once(servers):
    settings = Bench(servers).settings
    with pytest.raises(UnavailableError, match="cluster migrate"):
        ClusterEngine(settings, "test", wait_seconds=0)
    with closing(PostgresDatabase(settings.cluster)) as database:
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda _: database.migrate(), range(3)))
        with database.read() as connection:
            assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_a_newer_schema_that_shuts_this_release_out_is_refused(servers):
    with Bench(servers, embedding=NO_MODEL) as bench:
        bench.sql("UPDATE alembic_version SET version_num = '9999'")
        bench.sql("UPDATE properties SET value = '9999' WHERE name = 'oldest_reader'")
        for start in (lambda: ClusterEngine(bench.settings, "test"), bench.engine.database.migrate):
            with pytest.raises(IncompatibleDataError, match="newer version"):
                start()


@pytest.mark.timeout(900)
@pytest.mark.long
def test_processes_stop_cleanly_and_restart_one_by_one_across_an_additive_migration(cluster):
    stop, receipts = threading.Event(), []

    def keep_writing(memory):
        while not stop.wait(0.2):
            try:
                receipts.append(
                    memory.add({"role": "user", "content": "I keep bees.", "id": len(receipts)}, user_id="ana")
                )
            except UnavailableError:
                # This cluster has one ingest process, so there is none while that restarts.
                continue

    with (
        psycopg.connect(cluster.postgres.url, autocommit=True) as sql,
        Memory.connect(cluster.url, cluster.create_key("upgrade")) as memory,
        ThreadPoolExecutor(1) as pool,
    ):
        writer = pool.submit(keep_writing, memory)
        try:
            sql.execute("ALTER TABLE memories ADD COLUMN from_the_future text NOT NULL DEFAULT ''")
            sql.execute("UPDATE alembic_version SET version_num = '9999'")
            for name in ("shard-1", "worker-quick", "worker-bulk", "schedule", "recall", "ingest"):
                assert cluster.processes[name].stop() == 0, name
                cluster.processes[name].start()
        finally:
            stop.set()
            sql.execute("UPDATE alembic_version SET version_num = %s", [schema.REVISIONS[-1]])
        writer.result()
        assert {ended(memory, receipt.job_id).status for receipt in receipts} == {"done"}
        turns = listed(memory, "turn")
        assert [turn.id for turn in turns][: len(receipts)] == [receipt.turn_ids[0] for receipt in receipts]
        assert ended(memory, memory.add("ok", user_id="ana").job_id)
        assert [fact.source_count for fact in listed(memory, "fact")] == [len(turns)]
