import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from stratamem._cluster import view
from stratamem._cluster.forward_index import Tokens, entry_of
from stratamem._cluster.search import bodies, sync
from stratamem._cluster.search.client import SearchError, SearchServer
from stratamem._cluster.search.reindex import ensure_index, reindex
from stratamem._store import lanes, memories
from tests.support.bench_cluster import Bench
from tests.support.helpers import eventually
from tests.support.relay import relay

NO_MODEL = {"enabled": False}
BOTH_CLIENTS = pytest.mark.parametrize("bench", ["opensearch", "elasticsearch"], indirect=True)
LINES = [f"Crate {number} holds part{number}." for number in range(20)]


@pytest.fixture
def between(servers):
    with relay(servers.search.url) as running:
        yield running


@pytest.fixture
def bench(servers, between, request):
    client = getattr(request, "param", "opensearch")
    with Bench(servers, shards=1, embedding=NO_MODEL, search_url=between.url, search_client=client) as running:
        yield running


@pytest.fixture
def small_tail(monkeypatch):
    """So that what is found came from the search server, and not from the newest rows in SQL."""
    monkeypatch.setattr(view, "_MAX_TAIL", 3)


def find(bench, query="part4"):
    found = bench.memory.recall(query, user_id="ana", strategy="keyword", limit=1)
    return [hit.text for hit in found.hits], found.degraded


@pytest.mark.usefixtures("small_tail")
def test_recall_covers_the_newest_from_sql_and_says_so_until_the_index_has_the_rest(bench):
    bench.memory.add(LINES, user_id="ana")
    assert find(bench, "part19") == ([LINES[19]], ["lexical_backlog"])
    assert find(bench) == ([], ["lexical_backlog"])
    bench.drain()
    assert find(bench) == ([LINES[4]], [])


def test_what_is_indexed_ahead_of_its_marker_is_counted_once(bench, monkeypatch):
    def scores():
        return [hit.score for hit in bench.memory.recall("part4 part11 walrus", user_id="ana", layers=["turn"]).hits]

    bench.memory.add(LINES, user_id="ana")
    bench.drain()
    settled = scores()
    monkeypatch.setattr(view.ClusterSpace, "_summarised", lambda *_: None)
    assert len(settled) > 1
    assert scores() == pytest.approx(settled, abs=1e-5)


def test_the_index_is_sent_no_readable_word(bench, between):
    bench.memory.add("My locker code word is quillfern", user_id="ana", session_id="hidden", tags=["private"])
    bench.drain()
    assert "quillfern" in find(bench, "quillfern")[0][0]
    sent = b"".join(request.body for request in between.requests)
    assert b'"terms"' in sent
    assert [word for word in (b"quillfern", b"locker", b"hidden", b"private", b'"ana"') if word in sent] == []


@BOTH_CLIENTS
def test_writes_that_the_server_is_too_busy_for_are_sent_again_alone(bench, between):
    sizes = []

    def busy(request, forward):
        if "_bulk" not in request.path:
            return forward(request.body)
        lines = request.body.splitlines(keepends=True)
        sizes.append(len(lines) // 2)
        if len(sizes) == 1:
            return 429, {"error": {"type": "es_rejected_execution_exception"}, "status": 429}
        if len(sizes) > 2:
            return forward(request.body)
        status, answer = forward(b"".join(lines[:-10]))
        refusal = {"index": {"status": 429, "error": {"type": "es_rejected_execution_exception"}}}
        return status, {"errors": True, "items": answer["items"] + [refusal] * 5}

    between.fault = busy
    bench.memory.add(LINES, user_id="ana")
    bench.step("search")
    assert sizes == [20, 20, 5, 1]
    assert bench.indexed_keys() == bench.stored_keys()


@pytest.mark.parametrize(("status", "cause"), [(400, "mapper_parsing_exception"), (403, "cluster_block_exception")])
@BOTH_CLIENTS
def test_a_refused_write_is_never_vouched_for_and_no_job_waits_for_it(bench, between, status, cause):
    def refuse(request, forward):
        if "_bulk" not in request.path:
            return forward(request.body)
        accepted = b"".join(request.body.splitlines(keepends=True)[:-2])
        answer = forward(accepted)[1] if accepted else {"items": []}
        return 200, {
            "errors": True,
            "items": [*answer["items"], {"index": {"status": status, "error": {"type": cause}}}],
        }

    healthy, between.fault = between.fault, refuse
    added = bench.memory.add(LINES, user_id="ana")
    bench.drain(without=["search"])
    for _ in range(10):
        bench.step("search")
    assert cause in bench.sql("SELECT cause FROM lanes WHERE lane = 'search'")[0][0]
    assert bench.memory.job(added.job_id, user_id="ana").status == "done"
    assert find(bench, "part19") == ([LINES[19]], [])
    between.fault = healthy
    bench.drain()
    assert bench.indexed_keys() == bench.stored_keys()


@pytest.mark.usefixtures("small_tail")
@BOTH_CLIENTS
def test_a_deleted_index_degrades_recall_until_it_has_been_filled_again(bench):
    bench.memory.add(LINES, user_id="ana")
    bench.drain()
    bench.delete_indexes()
    assert find(bench, "part19") == ([LINES[19]], ["lexical"])
    assert bench.memory.health().degraded == ["lexical", "vector"]
    lanes.wake_stale(bench.engine.database, "search", ensure_index(bench.engine.database, bench.search))
    bench.drain()
    eventually(lambda: find(bench) == ([LINES[4]], []))


@pytest.mark.parametrize("calls_before", [0, 1, 2])
def test_a_server_that_fails_in_the_middle_of_a_recall_leaves_the_answer_to_sql(bench, between, calls_before):
    bench.memory.add(LINES, user_id="ana")
    bench.drain()
    last = len(between.requests) + calls_before
    between.fault = lambda request, forward: forward(request.body) if len(between.requests) <= last else (500, {})
    try:
        assert find(bench) == ([LINES[4]], ["lexical"])
    finally:
        last = float("inf")


def test_a_server_that_hung_is_left_alone_for_a_while(bench, monkeypatch):
    calls = []

    def hang():
        calls.append(threading.Event().wait(3))
        raise SearchError("ConnectionTimeout")

    monkeypatch.setattr(SearchServer, "targets", lambda _: hang())
    for user in ("ana", "rui", "mei"):
        bench.memory.add("A line.", user_id=user)
    assert (bench.step("search"), len(calls)) == ([True] * 3, 1)


def test_recall_answers_while_the_server_hangs(servers, between):
    released = threading.Event()
    with Bench(servers, embedding=NO_MODEL, search_url=between.url, recall={"deadline_seconds": 0.5}) as bench:
        bench.memory.add(LINES, user_id="ana")
        between.fault = lambda request, forward: released.wait() and forward(request.body)
        try:
            assert find(bench) == ([LINES[4]], ["lexical"])
        finally:
            released.set()


@pytest.mark.usefixtures("small_tail")
def test_a_reindex_serves_throughout_and_misses_no_write(bench):
    for user in ("ana", "rui"):
        bench.memory.add(LINES, user_id=user)
    bench.drain()
    [old] = bench.search.indexes()
    with ThreadPoolExecutor(1) as pool:
        swap = pool.submit(reindex, bench.engine.database, bench.search, lambda _: None)
        eventually(lambda: len(bench.search.indexes()) == 2)
        bench.memory.add("A late arrival.", user_id="ana")
        bench.memory.forget(user_id="rui", everything=True)
        while not swap.done():
            assert find(bench) == ([LINES[4]], [])
            bench.step("search")
    assert bench.search.indexes() == {swap.result(): True} != {old: True}
    assert find(bench) == ([LINES[4]], [])
    assert bench.indexed_keys() == bench.stored_keys()


def test_a_late_workers_write_cannot_be_recalled_and_the_purge_removes_it(bench, monkeypatch):
    bench.memory.add("quillfern", user_id="ana")
    bench.drain()
    with bench.engine.store.read(1) as space:
        [late] = [bodies.put(1, entry_of(turn, Tokens(space))) for turn in memories.of_layer(space, "turn")]
    [target] = bench.search.targets()
    bench.search._client.indices.put_settings(index=target, body={"gc_deletes": "0s"})
    bench.memory.forget(user_id="ana", everything=True)
    bench.drain()
    bench.step("purge")
    eventually(lambda: sync.send(bench.search, target, [late]) or bench.indexed_keys())
    assert find(bench, "quillfern") == ([], [])

    monkeypatch.setattr(sync, "LONGEST_RUN_SECONDS", 0)
    assert bench.step("purge") == [True]
    assert (bench.indexed_keys(), bench.step("purge")) == ([], [])


def test_every_search_is_routed_to_and_filtered_by_its_space(bench, between):
    bench.memory.add("I live in Lyon.", user_id="first")
    bench.memory.add("I live in Porto.", user_id="ana")
    bench.drain()
    between.requests.clear()
    bench.memory.recall("Was I in Porto last week?", user_id="ana")
    lines = [json.loads(line) for request in between.requests for line in request.body.splitlines()]
    assert len(lines) > 8
    assert {header["routing"] for header in lines[::2]} == {"2"}
    assert all(body["query"]["bool"]["filter"][0] == {"term": {"space": "2"}} for body in lines[1::2])


def test_a_settled_space_is_summed_up_once_and_again_when_its_index_was_lost(servers, between):
    def summaries():
        return sum(b'"speakers"' in request.body for request in between.requests)

    with Bench(servers, shards=1, search_url=between.url) as bench:
        bench.memory.add(LINES, user_id="ana")
        bench.drain()
        assert bench.memory.recall("part4", user_id="ana").hits
        before = summaries()
        assert (find(bench), summaries()) == (([LINES[4]], []), before)
        bench.search.delete_index(*bench.search.indexes())
        bench.search.create_index(serving=True)
        assert (find(bench), summaries()) == (([LINES[4]], []), before + 1)


def test_statements_that_recalls_repeat_are_planned_for_their_own_space(bench):
    bench.memory.add(LINES, user_id="ana")
    bench.drain()
    for _ in range(15):
        find(bench)
    with bench.engine.database.glance() as connection:
        plans = (
            "SELECT sum(generic_plans), sum(custom_plans) FROM pg_prepared_statements WHERE statement LIKE 'SELECT%%'"
        )
        generic, custom = connection.exec_driver_sql(plans).one()
    assert (generic, custom > 5) == (0, True)
