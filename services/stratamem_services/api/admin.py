"""Keys, tenants and the audit log, for admin keys."""

from typing import Annotated

from fastapi import Request, Response

from stratamem._schemas import admin
from stratamem._schemas.fields import parse
from stratamem._schemas.results import Forgotten
from stratamem_services.api.auth import Administrator, guarded_router
from stratamem_services.api.errors import documented
from stratamem_services.api.inputs import body_of, read_query
from stratamem_services.api.openapi import takes_body, takes_query

router = guarded_router("admin")


@router.post("/v1/admin/keys", status_code=201, openapi_extra=takes_body(admin.CreateKeyRequest, tenant="acme"))
def create_key(
    backend: Administrator,
    request: Annotated[admin.CreateKeyRequest, body_of(admin.CreateKeyRequest)],
    response: Response,
) -> admin.Key:
    """Make a key. Its `secret` is in this answer and nowhere else."""
    response.headers["Cache-Control"] = "no-store"
    return backend.create_key(request)


@router.get("/v1/admin/keys", openapi_extra=takes_query(admin.KeysRequest))
def list_keys(backend: Administrator, http: Request) -> admin.KeyPage:
    """One page of keys, with the revoked and the expired."""
    return backend.keys(read_query(http, admin.KeysRequest))


@router.post(
    "/v1/admin/keys/{key_id}/rotate",
    status_code=201,
    responses=documented(404, 409),
    openapi_extra=takes_body(admin.RotateKeyRequest, grace_seconds=3600),
)
def rotate_key(
    backend: Administrator,
    key_id: str,
    request: Annotated[admin.RotateKeyRequest, body_of(admin.RotateKeyRequest)],
    response: Response,
) -> admin.Key:
    """Make a key with the same scope and expiry, and end the old one."""
    response.headers["Cache-Control"] = "no-store"
    return backend.rotate_key(parse(admin.KeyRequest, {"id": key_id}), request)


@router.delete("/v1/admin/keys/{key_id}", responses=documented(404))
def revoke_key(backend: Administrator, key_id: str, http: Request) -> admin.Key:
    """Refuse the key from the next request on."""
    return backend.revoke_key(read_query(http, admin.KeyRequest, id=key_id))


@router.get("/v1/admin/tenants", openapi_extra=takes_query(admin.TenantsRequest))
def list_tenants(backend: Administrator, http: Request) -> admin.TenantPage:
    """One page of the tenants' names. For operators."""
    return backend.tenants(read_query(http, admin.TenantsRequest))


@router.get("/v1/admin/tenant", responses=documented(404), openapi_extra=takes_query(admin.TenantRequest))
def report_tenant(backend: Administrator, http: Request) -> admin.TenantReport:
    """What a tenant stores and spends, and the limits and retention times that hold for it."""
    return backend.tenant(read_query(http, admin.TenantRequest))


@router.post(
    "/v1/admin/tenant",
    openapi_extra=takes_body(admin.SetTenantRequest, tenant="acme", limits={"llm_tokens_per_month": 5_000_000}),
)
def set_tenant(
    backend: Administrator, request: Annotated[admin.SetTenantRequest, body_of(admin.SetTenantRequest)]
) -> admin.TenantReport:
    """Create a tenant, or set its limits and retention times. For operators."""
    return backend.set_tenant(request)


@router.delete("/v1/admin/tenant", responses=documented(404), openapi_extra=takes_query(admin.TenantRequest))
def delete_tenant(backend: Administrator, http: Request) -> Forgotten:
    """Revoke a tenant's keys, and erase its memories, settings, usage and audit log. For operators."""
    return backend.delete_tenant(read_query(http, admin.TenantRequest))


@router.get("/v1/admin/audit", openapi_extra=takes_query(admin.AuditRequest))
def list_audit(backend: Administrator, http: Request) -> admin.AuditPage:
    """One page of who changed or erased what, newest first."""
    return backend.audit(read_query(http, admin.AuditRequest))
