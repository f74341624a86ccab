"""`scripts/cluster`, and the parts of it that other tests rely on."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import httpx2
import psycopg
import pytest
import redis

from scripts.local_cluster import programs
from scripts.local_cluster.process import Process, StartError, free_port, is_free
from scripts.local_cluster.proxy import Proxy
from scripts.local_cluster.servers import Postgres, Redis
from scripts.local_cluster.state import Started, State
from stratamem import Memory
from tests.support.helpers import eventually, said, texts

ROOT = Path(__file__).parents[2]


def test_a_missing_program_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(programs.MissingProgramError, match=r"no-such-program is not installed.*`its-package`"):
        programs.find("no-such-program", "its-package")


@pytest.mark.parametrize(("ci", "status", "summary"), [("", 0, "2 skipped"), ("true", 1, "1 failed, 1 error")])
def test_a_missing_program_is_a_skip_and_any_skip_fails_in_ci(tmp_path, ci, status, summary):
    (tmp_path / "test_it.py").write_text(
        "import pytest\n"
        "from scripts.local_cluster.programs import find\n"
        "def test_program(): find('no-such-program', 'its-package')\n"
        "@pytest.mark.skip\n"
        "def test_marked(): pass\n"
    )
    command = [sys.executable, "-m", "pytest", "-ra", "-p", "tests.conftest"]
    environment = {**os.environ, "CI": ci, "PATH": str(tmp_path), "PYTHONPATH": str(ROOT)}
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == status
    assert summary in ran.stdout
    assert "no-such-program is not installed" in ran.stdout


def test_postgres_wants_its_password_and_keeps_its_data_through_a_crash(tmp_path):
    server = Postgres(tmp_path)
    try:
        server.start()
        with pytest.raises(psycopg.OperationalError, match="password"):
            psycopg.connect(server.url, password="wrong")
        with psycopg.connect(server.url) as connection:
            connection.execute("CREATE TABLE kept AS SELECT 7 AS number")
        server.kill()
        server.start()
        with psycopg.connect(server.url) as connection:
            assert connection.execute("SELECT number FROM kept").fetchall() == [(7,)]
    finally:
        server.remove()
    assert not server.data.exists()


def test_redis_wants_its_password_and_keeps_its_data_through_a_restart(tmp_path):
    server = Redis(tmp_path)
    try:
        server.start()
        with redis.Redis("127.0.0.1", server.port, retry=None) as stranger, pytest.raises(redis.AuthenticationError):
            stranger.ping()
        with redis.Redis.from_url(server.url) as client:
            client.set("kept", "7")
        server.stop()
        server.start()
        with redis.Redis.from_url(server.url) as client:
            assert client.get("kept") == b"7"
    finally:
        server.remove()


def python_process(folder, code):
    return Process("stub", folder / "stub.log", free_port(), [sys.executable, "-c", code])


def test_a_failed_start_shows_the_end_of_the_log(tmp_path):
    with pytest.raises(StartError, match=r"(?s)stub ended while it was starting.*out of cheese"):
        python_process(tmp_path, "raise SystemExit('out of cheese')").start()


def test_a_process_that_dies_is_revived_without_its_children_and_one_held_down_is_not(tmp_path):
    process = python_process(
        tmp_path, "import os, time\nif child := os.fork(): os.write(1, b'%d' % child)\ntime.sleep(300)"
    )
    try:
        process.launch()
        child = Started.of(int(eventually(process.log.read_text)))
        os.kill(process.pid, signal.SIGKILL)
        eventually(lambda: process.revive(pause=0))
        eventually(lambda: not child.lives())
        process.kill()
        assert not process.revive(pause=0)
        process.kill(down_for=0.1)
        eventually(process.revive)
    finally:
        process.kill()


def test_a_process_that_took_over_an_id_is_left_alone(tmp_path):
    process = python_process(tmp_path, "import time; time.sleep(300)")
    try:
        process.launch()
        Started(pid=process.pid, birth="an earlier moment").end()
        assert process.pid
    finally:
        process.kill()


@contextmanager
def backend(name, go_on):
    """Sends its name and the body's size, and holds the rest of a stream back until `go_on`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            size = len(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(f"{name} {size}\n".encode())
            if self.path.endswith("stream"):
                go_on.wait(90)

        do_GET = do_POST  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}")
        finally:
            go_on.set()
            server.shutdown()


def test_the_proxy_routes_streams_and_logs_no_user(tmp_path):
    go_on = threading.Event()
    with backend("ingest", go_on) as ingest, ExitStack() as recalling, ExitStack() as stack:
        proxy = Proxy(tmp_path, tmp_path / "proxy.log", ingest, recalling.enter_context(backend("recall", go_on)))
        stack.callback(proxy.remove)
        proxy.start()
        assert httpx2.post(f"{proxy.url}/v1/turns", content=bytes(32_000_000)).text == "ingest 32000000\n"
        with httpx2.stream("POST", f"{proxy.url}/v1/recall/stream", timeout=60) as stream:
            assert next(stream.iter_lines()) == "recall 0"
        recalling.close()
        assert httpx2.get(f"{proxy.url}/v1/recall?user_id=quillfern").status_code == 502
    assert "quillfern" not in proxy.log.read_text()


@pytest.fixture
def launcher(servers, tmp_path):
    """Runs `scripts/cluster` on a folder of its own. `servers` only shows that the programs are there."""
    programs.find("nginx", "nginx")

    def run(*arguments, status=0, **environment):
        command = [sys.executable, ROOT / "scripts" / "cluster", *arguments, "--dir", tmp_path]
        ran = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True)
        assert ran.returncode == status, ran.stderr
        return ran

    yield run
    run("down")
    for data in tmp_path.glob("*/data"):
        shutil.rmtree(data.resolve())


def all_ports_are_free(folder):
    return all(is_free(int(file.read_text())) for file in (*folder.glob("*/port"), *folder.glob("ports/*")))


@pytest.mark.timeout(900)
@pytest.mark.long
def test_a_cluster_comes_up_heals_and_goes_down_with_its_data_kept(launcher, tmp_path):
    printed = launcher("up", STRATAMEM_RECALL__BUDGET="777").stdout
    variables = dict(line.split("=") for line in printed.splitlines())
    assert list(variables) == ["STRATAMEM_URL", "STRATAMEM_API_KEY"]
    assert launcher("up").stdout == printed
    assert "worker-bulk" in launcher("status").stdout
    assert "export STRATAMEM_RECALL__BUDGET=777\n" in (tmp_path / "env").read_text()
    targets = json.loads((tmp_path / "targets.json").read_text())
    assert {one["labels"]["component"] for one in targets} == {"ingest", "recall", "shard", "worker", "schedule"}
    assert all(httpx2.get(f"http://{one['targets'][0]}/metrics").is_success for one in targets)

    ingest = State.read(tmp_path).members["ingest"].started
    os.kill(ingest.pid, signal.SIGKILL)
    eventually(lambda: not ingest.lives() and httpx2.get(f"{variables['STRATAMEM_URL']}/readyz").is_success)
    with Memory.connect(*variables.values()) as memory:
        memory.add(said("I am allergic to sesame."), user_id="ana", wait=True)
    launcher("down")
    launcher("status", status=1)
    assert all_ports_are_free(tmp_path)

    assert launcher("up").stdout == printed
    with Memory.connect(*variables.values()) as memory:
        assert texts(memory, "fact") == ["User is allergic to sesame."]
    os.kill(State.read(tmp_path).supervisor.pid, signal.SIGKILL)
    launcher("down")
    eventually(lambda: all_ports_are_free(tmp_path))


@pytest.mark.long
def test_a_failed_up_names_the_cause_and_leaves_nothing_running(launcher, tmp_path):
    failed = launcher("up", status=1, STRATAMEM_RECALL__BUDGET="plenty")
    assert failed.stdout == ""
    assert "recall.budget" in failed.stderr
    assert all_ports_are_free(tmp_path)
