"""The Python API for keys, tenants and the audit log."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Self

from stratamem._client.calls import DEFAULT_TIMEOUT, Client, request_of
from stratamem._client.http_admin import HttpAdmin
from stratamem._client.lazy_backend import PathLike, SettingsLike, embedded_admin_link, remote_link
from stratamem._schemas import admin
from stratamem._schemas.fields import parse
from stratamem._schemas.results import Forgotten


class Admin(Client[admin.AdminBackend]):
    """Manages the keys and tenants of a data folder or, through `connect`, of a server. It reads no memory."""

    def __init__(self, path: PathLike, *, settings: SettingsLike | None = None) -> None:
        self._link = embedded_admin_link(path, settings)
        self._link.backend()

    @classmethod
    def connect(cls, url: str, api_key: str, *, timeout: float = DEFAULT_TIMEOUT) -> Self:
        """Use the server at `url`. The key is an operator's, or a tenant's admin key for that tenant alone."""
        return cls._over(remote_link(HttpAdmin, url, api_key, timeout))

    def create_key(
        self,
        tenant: str | None = None,
        *,
        access: admin.KeyAccess = "write",
        name: str | None = None,
        user_id: str | None = None,
        teams: Sequence[str] | None = None,
        read_teams: Sequence[str] | None = None,
        expires_at: date | str | None = None,
    ) -> admin.Key:
        """A new key, whose `secret` is never shown again. An operator's key has no tenant.

        With `user_id` it opens only that user's space and those of `teams`, and reads those of `read_teams`.
        """
        request = request_of(admin.CreateKeyRequest, locals())
        return self._link.backend().create_key(request)

    def keys(self, tenant: str | None = None) -> Iterator[admin.Key]:
        """A tenant's keys, or all that the caller manages, with the revoked and the expired."""
        request = request_of(admin.KeysRequest, locals())
        return self._listing(lambda backend, page: backend.keys(page), request)

    def rotate_key(self, key_id: str, *, grace_seconds: float = 0) -> admin.Key:
        """A new key with the same scope and expiry. The old one stops working after `grace_seconds`."""
        request = request_of(admin.RotateKeyRequest, locals())
        return self._link.backend().rotate_key(parse(admin.KeyRequest, {"id": key_id}), request)

    def revoke_key(self, key_id: str) -> admin.Key:
        """The key is refused from the next request on."""
        return self._link.backend().revoke_key(parse(admin.KeyRequest, {"id": key_id}))

    def tenants(self) -> Iterator[str]:
        """The names of the tenants."""
        return self._listing(lambda backend, page: backend.tenants(page), admin.TenantsRequest())

    def tenant(self, tenant: str) -> admin.TenantReport:
        """What a tenant stores and spends, and the limits and retention times that hold for it."""
        request = request_of(admin.TenantRequest, locals())
        return self._link.backend().tenant(request)

    def set_tenant(
        self,
        tenant: str,
        *,
        limits: Mapping[str, int | None] | None = None,
        retention: Mapping[str, float | bool | None] | None = None,
    ) -> admin.TenantReport:
        """Create a tenant, or give it values of its own for the settings groups `limits` and `retention`.

        A value that is left out stays as it is, and `None` goes back to the setting.
        """
        request = request_of(admin.SetTenantRequest, locals())
        return self._link.backend().set_tenant(request)

    def delete_tenant(self, tenant: str) -> Forgotten:
        """Revoke a tenant's keys, and erase its memories, settings, usage and audit log."""
        request = request_of(admin.TenantRequest, locals())
        return self._link.backend().delete_tenant(request)

    def audit(self, tenant: str | None = None, *, user_id: str | None = None) -> Iterator[admin.AuditEntry]:
        """Who changed or erased what in a tenant, newest first. Without a tenant: the caller's own log."""
        request = request_of(admin.AuditRequest, locals())
        return self._listing(lambda backend, page: backend.audit(page), request)
