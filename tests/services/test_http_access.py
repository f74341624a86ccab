import socket
from urllib.parse import urlsplit

import httpx2
import pytest

OPEN = {"/healthz", "/readyz", "/metrics"}
# Every guarded route, with a body that it accepts and the status that another tenant's key gets.
GUARDED = {
    ("POST", "/v1/turns"): ({"messages": ["hello"]}, 202),
    ("GET", "/v1/jobs/{job_id}"): (None, 404),
    ("GET", "/v1/jobs"): (None, 200),
    ("POST", "/v1/jobs/{job_id}/retry"): ({}, 404),
    ("POST", "/v1/recall/{recall_id}/used"): ({"memory_ids": ["first"]}, 404),
    ("POST", "/v1/recall"): ({"query": "bees"}, 200),
    ("POST", "/v1/recall/stream"): ({"query": "bees"}, 200),
    ("GET", "/v1/memories"): (None, 200),
    ("POST", "/v1/memories"): ({"text": "Another note", "id": "second"}, 201),
    ("GET", "/v1/memories/{memory_id}"): (None, 404),
    ("PATCH", "/v1/memories/{memory_id}"): ({"text": "Changed"}, 404),
    ("DELETE", "/v1/memories/{memory_id}"): (None, 404),
    ("GET", "/v1/persona"): (None, 200),
    ("GET", "/v1/persona/versions"): (None, 200),
    ("POST", "/v1/session/commit"): ({}, 404),
    ("GET", "/v1/session"): (None, 404),
    ("GET", "/v1/tenant"): (None, 200),
    ("PATCH", "/v1/tenant"): ({"extraction_instructions": "Remember nothing."}, 200),
    ("GET", "/v1/entities"): (None, 200),
    ("GET", "/v1/graph"): (None, 404),
    ("POST", "/v1/forget"): ({"everything": True}, 200),
}
QUERIES = {"/v1/graph": {"entity": "User"}}


def test_every_route_of_the_document_is_in_the_table(live):
    paths = live.http.get("/openapi.json").json()["paths"]
    routes = {(method.upper(), path): operation for path in paths for method, operation in paths[path].items()}
    assert routes.keys() == GUARDED.keys() | {("GET", path) for path in OPEN}
    assert {route for route, operation in routes.items() if operation.get("security")} == GUARDED.keys()


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wrong", "Basic abc", b"Bearer \xff"])
def test_a_missing_or_bad_key_gets_401_before_the_input_is_looked_at(live, authorization):
    for method, path in GUARDED:
        path = path.format(job_id="j", memory_id="m", recall_id="r")
        response = live.http.request(method, path, content=b"{", headers={"Authorization": authorization})
        assert (response.status_code, response.json()["error"]["code"]) == (401, "unauthenticated"), path
        assert response.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize(("keyed", "status"), [(False, b"401"), (True, b"413")])
def test_a_refusal_does_not_wait_for_the_body(live, keyed, status):
    key = f"Authorization: Bearer {live.key}\r\n" if keyed else ""
    with socket.create_connection(("127.0.0.1", urlsplit(live.url).port), timeout=30) as connection:
        connection.sendall(f"POST /v1/turns HTTP/1.1\r\nHost: x\r\n{key}Content-Length: 9000000\r\n\r\n".encode())
        assert connection.recv(4096).split()[1] == status


@pytest.mark.parametrize(("method", "path"), GUARDED)
def test_another_tenants_key_sees_and_changes_nothing(live, someone, method, path):
    space = {"user_id": someone}
    added = live.http.post("/v1/turns", json={**space, "messages": ["I love my quillfern bees."], "wait": True}).json()
    live.http.post("/v1/memories", json={**space, "id": "first", "text": "The quillfern bees swarm in May."})
    before = live.http.get("/v1/memories", params=space).json()
    recalled = live.http.post("/v1/recall", json={**space, "query": "bees"}).json()
    body, status = GUARDED[method, path]
    named = {} if path == "/v1/tenant" else space

    response = live.http.request(
        method,
        path.format(job_id=added["job_id"], memory_id="first", recall_id=recalled["recall_id"]),
        headers={"Authorization": f"Bearer {live.engine.create_key('blue')}"},
        **({"json": {**named, **body}} if body is not None else {"params": {**named, **QUERIES.get(path, {})}}),
    )

    assert response.status_code == status
    assert "quillfern" not in response.text
    assert live.http.get("/v1/memories", params=space).json() == before
    assert live.http.get("/v1/tenant").json()["extraction_instructions"] == ""


@pytest.mark.parametrize("path", [*sorted(OPEN), "/openapi.json"])
def test_probes_metrics_and_the_document_need_no_key(live, path):
    assert httpx2.get(live.url + path).status_code == 200


@pytest.mark.parametrize("path", ["/docs", "/redoc"])
def test_no_page_that_loads_from_another_host_is_served(live, path):
    assert live.http.get(path).status_code == 404
