"""What embedded mode and a cluster have in common: everything but where work runs and where recall looks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

from stratamem._contract.backend import Backend
from stratamem._contract.callers import check_tenant
from stratamem._contract.fields import Layer
from stratamem._contract.results import Health, Job
from stratamem._contract.settings import Settings
from stratamem._engine.backend import EngineBackend
from stratamem._pipeline.courtesy import Courtesy
from stratamem._recall.recalling import Recaller
from stratamem._report.metrics import Metrics
from stratamem._store import keys
from stratamem._store.spaces import SpaceWriter, Store


class Engine(ABC):
    settings: Settings
    store: Store
    metrics: Metrics
    recaller: Recaller
    courtesy: Courtesy

    def backend(self, tenant: str) -> Backend:
        return EngineBackend(self, tenant)

    def create_key(self, tenant: str) -> str:
        return keys.create(self.store.database, check_tenant(tenant))

    def tenant_of(self, key: str) -> str:
        return keys.tenant_of(self.store.database, key)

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
