"""The one shape that every error has."""

import json
import logging
import traceback
from collections.abc import Callable, Coroutine, Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.routing import APIRoute
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException

from stratamem._schemas.errors import RateLimitedError, StratamemError
from stratamem._schemas.fields import storable

_log = logging.getLogger("stratamem.http")

_MEANINGS = {
    401: "The API key is missing, unknown, expired or revoked.",
    403: "The key is not for this call or this space.",
    404: "There is no such memory, job, key or tenant for this caller.",
    409: "An id or idempotency key was used before, with other content, or the key to rotate no longer works.",
    413: "The body is larger than `capture.max_body_bytes`, or the space is full.",
    422: "The input was refused, and nothing was stored. The message names the field and the cause.",
    429: "The tenant is past its request rate or its backlog. Nothing was done: send it again after `Retry-After`.",
    503: "The store cannot be reached just now. The call is safe to retry.",
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}
_ROUTING = {404: "there is no such route", 405: "the route does not take this method"}


class ErrorCause(BaseModel):
    code: str = Field(description="Stable, for programs: `invalid_input`, `not_found`, `conflict` and so on.")
    message: str = Field(description="For people.")


class ErrorBody(BaseModel):
    """The body of every error."""

    error: ErrorCause


def documented(*statuses: int) -> dict[int | str, dict[str, Any]]:
    content = {"application/json": {"schema": {"$ref": "#/components/schemas/ErrorBody"}}}
    return {status: {"description": _MEANINGS[status], "content": content} for status in statuses}


def error_json(code: str, message: str) -> str:
    return ErrorBody(error=ErrorCause(code=code, message=storable(message))).model_dump_json()


def error_response(error: StratamemError) -> Response:
    limited = {"Retry-After": str(error.retry_after)} if isinstance(error, RateLimitedError) else None
    return _response(error.status, error.code, str(error), limited or _HEADERS.get(error.status))


def routes_that_refuse_with(body_of: Callable[[StratamemError], object]) -> type[APIRoute]:
    """For another protocol's routes: an error has the usual status and headers, and a body that its clients show."""

    class Route(APIRoute):
        def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
            handle = super().get_route_handler()

            async def handle_or_refuse(request: Request) -> Response:
                try:
                    return await handle(request)
                except StratamemError as error:
                    usual = error_response(error)
                    headers = {name: value for name, value in usual.headers.items() if name != "content-length"}
                    return Response(json.dumps(body_of(error)), usual.status_code, headers)

            return handle_or_refuse

    return Route


def fault(error: Exception) -> StratamemError:
    """Log a bug and return what the caller is told. The exception's own message may quote user text, so it is cut."""
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    _log.error("%s while answering a request\n%s", type(error).__name__, frames)
    return StratamemError("the server failed; its log has the place")


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(StratamemError)
    async def refused(_: Request, error: StratamemError) -> Response:
        return error_response(error)

    @app.exception_handler(HTTPException)
    async def unrouted(_: Request, error: HTTPException) -> Response:
        status = HTTPStatus(error.status_code)
        return _response(status, status.name.lower(), _ROUTING.get(status, status.phrase), error.headers)


def _response(status: int, code: str, message: str, headers: Mapping[str, str] | None) -> Response:
    return Response(error_json(code, message), status, headers, media_type="application/json")
