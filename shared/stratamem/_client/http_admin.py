"""The `AdminBackend` that talks to a server."""

from stratamem._client.transport import Transport, segment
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
from stratamem._schemas.results import Forgotten


class HttpAdmin(Transport):
    def create_key(self, request: CreateKeyRequest) -> Key:
        # A second attempt would leave a working key that nobody holds.
        return self._call(Key, self._with_body("POST", "/v1/admin/keys", request), repeatable=False)

    def keys(self, request: KeysRequest) -> KeyPage:
        return self._call(KeyPage, self._with_query("/v1/admin/keys", request))

    def rotate_key(self, key: KeyRequest, request: RotateKeyRequest) -> Key:
        call = self._with_body("POST", f"/v1/admin/keys/{segment(key.id)}/rotate", request)
        return self._call(Key, call, repeatable=False)

    def revoke_key(self, key: KeyRequest) -> Key:
        return self._call(Key, self._client.build_request("DELETE", f"/v1/admin/keys/{segment(key.id)}"))

    def tenants(self, request: TenantsRequest) -> TenantPage:
        return self._call(TenantPage, self._with_query("/v1/admin/tenants", request))

    def tenant(self, request: TenantRequest) -> TenantReport:
        return self._call(TenantReport, self._with_query("/v1/admin/tenant", request))

    def set_tenant(self, request: SetTenantRequest) -> TenantReport:
        return self._call(TenantReport, self._with_body("POST", "/v1/admin/tenant", request))

    def delete_tenant(self, request: TenantRequest) -> Forgotten:
        call = self._client.build_request("DELETE", "/v1/admin/tenant", params={"tenant": request.tenant})
        return self._call(Forgotten, call, repeatable=False)

    def audit(self, request: AuditRequest) -> AuditPage:
        return self._call(AuditPage, self._with_query("/v1/admin/audit", request))
