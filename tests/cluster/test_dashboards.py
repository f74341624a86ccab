import json
import math
import re
import threading
import time

import httpx2
import psycopg
import pytest
import yaml

from benchmarks.scripted_llm import ScriptedLlm
from grafana.source import build
from scripts.local_cluster.cluster import Cluster
from scripts.local_cluster.process import HOST, Process, answers, free_port
from scripts.local_cluster.programs import find
from stratamem import Memory
from stratamem._telemetry.metrics import STAGES
from tests.support.deployments import ROOT, compose_services
from tests.support.helpers import PATIENCE_SECONDS, ended, eventually, said, texts
from tests.support.llm_scripts import extracts, held

GRAFANA = ROOT / "grafana"
DASHBOARDS = {file.name: json.loads(file.read_text()) for file in (GRAFANA / "dashboards").iterdir()}
QUERIES = {
    f"{name}: {panel['title']}: {target['refId']}": target
    for name, dashboard in DASHBOARDS.items()
    for panel in dashboard["panels"]
    for target in panel.get("targets", [])
}
VARIABLES = {"$job": "stratamem", "$__rate_interval": "10m", "$__range": "10m"}


class Prometheus(Process):
    def __init__(self, folder, targets):
        job = {"job_name": "stratamem", "scrape_interval": "1s", "file_sd_configs": [{"files": [str(targets)]}]}
        (folder / "prometheus.yml").write_text(yaml.safe_dump({"scrape_configs": [job]}))
        port = free_port()
        command = [
            str(find("prometheus", "prometheus")),
            f"--config.file={folder / 'prometheus.yml'}",
            f"--storage.tsdb.path={folder / 'data'}",
            f"--web.listen-address={HOST}:{port}",
        ]
        super().__init__("prometheus", folder / "prometheus.log", port, command)
        self.client = httpx2.Client(base_url=f"{self.url}/api/v1", timeout=60)

    def ready(self):
        return answers(f"{self.url}/-/ready")

    def query(self, expression):
        for name, value in VARIABLES.items():
            expression = expression.replace(name, value)
        answer = self.client.post("/query", data={"query": expression}).json()
        assert answer["status"] == "success", (expression, answer)
        return answer["data"]["result"]

    def has_data(self, expression):
        values = [float(series["value"][1]) for series in self.query(expression)]
        return bool(values) and all(map(math.isfinite, values))

    def values_of(self, label, expression):
        return {series["metric"].get(label) for series in self.query(expression)}


def use(memory, user_id):
    messages = [said("I am allergic to sesame."), said("My sister Mara lives in Lisbon.")]
    memory.add(messages, user_id=user_id, wait=True)
    found = memory.recall("What am I allergic to, and where does Mara live?", user_id=user_id)
    memory.used(found.recall_id, [found.hits[0].id], user_id=user_id)
    memory.forget(user_id=user_id, everything=True)
    memory.recall("Is anything left?", user_id=user_id)


@pytest.fixture(scope="module")
def llm():
    with ScriptedLlm() as server:
        server.scripts = {"extract": extracts({"Mara": "User owns a vineyard."})}
        yield server


@pytest.fixture(scope="module")
def cluster(servers, llm, tmp_path_factory):
    """One of its own, since it has an LLM."""
    environment = {f"STRATAMEM_LLM__{name.upper()}": value for name, value in llm.settings(retries="0").items()}
    environment |= {"STRATAMEM_PIPELINE__IDLE_SECONDS": "0.3", "STRATAMEM_LLM__TIMEOUT_SECONDS": "300"}
    with Cluster(tmp_path_factory.mktemp("cluster"), environment, search=servers.search) as running:
        yield running


@pytest.fixture(scope="module")
def prometheus(cluster, tmp_path_factory):
    """Has scraped the cluster under traffic, until every panel has data or patience has run out."""
    server = Prometheus(tmp_path_factory.mktemp("prometheus"), cluster.targets)
    with server, server.client, Memory.connect(cluster.url, cluster.create_key("dashboards")) as memory:
        deadline, rounds, full_rounds = time.monotonic() + PATIENCE_SECONDS, 0, 0
        # A few rounds more, since a rate needs two scrapes of the series that appear last.
        while full_rounds < 3 and time.monotonic() < deadline:
            use(memory, f"user-{(rounds := rounds + 1)}")
            time.sleep(1)
            full_rounds += all(server.has_data(target["expr"]) for target in QUERIES.values())
        yield server


def test_the_dashboards_are_current():
    written = {name: (build.FOLDER / name).read_text() for name in DASHBOARDS}
    assert written == build.files(), "run python -m grafana.source.build"


def test_compose_gives_grafana_the_dashboards_where_it_looks_for_them():
    grafana = compose_services()["grafana"]
    mounts = {volume["target"]: volume["source"] for volume in grafana["volumes"]}
    [provider] = yaml.safe_load((GRAFANA / "provisioning" / "dashboards" / "stratamem.yml").read_text())["providers"]
    assert mounts[provider["options"]["path"]] == str(build.FOLDER)
    folder, _, home = grafana["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"].rpartition("/")
    assert folder == provider["options"]["path"]
    assert home in DASHBOARDS


def test_every_query_returns_data(prometheus):
    assert [name for name, target in QUERIES.items() if not prometheus.has_data(target["expr"])] == []


def test_a_misspelt_metric_or_an_undefined_value_is_not_data(prometheus):
    assert not prometheus.has_data("sum(stratamem_turn_total)")
    assert not prometheus.has_data("0 * sum(stratamem_turns_total) / 0")


def test_every_legend_names_labels_that_its_series_have(prometheus):
    for name, target in QUERIES.items():
        for label in re.findall(r"{{(\w+)}}", target["legendFormat"]):
            assert None not in prometheus.values_of(label, target["expr"]), name


def test_the_job_variable_finds_the_job(prometheus):
    for dashboard in DASHBOARDS.values():
        [job] = [variable for variable in dashboard["templating"]["list"] if variable["name"] == "job"]
        metric, label = re.fullmatch(r"label_values\((\w+), (\w+)\)", job["query"]).groups()
        assert prometheus.values_of(label, metric) == {VARIABLES["$job"]}


def test_latency_is_shown_for_every_stage_and_arm(prometheus):
    # A purge comes only minutes after its forget.
    assert prometheus.values_of("stage", QUERIES["latency.json: p95 by stage: A"]["expr"]) >= {*STAGES} - {"purge"}
    arms = prometheus.values_of("arm", QUERIES["latency.json: p95 by arm: A"]["expr"])
    assert arms >= {"embed", "lexical", "graph", "vector", "pool"}


@pytest.mark.parametrize(
    "name",
    [
        "recall-quality.json: Probe recall: A",
        "recall-quality.json: Empty: A",
        "recall-quality.json: Hits used: A",
        "pipeline.json: Turns: A",
        "pipeline.json: Tokens: A",
        "pipeline.json: Refused output: A",
    ],
)
def test_the_traffic_moves_the_panels_off_zero(prometheus, name):
    assert prometheus.query(f"({QUERIES[name]['expr']}) > 0")


def test_every_series_that_an_alert_names_exists(prometheus):
    # No request has failed, so that one matcher is left out.
    rules = (GRAFANA / "alerts.yml").read_text().replace(', status=~"5.."', "")
    selectors = set(re.findall(r"\b(?:up\b(?=\{)|stratamem_\w+)(?:\{.*?\})?", rules))
    assert len(selectors) > 15
    assert [selector for selector in selectors if not prometheus.query(selector)] == []


def test_turns_are_indexed_while_the_llm_keeps_every_quick_worker_waiting(cluster, llm, monkeypatch):
    gate, users = threading.Event(), ["ana", "ben"]
    monkeypatch.setitem(llm.scripts, "extract", held(gate, extracts({"bees": "User is a beekeeper."})))
    with Memory.connect(cluster.url, cluster.create_key("slow")) as memory:
        try:
            added = [memory.add("I keep bees.", user_id=user_id) for user_id in users]
            eventually(lambda: sum("bees" in str(request.data) for request in llm.requests) == len(users))
            memory.add("My violin needs new strings.", user_id="cy")
            with psycopg.connect(cluster.postgres.url, autocommit=True) as sql:
                waiting = "SELECT 1 FROM lanes WHERE lane IN ('index', 'search') AND due_at IS NOT NULL"
                eventually(lambda: not sql.execute(waiting).fetchall())
            assert memory.recall("a violin's strings", user_id="cy", strategy="embedding").hits
        finally:
            gate.set()
        assert ended(memory, added[0].job_id).status == "done"
        assert texts(memory, "fact") == ["User is a beekeeper."]
