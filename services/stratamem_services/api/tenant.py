"""The calling tenant's own settings and usage."""

from typing import Annotated

from stratamem._contract import results
from stratamem._contract.requests import TenantUpdate
from stratamem_services.api.access import Tenant, guarded_router
from stratamem_services.api.inputs import body_of
from stratamem_services.api.openapi import takes_body

router = guarded_router("tenant")


@router.get("/v1/tenant")
def get_tenant(tenant: Tenant) -> results.Tenant:
    """The key's tenant: its settings, and what it has asked of the LLM."""
    return tenant.tenant()


@router.patch("/v1/tenant", openapi_extra=takes_body(TenantUpdate, extraction_instructions="Remember only food."))
def update_tenant(tenant: Tenant, request: Annotated[TenantUpdate, body_of(TenantUpdate)]) -> results.Tenant:
    """Change the given settings, and leave the others."""
    return tenant.update_tenant(request)
