import json
import logging
import re
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from stratamem import Job, Memory, RecallEvent, StratamemError, UnavailableError
from stratamem._schemas.admin import CreateKeyRequest


def events_of(response):
    return [(event.event, event.json()) for event in httpx2.EventSource(response)]


def never_ends(_, request, timeout):
    threading.Event().wait(timeout)
    return Job(id=request.id, user_id=request.user_id, status="running")


def test_turns_answer_200_only_when_waited_for(live, someone):
    body = {"user_id": someone, "messages": [{"role": "user", "content": "I keep bees.", "id": "m1"}]}
    waited = live.http.post("/v1/turns", json={**body, "wait": True})
    assert (waited.status_code, waited.json()["status"]) == (200, "done")
    assert live.http.post("/v1/turns", json=body).status_code == 202
    job = live.http.get(f"/v1/jobs/{waited.json()['job_id']}", params={"user_id": someone})
    assert job.json()["status"] == "done"


def test_past_the_wait_limit_the_answer_is_202(start_server, stub_backend):
    served = start_server(capture={"wait_seconds": 0.05})
    stub_backend(served, wait=never_ends)
    response = served.http.post("/v1/turns", json={"user_id": "a", "messages": ["hi"], "wait": True})
    assert (response.status_code, response.json()["status"]) == (202, "running")


def test_waiting_requests_starve_no_recall_and_are_answered_at_a_stop(start_server, stub_backend):
    served = start_server(capture={"wait_seconds": 600})
    waiting, everyone = set(), threading.Event()

    def wait(backend, request, timeout):
        waiting.add(request.user_id)
        if len(waiting) == 50:
            everyone.set()
        return never_ends(backend, request, timeout)

    stub_backend(served, wait=wait)
    with ThreadPoolExecutor(50) as pool:
        bodies = [{"user_id": f"u{number}", "messages": ["hi"], "wait": True} for number in range(50)]
        adds = [pool.submit(served.http.post, "/v1/turns", json=body) for body in bodies]
        assert everyone.wait(60)
        assert served.http.post("/v1/recall", json={"user_id": "u0", "query": "hi"}).status_code == 200
        assert not any(add.done() for add in adds)
        served.stop()
        assert {add.result().status_code for add in adds} == {202}


def test_an_idempotency_key_stores_a_request_once(live, someone):
    def send(text):
        body = {"user_id": someone, "messages": [text]}
        return live.http.post("/v1/turns", json=body, headers={"Idempotency-Key": "k1"})

    assert send("yes").json()["turn_ids"] == send("yes").json()["turn_ids"]
    assert send("no").status_code == 409


def test_a_note_is_written_read_changed_and_deleted(live, someone):
    space = {"user_id": someone}
    written = live.http.post("/v1/memories", json={**space, "text": "Ship on Fridays."})
    assert written.status_code == 201
    path = f"/v1/memories/{written.json()['id']}"
    assert live.http.patch(path, json={**space, "tags": ["a"]}).json()["tags"] == ["a"]
    assert live.http.patch(path, params=space, json={"tags": ["b"]}).json()["tags"] == ["b"]
    assert live.http.patch(path, params=space, json={"user_id": "other", "tags": []}).status_code == 422
    assert live.http.get(path, params=space).json()["text"] == "Ship on Fridays."
    assert live.http.delete(path, params=space).json()["removed"]["fact"] == 1
    assert live.http.get(path, params=space).status_code == 404


def test_the_stream_ends_with_what_recall_gives(live, someone):
    messages = ["I'm allergic to sesame.", "My bees\u2028swarm in May."]
    live.http.post("/v1/turns", json={"user_id": someone, "messages": messages, "wait": True})
    body = {"user_id": someone, "query": "bees", "now": "2100-01-01T00:00Z"}

    response = live.http.post("/v1/recall/stream", json=body)

    events = events_of(response)
    assert re.fullmatch("persona headers (body )+(hop )?done", " ".join(name for name, _ in events))
    assert "sesame" in events[0][1]["text"]
    assert {**events[-1][1], "recall_id": ""} == {**live.http.post("/v1/recall", json=body).json(), "recall_id": ""}
    assert all(json.loads(line[5:]) for line in response.text.splitlines() if line.startswith("data:"))


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(UnavailableError("the store is busy"), UnavailableError), (KeyError("quillfern"), StratamemError)],
)
def test_a_failure_inside_the_stream_is_an_error_event(live, stub_backend, caplog, failure, raised):
    def stream(*_):
        yield RecallEvent(event="persona", text="")
        raise failure

    stub_backend(live, recall_stream=stream)
    response = live.http.post("/v1/recall/stream", json={"user_id": "a", "query": "q"})
    name, data = events_of(response)[-1]
    assert (name, data["error"]["code"]) == ("error", raised.code)
    assert "quillfern" not in response.text + caplog.text
    with Memory.connect(live.url, live.key) as memory, pytest.raises(raised):
        list(memory.recall_stream("q", user_id="a"))


def test_a_bug_is_a_500_in_the_usual_shape_and_its_message_is_not_logged(live, stub_backend, caplog):
    def broken(_, request):
        raise KeyError(request.query)

    stub_backend(live, recall=broken)
    response = live.http.post("/v1/recall", json={"user_id": "a", "query": "quillfern"})
    assert (response.status_code, response.json()["error"]["code"]) == (500, "internal")
    assert "KeyError" in caplog.text
    assert "quillfern" not in response.text + caplog.text


def test_logs_and_metrics_name_the_route_and_no_id(start_server, caplog):
    served = start_server()
    caplog.set_level(logging.DEBUG, "stratamem")
    caplog.set_level(logging.INFO, "uvicorn")
    served.http.get("/v1/memories/quillfern", params={"user_id": "quillfern"})
    served.http.request("QUILLFERN", "/quillfern")
    served.stop()
    metrics = served.engine.metrics.render()
    assert 'stratamem_http_requests_total{method="GET",route="/v1/memories/{memory_id}",status="404"} 1.0' in metrics
    assert 'stratamem_http_request_seconds_count{method="OTHER",route="unmatched"} 1.0' in metrics
    assert "GET /v1/memories/{memory_id} 404" in caplog.text
    assert "quillfern" not in (metrics + caplog.text).lower()


def test_metrics_can_be_turned_off(start_server):
    assert start_server(report={"metrics": False}).http.get("/metrics").status_code == 404


def test_the_document_resolves_and_its_examples_are_accepted(live):
    response = live.http.get("/openapi.json")
    document = response.json()
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', response.text)) == document["components"]["schemas"].keys()
    assert "ValidationError" not in response.text
    assert live.http.get("/openapi.json").json() == document
    operator = {"Authorization": f"Bearer {live.engine.admin().create_key(CreateKeyRequest(access='operator')).secret}"}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            assert operation["description"]
            if method == "post" and path != "/v1/import":
                example = operation["requestBody"]["content"]["application/json"]["example"]
                # An example cannot know an id, so with one in its path it gets as far as the look-up.
                expected = {"404"} if "{" in path else {"200", "201", "202"}
                if path == "/v1/reread":
                    # Earlier examples have erased this user.
                    live.http.post("/v1/turns", json={**example, "messages": "I keep bees."}).raise_for_status()
                answer = live.http.post(path, json=example, headers=operator if "admin" in path else {})
                assert str(answer.status_code) in expected & {*operation["responses"]}
            elif path.startswith("/v1") and not path.startswith(("/v1/key", "/v1/tenant", "/v1/users", "/v1/admin")):
                assert "user_id" in [parameter["name"] for parameter in operation["parameters"]]


def test_memories_are_paged_from_the_newest_too(live, someone):
    live.http.post("/v1/turns", json={"user_id": someone, "messages": ["One.", "Two.", "Three."]})
    query = {"user_id": someone, "layer": "turn", "order": "newest", "limit": 2}
    first = live.http.get("/v1/memories", params=query).json()
    second = live.http.get("/v1/memories", params={**query, "cursor": first["next_cursor"]}).json()
    assert [item["text"] for item in first["items"] + second["items"]] == ["Three.", "Two.", "One."]
    assert second["next_cursor"] is None


def test_users_are_found_by_a_prefix_that_is_only_text(live, someone):
    for name in ("%a", "_a", "ba"):
        live.http.post("/v1/turns", json={"user_id": someone + name, "messages": ["Hello."]})
    found = live.http.get("/v1/users", params={"prefix": f"{someone}%"}).json()["items"]
    assert [user["user_id"] for user in found] == [f"{someone}%a"]


def test_open_and_recent_jobs_are_listed_with_their_state(start_server):
    http = start_server(pipeline={"workers": 0, "close_seconds": 0}).http
    done = http.post("/v1/turns", json={"user_id": "ana", "messages": ["One."], "wait": True}).json()["job_id"]
    queued = http.post("/v1/turns", json={"user_id": "ana", "messages": ["Two.", "Three."]}).json()["job_id"]

    def listing(**query):
        return [(job["id"], job["status"], job["turns"]) for job in http.get("/v1/jobs", params=query).json()["items"]]

    assert listing(status="open") == [(queued, "queued", 2)]
    assert listing(status="recent", user_id="ana") == [(queued, "queued", 2), (done, "done", 1)]
    assert listing() == []
    assert http.get("/v1/jobs?status=recent").status_code == 422
