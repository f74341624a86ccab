"""The one place that turns a key into access. What a `Grant` allows is checked by the engine, call by call."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param

from stratamem._schemas.admin import AdminBackend
from stratamem._schemas.backend import Backend
from stratamem._schemas.errors import AuthenticationError
from stratamem._schemas.grants import Grant
from stratamem_services.api.errors import documented
from stratamem_services.api.runtime import AppRuntime, Runtime

_bearer = HTTPBearer(scheme_name="ApiKey", description="A key from `stratamem keys create`.", auto_error=False)


def _grant(runtime: AppRuntime, key: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Grant:
    if key is None:
        raise AuthenticationError("an API key is required: send the header `Authorization: Bearer KEY`")
    return _admit(runtime, key.credentials)


def _token_grant(runtime: AppRuntime, request: Request) -> Grant:
    scheme, key = get_authorization_scheme_param(request.headers.get("Authorization"))
    if scheme.lower() not in ("token", "bearer") or not key:
        raise AuthenticationError("an API key is required: send the header `Authorization: Token KEY`")
    return _admit(runtime, key)


def _admit(runtime: Runtime, key: str) -> Grant:
    grant = runtime.engine.grant_of(key)
    runtime.engine.quotas.admit_request(grant)
    return grant


Caller = Annotated[Grant, Depends(_grant)]
TokenCaller = Annotated[Grant, Depends(_token_grant)]
"""For `/mem0` alone, whose client sends `Authorization: Token KEY`."""


async def _backend(runtime: AppRuntime, grant: Caller) -> Backend:
    return runtime.engine.backend(grant)


async def _admin(runtime: AppRuntime, grant: Caller) -> AdminBackend:
    return runtime.engine.admin(grant)


Tenant = Annotated[Backend, Depends(_backend)]
Administrator = Annotated[AdminBackend, Depends(_admin)]


def guarded_router(tag: str) -> APIRouter:
    """A router whose routes check the key and the request rate first, before any of their input is read."""
    return APIRouter(tags=[tag], dependencies=[Depends(_grant)], responses=documented(401, 403, 422, 429, 503))
