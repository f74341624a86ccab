"""Keys, tenants and the audit log, as far as one admin may manage them."""

from collections import Counter
from functools import partial
from typing import get_args

from sqlalchemy import Connection

from stratamem._engine.base import BaseEngine
from stratamem._engine.pagination import paged
from stratamem._lifecycle import forget
from stratamem._schemas import admin as schemas
from stratamem._schemas.errors import ConflictError, InvalidInputError, NotFoundError
from stratamem._schemas.fields import Layer
from stratamem._schemas.grants import NO_TENANT, Grant
from stratamem._schemas.policies import limits_of, retention_of
from stratamem._schemas.results import Forgotten
from stratamem._store import audit, clock, jobs, keys, row_counts, tenants
from stratamem._store.audit import AuditLog
from stratamem._store.spaces import Space


class EngineAdmin:
    def __init__(self, engine: BaseEngine, grant: Grant) -> None:
        grant.need_admin()
        self._engine = engine
        self._database = engine.store.database
        self._grant = grant

    def _audit_log(self, tenant: str | None) -> AuditLog:
        return AuditLog(tenant or NO_TENANT, self._grant.actor)

    def create_key(self, request: schemas.CreateKeyRequest) -> schemas.Key:
        if request.access == "operator":
            self._grant.need_operator()
        elif request.tenant is None:
            if self._grant.is_operator:
                raise InvalidInputError("tenant: is needed")
            request = request.model_copy(update={"tenant": self._grant.tenant})
        self._grant.need_admin_of(request.tenant or NO_TENANT)
        if request.expires_at and clock.to_micros(request.expires_at) <= clock.now():
            raise InvalidInputError("expires_at: must be in the future")
        with self._database.write() as connection:
            keys.confirm(connection, self._grant)
            key = keys.create(connection, request)
            self._audit_log(key.tenant).record(connection, "key.create", key.id, {"access": key.access})
        return key

    def keys(self, request: schemas.KeysRequest) -> schemas.KeyPage:
        tenant = request.tenant or self._grant.tenant
        self._grant.need_admin_of(tenant)
        with self._database.read() as connection:
            found = keys.page(connection, tenant or None, request.cursor or "", request.limit + 1)
        shown, cursor = paged(found, request.limit, lambda key: key.id)
        return schemas.KeyPage(items=shown, next_cursor=cursor)

    def rotate_key(self, key: schemas.KeyRequest, request: schemas.RotateKeyRequest) -> schemas.Key:
        with self._database.write() as connection:
            keys.confirm(connection, self._grant)
            old = self._key(connection, key)
            if old.status != "active":
                raise ConflictError(f"id: that key is {old.status}; create a new one")
            # Its expiry is now the end of its grace, which a second successor must not inherit.
            if old.expires_at and audit.has(connection, old.tenant or NO_TENANT, "key.rotate", old.id):
                raise ConflictError("id: that key was rotated already; rotate its successor, which the audit log names")
            new = keys.create(
                connection, schemas.CreateKeyRequest(**old.model_dump(include={*schemas.CreateKeyRequest.model_fields}))
            )
            if request.grace_seconds:
                keys.end_by(connection, old.id, clock.after(request.grace_seconds))
            else:
                keys.revoke(connection, old.id)
            self._audit_log(old.tenant).record(connection, "key.rotate", old.id, {"successor": new.id})
        self._engine.after_revoke()
        return new

    def revoke_key(self, key: schemas.KeyRequest) -> schemas.Key:
        with self._database.write() as connection:
            if (found := self._key(connection, key)).status != "revoked":
                keys.revoke(connection, found.id)
                self._audit_log(found.tenant).record(connection, "key.revoke", found.id)
            revoked = self._key(connection, key)
        self._engine.after_revoke()
        return revoked

    def _key(self, connection: Connection, request: schemas.KeyRequest) -> schemas.Key:
        key = keys.by_id(connection, request.id)
        if key is None or not self._grant.administers(key.tenant or NO_TENANT):
            raise NotFoundError("id: there is no such key; a key's id is its first 12 characters")
        return key

    def tenants(self, request: schemas.TenantsRequest) -> schemas.TenantPage:
        self._grant.need_operator()
        with self._database.read() as connection:
            found = tenants.names(connection, request.cursor or "", request.limit + 1)
        shown, cursor = paged(found, request.limit, str)
        return schemas.TenantPage(items=shown, next_cursor=cursor)

    def tenant(self, request: schemas.TenantRequest) -> schemas.TenantReport:
        name, settings = request.tenant, self._engine.settings
        self._grant.need_admin_of(name)
        with self._database.read() as connection:
            _require(connection, name)
            own = tenants.settings(connection, name)
            return schemas.TenantReport(
                name=name,
                users=row_counts.count_users(connection, name),
                memories=row_counts.count_memories(connection, name),
                backlog_turns=row_counts.backlog_turns(connection, name),
                llm_usage=tenants.usage(connection, name),
                llm_usage_this_month=tenants.usage_this_month(connection, name),
                limits=limits_of(settings, own).model_dump(),
                retention=retention_of(settings, own).model_dump(exclude={"sweep_seconds"}),
            )

    def set_tenant(self, request: schemas.SetTenantRequest) -> schemas.TenantReport:
        self._grant.need_operator()
        changes = request.model_dump(exclude={"tenant"}, exclude_unset=True)
        tenants.change_settings(self._database, self._audit_log(request.tenant), changes)
        self._engine.quotas.changed(request.tenant)
        return self.tenant(request)

    def delete_tenant(self, request: schemas.TenantRequest) -> Forgotten:
        """A space at a time, so a deletion that is cut short is finished by asking again."""
        self._grant.need_operator()
        name, removed = request.tenant, Counter[Layer]()
        with self._database.write() as connection:
            _require(connection, name)
            keys.revoke_all(connection, name)
        self._engine.after_revoke()
        # Until none is left, since a request that was under way may have made another.
        while space_ids := self._space_ids(name):
            for space_id in space_ids:
                write = partial(self._engine.store.write_when_free, space_id)
                counts = forget.thin_out(self._engine.store, write)
                with write() as space:
                    counts += forget.forget_everything(space)
                    jobs.clear(space)
                    space.mark(tenant=NO_TENANT)
                removed += counts
                self._engine.forgot(space, counts)
        with self._database.write() as connection:
            tenants.drop(connection, name)
            audit.drop(connection, name)
            self._audit_log(name).record(connection, "tenant.delete", details=removed)
        self._engine.quotas.changed(name)
        # No space has the id 0, so this only takes the dropped rows' bytes out of the files.
        self._engine.after_forget(0, 0)
        return Forgotten(removed={layer: removed[layer] for layer in get_args(Layer)})

    def _space_ids(self, tenant: str) -> list[int]:
        with self._database.read() as connection:
            return row_counts.space_ids(connection, tenant)

    def audit(self, request: schemas.AuditRequest) -> schemas.AuditPage:
        tenant = request.tenant or self._grant.tenant
        self._grant.need_admin_of(tenant)
        before = int(request.cursor) if request.cursor else None
        with self._engine.store.read(Space(tenant, request.user_id or "")) as space:
            space_id = space.space_id if request.user_id else None
            found = audit.page(space.connection, tenant, space_id, before, request.limit + 1)
        shown, cursor = paged(found, request.limit, lambda entry: entry.id)
        return schemas.AuditPage(items=shown, next_cursor=cursor)


def _require(connection: Connection, tenant: str) -> None:
    if not tenants.exists(connection, tenant):
        raise NotFoundError("tenant: there is no such tenant")
