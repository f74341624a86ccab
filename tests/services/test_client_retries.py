import json
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from stratamem import AuthenticationError, JobFailedError, Memory, StratamemError, UnavailableError
from stratamem._client import http, transport

ADDED = {"job_id": "j", "turn_ids": ["t"], "status": "queued", "stored": 1}
DROP = None


@pytest.fixture
def scripted(monkeypatch):
    """A server that gives the answers of a script in turn, and a client that notes its pauses instead of sleeping."""
    state = SimpleNamespace(script=[], seen=[], pauses=[])
    for module in (http, transport):
        monkeypatch.setattr(module, "time", SimpleNamespace(sleep=state.pauses.append, monotonic=time.monotonic))

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            state.seen.append(self)
            if (step := state.script.pop(0)) is DROP:
                return
            status, body, headers = (*step, {})[:3]
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        do_GET = do_POST = answer  # noqa: N815

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        with Memory.connect(f"http://127.0.0.1:{server.server_port}/base/", "key") as state.memory:
            yield state
        server.shutdown()
        thread.join()


def test_an_add_is_sent_again_under_the_same_idempotency_key(scripted):
    scripted.script = [DROP, (502, "<html>"), (504, ""), (202, ADDED), (202, ADDED)]
    assert scripted.memory.add("hi", user_id="a").turn_ids == ["t"]
    scripted.memory.add("hi", user_id="a")
    *retried, other = [request.headers["Idempotency-Key"] for request in scripted.seen]
    assert len(set(retried)) == 1
    assert other not in retried


def test_retry_after_is_obeyed_and_retries_are_bounded(scripted):
    scripted.script = [(429, "", {"Retry-After": "7"})] * 10
    with pytest.raises(UnavailableError, match="429"):
        scripted.memory.persona(user_id="a")
    assert scripted.pauses == [7, 7, 7]


@pytest.mark.parametrize("when", ["3600", "Fri, 31 Dec 2999 23:59:59 GMT"])
def test_a_distant_retry_after_is_left_to_the_caller(scripted, when):
    scripted.script = [(503, "", {"Retry-After": when})]
    with pytest.raises(UnavailableError):
        scripted.memory.persona(user_id="a")
    assert scripted.pauses == []


def test_a_forget_is_sent_again_only_when_it_surely_did_nothing(scripted):
    scripted.script = [(503, ""), DROP, (200, {"removed": {}})]
    with pytest.raises(UnavailableError):
        scripted.memory.forget(user_id="a", everything=True)
    assert len(scripted.seen) == 2


@pytest.mark.parametrize(("answer", "kind"), [((401, "no"), AuthenticationError), ((200, "<html>"), StratamemError)])
def test_an_answer_from_something_else_is_a_typed_error_and_is_not_retried(scripted, answer, kind):
    scripted.script = [answer]
    with pytest.raises(kind):
        scripted.memory.persona(user_id="a")
    assert scripted.pauses == []


def test_a_refused_connection_is_retried_and_then_unavailable(scripted):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with Memory.connect(url, "key") as memory, pytest.raises(UnavailableError, match=url):
            memory.forget(user_id="a", everything=True)
    assert len(scripted.pauses) == 3


def test_wait_goes_on_past_the_servers_limit_and_gives_the_warnings(scripted):
    ended = {"id": "j", "user_id": "a", "status": "done", "warnings": ["fell back"]}
    scripted.script = [(202, ADDED), (200, {"id": "j", "user_id": "a", "status": "running"}), (200, ended)]
    added = scripted.memory.add("hi", user_id="a", wait=True)
    assert (added.status, added.warnings, added.stored) == ("done", ["fell back"], 1)


def test_wait_raises_when_the_job_failed(scripted):
    scripted.script = [(200, {**ADDED, "status": "failed", "error": "out of ink"})]
    with pytest.raises(JobFailedError, match="out of ink"):
        scripted.memory.add("hi", user_id="a", wait=True)


def test_an_id_cannot_change_the_path(scripted):
    scripted.script = [(200, {"id": "j", "user_id": "a", "status": "done"})] * 2
    scripted.memory.job("..", user_id="a")
    scripted.memory.job("a/b?c#d", user_id="a&b")
    paths = [request.path for request in scripted.seen]
    assert paths == ["/base/v1/jobs/%2E%2E?user_id=a", "/base/v1/jobs/a%2Fb%3Fc%23d?user_id=a%26b"]


def test_a_stream_that_is_cut_short_is_an_error(scripted):
    scripted.script = [(200, 'event: persona\ndata: {"text": ""}\n\n', {"Content-Type": "text/event-stream"})]
    with pytest.raises(UnavailableError, match="ended before"):
        list(scripted.memory.recall_stream("q", user_id="a"))
