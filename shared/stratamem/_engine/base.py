"""The parts that every engine has. Embedded mode and a cluster differ in where work runs and where recall looks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property

from stratamem._engine.quotas import CountRequest, LocalCounts, Quotas
from stratamem._recall.recall import Recaller
from stratamem._schemas.fields import Layer
from stratamem._schemas.results import Health, Job
from stratamem._schemas.settings import Settings
from stratamem._store.spaces import SpaceWriter, Store
from stratamem._telemetry.metrics import Metrics


class BaseEngine(ABC):
    settings: Settings
    store: Store
    metrics: Metrics
    recaller: Recaller

    @cached_property
    def quotas(self) -> Quotas:
        return Quotas(self.settings, self.store.database, self._request_counter())

    def _request_counter(self) -> CountRequest:
        return LocalCounts()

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
