"""A vector shard's routes. They are internal: callers show the cluster's token, not a tenant's key."""

import hmac
from collections.abc import Callable
from typing import Any, TypeVar

from anyio import to_thread
from fastapi import APIRouter, Request, Response
from pydantic import ValidationError
from pydantic_core import to_json

from stratamem._cluster import shard_protocol as wire
from stratamem._cluster.shard import Shard
from stratamem._schemas.errors import AuthenticationError, InvalidInputError
from stratamem._schemas.fields import describe

RequestT = TypeVar("RequestT", bound=wire.SpaceAt)


def shard_router(shard: Shard, token: str) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    expected = f"Bearer {token}".encode()

    def add(path: str, kind: type[RequestT], answer: Callable[[RequestT], Any]) -> None:
        async def route(http: Request) -> Response:
            if not hmac.compare_digest(http.headers.get("Authorization", "").encode("latin-1"), expected):
                raise AuthenticationError("the shard token is missing or wrong")
            try:
                request = kind.model_validate_json(await http.body())
            except ValidationError as error:
                raise InvalidInputError(describe(error.errors())) from None
            result = await to_thread.run_sync(answer, request)
            body = result.model_dump_json() if isinstance(result, wire.Keys | wire.Closeness) else to_json(result)
            return Response(body, media_type="application/json")

        router.add_api_route(path, route, methods=["POST"])

    add("/open", wire.SpaceAt, shard.unembedded)
    add("/lend", wire.Lend, shard.lend)
    add("/nearest", wire.Nearest, shard.nearest)
    add("/compare", wire.Compare, shard.compare)
    add("/refresh", wire.SpaceAt, shard.refresh)
    add("/audit", wire.SpaceAt, shard.audit)
    add("/rebuild", wire.SpaceAt, shard.rebuild)
    return router
