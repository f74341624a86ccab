"""Runs each deployment's own commands with its own settings. Only what leads to other hosts is swapped."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest

from scripts.local_cluster.process import HOST, START_SECONDS, Process, answers, free_port
from stratamem import Memory
from stratamem._embedding.model_files import find_model
from stratamem._schemas.settings import EmbeddingSettings
from tests.support.deployments import ROOT, compose_processes, container, pods, stratamem_pods, variables
from tests.support.helpers import code_chat, eventually, said, texts

PROGRAM = str(Path(sys.executable).with_name("stratamem"))
PORT = "8000"


@dataclass
class Deployed:
    arguments: list[str]
    settings: dict[str, str]
    probe_paths: set[str]


def compose():
    def paths(service):
        return set(re.findall(rf"{HOST}:{PORT}(/\w+)", " ".join(service.get("healthcheck", {}).get("test", []))))

    return {name: Deployed(one["command"], one["environment"], paths(one)) for name, one in compose_processes().items()}


def kubernetes(folder):
    def paths(pod):
        probes = [probe["httpGet"] for key, probe in container(pod).items() if key.endswith("Probe")]
        ports = {port["name"]: str(port["containerPort"]) for port in container(pod).get("ports", [])}
        assert all(ports[probe["port"]] == PORT for probe in probes)
        return {probe["path"] for probe in probes}

    return {
        name: Deployed(container(pod)["args"], variables(folder, pod), paths(pod))
        for name, pod in stratamem_pods(folder).items()
    }


class Rehearsal:
    """A deployment on the test servers, with a database, a Redis database and a search alias of its own."""

    def __init__(self, name, redis_database, deployed, servers, folder):
        self._deployed, self._folder = deployed, folder
        self.ports = {process: free_port() for process in deployed}
        model = find_model(EmbeddingSettings().model).tokenizer.parent
        self._swaps = {
            "STRATAMEM_CLUSTER__DATABASE_URL": servers.postgres.create_database(name),
            "STRATAMEM_CLUSTER__REDIS_URL": urlsplit(servers.redis.url)._replace(path=str(redis_database)).geturl(),
            "STRATAMEM_CLUSTER__SEARCH_URL": servers.search.url,
            "STRATAMEM_CLUSTER__SHARD_URLS": f"dns+http://{HOST}:{self.ports['shard']}",
        }
        self._added = {
            "STRATAMEM_CLUSTER__SEARCH_CLIENT": "opensearch",
            "STRATAMEM_CLUSTER__SEARCH_ALIAS": name,
            image_setting_for_the_model(): str(model),
            "PATH": os.defpath,
        }

    def environment(self, name):
        given = {key: self._swaps.get(key, value) for key, value in self._deployed[name].settings.items()}
        assert {urlsplit(value).hostname for value in given.values() if "://" in value} == {HOST}
        temporary = self._folder / name
        temporary.mkdir(exist_ok=True)
        return {**given, **self._added, "HOME": str(temporary), "TMPDIR": str(temporary)}

    def run(self, name, *arguments):
        """Run a command where `name` runs."""
        options = {"env": self.environment(name), "timeout": START_SECONDS}
        ran = subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, **options)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout.strip()

    def process(self, name):
        given = self._deployed[name].arguments
        assert f"--host 0.0.0.0 --port {PORT}" in " ".join(given).replace("=", " ")
        arguments = [word.replace("0.0.0.0", HOST).replace(PORT, str(self.ports[name])) for word in given]
        log = self._folder / f"{name}.log"
        return Process(name, log, self.ports[name], [PROGRAM, *arguments], self.environment(name))


def image_setting_for_the_model():
    [name] = re.findall(r"(STRATAMEM_\w+)=", (ROOT / "Dockerfile").read_text())
    return name


def has_worked(worker):
    return re.search(r"^stratamem_stage_seconds_count\S+ [1-9]", httpx2.get(f"{worker.url}/metrics").text, re.MULTILINE)


def test_the_trial_differs_from_the_base_only_in_search_replicas():
    """So the rehearsal of the trial, whose single search node holds no replica, covers the base too."""
    trial = kubernetes("trial")
    for process in trial.values():
        del process.settings["STRATAMEM_CLUSTER__SEARCH_REPLICAS"]
    assert trial == kubernetes("base")
    assert not any("command" in container(pod) for pod in pods("base").values())


@pytest.mark.parametrize(
    ("name", "redis_database", "read"),
    [("compose", 14, compose), ("kubernetes", 15, lambda: kubernetes("trial"))],
    ids=["compose", "kubernetes"],
)
@pytest.mark.long
def test_the_deployed_processes_work_together_and_stop_gracefully(name, redis_database, read, servers, tmp_path):
    deployed = read()
    rehearsal = Rehearsal(f"deployed_{name}", redis_database, deployed, servers, tmp_path)
    processes = {one: rehearsal.process(one) for one in deployed if one != "migrate"}
    with ExitStack() as stack:
        # All at once, as Kubernetes starts them: the processes must wait for the migration.
        for process in processes.values():
            stack.callback(process.kill)
            process.launch()
        rehearsal.run("migrate", *deployed["migrate"].arguments)
        for one, process in processes.items():
            process.wait_until_ready()
            assert deployed[one].probe_paths
            assert [path for path in {*deployed[one].probe_paths, "/metrics"} if not answers(process.url + path)] == []

        key = rehearsal.run("ingest", "keys", "create", "--tenant", "acme")
        ingest, recall = (stack.enter_context(Memory.connect(processes[one].url, key)) for one in ("ingest", "recall"))
        ingest.add([said("I am allergic to sesame.")], user_id="ana", wait=True)
        assert "sesame" in texts(ingest, "fact")[0]
        found = eventually(lambda: not (got := recall.recall("my allergy", user_id="ana")).degraded and got)
        assert "sesame" in found.context
        assert ingest.add(code_chat(300), user_id="bo", wait=True).status == "done"
        assert [one for one, process in processes.items() if one.startswith("worker") and not has_worked(process)] == []

        with ThreadPoolExecutor(len(processes)) as pool:
            statuses = dict(zip(processes, pool.map(Process.stop, processes.values()), strict=True))
        assert statuses == dict.fromkeys(processes, 0)
