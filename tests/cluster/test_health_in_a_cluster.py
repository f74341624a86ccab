import json
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from stratamem._cluster.forward_index import Tokens, entry_of
from stratamem._cluster.health import ClusterTarget
from stratamem._cluster.search import audit, bodies, reindex, sync
from stratamem._health import checker
from stratamem._health.checker import Part
from stratamem._index.documents import Document
from stratamem._jobs.runner import run_stage
from stratamem._recall.index_cache import LocalIndexes
from stratamem._store import lanes, memories, tables, vectors
from tests.support.bench_cluster import Bench
from tests.support.breakages import BREAKAGES, FOUND_BY_MEANING, TALK, TYRES, by_meaning, damage, everything
from tests.support.helpers import eventually, everything_readable, fact_about
from tests.support.relay import relay
from tests.support.servers import COMMAND


@pytest.fixture
def between(servers):
    with relay(servers.search.url) as running:
        yield running


@pytest.fixture
def bench(servers, between, request, monkeypatch):
    monkeypatch.setattr(audit, "_PAGE", 5)
    monkeypatch.setattr(reindex, "_DRAIN_SECONDS", 0.5)
    client = getattr(request, "param", "opensearch")
    with Bench(servers, shards=2, search_url=between.url, search_client=client) as running:
        for user_id in ("ana", "rui"):
            running.memory.add(TALK, user_id=user_id, session_id="s1")
        running.drain()
        yield running


def site_of(bench):
    return ClusterTarget(bench.stage_context, 600, bench.engine.database, bench.search, bench.engine.shards)


def check(bench, *part, repair=False):
    return checker.check(site_of(bench), Part(*part), repair=repair)


def found_then_mended(bench):
    bench.search.refresh()
    found, repaired = check(bench), check(bench, repair=True)
    assert (repaired.left, check(bench).found) == ({}, {})
    assert repaired.found >= found.left
    assert bench.indexed_keys() == bench.stored_keys()
    return found.left


def by_word(bench, word="automobile"):
    found = bench.memory.recall(word, user_id="ana", strategy="keyword", layers=["turn"], limit=1)
    return [hit.text for hit in found.hits], found.degraded


def send(bench, *actions):
    sync.send(bench.search, bench.search.targets()[0], actions)


def document(bench, like, key, revision=None, space_id=1):
    """The document of the memory `like`, under this key."""
    with bench.engine.store.read(1) as space:
        entry = entry_of(memories.by_keys(space, [like])[like], Tokens(space))
    action, fields = bodies.put(space_id, entry._replace(key=key, revision=revision or entry.revision))
    return [action, {**fields, "key": key}]


def delete_by_hand(bench, document_id):
    bench.search._client.delete(index=bench.search.alias, id=document_id, routing="1")


def worker(bench):
    return lambda _: [
        run_stage(bench.stage_context, *due)
        for due in lanes.ready(bench.engine.database, list(bench.stage_context.stages), 10)
    ]


@contextmanager
def meanwhile(*tasks):
    """Repeats each task on a thread of its own, at least once, for as long as the block lasts."""
    done = threading.Event()

    def repeat(task):
        number = 0
        while not number or not done.wait(0.02):
            task(number := number + 1)

    with ThreadPoolExecutor(len(tasks)) as pool:
        running = [pool.submit(repeat, task) for task in tasks]
        try:
            yield
        finally:
            done.set()
        for one in running:
            one.result()


@pytest.mark.long
def test_each_fault_in_sql_is_found_mended_and_then_absent(bench):
    before = everything(bench.memory)
    entries = {
        "deleted entry": ({"missing_entries": 1}, [f"DELETE FROM entries WHERE {TYRES}"]),
        "emptied entry": ({"stale_entries": 1}, [f"UPDATE entries SET terms = '', counts = '' WHERE {TYRES}"]),
        "older entry": ({"stale_entries": 1}, [f"UPDATE entries SET version = 1 WHERE {TYRES}"]),
        "search asleep": (
            {"stalled_lanes": 1},
            ["UPDATE lanes SET done_revision = 0 WHERE lane = 'search' AND space_id = 1"],
        ),
    }
    for name, (faults, statements) in (BREAKAGES | entries).items():
        damage(bench.engine.database, *statements)
        assert found_then_mended(bench) == faults, name
        assert everything(bench.memory) == before, name
    assert (by_meaning(bench.memory), by_word(bench)) == (FOUND_BY_MEANING, FOUND_BY_MEANING)


@pytest.mark.parametrize("bench", ["opensearch", "elasticsearch"], indirect=True)
def test_each_fault_in_the_search_index_is_found_mended_and_then_absent(bench):
    before = everything(bench.memory)
    delete_by_hand(bench, "1:4")
    bench.search.refresh()
    assert by_word(bench) == ([], [])
    assert found_then_mended(bench) == {"missing_documents": 1}
    assert by_word(bench) == FOUND_BY_MEANING

    [(revision,)] = bench.sql(f"SELECT revision FROM memories WHERE {TYRES}")
    breakages = [
        ({"stale_documents": 1}, [document(bench, 1, 4, revision)]),
        ({"stale_documents": 1}, [document(bench, 4, 4, 5000)]),
        ({"left_over_documents": 7}, [document(bench, 4, key, 9000) for key in range(700, 707)]),
        ({"left_over_documents": 1}, [document(bench, 4, 4, space_id=88)]),
        ({"wrong_checkpoint": 1}, [bodies.put_marker(1, 90_000, 1)]),
    ]
    for faults, actions in breakages:
        send(bench, *actions)
        assert found_then_mended(bench) == faults

    delete_by_hand(bench, "1:marker")
    assert found_then_mended(bench) == {"wrong_checkpoint": 1}
    bench.delete_indexes()
    assert check(bench).left == {"missing_search_index": 1}
    assert (check(bench, repair=True).left, check(bench).found) == ({}, {})
    assert (everything(bench.memory), bench.indexed_keys()) == (before, bench.stored_keys())


def test_indexes_that_are_ahead_of_a_restored_database_are_brought_back_to_it(bench):
    names = [name for name in tables.metadata.tables if name != "properties"]
    for name in names:
        bench.sql(f"CREATE TABLE old_{name} AS SELECT * FROM {name}")
    for number in range(4):
        bench.memory.add(f"Crate {number} holds marzipan.", user_id="ana")
        bench.drain()
    assert by_meaning(bench.memory) == FOUND_BY_MEANING
    for name in names:
        bench.sql(f"DELETE FROM {name}")
        bench.sql(f"INSERT INTO {name} SELECT * FROM old_{name}")
    bench.memory.add("The gate code is saffron.", user_id="ana")
    bench.drain(without=["search"])
    assert by_word(bench, "saffron") == ([], [])
    assert found_then_mended(bench).keys() >= {"wrong_checkpoint", "left_over_documents", "wrong_in_shards"}
    assert (by_word(bench, "saffron"), by_word(bench, "marzipan")) == ((["The gate code is saffron."], []), ([], []))


def test_what_a_shard_holds_is_compared_and_loaded_again(bench, monkeypatch):
    held, real = {}, LocalIndexes.load
    monkeypatch.setattr(LocalIndexes, "load", lambda own, key, *more: held.setdefault(key, real(own, key, *more)))
    assert check(bench).found == {}
    assert sum(shard.gauge("spaces") for shard in bench.shards) == 0
    assert by_meaning(bench.memory) == FOUND_BY_MEANING
    with bench.engine.store.read(1) as space:
        other = vectors.by_keys(space, held[1].model, [1])[1]
    ghost = Document(key=900, layer="turn", kind="message", text="", at=0)
    for spoil in (lambda i: i.remove([4]), lambda i: i.put_vectors(4, other), lambda i: i.put([ghost])):
        with held[1].view() as index:
            spoil(index)
        assert found_then_mended(bench) == {"wrong_in_shards": 1}
        assert by_meaning(bench.memory) == FOUND_BY_MEANING
    with held[1].view() as index:
        index.remove([4])
    assert by_meaning(bench.memory) != FOUND_BY_MEANING
    assert checker.rebuild_vectors(site_of(bench), Part(), embed_again=False).found == {}
    assert by_meaning(bench.memory) == FOUND_BY_MEANING


def test_servers_that_are_down_are_faults_and_the_rest_is_still_mended(bench, between):
    damage(bench.engine.database, f"DELETE FROM vectors WHERE {TYRES}")
    bench.shards[0].stop()
    healthy, between.fault = between.fault, lambda *_: (500, {})
    report = check(bench, repair=True)
    between.fault = healthy
    assert report.left == {"unreachable_search": 1, "unreachable_shards": 1}
    assert report.found - report.left == {"missing_vectors": 1}


def test_a_run_that_loses_its_lease_after_writing_the_marker_leaves_no_memory_without_an_entry(bench):
    bench.memory.add("I keep bees.", user_id="ana")
    with bench.engine.store.read(1) as space:
        lane = lanes.get(space, "search")
    bench.stage_context.stages["search"].prepare(bench.stage_context, lane, 32)
    bench.drain()
    assert check(bench).found == {}


def test_a_cluster_has_no_faults_under_ingest_and_recall_is_right_during_every_rebuild(bench):
    def write(number):
        bench.memory.add(TALK[number % 5 :], user_id="mei", session_id=f"s{number}")
        if number % 4 == 0:
            bench.memory.forget(
                user_id="mei", **({"session_id": f"s{number - 1}"} if number % 8 else {"everything": True})
            )
        by_meaning(bench.memory, "mei")

    def recall(_):
        assert (by_meaning(bench.memory), by_word(bench)) == (FOUND_BY_MEANING, FOUND_BY_MEANING)

    [old] = bench.search.indexes()
    with meanwhile(write, recall, worker(bench)):
        for _ in range(5):
            assert check(bench).findings == []
        assert checker.rebuild_vectors(site_of(bench), Part(), embed_again=True).findings == []
        assert checker.reindex(site_of(bench), Part("default", "ana"), print).findings == []
        assert list(bench.search.indexes()) == [old]
        assert checker.reindex(site_of(bench), Part(), print).findings == []
        assert check(bench).findings == []
    bench.drain()
    assert (old in bench.search.indexes(), bench.indexed_keys()) == (False, bench.stored_keys())


def test_a_narrowed_reindex_replaces_terms_that_no_check_can_read_back(bench):
    action, fields = document(bench, 4, 4)
    send(bench, [action, {**fields, "terms": "0000"}])
    bench.search.refresh()
    assert by_word(bench) == ([], [])
    assert checker.reindex(site_of(bench), Part("default"), print).left == {}
    assert by_word(bench) == FOUND_BY_MEANING


@pytest.mark.parametrize("down", ["search", "shards"])
def test_what_is_forgotten_during_an_outage_is_unreadable_at_once_and_leaves_the_index_after_it(bench, between, down):
    memory, users = bench.memory, ("ana", "rui", "mei")
    memory.add(TALK, user_id="mei", session_id="s1")
    memory.add("I keep bees.", user_id="rui", session_id="s2")
    bench.drain()
    assert all("sesame" in everything_readable(memory, "sesame", user_id) for user_id in users)
    indexed, healthy = set(bench.indexed_keys()), between.fault
    targets = [{"memory_id": fact_about(memory, "sesame").id}, {"session_id": "s1"}, {"everything": True}]

    def write(number):
        memory.add(f"Crate {number} has arrived.", user_id=users[number % 3], session_id="later")

    with meanwhile(write, worker(bench)):
        if down == "search":
            between.fault = lambda *_: (500, {})
        else:
            for shard in bench.shards:
                shard.stop()
        for user_id, target in zip(users, targets, strict=True):
            memory.forget(user_id=user_id, **target)
            assert "sesame" not in everything_readable(memory, "allergic to seeds", user_id)
            found = memory.recall("sesame", user_id=user_id)
            assert "sesame" not in found.context
            assert {"search": "lexical", "shards": "vector"}[down] in found.degraded
    between.fault = healthy
    gone = indexed - set(bench.stored_keys())
    if down == "search":
        assert gone <= set(bench.indexed_keys())
    with ExitStack() as restarted:
        for port in bench.shard_ports if down == "shards" else ():
            restarted.enter_context(bench.shard(port))
        eventually(lambda: not bench.step("search"))
        bench.drain()
        assert bench.step("purge") == [True] * 3
        eventually(lambda: not memory.recall("sesame", user_id="ana").degraded)
        assert not any("sesame" in everything_readable(memory, "sesame", user_id) for user_id in users)
        assert (len(gone) > 20, bench.indexed_keys(), check(bench).found) == (True, bench.stored_keys(), {})
        assert "bees" in memory.recall("bees", user_id="rui").context


def test_the_commands_work_on_the_cluster_of_the_settings(bench, tmp_path):
    (config := tmp_path / "settings.yaml").write_text(json.dumps(bench.groups))

    def run(*arguments):
        done = subprocess.run([*COMMAND, *arguments, "--json", "--config", config], capture_output=True, check=False)
        assert done.stdout, done.stderr
        return done.returncode, json.loads(done.stdout)["found"]

    delete_by_hand(bench, "1:4")
    bench.search.refresh()
    assert run("health-check") == (1, {"missing_documents": 1})
    assert run("reindex") == (0, {})
    damage(bench.engine.database, f"DELETE FROM vectors WHERE {TYRES}")
    assert run("rebuild-vector-index", "--user", "ana") == (0, {"missing_vectors": 1})
    assert check(bench).found == {}
