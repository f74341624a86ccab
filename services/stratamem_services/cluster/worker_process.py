"""The worker process: Celery in front, and beside it a port for probes and the metrics of all its children."""

import multiprocessing
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.multiprocess import MultiProcessCollector

from stratamem._cluster.engine import ClusterEngine
from stratamem._schemas.settings import Settings
from stratamem_services.server import Address, exit_on_signal
from stratamem_workers.worker import run_worker


def run(settings: Settings, address: Address, stages: Sequence[str], classes: Sequence[bool], concurrency: int) -> int:
    """`PROMETHEUS_MULTIPROC_DIR` must have been set before prometheus-client was imported."""
    exit_on_signal()
    # A bad setting ends the process here, once, rather than every child over and over.
    with closing(ClusterEngine(settings, "worker")) as engine:
        engine.stage_context(with_model=False)
        engine.redis.close()
    ready = multiprocessing.Value("i", 0)
    with address.listen() as listener:
        status = _status_server(listener, settings, lambda: ready.value >= concurrency)
        threading.Thread(target=status.serve_forever, name="stratamem-status", daemon=True).start()
        return run_worker(settings, stages, classes, concurrency, ready)


def _status_server(listener: socket.socket, settings: Settings, is_ready: Callable[[], bool]) -> ThreadingHTTPServer:
    """The standard library's, since an event loop does not survive the forks that Celery goes on to make."""
    registry = CollectorRegistry()
    MultiProcessCollector(registry)  # type: ignore[no-untyped-call]

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            status, kind, body = 404, "application/json", b"{}"
            if self.path == "/metrics" and settings.report.metrics:
                status, kind, body = 200, "text/plain; version=0.0.4", generate_latest(registry)
            elif self.path == "/healthz" or (self.path == "/readyz" and is_ready()):
                status, body = 200, b'{"status":"ok","degraded":[]}'
            elif self.path == "/readyz":
                status = 503
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            """Probes and scrapes are not worth a line each."""

    server = ThreadingHTTPServer(listener.getsockname()[:2], Handler, bind_and_activate=False)
    server.socket.close()
    server.socket = listener
    return server
