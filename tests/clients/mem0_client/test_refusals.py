"""What is not supported is refused by name, in the client's own exceptions, and changes nothing."""

import httpx2
import pytest

from tests.support.mem0 import RaisedError, add_one, listed

ANA = {"user_id": "ana"}
BAD_FILTERS = [
    ({}, "user_id: is required"),
    ({"agent_id": "a"}, "user_id: is required"),
    ({"user_id": "*"}, "user_id: null, a list and the wildcard"),
    ({"user_id": {"in": ["ana"]}}, "user_id: the operator in"),
    ({**ANA, "agent_id": None}, "agent_id: null"),
    ({**ANA, "agent_id": ""}, "agent_id: "),
    ({**ANA, "agent_id": {}}, "agent_id: "),
    ({**ANA, "run_id": ["a"]}, "run_id: null, a list"),
    ({**ANA, "run_id": 7}, "run_id: "),
    ({**ANA, "run_id": "mem0:no-run"}, "run_id: mem0:no-run is reserved"),
    ({**ANA, "app_id": {"ne": "p"}}, "app_id: the operator ne"),
    ({**ANA, "app_id": "p" * 250}, "app_id: "),
    ({"AND": [ANA, {"user_id": "bo"}]}, "user_id: is given twice"),
    ({"OR": [ANA, {"agent_id": "a"}]}, "OR: is not supported"),
    ({**ANA, "NOT": [{"agent_id": "a"}]}, "NOT: is not supported"),
    ({**ANA, "AND": []}, "AND: "),
    ({"AND": [ANA, "agent_id"]}, "AND: "),
    ({**ANA, "categories": {"contains": "food"}}, "categories: is not supported"),
    ({**ANA, "updated_at": {"gte": "2025-01-01"}}, "updated_at: is not supported"),
    ({**ANA, "metadata": {"n": {"gt": 1}}}, "metadata"),
    ({**ANA, "created_at": {"ne": "2025-01-01"}}, "created_at"),
    ({**ANA, "created_at": {"gte": "soon"}}, "created_at"),
    ({**ANA, "created_at": {"gte": "2025-02-01", "lt": "2025-01-01"}}, "created_at"),
]
BAD_CALLS = [
    ("add", ["I keep bees."], {"agent_id": "a"}, "user_id: is required"),
    ("add", ["I keep bees."], {**ANA, "custom_instructions": "x", "immutable": True}, "custom_instructions, immutable"),
    ("add", ["I keep bees."], {**ANA, "timestamp": "soon"}, "timestamp: "),
    ("add", ["I keep bees."], {**ANA, "output_format": "v1.0"}, "output_format: "),
    ("add", [["I keep bees.", {"role": "user"}]], {**ANA, "infer": False}, "messages[1]: content is required"),
    ("add", [["I keep bees."] * 101], {**ANA, "infer": False}, "messages: with infer=False"),
    ("search", ["tea"], {"filters": ANA, "rerank": True}, "rerank: "),
    ("search", ["tea"], {"filters": ANA, "categories": ["food"]}, "categories: "),
    ("search", ["tea"], {"filters": ANA, "top_k": 0}, "top_k: "),
    ("search", ["tea"], {"filters": ANA, "fields": ["hash"]}, "fields[0]: "),
    ("get_all", [], {"filters": ANA, "show_expired": True}, "show_expired: "),
    ("get_all", [], {"filters": ANA, "latest_only": False}, "latest_only: "),
    ("get_all", [], {"filters": ANA, "page": 0}, "page: "),
    ("update", ["id"], {"text": "x", "timestamp": 1}, "timestamp: "),
    ("delete_all", [], {}, "user_id: is required"),
    ("delete_all", [], {"run_id": "r"}, "user_id: is required"),
    ("delete_all", [], {**ANA, "agent_id": ""}, "agent_id: "),
    ("delete_all", [], {**ANA, "agent_id": ["a", "b"]}, "agent_id: must be given only once"),
    ("delete_all", [], {**ANA, "metadata": {"n": 1}}, "metadata: "),
    ("delete_all", [], {**ANA, "filters": "agent_id is a"}, "filters: "),
    ("delete", [""], {}, "DELETE /v1/memories//: not supported"),
    ("reset", [], {}, "GET /v1/entities/: not supported"),
    ("delete_users", [], ANA, "DELETE /v2/entities/user/ana/: not supported"),
    ("batch_delete", [[{"memory_id": "id"}]], {}, "DELETE /v1/batch/: not supported"),
]


def refusal(call, *args, **kwargs):
    with pytest.raises(RaisedError) as raised:
        call(*args, **kwargs)
    return raised.value


def test_a_filter_or_option_that_is_not_supported_is_named_and_nothing_changes(client):
    add_one(client, "Tea order one")
    filtered = [("search", ["tea"]), ("get_all", []), ("delete_all", []), ("add", ["I keep bees."])]
    calls = [(*call, {"filters": filters}, cause) for filters, cause in BAD_FILTERS for call in filtered]
    for method, args, kwargs, cause in [*calls, *BAD_CALLS]:
        error = refusal(getattr(client, method), *args, **kwargs)
        assert str(error).startswith(f"ValidationError: {cause}"), (method, kwargs)
    assert listed(client) == ["Tea order one"]


def test_a_delete_whose_scope_is_in_its_body_is_refused(client, server, key):
    add_one(client, "Tea order one")
    url, headers = f"{server.url}/mem0/v1/memories/", {"Authorization": f"Token {key}"}
    answer = httpx2.request("DELETE", url, params=ANA, json={"agent_id": "a"}, headers=headers)
    assert (answer.status_code, listed(client)) == (422, ["Tea order one"])


@pytest.mark.parametrize("kind", ["MemoryClient", "AsyncMemoryClient"])
def test_a_wrong_key_fails_with_its_cause_when_the_client_is_made(connect, server, kind):
    error = refusal(connect(server.url, "wrong", kind).get, "id")
    assert error.kind == "ValueError"
    assert "API key" in error.message


def test_limits_and_revocation_raise_the_clients_own_exceptions(connect, server, admin, tenant):
    key = admin.create_key(tenant)
    client = connect(server.url, key.secret)
    too_large = refusal(client.add, "x" * 600_000, **ANA)
    assert str(too_large).startswith("MemoryQuotaExceededError: body: must be at most")
    admin.revoke_key(key.id)
    assert refusal(listed, client).kind == "AuthenticationError"


def test_the_request_rate_holds(connect, server, admin, tenant):
    admin.set_tenant(tenant, limits={"requests_per_second": 1})
    client = connect(server.url, admin.create_key(tenant).secret)
    error = refusal(lambda: [listed(client) for _ in range(500)])
    assert error.kind == "RateLimitError"
    assert error.debug_info["retry_after"] >= 1
