import json
import threading
import time
from contextlib import closing

import httpx2
import redis
from prometheus_client.parser import text_string_to_metric_families

from stratamem import Memory
from stratamem._schemas.admin import TenantsRequest
from stratamem._store.spaces import Due
from stratamem._store.tenants import PROBE
from stratamem_workers.probe import Probe
from stratamem_workers.queues import Dispatcher, queue_name
from tests.support.bench_cluster import Bench
from tests.support.helpers import eventually, files_holding

NO_MODEL = {"enabled": False}


def test_logs_are_json_with_the_request_id_and_no_user_text(cluster):
    headers = {"Authorization": f"Bearer {cluster.create_key('logs')}", "X-Request-ID": "trace-me-1"}
    with httpx2.Client(base_url=cluster.url, headers=headers, timeout=120) as http:
        body = {"user_id": "zanzibar", "session_id": "zanzibar", "messages": ["I live in zanzibar."], "wait": True}
        assert http.post("/v1/turns", json=body).headers["X-Request-ID"] == "trace-me-1"
        http.post("/v1/recall", json={"user_id": "zanzibar", "query": "zanzibar"})
        http.post("/v1/recall", json={"user_id": "zanzibar", "query": "zanzibar", "budget": "zanzibar"})
        http.get("/v1/memories/zanzibar", params={"user_id": "zanzibar"})

    def routes():
        names = ("ingest", "recall", "worker-quick", "worker-bulk", "shard-1", "shard-2", "schedule")
        lines = [json.loads(line) for name in names for line in cluster.processes[name].log.read_text().splitlines()]
        return sorted(line["route"] for line in lines if line["request_id"] == "trace-me-1" and "route" in line)

    eventually(lambda: routes() == ["/v1/memories/{memory_id}", "/v1/recall", "/v1/recall", "/v1/turns"])
    assert files_holding(cluster.logs, "zanzibar") == []


def test_no_metric_has_a_label_that_names_a_tenant_or_a_user(cluster):
    with Memory.connect(cluster.url, cluster.create_key("labelled")) as memory:
        memory.add("I keep bees.", user_id="labelled", wait=True)
        memory.recall("bees", user_id="labelled")
    labels = set()
    for target in json.loads(cluster.targets.read_text()):
        text = httpx2.get(f"http://{target['targets'][0]}/metrics").text
        labels |= {name for family in text_string_to_metric_families(text) for s in family.samples for name in s.labels}
        assert "labelled" not in text
    assert labels == {"le", "method", "route", "status", "stage", "arm", "part", "layer"}


def test_one_address_describes_the_whole_api(cluster):
    assert {"/v1/turns", "/v1/recall"} <= set(httpx2.get(f"{cluster.url}/openapi.json").json()["paths"])


def test_a_tenant_with_many_spaces_holds_two_places_in_a_queue_and_tasks_carry_no_text(servers):
    url = servers.redis.url.removesuffix("/0") + "/7"
    with (
        Bench(servers, embedding=NO_MODEL, redis_url=url) as bench,
        closing(Dispatcher(bench.engine)) as dispatcher,
        redis.Redis.from_url(url) as broker,
    ):
        for number in range(30):
            bench.tenant("large").add("quillfern", user_id=f"user{number}")
        bench.tenant("large").add(["quillfern"] * 100, user_id="import")
        bench.tenant("small").add("quillfern", user_id="ana")
        dispatcher.sweep()
        queued = {bulk: broker.lrange(queue_name("index", bulk), 0, -1)[::-1] for bulk in (False, True)}
        assert [[b"large" in task for task in queued[bulk]] for bulk in (False, True)] == [[True, True, False], [True]]
        assert not any(b"quillfern" in task or b"user1" in task for task in queued[False])

        broker.flushdb()
        dispatcher.sweep()
        assert broker.llen(queue_name("index", False)) == 3
        dispatcher.started(Due("large", 1, "index", False))
        assert broker.llen(queue_name("index", False)) == 4


def test_the_probe_reports_the_share_it_finds_and_leaves_nothing_behind(servers):
    with Bench(servers) as bench:
        stop = threading.Event()
        probe = Probe(bench.engine, stop)

        def work():
            while not stop.is_set():
                bench.step(*(set(bench.stage_context.stages) - {"purge"})) or time.sleep(0.05)

        worker = threading.Thread(target=work)
        worker.start()
        try:
            shares = []
            for _ in range(2):
                probe.run()
                shares.append(bench.engine.metrics.registry.get_sample_value("stratamem_probe_recall"))
                bench.shards[0].stop()
        finally:
            stop.set()
            worker.join()
        assert shares[0] == 1
        assert 0 < shares[1] < 0.8
        assert bench.stored_keys() == []
        assert PROBE not in bench.engine.admin().tenants(TenantsRequest()).items
