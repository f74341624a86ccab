"""The Python API. Each method checks its arguments into a request and hands that to a backend, local or remote."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, Literal, Self

from pydantic import BaseModel

from stratamem._client.archive_files import File, to_read, to_write
from stratamem._client.calls import DEFAULT_TIMEOUT, Client, request_of
from stratamem._client.http import HttpBackend
from stratamem._client.lazy_backend import PathLike, SettingsLike, embedded_link, remote_link
from stratamem._client.signatures import takes_arguments_of
from stratamem._schemas import requests, results
from stratamem._schemas.backend import Backend
from stratamem._schemas.callers import check_idempotency_key
from stratamem._schemas.errors import JobFailedError
from stratamem._schemas.fields import ENDED, FactKind, Layer, Strategy, parse
from stratamem._schemas.requests import DEFAULT_SESSION, DEFAULT_TENANT

_AnyMessage = str | Mapping[str, Any] | BaseModel
_Relations = Sequence[str | results.Triple | Mapping[str, str]]


class Memory(Client[Backend]):
    """Long-term memory, kept in a folder by this process or, through `connect`, by a server. Thread-safe.

    `path` is the data folder; without one, nothing is kept after `close`. `settings` is a `Settings`, a mapping of
    groups, or the path of a YAML file. `count_tokens` replaces the built-in count that budgets are held to.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        tenant: str = DEFAULT_TENANT,
        settings: SettingsLike | None = None,
        count_tokens: Callable[[str], int] | None = None,
    ) -> None:
        self._link = embedded_link(path, tenant, settings, count_tokens)
        self._link.backend()

    @classmethod
    def connect(cls, url: str, api_key: str, *, timeout: float = DEFAULT_TIMEOUT) -> Self:
        """Use the server at `url`, as the key's tenant. `timeout` is in seconds, for each attempt of a call."""
        return cls._over(remote_link(HttpBackend, url, api_key, timeout))

    def add(
        self,
        messages: _AnyMessage | Iterable[_AnyMessage],
        *,
        user_id: str,
        session_id: str = DEFAULT_SESSION,
        mode: Literal["append", "transcript"] = "append",
        wait: bool = False,
        agent_id: str | None = None,
        tags: Sequence[str] | None = None,
        metadata: dict[str, Any] | None = None,
        expires_at: date | str | None = None,
        idempotency_key: str | None = None,
    ) -> results.Added:
        """Store OpenAI or Anthropic chat messages, or bare strings. They can be recalled as soon as this returns.

        With `mode="transcript"`, `messages` is the whole session so far and only what is new is kept. `wait=True`
        blocks until facts, scenes and the persona include them, and raises `JobFailedError` if that failed.
        """
        request = request_of(requests.AddRequest, locals())
        key = check_idempotency_key(idempotency_key)
        added = self._link.backend().add(request, key)
        if not request.wait:
            return added
        job = self._ended(results.Job(id=added.job_id, user_id=request.user_id, **added.model_dump()))
        return added.model_copy(update=job._progress())

    def commit(self, *, user_id: str, session_id: str = DEFAULT_SESSION) -> results.Session:
        """Run every layer now, whatever its pace, and store the session's summary. Blocks until that is done.

        The session stays open: more messages can be added, and it can be committed again.
        """
        request = request_of(requests.CommitRequest, {**locals(), "wait": True})
        self._ended(self._link.backend().commit(request))
        return self.session(user_id=user_id, session_id=session_id)

    def session(self, *, user_id: str, session_id: str = DEFAULT_SESSION) -> results.Session:
        """A session, with the summary that its last `commit` stored."""
        request = request_of(requests.SessionRequest, locals())
        return self._link.backend().session(request)

    def job(self, job_id: str, *, user_id: str) -> results.Job:
        """The state of the job that `add` started."""
        request = _item(job_id, user_id)
        return self._link.backend().job(request)

    def failed_jobs(self, *, user_id: str | None = None) -> Iterator[results.Job]:
        """The tenant's failed jobs, or one user's."""
        return self.jobs(user_id=user_id, status="failed")

    def jobs(
        self, *, user_id: str | None = None, status: Literal["open", "failed", "recent"] = "open"
    ) -> Iterator[results.Job]:
        """The tenant's jobs, or one user's. `open` is queued or running, and `recent` is one user's latest hundred."""
        request = request_of(requests.FailedJobsRequest, locals())
        return self._listing(lambda backend, page: backend.failed_jobs(page), request)

    def retry(self, job_id: str, *, user_id: str) -> results.Job:
        """Run a failed job's turns through the layers again. Any other job is left as it is."""
        request = _item(job_id, user_id)
        return self._link.backend().retry(request)

    def recall(
        self,
        query: str,
        *,
        user_id: str,
        budget: int | None = None,
        limit: int | None = None,
        layers: Sequence[Layer] | None = None,
        strategy: Strategy = "hybrid",
        session_id: str | None = None,
        agent_id: str | None = None,
        tags: Sequence[str] | None = None,
        metadata: dict[str, Any] | None = None,
        since: date | str | None = None,
        until: date | str | None = None,
        as_of: date | str | None = None,
        now: date | str | None = None,
        also: Sequence[str] | None = None,
        min_score: float | None = None,
        explain: bool = False,
    ) -> results.Recall:
        """The context for a reply to `query`, in at most `budget` tokens and `limit` hits.

        `since` and `until` filter on when a thing was said, `as_of` asks what held at that moment, and `now` is the
        moment that "last week" counts from. `also` names more spaces to search. `explain` gives each score in parts.
        """
        request = request_of(requests.RecallRequest, locals())
        return self._link.backend().recall(request)

    @takes_arguments_of(recall)
    def recall_stream(self, arguments: dict[str, Any]) -> Iterator[results.RecallEvent]:
        """`recall`, step by step: `persona`, `headers`, each `body`, `hop`, then `done` with the whole result."""
        request = request_of(requests.RecallRequest, arguments)
        self._link.check_open()
        return self._events(request)

    def used(self, recall_id: str, memory_ids: Sequence[str], *, user_id: str) -> results.Used:
        """Report which hits of a recent recall the reply made use of. It feeds the recall-quality metrics."""
        request = request_of(requests.UsedRequest, locals())
        return self._link.backend().used(_item(recall_id, user_id).id, request)

    def memories(
        self,
        *,
        user_id: str,
        layer: Layer | None = None,
        session_id: str | None = None,
        status: Literal["active", "superseded", "all"] = "active",
        held: bool | None = None,
        order: Literal["oldest", "newest"] = "oldest",
    ) -> Iterator[results.MemoryItem]:
        """Every memory of the space, fetched page by page. `held=True` lists what the guard holds."""
        request = request_of(requests.ListRequest, locals())
        return self._listing(lambda backend, page: backend.page(page), request)

    def get(self, memory_id: str, *, user_id: str) -> results.MemoryItem:
        """One memory, with its history."""
        request = _item(memory_id, user_id)
        return self._link.backend().get(request)

    def write(
        self,
        text: str,
        *,
        user_id: str,
        id: str | None = None,  # noqa: A002 - the route's name for it
        summary: str | None = None,
        tags: Sequence[str] | None = None,
        metadata: dict[str, Any] | None = None,
        relations: _Relations | None = None,
        session_id: str | None = None,
        agent_id: str | None = None,
        at: date | str | None = None,
        expires_at: date | str | None = None,
        idempotency_key: str | None = None,
    ) -> results.MemoryItem:
        """Store a note as it is given. `relations` holds ids of other memories, and triples."""
        request = request_of(requests.WriteRequest, locals())
        key = check_idempotency_key(idempotency_key)
        return self._link.backend().write(request, key)

    def update(
        self,
        memory_id: str,
        *,
        user_id: str,
        text: str | None = None,
        summary: str | None = None,
        kind: FactKind | None = None,
        tags: Sequence[str] | None = None,
        metadata: dict[str, Any] | None = None,
        relations: _Relations | None = None,
        expires_at: date | str | None = None,
    ) -> results.MemoryItem:
        """Change the given fields of a memory, and leave the others. `expires_at="never"` takes an expiry away."""
        request = request_of(requests.UpdateRequest, locals())
        item = _item(memory_id, user_id)
        return self._link.backend().update(item.id, request)

    def delete(self, memory_id: str, *, user_id: str) -> results.Forgotten:
        """Forget one memory: the same as `forget(memory_id=...)`."""
        return self.forget(user_id=user_id, memory_id=_item(memory_id, user_id).id)

    def persona(self, *, user_id: str) -> results.Persona:
        """Who the user is and what must always be respected."""
        request = request_of(requests.SpaceRequest, locals())
        return self._link.backend().persona(request)

    def persona_versions(self, *, user_id: str) -> list[results.Persona]:
        """The persona as it has stood, newest first."""
        request = request_of(requests.SpaceRequest, locals())
        return self._link.backend().persona_versions(request).items

    def entities(self, *, user_id: str) -> Iterator[results.GraphEntity]:
        """Everyone and everything that the space's facts name, in no set order. Pages are fetched as needed."""
        request = request_of(requests.EntitiesRequest, locals())
        return self._listing(lambda backend, page: backend.entities(page), request)

    def graph(
        self, entity: str, *, user_id: str, as_of: date | str | None = None, hops: int = 1, limit: int = 100
    ) -> results.Graph:
        """The neighbours, relations and facts within `hops` of an entity, found by its name or an alias.

        Outdated relations are marked `superseded`. `as_of` gives only what held then. `limit` caps the facts.
        """
        request = request_of(requests.GraphRequest, locals())
        return self._link.backend().graph(request)

    def forget(
        self,
        *,
        user_id: str,
        memory_id: str | None = None,
        session_id: str | None = None,
        speaker: str | None = None,
        everything: bool = False,
    ) -> results.Forgotten:
        """Erase a memory, a session, a speaker's words or everything, with all that was derived from it alone."""
        request = request_of(requests.ForgetRequest, locals())
        return self._link.backend().forget(request)

    def release(self, memory_id: str, *, user_id: str) -> results.MemoryItem:
        """Let a memory that the guard holds into facts, the persona and recall. Blocks until they have it."""
        request = _item(memory_id, user_id)
        self._ended(self._link.backend().release(request))
        return self.get(memory_id, user_id=user_id)

    def users(self, *, prefix: str | None = None, held: bool = False) -> Iterator[results.User]:
        """The tenant's users that have any memory, with how much. `held=True` gives those with some to review."""
        request = request_of(requests.UsersRequest, locals())
        return self._listing(lambda backend, page: backend.users(page), request)

    def sessions(self, *, user_id: str) -> Iterator[results.SessionInfo]:
        """A user's sessions, in the order of their ids."""
        request = request_of(requests.SessionsRequest, locals())
        return self._listing(lambda backend, page: backend.sessions(page), request)

    def merge(self, *, user_id: str, into: str, wait: bool = False) -> results.Job:
        """Move all of a user's memory to another user, such as a visitor's to the account that they sign in to.

        Turns and notes can be recalled there at once. `wait=True` blocks until facts and the persona include them.
        """
        request = request_of(requests.MergeRequest, locals())
        job = self._link.backend().merge(request)
        return self._ended(job) if wait else job

    def reread(self, *, user_id: str, wait: bool = False) -> results.Job:
        """Extract a user's facts again from their stored turns, with today's reader. Notes, edits and erasures stay.

        Recall works meanwhile. `wait=True` blocks until it is done.
        """
        request = request_of(requests.SpaceRequest, locals())
        job = self._link.backend().reread(request)
        return self._ended(job) if wait else job

    def export_space(self, file: File, *, user_id: str) -> None:
        """Write all that a user's space holds to a path or a binary file. A name that ends in `.gz` is gzipped."""
        request = request_of(requests.SpaceRequest, locals())
        with to_write(file) as out:
            self._link.backend().export_space(request, out)

    def import_space(self, file: File, *, user_id: str, wait: bool = False) -> results.Imported:
        """Read what `export_space` wrote. A new space becomes just what was exported, and any other is added to.

        `wait=True` blocks until all of it is indexed and distilled.
        """
        request = request_of(requests.SpaceRequest, locals())
        with to_read(file) as archive:
            imported = self._link.backend().import_space(request, archive)
        return imported.model_copy(update={"job": self._ended(imported.job)}) if wait else imported

    def scope(self) -> results.Scope:
        """The tenant, and what the key may do in it."""
        return self._link.backend().scope()

    def tenant(self) -> results.Tenant:
        """This tenant's settings, and what it has asked of the LLM."""
        return self._link.backend().tenant()

    def update_tenant(self, *, extraction_instructions: str | None = None) -> results.Tenant:
        """Change the given settings of this tenant. Empty instructions go back to `extraction.instructions`."""
        request = request_of(requests.TenantUpdate, locals())
        return self._link.backend().update_tenant(request)

    def health(self) -> results.Health:
        """What the store is working without. Raises `UnavailableError` if it cannot answer at all."""
        return self._link.backend().health()

    def metrics(self) -> str:
        """The metrics, in Prometheus's text format."""
        return self._link.backend().metrics()

    def _ended(self, job: results.Job) -> results.Job:
        while job.status not in ENDED:
            # In short waits, so that a `close` from another thread ends this one too.
            job = self._link.backend().wait(requests.ItemRequest(user_id=job.user_id, id=job.id), 5)
        if job.status == "failed":
            raise JobFailedError(f"job {job.id} failed: {job.error}")
        return job

    def _events(self, request: requests.RecallRequest) -> Iterator[results.RecallEvent]:
        yield from self._link.backend().recall_stream(request)


def _item(item_id: str, user_id: str) -> requests.ItemRequest:
    return parse(requests.ItemRequest, {"user_id": user_id, "id": item_id})
