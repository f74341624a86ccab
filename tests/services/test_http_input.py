import json

import pytest

from stratamem._schemas.requests import AddRequest, ForgetRequest, RecallRequest, UpdateRequest, WriteRequest

BODIES = [
    ("POST", "/v1/turns", AddRequest, {"messages": ["hi"]}),
    ("POST", "/v1/recall", RecallRequest, {"query": "hi"}),
    ("POST", "/v1/recall/stream", RecallRequest, {"query": "hi"}),
    ("POST", "/v1/memories", WriteRequest, {"text": "hi"}),
    ("PATCH", "/v1/memories/note", UpdateRequest, {"text": "hi"}),
    ("POST", "/v1/forget", ForgetRequest, {"session_id": "s"}),
]
ODD_VALUES = [
    *['""', r'"\u0000"', r'"\ud800"', r'["\ud800"]', r'{"\ud800": "\u0000"}', "true", "-1", "1e999", "9" * 400],
    *['"0001-01-01T00:00+23:59"', '"2025-13-45"', "[{}]", "[" * 700 + "]" * 700],
]


def refusal(response, status=422):
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/json"
    assert response.json().keys() == {"error"}
    assert response.json()["error"].keys() == {"code", "message"}
    return response.json()["error"]["message"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"user_id": "quillfern"', "not valid JSON (line 1, column 24"),
        (b"user_id=quillfern", "not valid JSON"),
        (b'{"user_id": "\xff"}', "not valid UTF-8"),
        (b'["quillfern"]', "must be a JSON object"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"user_id": NaN}', "NaN is not a JSON value"),
        (b'{"user_id": ' + b"9" * 10_000 + b"}", "too many digits"),
        (b'{"user_id": ["quillfern"]}', "user_id: Input should be a valid string"),
        (b'{"user_id": "quillfern\\u0000"}', "user_id: must not contain a control character"),
        (b'{"user_id": "a", "colour": "quillfern"}', "colour: is not a known field"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_gets_422_with_its_cause_and_none_of_its_text(live, body, cause):
    for method, path, *_ in BODIES:
        message = refusal(live.http.request(method, path, content=body))
        assert cause in message
        assert "quillfern" not in message


@pytest.mark.parametrize(("method", "path", "model", "good"), BODIES, ids=[row[1] for row in BODIES])
def test_no_odd_value_in_any_field_gives_a_500(live, someone, method, path, model, good):
    live.http.post("/v1/memories", json={"user_id": someone, "id": "note", "text": "hi"})
    for field in [*model.model_fields, "\ud800"]:
        for value in ODD_VALUES:
            body = json.dumps({"user_id": someone, **good, field: "HERE"}).replace('"HERE"', value)
            response = live.http.request(method, path, content=body)
            assert response.status_code < 500, (field, value)
            assert "event: error" not in response.text


@pytest.mark.parametrize("field", ["role", "content", "name", "id", "at", "type", "tool_calls", "function_call"])
def test_no_odd_value_in_a_message_gives_a_500(live, someone, field):
    for value in ODD_VALUES:
        body = json.dumps({"user_id": someone, "messages": [{"role": "user", "content": "hi", field: "HERE"}]})
        assert live.http.post("/v1/turns", content=body.replace('"HERE"', value)).status_code < 500, value


def test_a_lone_surrogate_or_a_nul_in_text_is_kept_as_a_replacement_character(live, someone):
    response = live.http.post("/v1/memories", content=json.dumps({"user_id": someone, "text": "a\ud800b\x00c"}))
    assert response.json()["text"] == "a\ufffdb\ufffdc"


def test_a_json_body_is_read_whatever_its_content_type(live):
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    assert live.http.post("/v1/recall", content='{"user_id": "a", "query": "q"}', headers=headers).status_code == 200


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("", "user_id: Field required"),
        ("user_id=", "user_id: "),
        ("user_id=%ff", "user_id: must be percent-encoded UTF-8"),
        ("user_id=%ED%A0%80", "user_id: must be percent-encoded UTF-8"),
        ("user_id=a%00", "user_id: must not contain a control character"),
        ("user_id=a&user_id=b", "user_id: must be given only once"),
        ("user_id=a&user%5Fid=a", "user_id: must be given only once"),
        ("user_id=a&colour=red", "colour: is not a known field"),
        ("user_id=a&id=b", "id: "),
    ],
)
def test_a_bad_query_is_refused_and_never_folded_into_another_user(live, query, cause):
    for method, path in [
        ("GET", "/v1/persona"),
        ("GET", "/v1/memories"),
        ("GET", "/v1/jobs/j"),
        ("DELETE", "/v1/memories/m"),
    ]:
        assert cause in refusal(live.http.request(method, f"{path}?{query}"))


@pytest.mark.parametrize("value", [b"100%", b"%zz", b"%4"])
def test_a_broken_escape_is_refused(live, value):
    response = live.http.get("/v1/persona", extensions={"target": b"/v1/persona?user_id=" + value})
    assert refusal(response) == "user_id: must be percent-encoded UTF-8"


def test_a_field_in_the_query_of_a_post_is_refused_and_not_ignored(live):
    response = live.http.post("/v1/forget?session_id=s1", json={"user_id": "a", "everything": True})
    assert refusal(response).startswith("session_id: ")


def test_a_body_over_the_limit_gets_413_with_or_without_a_length(live):
    assert "500000 bytes" in refusal(live.http.post("/v1/turns", content=b" " * 600_000), 413)
    assert "500000 bytes" in refusal(live.http.post("/v1/turns", content=iter([b" " * 100_000] * 6)), 413)


def test_unknown_routes_and_methods_have_the_same_error_shape(live):
    refusal(live.http.get("/v1/nothing"), 404)
    refusal(live.http.get("/v1/memories/"), 404)
    refusal(live.http.put("/v1/turns"), 405)
