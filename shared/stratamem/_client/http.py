"""The `Backend` that talks to a server."""

import math
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import closing
from typing import IO

import httpx2
from pydantic import BaseModel

from stratamem._client.transport import Transport, segment
from stratamem._schemas.errors import UnavailableError
from stratamem._schemas.fields import ENDED
from stratamem._schemas.lookup import Lookup, LookupRequest
from stratamem._schemas.requests import (
    AddRequest,
    CommitRequest,
    EntitiesRequest,
    FailedJobsRequest,
    ForgetRequest,
    GraphRequest,
    ItemRequest,
    ListRequest,
    MergeRequest,
    RecallRequest,
    SessionRequest,
    SessionsRequest,
    SpaceRequest,
    TenantUpdate,
    UpdateRequest,
    UsedRequest,
    UsersRequest,
    WriteRequest,
)
from stratamem._schemas.results import (
    Added,
    EntityPage,
    Forgotten,
    Graph,
    Health,
    Imported,
    Job,
    JobPage,
    MemoryItem,
    Page,
    Persona,
    PersonaVersions,
    Recall,
    RecallEvent,
    Scope,
    Session,
    SessionPage,
    Tenant,
    Used,
    UserPage,
)

_WHOLE_SPACE_SECONDS = 900


class _Step(BaseModel, extra="allow"):
    """The data of a stream event, whose name travels beside it."""


class _Upload:
    """Starts over for each attempt."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        return iter(lambda: self._file.read(2**16), b"")


class HttpBackend(Transport):
    def add(self, request: AddRequest, idempotency_key: str | None) -> Added:
        headers = {**_once(idempotency_key), **self._brief_wait()}
        return self._call(Added, self._with_body("POST", "/v1/turns", request, headers))

    def look_up(self, request: LookupRequest) -> Lookup:
        return self._call(Lookup, self._with_body("POST", "/v1/turns/lookup", request))

    def job(self, request: ItemRequest) -> Job:
        return self._call(Job, self._with_query(f"/v1/jobs/{segment(request.id)}", request))

    def wait(self, request: ItemRequest, timeout: float | None) -> Job:
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        pause = 0.05
        while True:
            job = self.job(request)
            left = deadline - time.monotonic()
            if job.status in ENDED or left <= 0:
                return job
            time.sleep(min(pause, left))
            pause = min(pause * 1.5, 1.0)

    def failed_jobs(self, request: FailedJobsRequest) -> JobPage:
        return self._call(JobPage, self._with_query("/v1/jobs", request))

    def retry(self, request: ItemRequest) -> Job:
        body = SpaceRequest(user_id=request.user_id)
        return self._call(Job, self._with_body("POST", f"/v1/jobs/{segment(request.id)}/retry", body))

    def used(self, recall_id: str, request: UsedRequest) -> Used:
        return self._call(Used, self._with_body("POST", f"/v1/recall/{segment(recall_id)}/used", request))

    def recall(self, request: RecallRequest) -> Recall:
        return self._call(Recall, self._with_body("POST", "/v1/recall", request))

    def recall_stream(self, request: RecallRequest) -> Iterator[RecallEvent]:
        with closing(self._send(self._with_body("POST", "/v1/recall/stream", request), stream=True)) as response:
            try:
                # `done` holds the whole answer, which a large budget takes past the default cap on an event.
                for event in httpx2.EventSource(response, max_event_size=None):
                    if event.event == "error":
                        raise self._error(500, event.data)
                    if event.event == "done":
                        yield RecallEvent(event="done", result=self._read(Recall, event.data))
                        return
                    if event.event in ("persona", "headers", "body", "hop"):
                        step = self._read(_Step, event.data)
                        yield RecallEvent.model_validate({**step.model_dump(), "event": event.event})
            except httpx2.RequestError as error:
                raise self._unreachable(error) from error
        raise UnavailableError(f"the stream from {self._url} ended before the recall was done")

    def page(self, request: ListRequest) -> Page:
        return self._call(Page, self._with_query("/v1/memories", request))

    def get(self, request: ItemRequest) -> MemoryItem:
        return self._call(MemoryItem, self._with_query(f"/v1/memories/{segment(request.id)}", request))

    def write(self, request: WriteRequest, idempotency_key: str | None) -> MemoryItem:
        return self._call(MemoryItem, self._with_body("POST", "/v1/memories", request, _once(idempotency_key)))

    def update(self, memory_id: str, request: UpdateRequest) -> MemoryItem:
        call = self._with_body("PATCH", f"/v1/memories/{segment(memory_id)}", request)
        return self._call(MemoryItem, call, repeatable=False)

    def persona(self, request: SpaceRequest) -> Persona:
        return self._call(Persona, self._with_query("/v1/persona", request))

    def persona_versions(self, request: SpaceRequest) -> PersonaVersions:
        return self._call(PersonaVersions, self._with_query("/v1/persona/versions", request))

    def commit(self, request: CommitRequest) -> Job:
        return self._call(Job, self._with_body("POST", "/v1/session/commit", request, self._brief_wait()))

    def session(self, request: SessionRequest) -> Session:
        return self._call(Session, self._with_query("/v1/session", request))

    def scope(self) -> Scope:
        return self._call(Scope, self._client.build_request("GET", "/v1/key"))

    def tenant(self) -> Tenant:
        return self._call(Tenant, self._client.build_request("GET", "/v1/tenant"))

    def update_tenant(self, request: TenantUpdate) -> Tenant:
        return self._call(Tenant, self._with_body("PATCH", "/v1/tenant", request))

    def entities(self, request: EntitiesRequest) -> EntityPage:
        return self._call(EntityPage, self._with_query("/v1/entities", request))

    def graph(self, request: GraphRequest) -> Graph:
        return self._call(Graph, self._with_query("/v1/graph", request))

    def users(self, request: UsersRequest) -> UserPage:
        return self._call(UserPage, self._with_query("/v1/users", request))

    def sessions(self, request: SessionsRequest) -> SessionPage:
        return self._call(SessionPage, self._with_query("/v1/sessions", request))

    def release(self, request: ItemRequest) -> Job:
        body = SpaceRequest(user_id=request.user_id)
        return self._call(Job, self._with_body("POST", f"/v1/memories/{segment(request.id)}/release", body))

    def merge(self, request: MergeRequest) -> Job:
        return self._call(Job, self._with_body("POST", "/v1/users/merge", request))

    def export_space(self, request: SpaceRequest, out: IO[bytes]) -> None:
        call = self._with_query("/v1/export", request)
        call.extensions["timeout"] = self._patient
        with closing(self._send(call, stream=True)) as response:
            try:
                for chunk in response.iter_bytes():
                    out.write(chunk)
            except httpx2.RequestError as error:
                raise self._unreachable(error) from error

    def import_space(self, request: SpaceRequest, archive: IO[bytes]) -> Imported:
        headers = {"Content-Type": "application/x-ndjson", "Content-Length": str(archive.seek(0, os.SEEK_END))}
        call = self._client.build_request(
            "POST", "/v1/import", params={"user_id": request.user_id}, content=_Upload(archive), headers=headers
        )
        call.extensions["timeout"] = self._patient
        return self._call(Imported, call)

    @property
    def _patient(self) -> dict[str, float | None]:
        """The server answers only when it has been through the whole space."""
        return httpx2.Timeout(self._timeout, read=max(self._timeout, _WHOLE_SPACE_SECONDS)).as_dict()

    def forget(self, request: ForgetRequest) -> Forgotten:
        # A second forget would report nothing removed, and could take what was said in between.
        return self._call(Forgotten, self._with_body("POST", "/v1/forget", request), repeatable=False)

    def health(self) -> Health:
        return self._call(Health, self._client.build_request("GET", "/readyz"))

    def metrics(self) -> str:
        return self._send(self._client.build_request("GET", "/metrics")).text

    def _brief_wait(self) -> dict[str, str]:
        """The server must hand back a job that is still running before this client would time out."""
        return {"Prefer": f"wait={int(self._timeout / 2)}"}


def _once(idempotency_key: str | None) -> dict[str, str]:
    return {"Idempotency-Key": idempotency_key or uuid.uuid4().hex}
