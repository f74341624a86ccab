import os
import re
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx2
import psycopg
import pytest

from stratamem import Memory, UnavailableError
from stratamem._cluster import liveness
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._schemas.settings import ClusterSettings
from tests.support.helpers import ended, eventually, texts


@contextmanager
def frozen(postgres):
    """SIGSTOP for each of its processes. The kernel goes on accepting connections and acknowledging packets."""

    def signal_all(number):
        os.kill(pid := postgres.pid, number)
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            with suppress(ProcessLookupError):
                os.kill(int(child), number)

    try:
        signal_all(signal.SIGSTOP)
        yield
    finally:
        signal_all(signal.SIGCONT)


def test_every_route_answers_503_and_all_processes_go_on_after_the_thaw(cluster):
    key, revived = cluster.create_key("frozen"), len(cluster.revived)
    headers = {"Authorization": f"Bearer {key}"}
    with (
        Memory.connect(cluster.url, key) as memory,
        httpx2.Client(base_url=cluster.url, headers=headers, timeout=30) as http,
        ThreadPoolExecutor(100) as pool,
    ):
        paths = http.get("/openapi.json").json()["paths"]
        routes = [(method, re.sub("{.*?}", "x", path)) for path in paths if "/v1/" in path for method in paths[path]]
        routes += [("get", "/readyz"), ("post", "/mcp")]
        memory.recall("bees", user_id="ana")
        before = memory.add("I keep bees.", user_id="ana")
        with frozen(cluster.postgres):
            statuses = pool.map(lambda route: http.request(*route, json={}).status_code, routes)
            assert dict(zip(routes, statuses, strict=True)) == dict.fromkeys(routes, 503)
        eventually(lambda: http.get("/v1/key").status_code == 200)
        # Nobody waits for this one, so only the schedule can queue it.
        after = memory.add("I live in Porto.", user_id="ana")
        assert [ended(memory, added.job_id).status for added in (before, after)] == ["done", "done"]
        assert texts(memory, "fact") == ["User keeps bees.", "User lives in Porto."]
        assert memory.recall("bees", user_id="ana").hits
    assert cluster.revived[revived:] == []


@pytest.fixture
def database(servers, monkeypatch):
    monkeypatch.setattr(liveness, "_QUIET_SECONDS", 0.1)
    monkeypatch.setattr(liveness, "_REST_SECONDS", 0.1)
    url = servers.postgres.create_database("liveness") + "?connect_timeout=2"
    with closing(PostgresDatabase(ClusterSettings(database_url=url))) as database:
        yield database


def run(database, statement):
    with database.write() as connection:
        return connection.exec_driver_sql(statement).scalar_one()


@pytest.mark.parametrize("connected", [True, False])
def test_a_frozen_server_is_given_up_on_and_used_again_after_the_thaw(servers, database, connected):
    def answers():
        with suppress(UnavailableError):
            return run(database, "SELECT 1")

    assert not connected or answers()
    with frozen(servers.postgres), pytest.raises(UnavailableError, match="not answering"):
        run(database, "SELECT 1")
    eventually(answers)


def test_long_statements_and_lock_waits_are_not_cut_off(database):
    with ThreadPoolExecutor(2) as pool:
        turns = "SELECT 1 FROM pg_advisory_xact_lock(1), pg_sleep(1.3)"
        assert list(pool.map(lambda _: run(database, turns), range(2))) == [1, 1]


def test_a_server_that_refuses_new_connections_is_not_taken_for_frozen(servers, database):
    run(database, "SELECT 1")
    with psycopg.connect(servers.postgres.url, autocommit=True) as admin:
        admin.execute("ALTER DATABASE liveness ALLOW_CONNECTIONS false")
        try:
            assert run(database, "SELECT 1 FROM pg_sleep(0.6)") == 1
        finally:
            admin.execute("ALTER DATABASE liveness ALLOW_CONNECTIONS true")
