"""What embedded mode and a cluster have in common: everything but where work runs and where recall looks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property

from stratamem._contract.admin import AdminBackend, CreateKeyRequest
from stratamem._contract.backend import LocalBackend
from stratamem._contract.callers import check_tenant
from stratamem._contract.fields import Layer
from stratamem._contract.grants import NO_TENANT, Grant
from stratamem._contract.results import Health, Job
from stratamem._contract.settings import Settings
from stratamem._engine.admin import EngineAdmin
from stratamem._engine.backend import EngineBackend
from stratamem._engine.quotas import CountRequest, LocalCounts, Quotas
from stratamem._recall.recalling import Recaller
from stratamem._report.metrics import Metrics
from stratamem._store import keys
from stratamem._store.spaces import SpaceWriter, Store


class Engine(ABC):
    settings: Settings
    store: Store
    metrics: Metrics
    recaller: Recaller

    @cached_property
    def quotas(self) -> Quotas:
        return Quotas(self.settings, self.store.database, self._request_counter())

    def _request_counter(self) -> CountRequest:
        return LocalCounts()

    def backend(self, caller: Grant | str) -> LocalBackend:
        """A tenant's name stands for a caller that opened the store itself."""
        return EngineBackend(self, Grant(caller) if isinstance(caller, str) else caller)

    def admin(self, grant: Grant | None = None) -> AdminBackend:
        return EngineAdmin(self, grant or Grant(NO_TENANT))

    def create_key(self, tenant: str) -> str:
        return str(self.admin().create_key(CreateKeyRequest(tenant=check_tenant(tenant))).secret)

    def grant_of(self, key: str) -> Grant:
        return keys.grant_of(self.store.database, key)

    def after_revoke(self) -> None:  # noqa: B027 - only a store that keeps a ledger beside its backups has work here
        """Called after the commit that revoked or shortened a key."""

    def forgot(self, space: SpaceWriter, removed: Mapping[Layer, int]) -> None:
        """To be called after the commit of every erasure."""
        self.after_forget(space.space_id, space.revision)
        for layer, count in removed.items():
            self.metrics.forgotten.labels(layer).inc(count)

    @abstractmethod
    def health(self) -> Health:
        """Raises `UnavailableError` if SQL does not answer. Anything else that is missing only degrades."""

    @abstractmethod
    def await_job(self, read: Callable[[], tuple[Job, int]], deadline: float) -> Job:
        """Call `read`, which gives the job and its space's id, until the job ends or the monotonic `deadline`."""

    @abstractmethod
    def after_forget(self, space_id: int, revision: int) -> None:
        """Clear what can be cleared outside SQL at once. The purge lane does the rest."""

    @abstractmethod
    def close(self) -> None: ...
