import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        system, user = (message["content"] for message in body["messages"])
        data = json.loads(user)
        call = SimpleNamespace(body=body, system=system, user=user, data=data, judging="reference" in data)
        call.key, call.path = self.headers["Authorization"], self.path
        call.full = data.get("memory", "").startswith("## Session")
        self.server.calls.append(call)
        reply = self.server.script(call)
        if reply is None:
            reply = "correct" if call.judging else "(b)"
        if isinstance(reply, str):
            reply = {"choices": [{"message": {"content": reply}}], "usage": {"prompt_tokens": 700 if call.full else 70}}
        # The client may have been killed by now.
        with suppress(ConnectionError):
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Retry-After", "0")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def llm():
    """A chat server on loopback. Its `script` may give a call's reply: a text, a whole body, or a status."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.calls, server.script = [], lambda call: None
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
