"""`POST /mcp`: the key and the URL decide whose memory it is, anew for each request."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from stratamem import InvalidInputError, Memory, StratamemError
from stratamem._client.lazy_backend import LazyBackend
from stratamem._schemas import requests
from stratamem._schemas.fields import Name, parse
from stratamem._schemas.grants import Grant
from stratamem_services.api.auth import Caller, Tenant
from stratamem_services.api.errors import routes_that_refuse_with
from stratamem_services.api.inputs import read_body, read_query
from stratamem_services.api.runtime import AppRuntime
from stratamem_services.mcp.connection import MAX_TEAMS, Connection, Spaces

# The SDK parses a body on the event loop, and no tool takes more than this.
_MAX_BODY_BYTES = 2**20
_REFUSED = -32000


def _json_rpc(error: StratamemError) -> object:
    """An MCP client shows the cause of a refusal only if it comes as a JSON-RPC error."""
    cause = {"code": _REFUSED, "message": str(error), "data": {"code": error.code}}
    return {"jsonrpc": "2.0", "id": None, "error": cause}


router = APIRouter(include_in_schema=False, route_class=routes_that_refuse_with(_json_rpc))


class _Options(requests.Request):
    user_id: Name | None = None
    read_only: bool = False


class _Team(requests.Request):
    also: Name


async def _asked(request: Request, grant: Caller) -> tuple[Spaces, bool]:
    """The spaces, and whether they may only be read."""

    def part(parameters: list[bytes]) -> Request:
        return Request({"type": "http", "query_string": b"&".join(parameters)})

    # `also` alone may be repeated, so each is read by itself.
    given = request.scope["query_string"].split(b"&")
    also = [read_query(part([one]), _Team).also for one in given if one.startswith(b"also=")]
    options = read_query(part([one for one in given if not one.startswith(b"also=")]), _Options)
    spaces = _spaces(grant, options.user_id, also)
    return spaces, options.read_only or grant.access == "read" or spaces.user_id in grant.read_teams


def _spaces(grant: Grant, user_id: str | None, also: list[str]) -> Spaces:
    grant.need_tenant()
    if (user_id := user_id or grant.user_id) is None:
        raise InvalidInputError("user_id: this key is not bound to a user, so name one in the URL: /mcp?user_id=ID")
    if not also and len(grant.all_teams) > MAX_TEAMS:
        raise InvalidInputError(f"also: this key has more than {MAX_TEAMS} teams, so name those to search in the URL")
    grant.need_space(user_id)
    for team in also:
        grant.need_space(team, "also")
    return parse(Spaces, {"user_id": user_id, "also": also or sorted(grant.all_teams)})


async def _body(request: Request, runtime: AppRuntime) -> bytes:
    limit = min(_MAX_BODY_BYTES, runtime.engine.settings.capture.max_body_bytes)
    return await read_body(request, limit, "send a shorter text")


@router.post("/mcp")
def exchange(
    tenant: Tenant,
    runtime: AppRuntime,
    asked: Annotated[tuple[Spaces, bool], Depends(_asked)],
    body: Annotated[bytes, Depends(_body)],
) -> Response:
    # Here, in a thread, so that the SDK slows neither the server's start nor its other requests.
    from stratamem_services.mcp.streamable import Exchange

    spaces, read_only = asked
    connection = Connection(Memory._over(LazyBackend(lambda: (tenant, lambda: None))), spaces)
    return Exchange(connection, body, read_only=read_only, write_threads=runtime.write_threads)
