"""Keys, tenants and the audit log, for admin keys."""

from typing import Annotated

from fastapi import Request, Response

from stratamem._schemas.admin import (
    AuditPage,
    AuditRequest,
    CreateKeyRequest,
    Key,
    KeyPage,
    KeyRequest,
    KeysRequest,
    RotateKeyRequest,
    SetTenantRequest,
    TenantPage,
    TenantReport,
    TenantRequest,
    TenantsRequest,
)
from stratamem._schemas.fields import parse
from stratamem._schemas.results import Forgotten
from stratamem_services.api.auth import Administrator, guarded_router
from stratamem_services.api.errors import documented
from stratamem_services.api.inputs import body_of, read_query
from stratamem_services.api.openapi import takes_body, takes_query

router = guarded_router("admin")


@router.post("/v1/admin/keys", status_code=201, openapi_extra=takes_body(CreateKeyRequest, tenant="acme"))
def create_key(
    admin: Administrator, request: Annotated[CreateKeyRequest, body_of(CreateKeyRequest)], response: Response
) -> Key:
    """Make a key. Its `secret` is in this answer and nowhere else."""
    response.headers["Cache-Control"] = "no-store"
    return admin.create_key(request)


@router.get("/v1/admin/keys", openapi_extra=takes_query(KeysRequest))
def list_keys(admin: Administrator, http: Request) -> KeyPage:
    """One page of keys, with the revoked and the expired."""
    return admin.keys(read_query(http, KeysRequest))


@router.post(
    "/v1/admin/keys/{key_id}/rotate",
    status_code=201,
    responses=documented(404, 409),
    openapi_extra=takes_body(RotateKeyRequest, grace_seconds=3600),
)
def rotate_key(
    admin: Administrator,
    key_id: str,
    request: Annotated[RotateKeyRequest, body_of(RotateKeyRequest)],
    response: Response,
) -> Key:
    """Make a key with the same scope and expiry, and end the old one."""
    response.headers["Cache-Control"] = "no-store"
    return admin.rotate_key(parse(KeyRequest, {"id": key_id}), request)


@router.delete("/v1/admin/keys/{key_id}", responses=documented(404))
def revoke_key(admin: Administrator, key_id: str, http: Request) -> Key:
    """Refuse the key from the next request on."""
    return admin.revoke_key(read_query(http, KeyRequest, id=key_id))


@router.get("/v1/admin/tenants", openapi_extra=takes_query(TenantsRequest))
def list_tenants(admin: Administrator, http: Request) -> TenantPage:
    """One page of the tenants' names. For operators."""
    return admin.tenants(read_query(http, TenantsRequest))


@router.get("/v1/admin/tenant", responses=documented(404), openapi_extra=takes_query(TenantRequest))
def report_tenant(admin: Administrator, http: Request) -> TenantReport:
    """What a tenant stores and spends, and the limits and retention times that hold for it."""
    return admin.tenant(read_query(http, TenantRequest))


@router.post(
    "/v1/admin/tenant",
    openapi_extra=takes_body(SetTenantRequest, tenant="acme", limits={"llm_tokens_per_month": 5_000_000}),
)
def set_tenant(admin: Administrator, request: Annotated[SetTenantRequest, body_of(SetTenantRequest)]) -> TenantReport:
    """Create a tenant, or set its limits and retention times. For operators."""
    return admin.set_tenant(request)


@router.delete("/v1/admin/tenant", responses=documented(404), openapi_extra=takes_query(TenantRequest))
def delete_tenant(admin: Administrator, http: Request) -> Forgotten:
    """Revoke a tenant's keys, and erase its memories, settings, usage and audit log. For operators."""
    return admin.delete_tenant(read_query(http, TenantRequest))


@router.get("/v1/admin/audit", openapi_extra=takes_query(AuditRequest))
def list_audit(admin: Administrator, http: Request) -> AuditPage:
    """One page of who changed or erased what, newest first."""
    return admin.audit(read_query(http, AuditRequest))
