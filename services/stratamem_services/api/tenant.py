"""The calling tenant's own settings, usage and users."""

from typing import Annotated

from anyio import to_thread
from fastapi import Request

from stratamem._schemas import results
from stratamem._schemas.requests import MergeRequest, SessionsRequest, SpaceRequest, TenantUpdate, UsersRequest
from stratamem_services.api.auth import Tenant, guarded_router
from stratamem_services.api.errors import documented
from stratamem_services.api.inputs import body_of, read_query
from stratamem_services.api.openapi import takes_body, takes_query
from stratamem_services.api.runtime import AppRuntime

router = guarded_router("tenant")


@router.get("/v1/key")
def get_scope(tenant: Tenant) -> results.Scope:
    """The key's tenant, and what it may do there."""
    return tenant.scope()


@router.get("/v1/tenant")
def get_tenant(tenant: Tenant) -> results.Tenant:
    """The key's tenant: its settings, and what it has asked of the LLM."""
    return tenant.tenant()


@router.patch("/v1/tenant", openapi_extra=takes_body(TenantUpdate, extraction_instructions="Remember only food."))
def update_tenant(tenant: Tenant, request: Annotated[TenantUpdate, body_of(TenantUpdate)]) -> results.Tenant:
    """Change the given settings, and leave the others."""
    return tenant.update_tenant(request)


@router.get("/v1/users", openapi_extra=takes_query(UsersRequest))
def list_users(tenant: Tenant, http: Request) -> results.UserPage:
    """One page of the tenant's users that have any memory."""
    return tenant.users(read_query(http, UsersRequest))


@router.post("/v1/users/merge", status_code=202, openapi_extra=takes_body(MergeRequest, into="account-7"))
async def merge_users(
    tenant: Tenant, runtime: AppRuntime, request: Annotated[MergeRequest, body_of(MergeRequest)]
) -> results.Job:
    """Move all of a user's memory to the user `into`. Its facts and persona follow in a job of that user."""
    return await to_thread.run_sync(tenant.merge, request, limiter=runtime.write_threads)


@router.post("/v1/reread", status_code=202, responses=documented(404), openapi_extra=takes_body(SpaceRequest))
async def reread(
    tenant: Tenant, runtime: AppRuntime, request: Annotated[SpaceRequest, body_of(SpaceRequest)]
) -> results.Job:
    """Extract a user's facts again from their stored turns, in a job. Notes, edits and erasures stay."""
    return await to_thread.run_sync(tenant.reread, request, limiter=runtime.write_threads)


@router.get("/v1/sessions", openapi_extra=takes_query(SessionsRequest))
def list_sessions(tenant: Tenant, http: Request) -> results.SessionPage:
    """One page of a user's sessions."""
    return tenant.sessions(read_query(http, SessionsRequest))
