"""The `AdminBackend` that talks to a server."""

from stratamem._client.transport import Transport, segment
from stratamem._schemas import admin
from stratamem._schemas.results import Forgotten


class HttpAdmin(Transport):
    def create_key(self, request: admin.CreateKeyRequest) -> admin.Key:
        # A second attempt would leave a working key that nobody holds.
        return self._post(admin.Key, "/v1/admin/keys", request, repeatable=False)

    def keys(self, request: admin.KeysRequest) -> admin.KeyPage:
        return self._get(admin.KeyPage, "/v1/admin/keys", request)

    def rotate_key(self, key: admin.KeyRequest, request: admin.RotateKeyRequest) -> admin.Key:
        return self._post(admin.Key, f"/v1/admin/keys/{segment(key.id)}/rotate", request, repeatable=False)

    def revoke_key(self, key: admin.KeyRequest) -> admin.Key:
        return self._call(admin.Key, self._client.build_request("DELETE", f"/v1/admin/keys/{segment(key.id)}"))

    def tenants(self, request: admin.TenantsRequest) -> admin.TenantPage:
        return self._get(admin.TenantPage, "/v1/admin/tenants", request)

    def tenant(self, request: admin.TenantRequest) -> admin.TenantReport:
        return self._get(admin.TenantReport, "/v1/admin/tenant", request)

    def set_tenant(self, request: admin.SetTenantRequest) -> admin.TenantReport:
        return self._post(admin.TenantReport, "/v1/admin/tenant", request)

    def delete_tenant(self, request: admin.TenantRequest) -> Forgotten:
        return self._call(Forgotten, self._with_query("/v1/admin/tenant", request, "DELETE"), repeatable=False)

    def audit(self, request: admin.AuditRequest) -> admin.AuditPage:
        return self._get(admin.AuditPage, "/v1/admin/audit", request)
