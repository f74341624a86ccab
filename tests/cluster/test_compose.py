import os
import re
import shlex
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import pytest
import yaml

from scripts.local_cluster.process import HOST, Process, free_port
from scripts.local_cluster.programs import find
from stratamem import __version__
from tests.support.deployments import (
    ROOT,
    compose_config,
    compose_processes,
    compose_secrets,
    compose_services,
    container,
    pods,
    stratamem_pods,
)
from tests.support.helpers import PATIENCE_SECONDS, eventually


def test_every_secret_must_be_given():
    for name in compose_secrets():
        config = compose_config({**compose_secrets(), name: ""})
        assert config.returncode != 0
        assert name in config.stderr


def test_only_the_gateway_and_the_monitors_are_published_and_only_on_loopback():
    published = {(name, port["host_ip"]) for name, one in compose_services().items() for port in one.get("ports", [])}
    assert published == {(name, "127.0.0.1") for name in ("gateway", "prometheus", "grafana")}


def test_every_service_that_stays_has_a_health_check():
    assert [name for name, one in compose_services().items() if "healthcheck" not in one] == ["migrate"]


def test_the_urls_lead_to_the_services_with_their_passwords():
    given = {name: one.get("environment") for name, one in compose_services().items()}
    names = ("DATABASE_URL", "REDIS_URL", "SEARCH_URL", "SHARD_URLS")
    urls = {url.hostname: url for url in (urlsplit(given["recall"][f"STRATAMEM_CLUSTER__{name}"]) for name in names)}
    assert urls.keys() <= given.keys()
    assert urls["postgres"].password == given["postgres"]["POSTGRES_PASSWORD"]
    assert urls["redis"].password == given["redis"]["REDISCLI_AUTH"]
    assert given["recall"]["STRATAMEM_CLUSTER__SEARCH_PASSWORD"] == given["search"]["ELASTIC_PASSWORD"]


def test_mounted_files_exist():
    volumes = [volume for one in compose_services().values() for volume in one.get("volumes", [])]
    assert {Path(volume["source"]).exists() for volume in volumes if volume["type"] == "bind"} == {True}


def test_the_image_is_built_from_files_that_reach_the_builder():
    copies = re.findall(r"^COPY (?!--from)(.*)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    copied = {name for line in copies for name in shlex.split(line)[:-1]}
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE))
    assert {(ROOT / name).exists() for name in copied} == {True}


def test_compose_and_the_trial_run_the_same_images_at_this_version():
    composed = {name: one["image"] for name, one in compose_services().items()}
    assert {name: container(pod)["image"] for name, pod in pods("trial").items()}.items() <= composed.items()
    assert {composed[name] for name in stratamem_pods("trial")} == {f"stratamem:{__version__}"}


def test_prometheus_scrapes_every_process_as_its_component():
    [job] = yaml.safe_load((ROOT / "deploy" / "prometheus.yml").read_text())["scrape_configs"]
    [discovery], [relabel] = job["dns_sd_configs"], job["relabel_configs"]
    scraped = {name: (re.fullmatch(relabel["regex"], name)[1], str(discovery["port"])) for name in discovery["names"]}
    commands = {name: one["command"] for name, one in compose_processes().items() if name != "migrate"}
    assert scraped == {name: (words[1], words[words.index("--port") + 1]) for name, words in commands.items()}


@contextmanager
def upstream(name, go_on):
    """Answers with its name and the body's size, and then holds the rest of a stream until `go_on`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            size = len(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"{name} {size}\n".encode())
            if self.path.endswith("/stream"):
                go_on.wait(2 * PATIENCE_SECONDS)
                self.wfile.write(b"done\n")

        do_GET = do_POST  # noqa: N815 - named by http.server

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_port
        finally:
            go_on.set()
            server.shutdown()


@pytest.fixture(scope="module")
def go_on():
    return threading.Event()


@pytest.fixture(scope="module")
def gateway(tmp_path_factory, go_on):
    """A real nginx on deploy/nginx.conf, with loopback addresses in place of Docker's DNS."""
    folder, port = tmp_path_factory.mktemp("gateway"), free_port()
    with ExitStack() as stack:
        config = (ROOT / "deploy" / "nginx.conf").read_text().replace("/tmp/", f"{folder}/")
        config = re.sub(r"resolver .*", "", config).replace("listen 8080", f"listen {HOST}:{port}")
        for name in ("ingest", "recall"):
            address = f"{HOST}:{stack.enter_context(upstream(name, go_on))}"
            config = config.replace(f"server {name}:8000 resolve", f"server {address}")
        assert "resolve" not in config
        # Under root, nginx would hand its workers to a group that not every system has.
        (folder / "nginx.conf").write_text(f"user root;\n{config}" if os.geteuid() == 0 else config)
        command = [find("nginx", "nginx"), "-e", "stderr", "-c", folder / "nginx.conf", "-g", "daemon off;"]
        yield stack.enter_context(Process("nginx", folder / "nginx.log", port, command))


@pytest.mark.parametrize(
    ("path", "service"),
    [
        ("/v1/recall", "recall"),
        ("/v1/recall/any/used", "recall"),
        ("/readyz", "recall"),
        ("/v1/turns", "ingest"),
        ("/openapi.json", "ingest"),
        ("/console", "ingest"),
        ("/console/pages/facts.js", "ingest"),
    ],
)
def test_the_gateway_routes_each_path_to_its_service(gateway, path, service):
    assert httpx2.get(gateway.url + path).text == f"{service} 0\n"


def test_the_gateway_keeps_metrics_inside(gateway):
    assert httpx2.get(f"{gateway.url}/metrics").json()["error"]["code"] == "not_found"


def test_the_gateway_lets_a_large_body_through(gateway):
    assert httpx2.post(f"{gateway.url}/v1/turns", content=bytes(32_000_000), timeout=60).text == "ingest 32000000\n"


def test_the_gateway_passes_an_event_on_before_the_stream_ends(gateway, go_on):
    with httpx2.stream("POST", f"{gateway.url}/v1/recall/stream", timeout=PATIENCE_SECONDS) as answer:
        lines = answer.iter_lines()
        assert next(lines) == "recall 0"
        go_on.set()
        assert list(lines) == ["done"]


def test_the_gateway_logs_no_ids(gateway):
    httpx2.delete(f"{gateway.url}/v1/memories/quince?user_id=quince")
    eventually(lambda: "DELETE" in gateway.log.read_text())
    assert "quince" not in gateway.log.read_text()
