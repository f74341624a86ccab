"""Reads a request's body, query and headers into the request types.

FastAPI's own reading is not used: it takes the body before the key is checked, replaces bad bytes in a query and
keeps the last of a repeated parameter, and those two could turn one `user_id` into another.
"""

import json
import re
from collections.abc import AsyncIterator
from typing import Annotated, Any, NoReturn
from urllib.parse import parse_qsl

from anyio import to_thread
from fastapi import Depends, Header, Request
from starlette.requests import ClientDisconnect

from stratamem._schemas.callers import check_idempotency_key
from stratamem._schemas.errors import InvalidInputError, TooLargeError
from stratamem._schemas.fields import ModelT, parse
from stratamem._schemas.json_values import MAX_JSON_VALUES, has_too_many_values
from stratamem_services.api.runtime import AppRuntime

_MAX_PARAMETERS = 64
_BAD_ESCAPE = re.compile("%(?![0-9a-fA-F]{2})")


def read_query(request: Request, model: type[ModelT], **from_path: str) -> ModelT:
    values = _parameters(request)
    for name in values.keys() & from_path.keys():
        raise InvalidInputError(f"{name}: belongs in the path, not in the query")
    return parse(model, {**values, **from_path})


def body_of(model: type[ModelT], *, user_in_query: bool = False) -> Any:
    """A dependency that gives the JSON body as `model`."""

    async def read(request: Request, runtime: AppRuntime) -> ModelT:
        query = _parameters(request)
        for name in query.keys() - ({"user_id"} if user_in_query else set()):
            # Ignoring it could widen a forget or a recall beyond what the caller meant.
            raise InvalidInputError(f"{_shown(name)}: this route takes its fields in the JSON body, not in the query")
        body = await read_body(request, runtime.engine.settings.capture.max_body_bytes, "send fewer messages at a time")
        return await to_thread.run_sync(_validate, model, body, query)

    return Depends(read)


async def _idempotency_key(
    key: Annotated[
        str | None,
        Header(alias="Idempotency-Key", description="A request sent again with the same key stores nothing twice."),
    ] = None,
) -> str | None:
    return check_idempotency_key(key)


IdempotencyKey = Annotated[str | None, Depends(_idempotency_key)]


def _parameters(request: Request) -> dict[str, str]:
    try:
        # Latin-1 keeps each byte, so that a bad one can be refused below by its parameter's name.
        query = request.scope["query_string"].decode("latin-1")
        pairs = parse_qsl(query, keep_blank_values=True, encoding="latin-1", max_num_fields=_MAX_PARAMETERS)
    except ValueError:
        raise InvalidInputError(f"the query string has more than {_MAX_PARAMETERS} parameters") from None
    values: dict[str, str] = {}
    for (name, value), raw in zip(pairs, filter(None, query.split("&")), strict=True):
        if name in values:
            raise InvalidInputError(f"{_shown(name)}: must be given only once")
        try:
            if _BAD_ESCAPE.search(raw):
                raise UnicodeError
            values[name] = value.encode("latin-1").decode()
        except UnicodeError:
            raise InvalidInputError(f"{_shown(name)}: must be percent-encoded UTF-8") from None
    return values


def _shown(name: str) -> str:
    return name[:60] if name.isascii() and name.isidentifier() else "a query parameter"


async def read_body(request: Request, limit: int, advice: str) -> bytes:
    return b"".join([chunk async for chunk in chunks(request, limit, advice)])


async def chunks(request: Request, limit: int, advice: str) -> AsyncIterator[bytes]:
    too_large = TooLargeError(f"body: must be at most {limit} bytes; {advice}")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    try:
        async for chunk in request.stream():
            if (limit := limit - len(chunk)) < 0:
                raise too_large
            yield chunk
    except ClientDisconnect:
        raise InvalidInputError("body: the connection closed before its end") from None


def _validate(model: type[ModelT], body: bytes, query: dict[str, str]) -> ModelT:
    values = _json_object(body)
    for name, value in query.items():
        if values.get(name) not in (None, value):
            raise InvalidInputError(f"{name}: differs between the query and the body")
    return parse(model, {**values, **query})


def _json_object(body: bytes) -> dict[str, Any]:
    if has_too_many_values(body):
        raise TooLargeError(f"body: must hold at most {MAX_JSON_VALUES:,} JSON values")
    # The content type is not looked at: keys travel in a header, so a form posted by another site gains nothing.
    try:
        values = json.loads(body.decode("utf-8-sig"), parse_constant=_refuse_constant)
    except UnicodeDecodeError as error:
        raise InvalidInputError(f"body: is not valid UTF-8 at byte {error.start}") from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise InvalidInputError(f"body: is not valid JSON ({place}: {error.msg.removesuffix(' at')})") from None
    except RecursionError:
        raise InvalidInputError("body: is nested too deeply") from None
    except InvalidInputError:
        raise
    except ValueError:
        raise InvalidInputError("body: holds a number with too many digits") from None
    if not isinstance(values, dict):
        raise InvalidInputError("body: must be a JSON object")
    return values


def _refuse_constant(name: str) -> NoReturn:
    raise InvalidInputError(f"body: {name} is not a JSON value")
