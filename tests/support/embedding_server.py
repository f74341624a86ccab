"""An OpenAI-compatible embeddings server on loopback, whose faults a test chooses. Its model is the default one."""

import json
import threading
from contextlib import suppress
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from scripts.local_cluster.process import HOST, free_port
from stratamem._embedding.onnx import load_embedder
from stratamem._schemas.settings import EmbeddingSettings


@cache
def _embedder():
    return load_embedder(EmbeddingSettings())


@cache
def vector_of(text):
    return _embedder().embed([text])[0]


class ScriptedEmbeddings:
    def __init__(self):
        self._port = free_port()
        self.requests = []
        self.headers = None
        self.model = vector_of
        self.fault = lambda texts: None
        """May wait, and may give a status, or a status and headers, to refuse with."""
        self.garble = lambda items: {"data": items}
        """Gives the body from the right items, as JSON values or as bytes."""

    def settings(self, **more):
        url = f"http://{HOST}:{self._port}/v1"
        return {"provider": "openai", "base_url": url, "model": "scripted", "query_timeout_seconds": 60, **more}

    def _answer(self, request):
        self.requests.append(request)
        if refusal := self.fault(request["input"]):
            status, headers = refusal if isinstance(refusal, tuple) else (refusal, {})
            return status, headers, {"error": {"message": f"{request['input']} {self.headers['Authorization']}"}}
        rows = [self.model(text)[: request.get("dimensions")].tolist() for text in request["input"]]
        return 200, {}, self.garble([{"index": index, "embedding": row} for index, row in enumerate(rows)])

    def start(self):
        script = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                script.headers = self.headers
                status, headers, body = script._answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                # The client may have given up by now.
                with suppress(ConnectionError):
                    self.send_response(status)
                    for name, value in {"Content-Type": "application/json", **headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((HOST, self._port), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def stop(self):
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
