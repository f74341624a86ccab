"""The engine as one tenant sees it."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, get_args

from stratamem._contract.errors import NotFoundError
from stratamem._contract.fields import Layer
from stratamem._contract.requests import (
    AddRequest,
    CommitRequest,
    EntitiesRequest,
    FailedJobsRequest,
    ForgetRequest,
    GraphRequest,
    ItemRequest,
    ListRequest,
    RecallRequest,
    SessionRequest,
    SpaceRequest,
    TenantUpdate,
    UpdateRequest,
    UsedRequest,
    WriteRequest,
)
from stratamem._contract.results import (
    Added,
    EntityPage,
    Forgotten,
    Graph,
    Health,
    Job,
    JobPage,
    MemoryItem,
    Page,
    Persona,
    PersonaVersions,
    Recall,
    RecallEvent,
    Session,
    Tenant,
    Used,
)
from stratamem._engine import editing, forgetting, graph, reading
from stratamem._pipeline import sessions
from stratamem._pipeline.capture import capture
from stratamem._pipeline.retrying import retry
from stratamem._store import clock, history, jobs, memories, tenants
from stratamem._store.audit import Trail
from stratamem._store.records import Record
from stratamem._store.spaces import Space, SpaceReader

if TYPE_CHECKING:
    from stratamem._engine.engine import Engine


class EngineBackend:
    def __init__(self, engine: "Engine", tenant: str) -> None:
        self._engine = engine
        self._store = engine.store
        self._tenant = tenant
        self._persona = engine.settings.persona

    def _space(self, request: SpaceRequest) -> Space:
        return Space(self._tenant, request.user_id)

    def add(self, request: AddRequest, idempotency_key: str | None) -> Added:
        with self._store.write(self._space(request)) as space:
            before = space.last_key
            added = capture(space, request, idempotency_key, self._engine.settings.pipeline)
        self._engine.metrics.turns.inc(min(added.stored, space.last_key - before))
        return added

    def job(self, request: ItemRequest) -> Job:
        return self._job(request)[0]

    def _job(self, request: ItemRequest) -> tuple[Job, int]:
        with self._store.read(self._space(request)) as space:
            return jobs.describe(space, _find_job(space, request.id), request.user_id), space.space_id

    def wait(self, request: ItemRequest, timeout: float | None) -> Job:
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        return self._engine.await_job(lambda: self._job(request), deadline)

    def failed_jobs(self, request: FailedJobsRequest) -> JobPage:
        found = jobs.failed(self._store.database, self._tenant, request)
        shown = found[: request.limit]
        return JobPage(items=shown, next_cursor=shown[-1].id if len(found) > len(shown) else None)

    def retry(self, request: ItemRequest) -> Job:
        with self._store.write(self._job(request)[1]) as space:
            job = _find_job(space, request.id)
            if job.error and job.ended_at:
                retry(space, job)
        return self.job(request)

    def used(self, recall_id: str, request: UsedRequest) -> Used:
        return self._engine.recaller.used(self._tenant, recall_id, request)

    def recall(self, request: RecallRequest) -> Recall:
        with self._engine.courtesy.recalling():
            return self._engine.recaller.recall(self._tenant, request)

    def recall_stream(self, request: RecallRequest) -> Iterator[RecallEvent]:
        return self._engine.recaller.stream(self._tenant, request)

    def page(self, request: ListRequest) -> Page:
        with self._store.read(self._space(request)) as space:
            records = memories.page(space, request)
        shown = records[: request.limit]
        cursor = str(shown[-1].key) if len(records) > len(shown) else None
        return Page(items=[record.item() for record in shown], next_cursor=cursor)

    def get(self, request: ItemRequest) -> MemoryItem:
        with self._store.read(self._space(request)) as space:
            return _with_history(space, _find(space, request.id, "id"))

    def write(self, request: WriteRequest, idempotency_key: str | None) -> MemoryItem:
        with self._store.write(self._space(request)) as space:
            note = editing.write_note(space, request, idempotency_key, self._persona)
            return _with_history(space, note)

    def update(self, memory_id: str, request: UpdateRequest) -> MemoryItem:
        with self._store.write(self._space(request)) as space:
            editing.update(space, _find(space, memory_id, "id"), request, self._persona)
            return _with_history(space, _find(space, memory_id, "id"))

    def persona(self, request: SpaceRequest) -> Persona:
        with self._store.read(self._space(request)) as space:
            return reading.persona(space)

    def persona_versions(self, request: SpaceRequest) -> PersonaVersions:
        with self._store.read(self._space(request)) as space:
            return PersonaVersions(items=reading.persona_versions(space))

    def commit(self, request: CommitRequest) -> Job:
        # Read first, so that committing in a space that never existed does not create it.
        with self._store.read(self._space(request)) as known:
            sessions.require(known, request.session_id)
        with self._store.write(known.space_id) as space:
            return jobs.describe(space, sessions.commit_session(space, request.session_id), request.user_id)

    def session(self, request: SessionRequest) -> Session:
        with self._store.read(self._space(request)) as space:
            return reading.session(space, request.session_id)

    def tenant(self) -> Tenant:
        month = clock.to_datetime(clock.now()).strftime("%Y-%m")
        with self._store.database.read() as connection:
            return Tenant(
                name=self._tenant,
                llm_usage=tenants.usage(connection, self._tenant),
                llm_usage_this_month=tenants.usage(connection, self._tenant, month),
                **tenants.settings(connection, self._tenant),
            )

    def update_tenant(self, request: TenantUpdate) -> Tenant:
        tenants.change_settings(
            self._store.database, Trail(self._tenant, "local"), request.model_dump(exclude_none=True)
        )
        return self.tenant()

    def entities(self, request: EntitiesRequest) -> EntityPage:
        with self._store.read(self._space(request)) as space:
            return graph.entities(space, request)

    def graph(self, request: GraphRequest) -> Graph:
        with self._store.read(self._space(request)) as space:
            return graph.neighbourhood(space, request)

    def forget(self, request: ForgetRequest) -> Forgotten:
        removed: Counter[Layer] = Counter()
        with self._store.read(self._space(request)) as known:
            if request.memory_id is not None:
                _find(known, request.memory_id, "memory_id")
        # By id, so that forgetting in a space that never existed does not create it.
        if known.space_id:
            with self._store.write(known.space_id) as space:
                if request.memory_id is not None:
                    record = _find(space, request.memory_id, "memory_id")
                    removed = forgetting.forget_memory(space, record, self._persona)
                elif request.session_id is not None:
                    removed = forgetting.forget_session(space, request.session_id, self._persona)
                else:
                    removed = forgetting.forget_everything(space)
            self._engine.after_forget(space.space_id, space.revision)
        for layer, count in removed.items():
            self._engine.metrics.forgotten.labels(layer).inc(count)
        return Forgotten(removed={layer: removed[layer] for layer in get_args(Layer)})

    def health(self) -> Health:
        return self._engine.health()

    def metrics(self) -> str:
        return self._engine.metrics.render()


def _find(space: SpaceReader, memory_id: str, field: str) -> Record:
    record = memories.by_id(space, memory_id)
    if record is None:
        raise NotFoundError(f"{field}: this user has no such memory")
    return record


def _find_job(space: SpaceReader, job_id: str) -> jobs.JobRecord:
    job = jobs.by_id(space, job_id)
    if job is None:
        raise NotFoundError("id: this user has no such job")
    return job


def _with_history(space: SpaceReader, record: Record) -> MemoryItem:
    return MemoryItem(**record.public_fields(), history=history.of_memory(space, record.key))
