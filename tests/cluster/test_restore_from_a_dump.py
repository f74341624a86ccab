"""The recipe of docs/backups.md."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from scripts.local_cluster.cluster import Cluster
from stratamem import AuthenticationError, Memory
from stratamem._cluster.search import reindex
from stratamem._cluster.search.client import SearchServer
from stratamem._schemas.admin import KeyRequest, TenantRequest
from stratamem._schemas.settings import load_settings
from tests.support.bench_cluster import Bench
from tests.support.helpers import ended, eventually, fact_about, said


def postgres_tool(servers, name, *arguments):
    return subprocess.check_output([servers.postgres.program.with_name(name), *arguments])


def command(bench, *arguments):
    settings = {f"STRATAMEM_CLUSTER__{name.upper()}": str(value) for name, value in bench.groups["cluster"].items()}
    return subprocess.check_output([sys.executable, "-m", "stratamem_services", *arguments], env=os.environ | settings)


def test_a_cluster_comes_back_from_a_dump_and_a_ledger_alone(servers, tmp_path):
    dump, ledger = tmp_path / "stratamem.dump", tmp_path / "ledger.db"
    with Bench(servers) as old:
        kept, revoked = old.engine.create_key("default"), old.engine.create_key("default")
        old.memory.add("I keep bees. I am allergic to zorbanut.", user_id="ana")
        old.memory.add("I live in Quillfern.", user_id="zebedee")
        old.tenant("red").add("I work at Marrowgate.", user_id="xanthe")
        old.drain()
        waiting = old.memory.add("I play the oboe.", user_id="ana")
        postgres_tool(servers, "pg_dump", "--format=custom", f"--file={dump}", old.groups["cluster"]["database_url"])
        old.memory.delete(fact_about(old.memory, "zorbanut").id, user_id="ana")
        old.memory.forget(user_id="zebedee", everything=True)
        old.memory.add([said("I came and went.", id="m1")], user_id="newcomer")
        old.memory.forget(user_id="newcomer", everything=True)
        old.engine.admin().revoke_key(KeyRequest(id=revoked[:12]))
        old.engine.admin().delete_tenant(TenantRequest(tenant="red"))
        command(old, "save-ledger", "--out", ledger)

    new = Cluster(tmp_path / "cluster", {"STRATAMEM_PIPELINE__IDLE_SECONDS": "0.3"}, search=servers.search)
    new.postgres.start()
    try:
        postgres_tool(servers, "pg_restore", "--no-owner", "--single-transaction", "--dbname", new.postgres.url, dump)
        new.run("cluster", "migrate")
        assert "2 turns, 3 facts, 2 users and 1 tenant, shortened 1 turn" in new.run("apply-ledger", str(ledger))
        assert "erased 0 turns, 0 facts, 0 users and 0 tenants" in new.run("apply-ledger", str(ledger))
        rows = postgres_tool(servers, "pg_dump", new.postgres.url).decode()
    finally:
        new.postgres.stop()
    assert "bees" in rows
    assert [word for word in ("zorbanut", "zebedee", "Quillfern", "Marrowgate", "xanthe") if word in rows] == []

    with new, Memory.connect(new.url, kept) as memory, closing(SearchServer(settings_of(new), 60)) as search:
        assert ended(memory, waiting.job_id).status == "done"
        assert fact_about(memory, "oboe")
        # Recall covers a short backlog from SQL, so the index itself is asked whether it has been filled.
        eventually(lambda: search.checkpoint(search.targets()[0], 1) > (0, 0))
        for query, strategy in (("bees", "keyword"), ("honey insects", "embedding")):
            eventually(lambda q=query, s=strategy: not memory.recall(q, user_id="ana", strategy=s).degraded)
            assert any("bees" in hit.text for hit in memory.recall(query, user_id="ana", strategy=strategy).hits)
        assert memory.add("I take the next id.", user_id="another", wait=True).stored == 1
        assert memory.add([said("I came and went.", id="m1")], user_id="newcomer").stored == 0
        with pytest.raises(AuthenticationError, match="revoked"), Memory.connect(new.url, revoked) as refused:
            refused.persona(user_id="ana")


def settings_of(cluster):
    prefix = "STRATAMEM_CLUSTER__"
    given = {name.removeprefix(prefix).lower(): value for name, value in cluster.environment.items() if prefix in name}
    return load_settings({"cluster": given}).cluster


def test_reindexing_mends_an_index_that_is_ahead_of_the_restored_database(servers, tmp_path, monkeypatch):
    monkeypatch.setattr(reindex, "_DRAIN_SECONDS", 0)
    dump = tmp_path / "stratamem.dump"
    with Bench(servers, embedding={"enabled": False}) as bench:
        url = bench.groups["cluster"]["database_url"]
        bench.memory.add("The heron stood still.", user_id="ana")
        bench.drain()
        postgres_tool(servers, "pg_dump", "--format=custom", f"--file={dump}", url)
        for number in range(5):
            bench.memory.add(f"The heron took fish {number}.", user_id="ana")
            bench.drain()
        postgres_tool(servers, "pg_restore", "--clean", "--single-transaction", "--dbname", url, dump)
        assert bench.indexed_keys() != bench.stored_keys()

        with ThreadPoolExecutor(1) as pool:
            reindexing = pool.submit(reindex.reindex, bench.engine.database, bench.search, lambda _left: None)
            eventually(lambda: bench.step("search") is not None and reindexing.done())
        reindexing.result()

        bench.memory.add("The otter swam.", user_id="ana")
        bench.drain()
        assert bench.indexed_keys() == bench.stored_keys()
        found = bench.memory.recall("otter", user_id="ana", layers=["turn"], strategy="keyword")
        assert found.hits[0].text == "The otter swam."
