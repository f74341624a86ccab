"""Each backing server is reached over TLS with credentials, and one that is not trusted is refused."""

import shutil
from base64 import b64encode
from contextlib import closing

import psycopg
import pytest

from scripts.local_cluster.process import Process, free_port
from scripts.local_cluster.servers import Postgres, Redis
from scripts.local_cluster.unprivileged import hand_over
from stratamem import Memory, UnavailableError
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._cluster.search.client import SearchServer
from stratamem._cluster.shard_client import Shards
from stratamem._schemas.settings import ClusterSettings, load_settings
from stratamem_workers.queues import Dispatcher, make_app
from tests.support.bench_cluster import Bench
from tests.support.helpers import ended
from tests.support.relay import certificate, relay
from tests.support.servers import COMMAND


@pytest.fixture
def tls(tmp_path):
    return certificate(tmp_path)


@pytest.fixture
def stranger(tmp_path):
    (tmp_path / "stranger").mkdir()
    return certificate(tmp_path / "stranger").certificate


def copy_to(server, tls):
    return [
        hand_over(shutil.copy(file, server.data) and server.data / file.name) for file in (tls.certificate, tls.key)
    ]


def test_postgresql(tmp_path, tls, stranger):
    server = Postgres(tmp_path / "postgres")
    try:
        server.start()
        with psycopg.connect(server.url, autocommit=True) as sql:
            for name, value in zip(
                ("ssl_cert_file", "ssl_key_file", "ssl"), (*copy_to(server, tls), "on"), strict=True
            ):
                sql.execute(f"ALTER SYSTEM SET {name} = '{value}'")
        server.stop()
        server.start()

        def encrypted(authority):
            settings = ClusterSettings(database_url=f"{server.url}?sslmode=verify-full&sslrootcert={authority}")
            with closing(PostgresDatabase(settings)) as database, database.read() as connection:
                return connection.exec_driver_sql("SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()").scalar()

        assert encrypted(tls.certificate) is True
        with pytest.raises(UnavailableError):
            encrypted(stranger)
    finally:
        server.remove()


class RedisWithTls(Redis):
    def __init__(self, folder, tls):
        super().__init__(folder)
        port, (cert, key) = free_port(), copy_to(self, tls)
        self._flags = f"--tls-port {port} --tls-cert-file {cert} --tls-key-file {key} --tls-auth-clients no".split()
        self.tls_url = self.url.replace("redis://", "rediss://").replace(f":{self.port}/", f":{port}/")

    def prepare(self):
        return [*super().prepare(), *self._flags]


def test_redis_for_the_api_and_for_a_celery_worker(servers, tmp_path, tls, stranger):
    server = RedisWithTls(tmp_path / "redis", tls)
    url = f"{server.tls_url}?ssl_ca_certs={tls.certificate}"
    try:
        server.start()
        with Bench(servers, embedding={"enabled": False}, redis_url=url) as bench, closing(Dispatcher(bench.engine)):
            variables = {f"STRATAMEM_CLUSTER__{name.upper()}": str(v) for name, v in bench.groups["cluster"].items()}
            port = free_port()
            command = [*COMMAND, "cluster", "worker", "--concurrency", "1", "--port", str(port)]
            with Process(
                "worker", tmp_path / "worker.log", port, command, {**variables, "STRATAMEM_EMBEDDING__ENABLED": "0"}
            ):
                added = bench.memory.add("I keep bees.", user_id="ana", wait=True)
                assert ended(bench.memory, added.job_id).status == "done"

        for untrusted in (f"{server.tls_url}?ssl_ca_certs={stranger}", server.tls_url):
            app = make_app(load_settings({"cluster": {"redis_url": untrusted}}))
            with app.connection_for_write() as connection, pytest.raises(Exception, match="CERTIFICATE_VERIFY_FAILED"):
                connection.connect()
    finally:
        server.remove()


@pytest.mark.parametrize(
    ("login", "header"),
    [
        ({"search_client": "elasticsearch", "search_api_key": "abc"}, "ApiKey abc"),
        *(
            (
                {"search_client": client, "search_username": "ana", "search_password": "p:w"},
                f"Basic {b64encode(b'ana:p:w').decode()}",
            )
            for client in ("elasticsearch", "opensearch")
        ),
    ],
)
def test_the_search_server(servers, tls, stranger, login, header):
    with relay(servers.search.url, tls) as between:

        def indexes(authority):
            settings = ClusterSettings(search_url=between.url, search_alias="none", search_ca_file=authority, **login)
            with closing(SearchServer(settings, 30)) as server:
                return server.indexes()

        assert indexes(tls.certificate) == {}
        with pytest.raises(UnavailableError):
            indexes(stranger)
        assert [request.headers["Authorization"] for request in between.requests] == [header]


def test_shards_found_by_name(servers, tls, stranger):
    port = free_port()
    with (
        Bench(servers, shards=0, shard_urls=f"dns+https://localhost:{port}", shard_ca_file=tls.certificate) as bench,
        bench.shard(port, certificate=tls.certificate, key=tls.key),
    ):
        bench.memory.add("My automobile needs new tyres.", user_id="ana")
        with closing(Shards(bench.settings.cluster.model_copy(update={"shard_ca_file": stranger}), 30)) as shards:
            assert not shards.any_answers()
        assert bench.memory.recall("car wheels", user_id="ana").hits
        # Closing TLS takes both ends, and the shard stops first.
        bench.engine.shards.close()


def test_the_api_itself(tmp_path, tls, monkeypatch):
    port = free_port()
    flags = [
        "--data",
        str(tmp_path / "store"),
        "--port",
        str(port),
        "--tls-cert",
        str(tls.certificate),
        "--tls-key",
        str(tls.key),
    ]
    monkeypatch.setenv("STRATAMEM_EMBEDDING__ENABLED", "false")
    monkeypatch.setenv("SSL_CERT_FILE", str(tls.certificate))
    server = Process("serve", tmp_path / "serve.log", port, [*COMMAND, "serve", *flags])
    server.ready = lambda: "Listening on https://" in server.log.read_text()
    with server, Memory.connect(f"https://127.0.0.1:{port}", "any") as memory:
        assert memory.health().status == "ok"
