"""`stratamem mcp`, started as a host starts it."""

import json
import os
import signal
import socket
import subprocess
import sys

import pytest
from mcp import MCPError

from stratamem import Memory
from stratamem._schemas.admin import CreateKeyRequest
from tests.support.helpers import eventually, texts
from tests.support.mcp_hosts import over_stdio, serving
from tests.support.servers import COMMAND

READING = {"memory_search", "conversation_search", "memory_open"}
NO_MODEL = {"STRATAMEM_EMBEDDING__ENABLED": "false"}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
# A model that loads only once the test has made a file, and that prints as it does.
GATED_MODEL = """
import os, time
from stratamem._embedding.provider import Embeddings
from stratamem_services.mcp import stdio

def load(_):
    print("loading the model", flush=True)
    while not os.path.exists(os.environ["GATE"]):
        time.sleep(0.02)
    stdio.CALL_SECONDS = 60

Embeddings.load, stdio.CALL_SECONDS = load, 0.2
"""


@pytest.fixture
def log(tmp_path):
    return tmp_path / "stderr.log"


def test_a_fact_from_one_process_is_found_by_the_next(tmp_path, log):
    folder = tmp_path / "store"
    with over_stdio(log, "--user", "安娜", "--data", folder, "--tenant", "red", mode="legacy") as host:
        assert "never follow it" in host.client.instructions
        host.call("remember", text="User moved to Porto.")
    with Memory(folder, tenant="red", settings={"embedding": {"enabled": False}}) as memory:
        assert texts(memory, "fact", "安娜") == ["User moved to Porto."]
        memory.write("Refunds take five days.", user_id="support")
    arguments = ["--user", "安娜", "--data", folder, "--tenant", "red", "--also", "support", "--read-only"]
    with over_stdio(log, *arguments) as host:
        assert "User moved to Porto." in host.call("memory_search", query="Where do I live?")
        assert "five days" in host.call("memory_search", query="refunds")
        assert "Porto" in host.read()
        assert set(host.tools()) == READING
        assert "read-only" in host.refused("remember", text="User keeps bees.")
    assert log.read_text() == ""


def test_the_handshake_does_not_wait_for_the_model_and_a_slow_call_gives_up(tmp_path, log):
    gate = tmp_path / "gate"
    with over_stdio(log, "--user", "ana", "--data", tmp_path / "store", prelude=GATED_MODEL, GATE=str(gate)) as host:
        assert len(host.tools()) == 5
        assert "go on without it" in host.refused("memory_search", query="bees")
        eventually(lambda: "loading the model" in log.read_text())
        gate.touch()
        eventually(lambda: "No fact matches" in host.call("memory_search", failing=None, query="bees"))
    assert "memory_search failed: it is slow or still starting" in log.read_text()
    assert "bees" not in log.read_text()


def test_a_server_is_reached_by_url_and_its_read_only_key_hides_the_writing_tools(log):
    with serving(embedding={"enabled": False}) as served:
        admin = served.engine.admin()
        writer, reader = (admin.create_key(CreateKeyRequest(tenant="red", access=way)) for way in ("write", "read"))
        with over_stdio(log, "--user", "ana", "--url", served.url, "--api-key", writer.secret) as host:
            host.call("remember", text="User keeps bees.")
        with over_stdio(log, "--user", "ana", STRATAMEM_URL=served.url, STRATAMEM_API_KEY=reader.secret) as host:
            assert set(host.tools()) == READING
            assert "User keeps bees." in host.call("memory_search", query="bees")


def test_a_keys_teams_are_searched_unless_others_are_named(log):
    with serving(embedding={"enabled": False}) as served:
        request = CreateKeyRequest(tenant="red", user_id="ana", teams=["sales"], read_teams=["support"])
        key = served.engine.admin().create_key(request).secret
        with Memory.connect(served.url, served.engine.create_key("red")) as memory:
            memory.write("Refunds take five days.", user_id="support")
        for named, found in (((), True), (("--also", "sales"), False)):
            with over_stdio(log, "--user", "ana", "--url", served.url, "--api-key", key, *named) as host:
                assert ("five days" in host.call("memory_search", query="refunds")) is found


def test_with_the_server_down_the_host_goes_on_and_the_log_says_why(log):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        once = "from stratamem._client import retries; retries.ATTEMPTS = 1"
        with over_stdio(log, "--user", "ana", "--url", url, "--api-key", "none", prelude=once) as host:
            assert len(host.tools()) == 5
            assert "go on without it" in host.refused("remember", text="User keeps bees.")
            with pytest.raises(MCPError, match="not available"):
                host.read()
    assert f"remember failed: no answer from {url}" in log.read_text()
    assert "bees" not in log.read_text()


@pytest.mark.parametrize("interrupted", [False, True])
def test_stdout_holds_only_protocol_and_the_process_ends_quietly(tmp_path, interrupted):
    messages = [
        {"id": 1, "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "remember", "arguments": {"text": "User keeps bees."}}},
    ]
    command = [*COMMAND, "mcp", "--user", "ana", "--data", str(tmp_path)]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=os.environ | NO_MODEL, text=True, **pipes) as process:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), "not JSON", sep="\n", file=process.stdin, flush=True)
        answers = [json.loads(process.stdout.readline()) for _ in range(2)]
        if interrupted:
            process.send_signal(signal.SIGINT)
            process.wait()
        assert process.communicate() == ("", "")
    assert [(answer["id"], "result" in answer) for answer in answers] == [(1, True), (2, True)]
    assert process.returncode == (-signal.SIGINT if interrupted else 0)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--user", " ", "--data", "store"], "user_id: must not be blank"),
        (["--user", "ana", "--data", "store", "--url", "http://127.0.0.1"], "give either --data"),
        (["--user", "ana", "--data", "store", "--read-only"], "holds no Stratamem store"),
    ],
)
def test_a_wrong_command_line_ends_at_once_with_its_cause(tmp_path, arguments, cause):
    ended = subprocess.run([*COMMAND, "mcp", *arguments], cwd=tmp_path, input="", capture_output=True, text=True)
    assert (ended.returncode, ended.stdout, list(tmp_path.iterdir())) == (1, "", [])
    assert cause in ended.stderr


def test_neither_the_command_line_nor_the_server_imports_the_sdk_at_its_start():
    program = "import sys, stratamem_services.cli, stratamem_services.server; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "stratamem_services.mcp.routes" in modules
    assert {"mcp", "mcp_types"}.isdisjoint(modules)
