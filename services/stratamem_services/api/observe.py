"""Counts, times and logs each request by its route's template, because paths and queries hold ids."""

import logging
import re
import secrets
import time
from http import HTTPMethod
from weakref import WeakKeyDictionary

from prometheus_client import CollectorRegistry, Counter, Histogram
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stratamem._priority import QUICK_SECONDS, urgent
from stratamem._telemetry.logs import request_id
from stratamem._telemetry.metrics import Metrics
from stratamem_services.api.errors import error_response, fault

_log = logging.getLogger("stratamem.http")

_REQUEST_ID = re.compile(r"[A-Za-z0-9_.:-]{1,64}")
_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
# A registry takes a name once, and several apps may serve one engine.
_registered: WeakKeyDictionary[CollectorRegistry, tuple[Counter, Histogram]] = WeakKeyDictionary()


def _instruments(registry: CollectorRegistry) -> tuple[Counter, Histogram]:
    if registry not in _registered:
        labels = ["method", "route"]
        _registered[registry] = (
            Counter("stratamem_http_requests", "HTTP requests answered.", [*labels, "status"], registry=registry),
            Histogram("stratamem_http_request_seconds", "HTTP latency.", labels, buckets=_BUCKETS, registry=registry),
        )
    return _registered[registry]


class Observe:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._tracer = metrics.tracer
        self._requests, self._latency = _instruments(metrics.registry)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        started = time.perf_counter()
        status = 0
        headers = Headers(scope=scope)
        given = headers.get("X-Request-ID", "")
        request_id.set(own_id := given if _REQUEST_ID.fullmatch(given) else secrets.token_hex(8))

        async def note_status(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", own_id.encode())]
            await send(message)

        with urgent(QUICK_SECONDS), self._tracer.span("request", headers) as span:
            try:
                await self._app(scope, receive, note_status)
            except Exception as error:
                # Answered here, since the server would log the exception's message, which may quote user text.
                if status:
                    raise
                await error_response(fault(error))(scope, receive, note_status)
            finally:
                name = self._record(scope, status, time.perf_counter() - started)
                if span:
                    span.update_name(name)
                    span.set_attributes({"http.response.status_code": status, "stratamem.request_id": own_id})

    def _record(self, scope: Scope, status: int, seconds: float) -> str:
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "OTHER"
        route = getattr(scope.get("route"), "path", "unmatched")
        self._requests.labels(method, route, status).inc()
        self._latency.labels(method, route).observe(seconds)
        # Probes, scrapes and a shard's calls are too many for a line each.
        level = logging.DEBUG if status == 200 and not route.startswith("/v1/") else logging.INFO
        fields = {"method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
        _log.log(level, "%s %s %d %.0f ms", *fields.values(), extra={"fields": fields})
        return f"{method} {route}"
