import json
import os
import shutil
import subprocess

import yaml

from benchmarks.scripted_llm import ScriptedLlm
from scripts.local_cluster.programs import find
from stratamem._schemas.settings import load_settings
from tests.support.bench_cluster import Bench
from tests.support.deployments import ROOT, compose_secrets, container
from tests.support.helpers import fact_about, listed, texts
from tests.support.llm_scripts import extracts, fact, judges

DISTILLERS = {"worker-distil", "worker-bulk-distil"}
KEY = "STRATAMEM_LLM__API_KEY"


def test_every_task_and_a_forget_work_on_postgresql(servers):
    written = {
        "Mara": "User's sister is Mara.",
        "cello": fact("User's sister Mara loves the cello.", section="preferences"),
        "Otters": fact("User rows with the Otters.", section="identity"),
        "Herons": [fact("User rows with the Herons.", section="identity"), "User owns a vineyard."],
    }
    with ScriptedLlm() as llm:
        llm.scripts = {
            "extract": extracts(written, "Mara is a sister."),
            "reconcile": judges("DELETE", "Herons", "Otters"),
        }
        bench = Bench(servers)
        bench.settings = load_settings({**bench.groups, "llm": llm.settings()})
        with bench:
            memory = bench.tenant("red")
            memory.update_tenant(extraction_instructions="Only 100% true things.")
            for talk in (
                ["My sister is Mara.", "She loves the cello.", "I row with the Otters."],
                "I row with the Herons.",
            ):
                added = memory.add(talk, user_id="ana")
                bench.drain()
            assert "dropped 1" in memory.job(added.job_id, user_id="ana").warnings[0]
            assert fact_about(memory, "Otters").status == "superseded"
            assert {request.task for request in llm.requests} == {"extract", "reconcile", "scenes", "persona"}
            last = llm.asked("extract")[-1]
            assert (last.data["summary"], last.instructions[-12:]) == ("Mara is a sister.", "true things.")
            assert memory.tenant().llm_usage.requests == len(llm.requests)
            assert bench.memory.tenant().llm_usage.requests == 0

            memory.delete(listed(memory, "turn")[0].id, user_id="ana")
            assert "Mara" not in str([texts(memory, status="all"), bench.sql("SELECT * FROM sessions")])


def test_compose_gives_the_llms_key_only_to_the_workers_that_distil(tmp_path):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    (tmp_path / "llm.env").write_text(f"{KEY}=secret\n")
    command = [find("docker-compose", "docker-compose"), "--env-file", os.devnull, "config", "--format", "json"]
    services = json.loads(subprocess.check_output(command, cwd=tmp_path, env=compose_secrets()))["services"]
    assert {name for name, one in services.items() if KEY in one.get("environment", {})} == DISTILLERS


def test_the_component_gives_the_key_and_a_way_out_only_to_the_workers_that_distil(tmp_path):
    shutil.copytree(ROOT / "k8s", tmp_path / "k8s")
    (tmp_path / "kustomization.yaml").write_text(yaml.safe_dump({"resources": ["k8s/base"], "components": ["k8s/llm"]}))
    built = list(yaml.safe_load_all(subprocess.check_output([find("kustomize", "kustomize"), "build", tmp_path])))
    pods = {one["metadata"]["name"]: one["spec"]["template"] for one in built if one["kind"] == "Deployment"}
    assert {name for name, pod in pods.items() if KEY in str(container(pod)["env"])} == DISTILLERS
    [policy] = [one for one in built if one["metadata"]["name"] == "to-llm"]
    [chosen] = policy["spec"]["podSelector"]["matchExpressions"]
    let_out = {name for name, pod in pods.items() if pod["metadata"]["labels"].get(chosen["key"]) in chosen["values"]}
    assert (let_out, policy["metadata"]["namespace"]) == (DISTILLERS, "stratamem")
