"""Context out, whole or as server-sent events."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated

from fastapi.responses import StreamingResponse
from fastapi.sse import format_sse_event

from stratamem._schemas.errors import StratamemError
from stratamem._schemas.fields import parse
from stratamem._schemas.requests import ItemRequest, RecallRequest, UsedRequest
from stratamem._schemas.results import Recall, RecallEvent, Used
from stratamem_services.api.auth import Tenant, guarded_router
from stratamem_services.api.errors import documented, error_json, fault
from stratamem_services.api.inputs import body_of
from stratamem_services.api.openapi import takes_body

router = guarded_router("recall")

_TAKES = takes_body(RecallRequest, query="What should I cook tonight?", budget=800)
# JSON leaves these raw, and many line readers would split an event's data at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class _EventStream(StreamingResponse):
    """FastAPI's own sends the status before the first event, too early to refuse a recall."""

    media_type = "text/event-stream"


@router.post("/v1/recall", openapi_extra=_TAKES)
def recall(tenant: Tenant, request: Annotated[RecallRequest, body_of(RecallRequest)]) -> Recall:
    """The context for a reply to the query, within the token budget."""
    return tenant.recall(request)


@router.post(
    "/v1/recall/stream", response_class=_EventStream, response_description="Server-sent events.", openapi_extra=_TAKES
)
def recall_stream(tenant: Tenant, request: Annotated[RecallRequest, body_of(RecallRequest)]) -> _EventStream:
    """The same recall, step by step.

    The events are `persona` (`{"text"}`), then `headers`, each `body` and `hop` (`{"hits"}`), and last `done` (what
    `POST /v1/recall` gives) or `error` (an error's body).
    """
    events = tenant.recall_stream(request)
    # Taken before the status line is sent, so that a recall which cannot start is a plain error.
    first = next(events)
    return _EventStream(
        _frames(chain([first], events)), headers={"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    )


@router.post(
    "/v1/recall/{recall_id}/used", responses=documented(404), openapi_extra=takes_body(UsedRequest, memory_ids=[])
)
def report_used(tenant: Tenant, recall_id: str, request: Annotated[UsedRequest, body_of(UsedRequest)]) -> Used:
    """Report which hits of a recent recall the reply made use of. A hit counts once, however often it is reported."""
    return tenant.used(parse(ItemRequest, {"user_id": request.user_id, "id": recall_id}).id, request)


def _frames(events: Iterator[RecallEvent]) -> Iterator[bytes]:
    try:
        for event in events:
            fields = {"text" if event.event == "persona" else "hits"}
            yield _frame(
                event.event, event.result.model_dump_json() if event.result else event.model_dump_json(include=fields)
            )
    except Exception as error:  # noqa: BLE001 - the status is already sent, so the caller is told in the stream
        told = error if isinstance(error, StratamemError) else fault(error)
        yield _frame("error", error_json(told.code, str(told)))


def _frame(name: str, data: str) -> bytes:
    return format_sse_event(event=name, data_str=data.translate(_LINE_BREAKS))
