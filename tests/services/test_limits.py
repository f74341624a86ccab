"""Each limit, just under it and far over it, in a server whose memory is capped."""

import json
import re
import resource
import socket
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import httpx2
import pytest

from stratamem import Admin, Memory, RateLimitedError, TooLargeError
from stratamem._client import transport
from stratamem._engine import quotas
from stratamem._schemas import fields
from stratamem._schemas.admin import CreateKeyRequest, SetTenantRequest
from stratamem._schemas.json_values import MAX_JSON_VALUES
from stratamem._schemas.settings import CaptureSettings
from tests.support.helpers import eventually
from tests.support.servers import ServerProcess

BODY = CaptureSettings().max_body_bytes
MORE_MEMORY_BYTES = 700 * 2**20
MORE_CPU_SECONDS = 120


def nested(depth):
    return json.loads('{"a":' * depth + "1" + "}" * depth)


def turns(**fields):
    return "/v1/turns", {"messages": ["Hello."], **fields}


def raw(start, item, end):
    """As much of `item` as a body may hold."""
    return "/v1/turns", f'{{"user_id":"ana",{start}{item * ((BODY - 100) // len(item))}{end}}}'


# What is just under each limit, what is just over it, what is far over it, and the field that the error names.
LIMITS = {
    "message length": (
        lambda n: turns(messages=["word " * (n // 5) + "s" * (n % 5)]),
        fields.MAX_TEXT_CHARS,
        lambda: raw('"messages":["', "x", '"]'),
        "messages[0]",
    ),
    "messages a request": (
        lambda n: turns(messages=[f"Line {number}." for number in range(n)]),
        fields.MAX_MESSAGES,
        lambda: raw('"messages":[', "{},", "{}]"),
        "messages",
    ),
    "metadata size": (
        lambda n: turns(metadata={"a": "x" * (n - len('{"a": ""}'))}),
        fields.MAX_METADATA_BYTES,
        lambda: raw('"messages":["a"],"metadata":{"a":[', "[],", "1]}"),
        "metadata",
    ),
    "metadata depth": (
        lambda n: turns(metadata=nested(n)),
        fields.MAX_METADATA_DEPTH,
        lambda: raw('"messages":["a"],"metadata":', '{"a":', ""),
        "metadata",
    ),
    "tags": (
        lambda n: turns(tags=[f"t{number}" for number in range(n)]),
        fields.MAX_TAGS,
        lambda: raw('"messages":["a"],"tags":[', "0,", "0]"),
        "tags",
    ),
    "name length": (
        lambda n: turns(session_id="s" * n),
        fields.MAX_NAME_CHARS,
        lambda: raw('"messages":["a"],"session_id":"', "x", '"'),
        "session_id",
    ),
    "query length": (
        lambda n: ("/v1/recall", {"query": "word " * (n // 5) + "s" * (n % 5)}),
        fields.MAX_QUERY_CHARS,
        lambda: ("/v1/recall", raw('"query":"', "x", '"')[1]),
        "query",
    ),
}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    """Past either cap the server fails or is killed, and so do the tests."""
    bare = {"STRATAMEM_EMBEDDING__ENABLED": "false", "STRATAMEM_PIPELINE__WORKERS": "0", "MALLOC_ARENA_MAX": "1"}
    with ServerProcess(tmp_path_factory.mktemp("capped"), STRATAMEM_PIPELINE__CLOSE_SECONDS="0", **bare) as server:
        with Admin(server.folder) as admin:
            headers = {"Authorization": f"Bearer {admin.create_key('red').secret}"}
        with httpx2.Client(base_url=server.url, headers=headers, timeout=120) as http:
            http.post("/v1/turns", json={"user_id": "warm", "messages": ["你好。"]})
            http.post("/v1/recall", json={"user_id": "warm", "query": "你好"})
            pid = server._process.pid
            used = int(re.search(r"VmSize:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024
            resource.prlimit(pid, resource.RLIMIT_AS, (used + MORE_MEMORY_BYTES,) * 2)
            resource.prlimit(pid, resource.RLIMIT_CPU, (MORE_CPU_SECONDS,) * 2)
            yield http


@pytest.mark.parametrize(("build", "limit", "far_over", "field"), LIMITS.values(), ids=LIMITS)
def test_a_limit_takes_what_is_just_under_it_and_refuses_the_rest(capped, someone, build, limit, far_over, field):
    path, body = build(limit + 1)
    refused = capped.post(path, json={"user_id": someone, **body})
    assert (refused.status_code, refused.json()["error"]["message"].startswith(field)) == (422, True), refused.text
    path, content = far_over()
    refused = capped.post(path, content=content)
    assert refused.status_code in (413, 422)
    assert len(refused.text) < 500
    assert [capped.get("/v1/memories", params={"user_id": user}).json()["items"] for user in ("ana", someone)] == [
        [],
        [],
    ]
    path, body = build(limit)
    assert capped.post(path, json={"user_id": someone, **body}).is_success


def test_a_body_is_taken_up_to_its_limit_and_an_endless_one_is_cut_off(capped, someone):
    full = json.dumps({"user_id": someone, "messages": ["Hello."]}).ljust(BODY)
    assert capped.post("/v1/turns", content=full).status_code == 202
    assert capped.post("/v1/turns", content=full + " ").status_code == 413
    far_over = (b" " * 2**20 for _ in range(MORE_MEMORY_BYTES // 2**20 + 100))
    assert capped.post("/v1/turns", content=far_over).status_code == 413


@pytest.fixture
def window(monkeypatch):
    """Holds the clock of the request rate still, 3 seconds into a window."""
    still = SimpleNamespace(now=1_000_003.0, monotonic=quotas.time.monotonic)
    still.time = lambda: still.now
    monkeypatch.setattr(quotas, "time", still)
    return still


def test_past_its_rate_a_tenant_gets_429_and_another_does_not(start_server, window):
    served = start_server(limits={"requests_per_second": 2})
    add = {"user_id": "ana", "messages": ["Hello."]}
    answers = [served.http.post("/v1/turns", json=add) for _ in range(60)]
    assert [answer.status_code for answer in answers] == [202] * 20 + [429] * 40
    assert (answers[-1].headers["retry-after"], answers[-1].json()["error"]["code"]) == ("7", "rate_limited")
    other = {"Authorization": f"Bearer {served.engine.create_key('blue')}"}
    assert served.http.post("/v1/turns", json=add, headers=other).status_code == 202
    admin = served.engine.admin().create_key(CreateKeyRequest(tenant="red", access="admin")).secret
    assert served.http.get("/v1/admin/keys", headers={"Authorization": f"Bearer {admin}"}).status_code == 200
    window.now += 7
    assert len(served.http.get("/v1/memories", params={"user_id": "ana", "layer": "turn"}).json()["items"]) == 20


def test_one_users_key_cannot_use_up_its_tenants_rate(start_server, window):
    served = start_server(limits={"requests_per_second": 10})
    key = served.engine.admin().create_key(CreateKeyRequest(tenant="red", user_id="ana"))
    own = {"headers": {"Authorization": f"Bearer {key.secret}"}}
    statuses = [served.http.get("/v1/persona?user_id=ana", **own).status_code for _ in range(110)]
    assert statuses == [200] * 10 + [429] * 100
    assert served.http.get("/v1/persona?user_id=ana").status_code == 200


def test_the_client_waits_as_it_is_told_and_stores_once(start_server, window, monkeypatch):
    served, pauses = start_server(limits={"requests_per_second": 1}), []

    def sleep(seconds):
        pauses.append(seconds)
        window.now += seconds

    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=sleep))
    with Memory.connect(served.url, served.key) as memory:
        assert [memory.add(f"Line {number}.", user_id="ana").stored for number in range(25)] == [1] * 25
        assert len(list(memory.memories(user_id="ana", layer="turn"))) == 25
    assert pauses == [7, 10]


def test_a_backlog_refuses_more_turns_until_the_workers_catch_up(start_server, monkeypatch):
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=lambda _: None))
    monkeypatch.setattr(quotas, "_FRESH_SECONDS", 0)
    served = start_server(pipeline={"workers": 0, "close_seconds": 0})
    served.engine.admin().set_tenant(SetTenantRequest(tenant="red", limits={"backlog_turns": 10}))
    with Memory.connect(served.url, served.key) as memory:
        memory.add(["Hello."] * 9, user_id="ana")
        memory.add("I keep bees.", user_id="ana")
        with pytest.raises(RateLimitedError, match="10 or more") as refusal:
            memory.add(["Hello."] * 5000, user_id="ben")
        assert refusal.value.retry_after == 5
        assert [user.user_id for user in memory.users()] == ["ana"]
        assert "bees" in memory.recall("bees", user_id="ana").context
        with Memory.connect(served.url, served.engine.create_key("blue")) as other:
            assert other.add(["Hello."] * 20, user_id="ana").stored == 20
        memory.commit(user_id="ana")
        assert memory.add("Hello.", user_id="ben").stored == 1


def test_a_full_space_takes_nothing_new_and_still_answers_a_retry(start_server):
    served = start_server(limits={"space_memories": 10})
    with Memory.connect(served.url, served.key) as memory:
        memory.add(["Hello."] * 9, user_id="ana", session_id="old")
        last = {"messages": ["Bye."], "user_id": "ana", "idempotency_key": "last"}
        added = memory.add(**last)
        memory.add("Hello.", user_id="visitor")
        for more in (
            lambda: memory.add("One more.", user_id="ana"),
            lambda: memory.add(["Far more."] * 10_000, user_id="ana"),
            lambda: memory.write("A note.", user_id="ana"),
            lambda: memory.merge(user_id="visitor", into="ana"),
        ):
            with pytest.raises(TooLargeError, match="at most 10 memories"):
                more()
        assert [user.memories["turn"] + user.memories["fact"] for user in memory.users()] == [10, 1]
        assert memory.add(**last).turn_ids == added.turn_ids
        memory.forget(user_id="ana", session_id="old")
        assert memory.add("One more.", user_id="ana").stored == 1


def test_marks_inside_strings_do_not_count_as_json_values(capped, someone):
    commas = ['\\", [{' * 150_000] * 6
    assert sum(map(commas[0].count, ",[{")) * len(commas) > MAX_JSON_VALUES
    assert capped.post("/v1/turns", json={"user_id": someone, "messages": commas}).status_code == 202
    refused = capped.post("/v1/turns", json={"user_id": someone, "messages": [0] * MAX_JSON_VALUES})
    assert (refused.status_code, "JSON values" in refused.text) == (413, True)


def test_a_tenant_has_only_a_few_archives_under_way(live):
    address = ("127.0.0.1", httpx2.URL(live.url).port)
    start = f"POST /v1/import?user_id=ana HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {live.key}\r\n"
    live.http.post("/v1/turns", json={"user_id": "ana", "messages": ["Hello."]})
    with ExitStack() as stack:
        for _ in range(4):
            connection = stack.enter_context(socket.create_connection(address))
            connection.sendall(f"{start}Expect: 100-continue\r\nContent-Length: 9\r\n\r\n".encode())
            assert b"100 Continue" in connection.recv(4096)
        assert live.http.get("/v1/export?user_id=ana").status_code == 429
    eventually(lambda: live.http.get("/v1/export?user_id=ana").status_code == 200)
    assert [live.http.get("/v1/export?user_id=ana").text.count("Hello.") for _ in range(6)] == [1] * 6
