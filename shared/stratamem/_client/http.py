"""The `Backend` that talks to a server."""

import itertools
import math
import re
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from urllib.parse import quote

import httpx2
from pydantic import BaseModel, ValidationError

from stratamem._client.retries import pause_before_retry
from stratamem._contract import errors
from stratamem._contract.errors import InvalidInputError, StratamemError, UnavailableError
from stratamem._contract.fields import ENDED, ModelT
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

_BY_CODE = {
    kind.code: kind for kind in vars(errors).values() if isinstance(kind, type) and issubclass(kind, StratamemError)
}
# For answers that are not Stratamem's own, such as a proxy's.
_BY_STATUS: dict[int, type[StratamemError]] = {
    401: errors.AuthenticationError,
    413: errors.TooLargeError,
    **dict.fromkeys((429, 502, 503, 504), UnavailableError),
}


class _Cause(BaseModel):
    code: str
    message: str


class _Failure(BaseModel):
    error: _Cause


class _Step(BaseModel, extra="allow"):
    """The data of a stream event, whose name travels beside it."""


@dataclass(frozen=True)
class Connection:
    url: httpx2.URL
    api_key: str = field(repr=False)
    timeout: float


def check_connection(url: object, api_key: object, timeout: object) -> Connection:
    try:
        address = httpx2.URL(url if isinstance(url, str) else "")
    except (httpx2.InvalidURL, UnicodeError):
        address = httpx2.URL("")
    if address.scheme not in ("http", "https") or not address.host or (address.port or 0) > 65535:
        raise InvalidInputError("url: must be an http:// or https:// address, such as http://127.0.0.1:8000")
    if address.userinfo or address.query or address.fragment:
        raise InvalidInputError("url: must not hold a user name, a password, a query or a fragment")
    if not isinstance(api_key, str) or not re.fullmatch("[!-~]+", api_key.strip()):
        raise InvalidInputError("api_key: must be a key from `stratamem keys create`")
    if not isinstance(timeout, int | float) or not 0 < timeout < 1e6:
        raise InvalidInputError("timeout: must be a positive number of seconds")
    return Connection(address, api_key.strip(), timeout)


class HttpBackend:
    def __init__(self, connection: Connection) -> None:
        self._url = connection.url
        self._timeout = connection.timeout
        self._client = httpx2.Client(
            base_url=connection.url,
            headers={"Authorization": f"Bearer {connection.api_key}"},
            timeout=connection.timeout,
            # Uncapped, so that waiting adds never hold up a recall. Idle connections are dropped well before
            # the server drops them, because a forget that meets a closing connection cannot be sent again.
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=20, keepalive_expiry=2),
        )

    def close(self) -> None:
        self._client.close()

    def add(self, request: AddRequest, idempotency_key: str | None) -> Added:
        headers = {**_once(idempotency_key), **self._brief_wait()}
        return self._call(Added, self._with_body("POST", "/v1/turns", request, headers))

    def job(self, request: ItemRequest) -> Job:
        return self._call(Job, self._with_query(f"/v1/jobs/{_segment(request.id)}", request))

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
        return self._call(Job, self._with_body("POST", f"/v1/jobs/{_segment(request.id)}/retry", body))

    def used(self, recall_id: str, request: UsedRequest) -> Used:
        return self._call(Used, self._with_body("POST", f"/v1/recall/{_segment(recall_id)}/used", request))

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
        return self._call(MemoryItem, self._with_query(f"/v1/memories/{_segment(request.id)}", request))

    def write(self, request: WriteRequest, idempotency_key: str | None) -> MemoryItem:
        return self._call(MemoryItem, self._with_body("POST", "/v1/memories", request, _once(idempotency_key)))

    def update(self, memory_id: str, request: UpdateRequest) -> MemoryItem:
        call = self._with_body("PATCH", f"/v1/memories/{_segment(memory_id)}", request)
        return self._call(MemoryItem, call, repeatable=False)

    def persona(self, request: SpaceRequest) -> Persona:
        return self._call(Persona, self._with_query("/v1/persona", request))

    def persona_versions(self, request: SpaceRequest) -> PersonaVersions:
        return self._call(PersonaVersions, self._with_query("/v1/persona/versions", request))

    def commit(self, request: CommitRequest) -> Job:
        return self._call(Job, self._with_body("POST", "/v1/session/commit", request, self._brief_wait()))

    def session(self, request: SessionRequest) -> Session:
        return self._call(Session, self._with_query("/v1/session", request))

    def tenant(self) -> Tenant:
        return self._call(Tenant, self._client.build_request("GET", "/v1/tenant"))

    def update_tenant(self, request: TenantUpdate) -> Tenant:
        return self._call(Tenant, self._with_body("PATCH", "/v1/tenant", request))

    def entities(self, request: EntitiesRequest) -> EntityPage:
        return self._call(EntityPage, self._with_query("/v1/entities", request))

    def graph(self, request: GraphRequest) -> Graph:
        return self._call(Graph, self._with_query("/v1/graph", request))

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

    def _with_body(
        self, method: str, path: str, request: BaseModel, headers: Mapping[str, str] | None = None
    ) -> httpx2.Request:
        headers = {"Content-Type": "application/json", **(headers or {})}
        body = request.model_dump_json(exclude_unset=True)
        return self._client.build_request(method, path, content=body, headers=headers)

    def _with_query(self, path: str, request: BaseModel) -> httpx2.Request:
        values = request.model_dump(mode="json", exclude_unset=True, exclude_none=True, exclude={"id"})
        return self._client.build_request("GET", path, params=values)

    def _call(self, result: type[ModelT], call: httpx2.Request, *, repeatable: bool = True) -> ModelT:
        return self._read(result, self._send(call, repeatable=repeatable).content)

    def _send(self, call: httpx2.Request, *, repeatable: bool = True, stream: bool = False) -> httpx2.Response:
        attempts = itertools.count(1)
        while True:
            try:
                response = self._client.send(call, stream=stream)
                if response.is_success:
                    return response
                with closing(response):
                    response.read()
            except httpx2.RequestError as error:
                if (pause := pause_before_retry(error, next(attempts), repeatable)) is None:
                    raise self._unreachable(error) from error
            else:
                if (pause := pause_before_retry(response, next(attempts), repeatable)) is None:
                    raise self._error(response.status_code, response.content)
            time.sleep(pause)
            if self._client.is_closed:
                raise StratamemError("this memory was closed during the call")

    def _read(self, result: type[ModelT], body: str | bytes) -> ModelT:
        try:
            return result.model_validate_json(body)
        except ValidationError:
            raise StratamemError(f"the answer from {self._url} is not Stratamem's; check the URL") from None

    def _error(self, status: int, body: str | bytes) -> StratamemError:
        by_status = _BY_STATUS.get(status, StratamemError)
        try:
            cause = _Failure.model_validate_json(body).error
        except ValidationError:
            return by_status(f"{self._url} answered {status} {httpx2.codes.get_reason_phrase(status)}".strip())
        return _BY_CODE.get(cause.code, by_status)(cause.message)

    def _unreachable(self, error: httpx2.RequestError) -> UnavailableError:
        return UnavailableError(f"no answer from {self._url}: {str(error) or type(error).__name__}")


def _once(idempotency_key: str | None) -> dict[str, str]:
    return {"Idempotency-Key": idempotency_key or uuid.uuid4().hex}


def _segment(name: str) -> str:
    # Dots too, or an id of ".." would be resolved as a step up the path.
    return quote(name, safe="").replace(".", "%2E")
