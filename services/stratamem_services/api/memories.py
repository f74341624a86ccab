"""Reading, writing and erasing what is remembered."""

from typing import Annotated

from anyio import to_thread
from fastapi import Request

from stratamem._schemas import requests
from stratamem._schemas.fields import parse
from stratamem._schemas.results import Forgotten, Job, MemoryItem, Page, Persona, PersonaVersions
from stratamem_services.api.auth import Tenant, guarded_router
from stratamem_services.api.errors import documented
from stratamem_services.api.inputs import IdempotencyKey, body_of, read_query
from stratamem_services.api.openapi import takes_body, takes_query
from stratamem_services.api.runtime import AppRuntime

router = guarded_router("memories")


@router.get("/v1/memories", openapi_extra=takes_query(requests.ListRequest))
def list_memories(tenant: Tenant, http: Request) -> Page:
    """One page of a space's memories. Send `next_cursor` back as `cursor` for the next."""
    return tenant.page(read_query(http, requests.ListRequest))


@router.post(
    "/v1/memories",
    status_code=201,
    responses=documented(409),
    openapi_extra=takes_body(requests.WriteRequest, text="Invoices go out on the first Monday of the month."),
)
async def write_memory(
    tenant: Tenant,
    runtime: AppRuntime,
    key: IdempotencyKey,
    request: Annotated[requests.WriteRequest, body_of(requests.WriteRequest)],
) -> MemoryItem:
    """Store a note as it is given."""
    return await to_thread.run_sync(tenant.write, request, key, limiter=runtime.write_threads)


@router.get("/v1/memories/{memory_id}", responses=documented(404), openapi_extra=takes_query(requests.SpaceRequest))
def get_memory(tenant: Tenant, memory_id: str, http: Request) -> MemoryItem:
    """One memory, with its history."""
    return tenant.get(read_query(http, requests.ItemRequest, id=memory_id))


@router.patch(
    "/v1/memories/{memory_id}",
    responses=documented(404),
    openapi_extra=takes_body(requests.UpdateRequest, tags=["billing"])
    | takes_query(requests.SpaceRequest, optional=True),
)
async def update_memory(
    tenant: Tenant,
    runtime: AppRuntime,
    memory_id: str,
    request: Annotated[requests.UpdateRequest, body_of(requests.UpdateRequest, user_in_query=True)],
) -> MemoryItem:
    """Change the given fields, and leave the others. `user_id` may be in the body or in the query."""
    item = parse(requests.ItemRequest, {"user_id": request.user_id, "id": memory_id})
    return await to_thread.run_sync(tenant.update, item.id, request, limiter=runtime.write_threads)


@router.delete("/v1/memories/{memory_id}", responses=documented(404), openapi_extra=takes_query(requests.SpaceRequest))
async def delete_memory(tenant: Tenant, runtime: AppRuntime, memory_id: str, http: Request) -> Forgotten:
    """Forget one memory, with all that was derived from it alone."""
    item = read_query(http, requests.ItemRequest, id=memory_id)
    request = requests.ForgetRequest(user_id=item.user_id, memory_id=item.id)
    return await to_thread.run_sync(tenant.forget, request, limiter=runtime.write_threads)


@router.post(
    "/v1/memories/{memory_id}/release",
    status_code=202,
    responses=documented(404),
    openapi_extra=takes_body(requests.SpaceRequest),
)
async def release_memory(
    tenant: Tenant,
    runtime: AppRuntime,
    memory_id: str,
    request: Annotated[requests.SpaceRequest, body_of(requests.SpaceRequest)],
) -> Job:
    """Let a memory that the guard holds into recall. Facts and the persona follow in a job."""
    item = parse(requests.ItemRequest, {"user_id": request.user_id, "id": memory_id})
    return await to_thread.run_sync(tenant.release, item, limiter=runtime.write_threads)


@router.get("/v1/persona", openapi_extra=takes_query(requests.SpaceRequest))
def get_persona(tenant: Tenant, http: Request) -> Persona:
    """Who the user is and what must always be respected."""
    return tenant.persona(read_query(http, requests.SpaceRequest))


@router.get("/v1/persona/versions", openapi_extra=takes_query(requests.SpaceRequest))
def list_persona_versions(tenant: Tenant, http: Request) -> PersonaVersions:
    """The persona as it has stood, newest first."""
    return tenant.persona_versions(read_query(http, requests.SpaceRequest))


@router.post("/v1/forget", responses=documented(404), openapi_extra=takes_body(requests.ForgetRequest, session_id="s1"))
async def forget(
    tenant: Tenant, runtime: AppRuntime, request: Annotated[requests.ForgetRequest, body_of(requests.ForgetRequest)]
) -> Forgotten:
    """Erase a memory, a session, a speaker or the whole space. It cannot be read from the moment this answers."""
    return await to_thread.run_sync(tenant.forget, request, limiter=runtime.write_threads)
