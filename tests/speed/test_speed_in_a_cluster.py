import json

import pytest

from benchmarks.datasets import read_locomo
from benchmarks.speed.cluster.loading import TENANT, Sizes, load
from benchmarks.speed.cluster.parts import Run
from benchmarks.speed.report import Report
from benchmarks.speed.timing import Queries
from benchmarks.speed.workload import workload
from scripts.local_cluster.cluster import Cluster
from stratamem import Memory


@pytest.mark.long
def test_every_space_is_loaded_and_the_embedded_copy_gives_the_same_hits(servers, locomo, tmp_path):
    conversations, out = read_locomo(locomo), tmp_path / "out.json"
    questions = workload(conversations, 0).queries
    sizes, report = Sizes(turns=20, spaces=4, small_turns=2, ingested=2), Report(out)
    settings = {"STRATAMEM_PIPELINE__IDLE_SECONDS": "0.1", "STRATAMEM_REPORT__PROBE_SECONDS": "0"}
    with Cluster(tmp_path / "cluster", settings, search=servers.search) as cluster:
        key = cluster.create_key(TENANT)
        with Memory.connect(cluster.url, key) as memory:
            load(report, cluster, memory, conversations, sizes)
            assert memory.recall("kayak", user_id="copy-0", strategy="keyword").hits
            run = Run(report, cluster, key, memory, sizes, Queries(questions, 0), count=2, clients=2)
            run.fill_shards(questions)
            for part in (run.warm, run.stream, run.load, run.trips):
                part()

    values = {figure["name"]: figure["value"] for figure in json.loads(out.read_text())["figures"]}
    assert values["spaces loaded"] == 6
    assert values["share of hits that both gave"] > 0.8
    assert all(values[f"{server}, most"] for server in ("PostgreSQL", "search server", "shards"))
