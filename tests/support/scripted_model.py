"""An OpenAI-compatible chat server on loopback, which records its prompts and does as the user's message says."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

REPLY = "Noted."
_CALL = re.compile(r"CALL (\w+) (\{.*?\})")
# Both may quote an earlier message, whose call must not be made again.
_QUOTED = re.compile(r"<memory>.*?</memory>|<<<BEGIN_OPENCLAW.*?<<<END_OPENCLAW", re.DOTALL)


def text_of(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "\n".join(part.get("text", "") for part in content)


def _answer(messages):
    """`CALL name {arguments}` in this turn's message is a tool call. Any other turn, or a tool's result, gets REPLY."""
    last_reply = max((place for place, message in enumerate(messages) if message["role"] == "assistant"), default=0)
    said = "\n".join(text_of(message) for message in messages[last_reply:] if message["role"] == "user")
    if calls := _CALL.findall(_QUOTED.sub("", said)):
        name, arguments = calls[-1]
        call = {"index": 0, "id": f"call{len(messages)}", "type": "function"}
        return {"tool_calls": [{**call, "function": {"name": name, "arguments": arguments}}]}, "tool_calls"
    return {"content": REPLY}, "stop"


@contextmanager
def loopback(handler):
    """Serves `handler`, and gives its URL."""

    class Quiet(ThreadingHTTPServer):
        def handle_error(self, *_):
            """A client that gave up waiting has closed its end."""

    handler.log_message = lambda *_: None
    with Quiet(("127.0.0.1", 0), handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.05,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
            thread.join()


@contextmanager
def scripted_model():
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request)
            delta, reason = _answer(request["messages"])
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for choice in ({"delta": {"role": "assistant", **delta}}, {"delta": {}, "finish_reason": reason}):
                chunk = {"id": "chat", "object": "chat.completion.chunk", "choices": [{"index": 0, **choice}]}
                self.wfile.write(f"data: {json.dumps(chunk)}\n\n".encode())
            self.wfile.write(b"data: [DONE]\n\n")

    with loopback(Handler) as url:
        yield SimpleNamespace(url=url, requests=requests)
