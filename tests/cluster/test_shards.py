import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from scripts.local_cluster.process import free_port
from stratamem._cluster.shard_client import in_order
from stratamem._recall.index_cache import LoadedSpace
from tests.support.bench_cluster import TOKEN, Bench
from tests.support.helpers import eventually

USERS = [f"user{number}" for number in range(12)]


def by_meaning(bench, user="ana"):
    found = bench.memory.recall("car wheels", user_id=user, layers=["turn"], limit=1)
    return [hit.text for hit in found.hits], found.degraded


def fill(bench, users, lines=1):
    for user in users:
        bench.memory.add(
            [*(f"Filler {n}" for n in range(lines)), f"The automobile of {user} needs tyres."], user_id=user
        )
    bench.drain()


def found_for(user):
    return [f"The automobile of {user} needs tyres."], []


def test_a_joining_shard_takes_its_share_and_moves_no_other_space():
    three, four = ["a", "b", "c"], ["a", "b", "c", "d"]
    moves = Counter((in_order(space, three)[0], in_order(space, four)[0]) for space in range(4000))
    assert {after for before, after in moves if before != after} == {"d"}
    assert 900 < sum(count for (_, after), count in moves.items() if after == "d") < 1100


def test_spaces_spread_over_the_shards_and_the_next_serves_those_of_one_that_left(servers):
    with Bench(servers, shards=2) as bench:
        users = [f"user{number}" for number in range(24)]
        fill(bench, users)
        assert [by_meaning(bench, user) for user in users] == [found_for(user) for user in users]
        held = [shard.gauge("spaces") for shard in bench.shards]
        assert (sum(held), min(held) > 0) == (len(users), True)

        bench.shards[0].stop()
        assert [by_meaning(bench, user) for user in users] == [found_for(user) for user in users]
        bench.shards[1].stop()
        found = bench.memory.recall("automobile", user_id="user3")
        assert ("user3" in found.context, found.degraded, bench.memory.health().degraded) == (
            True,
            ["vector"],
            ["vector"],
        )

        with bench.shard(bench.shard_ports[0]):
            eventually(lambda: by_meaning(bench, "user3") == found_for("user3"))


def test_shards_are_found_by_a_name(servers):
    port = free_port()
    with Bench(servers, shards=0, shard_urls=f"dns+http://localhost:{port}") as bench, bench.shard(port):
        fill(bench, ["ana"])
        assert by_meaning(bench) == found_for("ana")


def test_a_shard_stays_under_its_cap_and_refuses_a_space_that_cannot_fit(servers):
    port, cap = free_port(), 150_000
    with Bench(servers, shards=0, shard_urls=f"http://127.0.0.1:{port}") as bench, bench.shard(port, cap) as shard:
        fill(bench, USERS, lines=25)
        fill(bench, ["huge"], lines=300)
        for user in USERS * 2:
            assert by_meaning(bench, user) == found_for(user)
            assert 0 < shard.gauge("bytes") <= cap
        assert shard.gauge("loads") > len(USERS) > shard.gauge("spaces")
        assert by_meaning(bench, "huge")[1] == ["vector"]
        assert shard.gauge("bytes") <= cap


def test_callers_share_one_cold_load_and_few_loads_run_at_once(servers, monkeypatch):
    with Bench(servers) as bench:
        fill(bench, USERS[:4])
        gate, loading, real = threading.Event(), [], LoadedSpace._apply_changes
        monkeypatch.setattr(LoadedSpace, "_apply_changes", lambda *a: (loading.append(1), gate.wait(), real(*a)))
        with ThreadPoolExecutor(12) as pool:
            answers = [pool.submit(by_meaning, bench, user) for user in USERS[:4] * 3]
            eventually(lambda: len(loading) >= 2)
            gate.wait(1)
            at_once = len(loading)
            gate.set()
        assert [answer.result() for answer in answers] == [found_for(user) for user in USERS[:4] * 3]
        assert (at_once, bench.shards[0].gauge("loads")) == (2, 4)


def test_a_shard_drops_the_vectors_of_a_sentence_that_was_forgotten(servers):
    with Bench(servers) as bench:
        bench.memory.add("The forecast says rain all week. My automobile needs new tyres.", user_id="ana")
        bench.drain()
        assert by_meaning(bench)[0]
        [fact] = [fact for fact in bench.memory.memories(user_id="ana", layer="fact") if "automobile" in fact.text]
        bench.memory.delete(fact.id, user_id="ana")
        assert by_meaning(bench) == ([], [])


@pytest.mark.parametrize("route", ["open", "lend", "nearest", "compare", "refresh"])
def test_a_shard_answers_only_to_the_token(cluster, route):
    url = f"{cluster.processes['shard-1'].url}/{route}"
    for key in (None, TOKEN, cluster.create_key("red")):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        assert httpx2.post(url, json={"space_id": 1, "revision": 1}, headers=headers).status_code == 401
