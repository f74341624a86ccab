"""The `Backend` that talks to a server."""

import math
import os
import time
import uuid
from collections.abc import Iterator
from typing import IO

import httpx2
from pydantic import BaseModel

from stratamem._client.transport import Transport, segment
from stratamem._schemas import requests, results
from stratamem._schemas.errors import UnavailableError
from stratamem._schemas.fields import ENDED
from stratamem._schemas.lookup import Lookup, LookupRequest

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
    def add(self, request: requests.AddRequest, idempotency_key: str | None) -> results.Added:
        headers = {**_once(idempotency_key), **self._brief_wait()}
        return self._call(results.Added, self._with_body("POST", "/v1/turns", request, headers))

    def look_up(self, request: LookupRequest) -> Lookup:
        return self._post(Lookup, "/v1/turns/lookup", request)

    def job(self, request: requests.ItemRequest) -> results.Job:
        return self._get(results.Job, f"/v1/jobs/{segment(request.id)}", request)

    def wait(self, request: requests.ItemRequest, timeout: float | None) -> results.Job:
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        pause = 0.05
        while True:
            job = self.job(request)
            left = deadline - time.monotonic()
            if job.status in ENDED or left <= 0:
                return job
            time.sleep(min(pause, left))
            pause = min(pause * 1.5, 1.0)

    def failed_jobs(self, request: requests.FailedJobsRequest) -> results.JobPage:
        return self._get(results.JobPage, "/v1/jobs", request)

    def retry(self, request: requests.ItemRequest) -> results.Job:
        body = requests.SpaceRequest(user_id=request.user_id)
        return self._post(results.Job, f"/v1/jobs/{segment(request.id)}/retry", body)

    def used(self, recall_id: str, request: requests.UsedRequest) -> results.Used:
        return self._post(results.Used, f"/v1/recall/{segment(recall_id)}/used", request)

    def recall(self, request: requests.RecallRequest) -> results.Recall:
        return self._post(results.Recall, "/v1/recall", request)

    def recall_stream(self, request: requests.RecallRequest) -> Iterator[results.RecallEvent]:
        with self._streamed(self._with_body("POST", "/v1/recall/stream", request)) as response:
            # `done` holds the whole answer, which a large budget takes past the default cap on an event.
            for event in httpx2.EventSource(response, max_event_size=None):
                if event.event == "error":
                    raise self._error(500, event.data)
                if event.event == "done":
                    yield results.RecallEvent(event="done", result=self._read(results.Recall, event.data))
                    return
                if event.event in ("persona", "headers", "body", "hop"):
                    step = self._read(_Step, event.data)
                    yield results.RecallEvent.model_validate({**step.model_dump(), "event": event.event})
        raise UnavailableError(f"the stream from {self._url} ended before the recall was done")

    def page(self, request: requests.ListRequest) -> results.Page:
        return self._get(results.Page, "/v1/memories", request)

    def get(self, request: requests.ItemRequest) -> results.MemoryItem:
        return self._get(results.MemoryItem, f"/v1/memories/{segment(request.id)}", request)

    def write(self, request: requests.WriteRequest, idempotency_key: str | None) -> results.MemoryItem:
        return self._call(results.MemoryItem, self._with_body("POST", "/v1/memories", request, _once(idempotency_key)))

    def update(self, memory_id: str, request: requests.UpdateRequest) -> results.MemoryItem:
        call = self._with_body("PATCH", f"/v1/memories/{segment(memory_id)}", request)
        return self._call(results.MemoryItem, call, repeatable=False)

    def persona(self, request: requests.SpaceRequest) -> results.Persona:
        return self._get(results.Persona, "/v1/persona", request)

    def persona_versions(self, request: requests.SpaceRequest) -> results.PersonaVersions:
        return self._get(results.PersonaVersions, "/v1/persona/versions", request)

    def commit(self, request: requests.CommitRequest) -> results.Job:
        return self._call(results.Job, self._with_body("POST", "/v1/session/commit", request, self._brief_wait()))

    def session(self, request: requests.SessionRequest) -> results.Session:
        return self._get(results.Session, "/v1/session", request)

    def scope(self) -> results.Scope:
        return self._get(results.Scope, "/v1/key")

    def tenant(self) -> results.Tenant:
        return self._get(results.Tenant, "/v1/tenant")

    def update_tenant(self, request: requests.TenantUpdate) -> results.Tenant:
        return self._call(results.Tenant, self._with_body("PATCH", "/v1/tenant", request))

    def entities(self, request: requests.EntitiesRequest) -> results.EntityPage:
        return self._get(results.EntityPage, "/v1/entities", request)

    def graph(self, request: requests.GraphRequest) -> results.Graph:
        return self._get(results.Graph, "/v1/graph", request)

    def users(self, request: requests.UsersRequest) -> results.UserPage:
        return self._get(results.UserPage, "/v1/users", request)

    def sessions(self, request: requests.SessionsRequest) -> results.SessionPage:
        return self._get(results.SessionPage, "/v1/sessions", request)

    def release(self, request: requests.ItemRequest) -> results.Job:
        body = requests.SpaceRequest(user_id=request.user_id)
        return self._post(results.Job, f"/v1/memories/{segment(request.id)}/release", body)

    def reread(self, request: requests.SpaceRequest) -> results.Job:
        return self._post(results.Job, "/v1/reread", request)

    def merge(self, request: requests.MergeRequest) -> results.Job:
        return self._post(results.Job, "/v1/users/merge", request)

    def export_space(self, request: requests.SpaceRequest, out: IO[bytes]) -> None:
        with self._streamed(self._for_whole_space(self._with_query("/v1/export", request))) as response:
            for chunk in response.iter_bytes():
                out.write(chunk)

    def import_space(self, request: requests.SpaceRequest, archive: IO[bytes]) -> results.Imported:
        headers = {"Content-Type": "application/x-ndjson", "Content-Length": str(archive.seek(0, os.SEEK_END))}
        call = self._client.build_request(
            "POST", "/v1/import", params={"user_id": request.user_id}, content=_Upload(archive), headers=headers
        )
        return self._call(results.Imported, self._for_whole_space(call))

    def _for_whole_space(self, call: httpx2.Request) -> httpx2.Request:
        """The server answers only when it has been through the whole space."""
        timeout = httpx2.Timeout(self._timeout, read=max(self._timeout, _WHOLE_SPACE_SECONDS))
        call.extensions["timeout"] = timeout.as_dict()
        return call

    def forget(self, request: requests.ForgetRequest) -> results.Forgotten:
        # A second forget would report nothing removed, and could take what was said in between.
        return self._post(results.Forgotten, "/v1/forget", request, repeatable=False)

    def health(self) -> results.Health:
        return self._get(results.Health, "/readyz")

    def metrics(self) -> str:
        return self._send(self._with_query("/metrics")).text

    def _brief_wait(self) -> dict[str, str]:
        """The server must hand back a job that is still running before this client would time out."""
        return {"Prefer": f"wait={int(self._timeout / 2)}"}


def _once(idempotency_key: str | None) -> dict[str, str]:
    return {"Idempotency-Key": idempotency_key or uuid.uuid4().hex}
