import pytest

from stratamem._cluster.search import sync
from stratamem._lifecycle import prune
from stratamem._lifecycle.retention import CleanUp
from tests.support.bench_cluster import Bench


@pytest.fixture
def bench(servers, monkeypatch):
    monkeypatch.setattr(prune, "REMOVAL_SECONDS", 0)
    monkeypatch.setattr(sync, "LONGEST_RUN_SECONDS", 0)
    with Bench(servers, embedding={"enabled": False}) as bench:
        bench.memory.add("My code word is quillfern.", user_id="ana", session_id="secret", idempotency_key="k")
        bench.memory.add("I keep bees.", user_id="ana")
        bench.drain()
        yield bench


def removals_left(bench):
    CleanUp(bench.engine).run()
    return len(bench.sql("SELECT key FROM removals"))


def test_removals_stay_until_the_search_server_has_been_told_twice(bench):
    bench.memory.forget(user_id="ana", everything=True)
    assert removals_left(bench)
    bench.drain()
    assert removals_left(bench)
    bench.step("purge")
    assert removals_left(bench) == 0
    assert bench.sql("SELECT id FROM jobs") == bench.indexed_keys() == []
    retry = bench.memory.add("My code word is quillfern.", user_id="ana", session_id="secret", idempotency_key="k")
    assert retry.turn_ids == bench.stored_keys() == []


def test_a_search_index_from_before_pruned_removals_loses_what_was_forgotten(bench, monkeypatch):
    snapshot = bench.indexed_keys()
    bench.memory.forget(user_id="ana", session_id="secret")
    with monkeypatch.context() as patch:
        # The index ends up as one restored from before the forget would be.
        patch.setattr(sync, "send", lambda *_: None)
        bench.step("search")
        bench.step("purge")
    bench.sql("UPDATE lanes SET due_at = NULL WHERE lane = 'search'")
    assert removals_left(bench) == 0
    assert bench.indexed_keys() == snapshot
    bench.memory.add("I keep hens.", user_id="ana")
    bench.drain()
    assert bench.indexed_keys() == bench.stored_keys()
