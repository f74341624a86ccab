"""Walks every route under `/mem0` with every kind of wrong key."""

from typing import NamedTuple

import httpx2
import pytest

from stratamem_services.mem0.routes import router
from tests.support.helpers import texts


class Route(NamedTuple):
    sends: dict
    own: int = 200
    another_tenant: int = 200
    another_user: int = 403
    read_only: int = 200


ANA = {"user_id": "ana"}
BY_ID = {"another_tenant": 404, "another_user": 404}
ROUTES = {
    ("GET", "/v1/ping/"): [Route({}, another_user=200)],
    ("POST", "/v3/memories/add/"): [
        Route({"json": {**ANA, "messages": ["I play chess."], "infer": infer}}, read_only=403)
        for infer in (True, False)
    ],
    ("POST", "/v3/memories/search/"): [Route({"json": {"filters": ANA, "query": "bees"}})],
    ("POST", "/v3/memories/"): [Route({"json": {"filters": ANA}})],
    ("GET", "/v1/memories/{memory_id}/"): [Route({}, **BY_ID)],
    ("GET", "/v1/memories/{memory_id}/history/"): [Route({}, **BY_ID)],
    ("PUT", "/v1/memories/{memory_id}/"): [Route({"json": {"text": "Changed"}}, read_only=403, **BY_ID)],
    ("DELETE", "/v1/memories/{memory_id}/"): [Route({}, read_only=403, **BY_ID)],
    ("DELETE", "/v1/memories/"): [Route({"params": ids}, read_only=403) for ids in (ANA, {**ANA, "agent_id": "a"})],
    **{
        (method, "/{path:path}"): [Route({}, 422, 422, 422, 422)]
        for method in ("GET", "POST", "PUT", "PATCH", "DELETE")
    },
}


@pytest.fixture(scope="module")
def send(server):
    with httpx2.Client(base_url=f"{server.url}/mem0", timeout=60) as http:

        def request(key, method, path, **sends):
            return http.request(method, path, headers={"Authorization": f"Token {key}"} if key else {}, **sends)

        yield request


def note_of(send, key, user_id="ana"):
    note = {"user_id": user_id, "agent_id": "a", "messages": ["Keeps bees"], "infer": False}
    return send(key, "POST", "/v3/memories/add/", json=note).json()["results"][0]["id"]


def test_the_table_has_every_route():
    served = {(method, route.path) for route in router.routes for method in route.methods}
    assert served == {(method, f"/mem0{path}") for method, path in ROUTES}


@pytest.mark.parametrize(
    ("method", "template", "route"), [(*name, route) for name, routes in ROUTES.items() for route in routes]
)
def test_only_a_key_of_the_space_reads_or_changes_it(send, admin, tenant, key, memory, method, template, route):
    path = template.replace("{memory_id}", note_of(send, key)).replace("{path:path}", "v1/entities/")
    revoked, operator = admin.create_key(tenant), admin.create_key(access="operator")
    admin.revoke_key(revoked.id)
    strangers = [
        (None, 401),
        (revoked.secret, 401),
        (operator.secret, 403),
        (admin.create_key(f"{tenant}-other").secret, route.another_tenant),
        (admin.create_key(tenant, user_id="bo", teams=["support"]).secret, route.another_user),
    ]
    for secret, status in strangers:
        answer = send(secret, method, path, **route.sends)
        assert answer.status_code == status, answer.text
        assert "bees" not in answer.text
        assert status == 200 or answer.json()["detail"]
    for reader in (admin.create_key(tenant, access="read"), admin.create_key(tenant, user_id="bo", read_teams=["ana"])):
        assert send(reader.secret, method, path, **route.sends).status_code == route.read_only
    assert texts(memory) == ["Keeps bees"]
    assert send(admin.create_key(tenant, user_id="ana").secret, method, path, **route.sends).status_code == route.own


def test_an_id_tells_nothing_of_its_user_or_of_what_others_have(send, admin, tenant, key):
    memory_id = note_of(send, key, "ana@example.com")
    assert "example" not in memory_id
    stranger = admin.create_key(tenant, user_id="bo").secret
    own = note_of(send, stranger, "bo")
    tried = [memory_id, f"{memory_id}x", f"{own}x", f"{'0' * 32}.note_1", "nonsense", f"{own}%00", "%ff"]
    answers = {(got.status_code, got.text) for got in (send(stranger, "GET", f"/v1/memories/{i}/") for i in tried)}
    assert [status for status, _ in answers] == [404]


def test_a_member_uses_a_teams_memories_but_cannot_erase_them_all(send, admin, tenant, key):
    memory_id, member = note_of(send, key, "support"), admin.create_key(tenant, user_id="bo", teams=["support"]).secret
    assert send(member, "DELETE", "/v1/memories/", params={"user_id": "support"}).status_code == 403
    assert send(member, "GET", f"/v1/memories/{memory_id}/").json()["memory"] == "Keeps bees"


def test_no_other_route_takes_a_token(server, key):
    for method, path in (("GET", "/v1/key"), ("POST", "/mcp")):
        assert httpx2.request(method, server.url + path, headers={"Authorization": f"Token {key}"}).status_code == 401
