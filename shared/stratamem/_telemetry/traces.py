"""OpenTelemetry traces, if asked for. Spans are named by route, stage and arm, and hold no id or text."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING

from stratamem._schemas.errors import InvalidInputError

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.trace import Span


class Tracer:
    """It has a provider of its own: the global one would let libraries add spans that quote URLs and statements."""

    def __init__(self, url: str | None, service: str) -> None:
        self._provider = _provider(url, service) if url else None

    @contextmanager
    def span(self, name: str, headers: Mapping[str, str] | None = None) -> Iterator["Span | None"]:
        """With `headers`, the span continues the trace that their `traceparent` names."""
        if self._provider is None:
            yield None
            return
        from opentelemetry.trace import StatusCode
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        parent = TraceContextTextMapPropagator().extract(headers) if headers else None
        with self._provider.get_tracer("stratamem").start_as_current_span(
            name, parent, record_exception=False, set_status_on_exception=False
        ) as span:
            try:
                yield span
            except Exception as error:
                span.set_status(StatusCode.ERROR, type(error).__name__)
                raise

    def close(self) -> None:
        if self._provider:
            self._provider.shutdown()


def _provider(url: str, service: str) -> "TracerProvider":
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise InvalidInputError("report.traces_url: needs Stratamem installed with its `tracing` extra") from None
    provider = TracerProvider(resource=Resource.create({"service.name": service}), shutdown_on_exit=False)
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint=url, timeout=5)))
    return provider
