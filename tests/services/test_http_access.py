"""Walks every route with every kind of wrong key."""

import socket
import uuid
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import urlsplit

import httpx2
import pytest

from stratamem._schemas.admin import CreateKeyRequest, KeyRequest
from stratamem._store.tenants import add_usage


class Route(NamedTuple):
    fields: dict
    """What it accepts, beside the space or the tenant."""
    names: str | None
    """Which of those it names."""
    another_tenant: int
    """The status for the admin key of another tenant."""
    needs: str
    """The least key that may call it, of `NEEDS`."""


NEEDS = {
    "any of the tenant": {"another user", "read-only", "own user", "team reader", "team member", "write", "admin"},
    "read": {"read-only", "own user", "team reader", "team member", "write", "admin"},
    "write": {"own user", "team member", "write", "admin"},
    "own space": {"own user", "write", "admin"},
    "read the tenant": {"read-only", "write", "admin"},
    "write the tenant": {"write", "admin"},
    "admin": {"admin", "operator"},
    "operator": {"operator"},
}
SCOPES = {
    "read-only": lambda space: {"access": "read"},
    "own user": lambda space: {"user_id": space},
    "team member": lambda space: {"user_id": "member", "teams": [space]},
    "team reader": lambda space: {"user_id": "member", "teams": ["another-team"], "read_teams": [space]},
    "another user": lambda space: {"user_id": "stranger", "teams": ["another-team"]},
    "write": lambda space: {},
    "admin": lambda space: {"access": "admin"},
    "operator": lambda space: {"access": "operator", "tenant": None},
}
EMPTY_ARCHIVE = '{"stratamem": "space", "version": 1, "user_id": "ana"}\n{"type": "end"}'
OPEN = {"/healthz", "/readyz", "/metrics"}
GUARDED = {
    ("POST", "/v1/turns"): Route({"messages": ["hello"]}, "user_id", 202, "write"),
    ("POST", "/v1/turns/lookup"): Route({"session_id": "default"}, "user_id", 200, "write"),
    ("GET", "/v1/jobs/{job_id}"): Route({}, "user_id", 404, "read"),
    ("GET", "/v1/jobs"): Route({}, "user_id", 200, "read"),
    ("POST", "/v1/jobs/{job_id}/retry"): Route({}, "user_id", 404, "write"),
    ("POST", "/v1/recall/{recall_id}/used"): Route({"memory_ids": ["first"]}, "user_id", 404, "read"),
    ("POST", "/v1/recall"): Route({"query": "bees"}, "user_id", 200, "read"),
    ("POST", "/v1/recall/stream"): Route({"query": "bees"}, "user_id", 200, "read"),
    ("GET", "/v1/memories"): Route({}, "user_id", 200, "read"),
    ("POST", "/v1/memories"): Route({"text": "Another note", "id": "second"}, "user_id", 201, "write"),
    ("GET", "/v1/memories/{memory_id}"): Route({}, "user_id", 404, "read"),
    ("PATCH", "/v1/memories/{memory_id}"): Route({"text": "Changed"}, "user_id", 404, "write"),
    ("DELETE", "/v1/memories/{memory_id}"): Route({}, "user_id", 404, "write"),
    ("POST", "/v1/memories/{memory_id}/release"): Route({}, "user_id", 404, "write the tenant"),
    ("GET", "/v1/persona"): Route({}, "user_id", 200, "read"),
    ("GET", "/v1/persona/versions"): Route({}, "user_id", 200, "read"),
    ("POST", "/v1/session/commit"): Route({}, "user_id", 404, "write"),
    ("GET", "/v1/session"): Route({}, "user_id", 404, "read"),
    ("GET", "/v1/sessions"): Route({}, "user_id", 200, "read"),
    ("GET", "/v1/users"): Route({}, None, 200, "read the tenant"),
    ("POST", "/v1/users/merge"): Route({"into": "stranger"}, "user_id", 202, "write the tenant"),
    ("POST", "/v1/reread"): Route({}, "user_id", 404, "write the tenant"),
    ("GET", "/v1/key"): Route({}, None, 200, "any of the tenant"),
    ("GET", "/v1/tenant"): Route({}, None, 200, "read the tenant"),
    ("PATCH", "/v1/tenant"): Route({"extraction_instructions": "Remember nothing."}, None, 200, "write the tenant"),
    ("GET", "/v1/entities"): Route({}, "user_id", 200, "read"),
    ("GET", "/v1/graph"): Route({"entity": "User"}, "user_id", 404, "read"),
    ("POST", "/v1/forget"): Route({"everything": True}, "user_id", 200, "own space"),
    ("GET", "/v1/export"): Route({}, "user_id", 404, "read"),
    ("POST", "/v1/import"): Route({}, "user_id", 202, "write the tenant"),
    ("POST", "/v1/admin/keys"): Route({}, "tenant", 403, "admin"),
    ("GET", "/v1/admin/keys"): Route({}, "tenant", 403, "admin"),
    ("POST", "/v1/admin/keys/{key_id}/rotate"): Route({}, None, 404, "admin"),
    ("DELETE", "/v1/admin/keys/{key_id}"): Route({}, None, 404, "admin"),
    ("GET", "/v1/admin/tenants"): Route({}, None, 403, "operator"),
    ("GET", "/v1/admin/tenant"): Route({}, "tenant", 403, "admin"),
    ("POST", "/v1/admin/tenant"): Route({"limits": {"backlog_turns": 777}}, "tenant", 403, "operator"),
    ("DELETE", "/v1/admin/tenant"): Route({}, "tenant", 403, "operator"),
    ("GET", "/v1/admin/audit"): Route({}, "tenant", 403, "admin"),
}


@pytest.fixture
def victim(live, someone):
    """A new tenant with a little of everything, and the means to call any route on it."""
    tenant, admin = f"tenant-{uuid.uuid4().hex}", live.engine.admin()

    def key(**scope):
        return admin.create_key(CreateKeyRequest(**{"tenant": tenant, **scope}))

    def send(secret, method, path, fields):
        sent = {"json" if method in ("POST", "PATCH") else "params": fields}
        sent = {"params": fields, "content": EMPTY_ARCHIVE} if path == "/v1/import" else sent
        return live.http.request(method, path, headers={"Authorization": f"Bearer {secret}"}, **sent)

    own, space = key(access="admin").secret, {"user_id": someone}
    added = send(own, "POST", "/v1/turns", {**space, "messages": ["I love my quillfern bees."], "wait": True})
    send(own, "POST", "/v1/memories", {**space, "id": "first", "text": "The quillfern bees swarm in May."})
    recalled = send(own, "POST", "/v1/recall", {**space, "query": "bees"})
    ids = {"job_id": added.json()["job_id"], "recall_id": recalled.json()["recall_id"], "key_id": key().id}

    def call(secret, method, path):
        route = GUARDED[method, path]
        named = {"user_id": space, "tenant": {"tenant": tenant}, None: {}}[route.names]
        return send(secret, method, path.format(memory_id="first", **ids), {**named, **route.fields})

    def state():
        paths = ("/v1/memories", "/v1/tenant", "/v1/admin/keys", "/v1/admin/audit")
        limits = call(own, "GET", "/v1/admin/tenant").json()["limits"]
        return [limits, *(call(own, "GET", path).json() for path in paths)]

    return SimpleNamespace(key=key, send=send, call=call, state=state, marks=("quillfern", tenant, *ids.values()))


def test_every_route_of_the_document_is_in_the_table(live):
    paths = live.http.get("/openapi.json").json()["paths"]
    routes = {(method.upper(), path): operation for path in paths for method, operation in paths[path].items()}
    assert routes.keys() == GUARDED.keys() | {("GET", path) for path in OPEN}
    assert {route for route, operation in routes.items() if operation.get("security")} == GUARDED.keys()


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer wrong", "Basic abc", b"Bearer \xff"])
def test_a_missing_or_bad_key_gets_401_before_the_input_is_looked_at(live, authorization):
    for method, path in GUARDED:
        path = path.format(job_id="j", memory_id="m", recall_id="r", key_id="k")
        response = live.http.request(method, path, content=b"{", headers={"Authorization": authorization})
        assert (response.status_code, response.json()["error"]["code"]) == (401, "unauthenticated"), path
        assert response.headers["www-authenticate"] == "Bearer"


@pytest.mark.parametrize(("keyed", "status"), [(False, b"401"), (True, b"413")])
def test_a_refusal_does_not_wait_for_the_body(live, keyed, status):
    key = f"Authorization: Bearer {live.key}\r\n" if keyed else ""
    with socket.create_connection(("127.0.0.1", urlsplit(live.url).port), timeout=30) as connection:
        connection.sendall(f"POST /v1/turns HTTP/1.1\r\nHost: x\r\n{key}Content-Length: 9000000\r\n\r\n".encode())
        assert connection.recv(4096).split()[1] == status


@pytest.mark.parametrize("kind", SCOPES)
def test_a_revoked_key_of_any_kind_gets_401_everywhere(live, victim, someone, kind):
    key = victim.key(**SCOPES[kind](someone))
    live.engine.admin().revoke_key(KeyRequest(id=key.id))
    before = victim.state()
    for route in GUARDED:
        response = victim.call(key.secret, *route)
        assert (response.status_code, response.json()["error"]["message"]) == (401, "the API key was revoked"), route
    assert victim.state() == before


def test_another_tenants_key_sees_and_changes_nothing(victim):
    before = victim.state()
    for route, expected in GUARDED.items():
        # A new tenant each time, or one call would leave something for the next to find.
        response = victim.call(victim.key(tenant=uuid.uuid4().hex, access="admin").secret, *route)
        assert response.status_code == expected.another_tenant, route
        assert not [mark for mark in victim.marks if mark in response.text], route
    assert victim.state() == before


@pytest.mark.parametrize("kind", SCOPES)
def test_a_key_gets_403_and_changes_nothing_beyond_its_scope(victim, someone, kind):
    secret = victim.key(**SCOPES[kind](someone)).secret
    before = victim.state()
    for route in (route for route, expected in GUARDED.items() if kind not in NEEDS[expected.needs]):
        response = victim.call(secret, *route)
        assert (response.status_code, response.json()["error"]["code"]) == (403, "forbidden"), route
        assert not [mark for mark in victim.marks if mark in response.text], route
    assert victim.state() == before


@pytest.mark.parametrize("kind", SCOPES)
def test_a_key_is_let_in_within_its_scope(victim, someone, kind):
    secret = victim.key(**SCOPES[kind](someone)).secret
    allowed = [route for route, expected in GUARDED.items() if kind in NEEDS[expected.needs]]
    # What takes things away goes last.
    for route in sorted(allowed, key=lambda r: ("merge" in r[1] or "forget" in r[1], r[0] == "DELETE", r[0] != "GET")):
        assert victim.call(secret, *route).is_success, route


@pytest.mark.parametrize("path", ["/v1/recall", "/v1/recall/stream"])
def test_also_reaches_only_the_spaces_that_the_key_was_granted(victim, someone, path):
    recall = {"user_id": "member", "query": "bees", "also": [someone]}
    for granted in ("teams", "read_teams"):
        secret = victim.key(user_id="member", **{granted: [someone]}).secret
        assert "quillfern" in victim.send(secret, "POST", path, recall).text
    refused = victim.send(victim.key(user_id="member").secret, "POST", path, recall)
    assert (refused.status_code, refused.json()["error"]["message"][:5]) == (403, "also:")


def test_a_users_key_does_not_list_the_whole_tenants_jobs(victim, someone):
    assert victim.send(victim.key(user_id=someone).secret, "GET", "/v1/jobs", {}).status_code == 403


def test_a_tenants_admin_neither_makes_nor_sees_an_operators_key(victim):
    operator, admin = victim.key(tenant=None, access="operator"), victim.key(access="admin").secret
    assert victim.send(admin, "POST", "/v1/admin/keys", {"access": "operator"}).status_code == 403
    assert victim.send(admin, "POST", "/v1/admin/keys", {"access": "admin"}).json()["tenant"] == victim.key().tenant
    assert victim.send(admin, "POST", f"/v1/admin/keys/{operator.id}/rotate", {}).status_code == 404
    for path in ("/v1/admin/keys", "/v1/admin/audit"):
        assert operator.id not in victim.send(admin, "GET", path, {}).text
        assert operator.id in victim.send(operator.secret, "GET", path, {"limit": 1000}).text


def test_a_key_that_is_revoked_while_its_body_arrives_writes_nothing(live, victim, someone):
    key = victim.key()

    def body():
        yield b'{"user_id": "%s", "messages": ["I am late."' % someone.encode()
        # The key has been checked once the server asks for the body, and a later request shows that it has.
        victim.state()
        live.engine.admin().revoke_key(KeyRequest(id=key.id))
        yield b"]}"

    headers = {"Authorization": f"Bearer {key.secret}"}
    assert httpx2.post(f"{live.url}/v1/turns", content=body(), headers=headers).status_code == 401
    assert "I am late" not in str(victim.state())


def test_metrics_name_a_tenant_only_to_that_tenant_and_to_operators(live, victim):
    tenant = victim.key().tenant
    add_usage(live.engine.store.database, tenant, {"requests": 1, "input_tokens": 5, "output_tokens": 1})
    keys = {"own": victim.key(), "operator": victim.key(tenant=None, access="operator")}
    keys |= {"another tenant": victim.key(tenant="blue"), "one user": victim.key(user_id="ana")}
    assert [kind for kind, key in keys.items() if tenant in victim.send(key.secret, "GET", "/metrics", {}).text] == [
        "own",
        "operator",
    ]
    assert tenant not in httpx2.get(f"{live.url}/metrics").text


@pytest.mark.parametrize("path", [*sorted(OPEN), "/openapi.json"])
def test_probes_metrics_and_the_document_need_no_key(live, path):
    assert httpx2.get(live.url + path).status_code == 200


@pytest.mark.parametrize("path", ["/docs", "/redoc"])
def test_no_page_that_loads_from_another_host_is_served(live, path):
    assert live.http.get(path).status_code == 404
