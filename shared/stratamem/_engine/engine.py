"""An engine as its callers meet it: it turns a key into a grant, and a grant into a backend."""

from stratamem._engine.admin import EngineAdmin
from stratamem._engine.backend import EngineBackend
from stratamem._engine.base import BaseEngine
from stratamem._schemas.admin import AdminBackend, CreateKeyRequest
from stratamem._schemas.backend import LocalBackend
from stratamem._schemas.callers import check_tenant
from stratamem._schemas.grants import NO_TENANT, Grant
from stratamem._store import keys


class Engine(BaseEngine):
    def backend(self, caller: Grant | str) -> LocalBackend:
        """A tenant's name stands for a caller that opened the store itself."""
        return EngineBackend(self, Grant(caller) if isinstance(caller, str) else caller)

    def admin(self, grant: Grant | None = None) -> AdminBackend:
        return EngineAdmin(self, grant or Grant(NO_TENANT))

    def create_key(self, tenant: str) -> str:
        return str(self.admin().create_key(CreateKeyRequest(tenant=check_tenant(tenant))).secret)

    def grant_of(self, key: str) -> Grant:
        return keys.grant_of(self.store.database, key)
