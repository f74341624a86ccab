"""Every data folder and PostgreSQL dump that a release once wrote must open, and hold what it held."""

import gzip
import json
import sqlite3
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import psycopg
import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, NullPool, create_engine
from sqlalchemy.schema import CreateIndex, CreateTable

import stratamem
from scripts.format_fixture.story import plain
from stratamem import Admin, AuthenticationError, ConflictError, Memory, UnavailableError
from stratamem._cluster.health import ClusterTarget
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._engine.embedded import EmbeddedEngine
from stratamem._health import checker
from stratamem._health.folder import FolderTarget
from stratamem._jobs.stage import StageContext
from stratamem._schemas.settings import load_settings
from stratamem._store import filesystem, lanes, schema
from stratamem._store.sqlite import SqliteDatabase
from stratamem_services.server import Server, listen
from tests.support.bench_cluster import Bench
from tests.support.helpers import ended, eventually, everything_readable, texts

FORMATS = Path(__file__).parents[1] / "fixtures" / "formats"
EVERY_FORMAT = pytest.mark.parametrize("fixture", sorted(FORMATS.iterdir()), ids=lambda path: path.name)
FILES = ["folder.json", "folder.tar.gz", "postgres.json", "postgres.sql.gz"]


def test_the_newest_schema_has_a_fixture_and_so_has_each_since_the_first_release():
    found = {fixture.name: sorted(file.name for file in fixture.iterdir()) for fixture in FORMATS.iterdir()}
    assert found == dict.fromkeys(schema.REVISIONS, FILES), (
        "run `python -m scripts.format_fixture`; see docs/contributing.md"
    )


def unpack(fixture, folder):
    with tarfile.open(fixture / "folder.tar.gz") as archive:
        for member in archive:
            (file := folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(archive.extractfile(member).read())


def load_dump(fixture, bench):
    with psycopg.connect(bench.groups["cluster"]["database_url"]) as connection:
        connection.execute(gzip.decompress((fixture / "postgres.sql.gz").read_bytes()))
        connection.execute("SET search_path = public")
        assert_as_it_was_left(connection, fixture)


def built_and_stored(fixture, empty_url, stored_url):
    """The schema that the migrations build up to the fixture's, and the fixture's own, as DDL."""
    for url in (empty_url, stored_url):
        with create_engine(url.replace("postgresql:", "postgresql+psycopg:"), poolclass=NullPool).begin() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(schema.MIGRATIONS))
            command.upgrade(config, fixture.name)
            (found := MetaData()).reflect(connection)
            statements = [CreateTable(table) for table in found.tables.values()]
            statements += [CreateIndex(index) for table in found.tables.values() for index in table.indexes]
            yield sorted(str(statement.compile(connection)) for statement in statements)


@EVERY_FORMAT
def test_the_migrations_build_the_schema_that_a_data_folder_has(fixture, tmp_path):
    unpack(fixture, tmp_path)
    built, stored = built_and_stored(fixture, "sqlite://", f"sqlite:///{tmp_path / 'stratamem.db'}")
    assert built == stored


@EVERY_FORMAT
def test_the_migrations_build_the_schema_that_a_dump_has(fixture, servers):
    empty, loaded = Bench(servers), Bench(servers)
    load_dump(fixture, loaded)
    built, stored = built_and_stored(fixture, *(bench.groups["cluster"]["database_url"] for bench in (empty, loaded)))
    assert built == stored


def test_a_data_folder_is_not_migrated_under_a_process_of_the_first_release(tmp_path):
    unpack(FORMATS / "0004", tmp_path)
    with filesystem.claimed(tmp_path), pytest.raises(ConflictError, match="earlier version"):
        SqliteDatabase(tmp_path)
    with closing(sqlite3.connect(tmp_path / "stratamem.db")) as connection:
        assert_as_it_was_left(connection, FORMATS / "0004")
    with closing(SqliteDatabase(tmp_path)), closing(SqliteDatabase(tmp_path)):
        pass


def test_a_database_is_not_migrated_under_a_process_of_the_first_release(servers):
    load_dump(FORMATS / "0004", bench := Bench(servers))
    with (
        psycopg.connect(bench.groups["cluster"]["database_url"], application_name="stratamem") as old,
        closing(PostgresDatabase(bench.settings.cluster)) as database,
    ):
        with pytest.raises(UnavailableError, match="earlier version"):
            database.migrate()
        assert_as_it_was_left(old, FORMATS / "0004")


@EVERY_FORMAT
def test_a_data_folder_opens_with_all_that_it_held(fixture, tmp_path):
    unpack(fixture, tmp_path)
    with closing(sqlite3.connect(tmp_path / "stratamem.db")) as connection:
        assert_as_it_was_left(connection, fixture)
    with closing(EmbeddedEngine(tmp_path, load_settings({"recall": {"deadline_seconds": 30}}))) as engine:
        stage_context = StageContext(engine.store, engine.settings, engine.embeddings, engine.metrics, engine.stages)
        examine(engine, FolderTarget(stage_context, 600, attended=True), fixture / "folder.json")


@EVERY_FORMAT
def test_a_postgresql_dump_is_migrated_with_all_that_it_held(fixture, servers):
    load_dump(fixture, bench := Bench(servers))
    with bench:
        # What the schedule does on seeing a new search index.
        lanes.wake_stale(bench.engine.database, "search", ",".join(bench.search.targets()))
        bench.drain(without=["extract"])
        # The bench dates all waiting work back to 1970, so here its age is no fault.
        site = ClusterTarget(bench.stage_context, 10**10, bench.engine.database, bench.search, bench.engine.shards)
        with working(bench):
            examine(bench.engine, site, fixture / "postgres.json")


def assert_as_it_was_left(connection, fixture):
    assert connection.execute("SELECT version_num FROM alembic_version").fetchall() == [(fixture.name,)]
    assert connection.execute("SELECT count(*) FROM jobs WHERE ended_at IS NULL").fetchall() == [(1,)]


@contextmanager
def working(bench):
    stop = threading.Event()

    def work():
        while not stop.is_set():
            bench.step(*(set(bench.stage_context.stages) - {"purge"})) or stop.wait(0.05)

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        try:
            yield
        finally:
            stop.set()
        running.result()


@contextmanager
def serving(engine):
    with listen("127.0.0.1", 0) as listener:
        url, server = f"http://127.0.0.1:{listener.getsockname()[1]}", Server(engine)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            eventually(lambda: server.started)
            yield url
        finally:
            server.should_exit = True
            thread.join()


def examine(engine, site, described):
    expected = json.loads(described.read_text("utf-8"))
    with serving(engine) as url, ExitStack() as stack:
        clients = {
            name: stack.enter_context((Admin if name == "operator" else Memory).connect(url, key))
            for name, key in expected["keys"].items()
        }
        for step in (reads, recalls, keys, unfinished_work, retries, resends, new_writes):
            step(clients, expected)
        with Memory.connect(url, expected["keys"]["north"][:-2] + "??") as stranger, pytest.raises(AuthenticationError):
            stranger.persona(user_id="ana")
    assert checker.check(site, checker.Part(), repair=False).findings == []


def call(clients, recorded):
    return plain(getattr(clients[recorded["key"]], recorded["method"])(**recorded["arguments"]))


def as_then(now, then):
    """`now`, without the fields that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict) and then:
        return {name: as_then(now[name], then[name]) for name in now if name in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(as_then, now, then))
    return now


def reads(clients, expected):
    for read in expected["reads"]:
        assert as_then(call(clients, read), read["gives"]) == read["gives"], (read["method"], read["arguments"])


def recalls(clients, expected):
    for recall in expected["recalls"]:
        found = clients[recall["key"]].recall(**recall["arguments"])
        assert (recall["shows"] in found.context, found.degraded) == (True, []), (recall, found.context)
    if held := expected.get("held"):
        memory, word = clients[held["key"]], held["word"]
        assert word not in memory.recall(word, user_id="ana").context
        assert word in texts(memory, held=True)[0]


def keys(clients, expected):
    for refusal in expected["refusals"]:
        with pytest.raises(getattr(stratamem, refusal["raises"])):
            call(clients, refusal)


def unfinished_work(clients, expected):
    job = expected["unfinished"]
    memory, user_id = clients[job["key"]], job["user_id"]
    assert ended(memory, job["job_id"], user_id).status == "done"
    # The tenant has extraction instructions, so its turns wait for an LLM until those are removed.
    memory.update_tenant(extraction_instructions="")
    eventually(lambda: job["holds"] in memory.persona(user_id=user_id).text)
    assert job["holds"] in " ".join(texts(memory, "fact", user_id))
    if deferred := expected.get("deferred"):
        eventually(lambda: deferred["holds"] in memory.persona(user_id=deferred["user_id"]).text)
    assert job["ended"] in " ".join(texts(memory, "fact", user_id, status="superseded"))


def listings(clients):
    return [
        texts(clients[key], None, user_id, status="all") for key in ("north", "south") for user_id in ("ana", "rui")
    ]


def retries(clients, expected):
    before = listings(clients)
    for retry in expected["retries"]:
        assert as_then(call(clients, retry), retry["gives"]) == retry["gives"], retry["arguments"]
    assert listings(clients) == before


def resends(clients, expected):
    for resend in expected["resends"]:
        messages = resend["arguments"]["messages"]
        bare = [{"role": message["role"], "content": message["content"]} for message in messages]
        for way in ({}, {"mode": "transcript", "messages": bare}):
            assert clients[resend["key"]].add(**resend["arguments"] | way, wait=True).stored == 0, (resend, way)
    if copy := expected.get("imported"):
        assert clients[copy["key"]].add(**copy["arguments"], wait=True).stored == 0
    for key, words in expected["absent"].items():
        readable = everything_readable(clients[key], " ".join(words))
        assert [word for word in words if word in readable] == []


def new_writes(clients, _expected):
    north, south = clients["north"], clients["south"]
    north.add("I moved to Oslo.", user_id="ana", session_id="autumn", wait=True)
    south.add("我搬到了西安。", user_id="ana", wait=True)
    assert "Porto" in " ".join(texts(north, "fact", status="superseded"))
    assert "成都" in " ".join(texts(south, "fact", status="superseded"))
    assert "Oslo" in north.persona(user_id="ana").text
    assert "西安" in south.recall("我住在哪里?", user_id="ana").context
    north.update("spare-key", user_id="ana", text="The spare key is with a neighbour.")
    north.forget(user_id="ana", session_id="spring")
    readable = everything_readable(north, "sesame flowerpot", sessions=["spring"])
    assert ("sesame" in readable, "neighbour" in readable) == (False, True)
