"""Who reaches which memory at `/mcp`."""

from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import MCPError

from stratamem import Admin, Memory
from stratamem._client.lazy_backend import LazyBackend
from tests.support.helpers import eventually, texts
from tests.support.mcp_hosts import id_of, over_http, serving, why_not_connected

READING = {"memory_search", "conversation_search", "memory_open"}
LISTING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


@pytest.fixture(scope="module")
def served():
    with serving(embedding={"enabled": False}, capture={"max_body_bytes": 50_000}) as running:
        yield running


@pytest.fixture
def admin(served):
    return Admin._over(LazyBackend(lambda: (served.engine.admin(), lambda: None)))


def post(url, key, query="?user_id=ana", **body):
    headers = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    return httpx2.post(
        f"{url}/mcp{query}", headers=headers | ({"Authorization": f"Bearer {key}"} if key else {}), **body
    )


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_fact_from_one_conversation_is_found_in_the_next_by_that_user_alone(served, admin, tenant, key, mode):
    ana = "安娜 & co+1"
    with over_http(served.url, key, mode, user_id=ana) as host:
        host.call("remember", text="User keeps bees.")
    with over_http(served.url, admin.create_key(tenant, user_id=ana).secret, mode) as host:
        found = host.call("memory_search", query="bees")
        assert "User keeps bees." in found
        assert "not working just now" in found
    for other_key, user_id in ((key, "bo"), (admin.create_key(f"other{tenant}").secret, ana)):
        with over_http(served.url, other_key, mode, user_id=user_id) as host:
            assert "bees" not in host.call("memory_search", query="bees")
            assert "no such memory" in host.refused("memory_open", id=id_of(found, "bees"))


def test_a_request_needs_no_earlier_one_and_leaves_no_session(served, key):
    answer = post(served.url, key, json=LISTING)
    assert len(answer.json()["result"]["tools"]) == 5
    assert "mcp-session-id" not in answer.headers
    assert httpx2.get(f"{served.url}/mcp").status_code == 405


def test_the_client_is_told_why_it_cannot_connect(served, admin, tenant, key):
    bound = admin.create_key(tenant, user_id="ana", teams=["support"]).secret
    crowded = admin.create_key(tenant, user_id="ana", teams=[f"team{number}" for number in range(17)]).secret
    assert "name one in the URL" in why_not_connected(served.url, key)
    assert why_not_connected(served.url, bound, user_id="bo").startswith("user_id: this key does not open")
    assert why_not_connected(served.url, bound, also="sales").startswith("also: this key does not open")
    assert "more than 16 teams" in why_not_connected(served.url, crowded)
    assert "operator's key" in why_not_connected(served.url, admin.create_key(access="operator").secret, user_id="ana")


@pytest.mark.parametrize(
    "query", ["user_id=ana&user_id=bo", "user_id=%ff", "user_id=", "user=ana", "user_id=ana&also=", "read_only=maybe"]
)
def test_a_url_that_could_be_misread_is_refused(served, admin, tenant, query):
    answer = post(served.url, admin.create_key(tenant, user_id="ana").secret, f"?{query}", json=LISTING)
    assert (answer.status_code, answer.json()["error"]["data"]) == (422, {"code": "invalid_input"})


def test_a_bound_key_searches_its_teams_unless_the_url_names_some(served, admin, tenant, key):
    with Memory.connect(served.url, key) as memory:
        for team in ("support", "sales", "legal"):
            memory.write(f"Refunds are a matter for {team}.", user_id=team)
    bound = admin.create_key(tenant, user_id="ana", teams=["support"], read_teams=["sales"]).secret
    for secret, query, teams in (
        (bound, {}, {"support", "sales"}),
        (bound, {"also": "sales"}, {"sales"}),
        (key, {"user_id": "ana", "also": ["sales", "legal"]}, {"sales", "legal"}),
    ):
        with over_http(served.url, secret, **query) as host:
            found = host.call("memory_search", query="refunds")
        assert {team for team in ("support", "sales", "legal") if team in found} == teams


def test_a_read_only_key_or_url_offers_and_takes_no_write(served, admin, tenant, key):
    with Memory.connect(served.url, key) as memory:
        note = memory.write("User keeps bees.", user_id="ana")
        for secret, read_only in ((admin.create_key(tenant, access="read").secret, False), (key, True)):
            with over_http(served.url, secret, user_id="ana", read_only=read_only) as host:
                assert set(host.tools()) == READING
                assert "read-only" in host.refused("remember", text="User keeps goats.")
                assert "read-only" in host.refused("forget", id=note.id)
        assert texts(memory, "fact") == ["User keeps bees."]


def test_a_revoked_key_stops_an_open_connection(served, admin, tenant):
    created = admin.create_key(tenant, user_id="ana")
    with over_http(served.url, created.secret) as host:
        host.call("remember", text="User keeps bees.")
        admin.revoke_key(created.id)
        with pytest.raises(MCPError, match="revoked"):
            host.call("memory_search", query="bees")
    answer = post(served.url, None, json=LISTING)
    assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_requests_count_against_the_tenants_rate(served, admin, tenant, key):
    admin.set_tenant(tenant, limits={"requests_per_second": 1})
    limited = eventually(lambda: (answer := post(served.url, key, json=LISTING)).status_code != 200 and [answer])[0]
    assert (limited.status_code, "Retry-After" in limited.headers) == (429, True)


def test_a_body_is_bounded_whether_or_not_it_declares_its_size(served, key):
    for content in (b" " * 50_001, iter([b" " * 30_000] * 2)):
        assert post(served.url, key, content=content).status_code == 413
    for content in (b"", b"{", b"[]", b"\xff", b"[" * 40_000):
        assert post(served.url, key, content=content).status_code == 400


def test_the_cluster_remembers_finds_and_forgets(cluster, tenant):
    key = cluster.create_key(tenant)
    with Memory.connect(cluster.url, key) as memory:
        memory.add("I moved to Porto.", user_id="ana", wait=True)
    with over_http(cluster.url, key, "legacy", user_id="ana") as host:
        host.call("remember", text="User keeps bees.")
    with over_http(cluster.url, key, user_id="ana") as host:
        assert "User moved to Porto." in host.call("memory_search", query="Where do I live?")
        assert "I moved to Porto." in host.call("conversation_search", query="Porto")
        host.call("forget", id=id_of(host.call("memory_search", query="bees"), "bees"))
        assert "bees" not in host.call("memory_search", query="bees") + host.read()


def test_equal_calls_to_remember_side_by_side_store_one_note(served, key):
    call = {**LISTING, "method": "tools/call", "params": {"name": "remember", "arguments": {"text": "User rows."}}}
    headers = {"Authorization": f"Bearer {key}", "Accept": "application/json, text/event-stream"}

    def remember(_):
        return httpx2.post(f"{served.url}/mcp?user_id=ana", json=call, headers=headers, timeout=60).text

    with ThreadPoolExecutor(6) as pool:
        assert sum("Already remembered" in answer for answer in pool.map(remember, range(6))) == 5
