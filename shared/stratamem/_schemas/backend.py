"""One tenant's view of a store: the engine in this process, or a server over HTTP."""

from collections.abc import Iterator, Sequence
from typing import IO, Protocol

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
from stratamem._schemas.statements import Selection, Statement


class Backend(Protocol):
    def add(self, request: AddRequest, idempotency_key: str | None) -> Added:
        """Commit the turns and return. `request.wait` makes their job due now; it need not block."""

    def look_up(self, request: LookupRequest) -> Lookup: ...

    def job(self, request: ItemRequest) -> Job: ...

    def wait(self, request: ItemRequest, timeout: float | None) -> Job:
        """Return the job once it has ended, or as it stands after `timeout` seconds."""

    def failed_jobs(self, request: FailedJobsRequest) -> JobPage: ...

    def retry(self, request: ItemRequest) -> Job:
        """Run a failed job's turns through the layers again. Any other job is left as it is."""

    def used(self, recall_id: str, request: UsedRequest) -> Used: ...

    def recall(self, request: RecallRequest) -> Recall: ...

    def recall_stream(self, request: RecallRequest) -> Iterator[RecallEvent]: ...

    def page(self, request: ListRequest) -> Page: ...

    def get(self, request: ItemRequest) -> MemoryItem: ...

    def write(self, request: WriteRequest, idempotency_key: str | None) -> MemoryItem: ...

    def update(self, memory_id: str, request: UpdateRequest) -> MemoryItem: ...

    def persona(self, request: SpaceRequest) -> Persona: ...

    def persona_versions(self, request: SpaceRequest) -> PersonaVersions: ...

    def commit(self, request: CommitRequest) -> Job:
        """Make every layer due now, and ask for the session's summary. It need not block."""

    def session(self, request: SessionRequest) -> Session: ...

    def scope(self) -> Scope: ...

    def tenant(self) -> Tenant: ...

    def update_tenant(self, request: TenantUpdate) -> Tenant: ...

    def entities(self, request: EntitiesRequest) -> EntityPage: ...

    def graph(self, request: GraphRequest) -> Graph: ...

    def users(self, request: UsersRequest) -> UserPage: ...

    def sessions(self, request: SessionsRequest) -> SessionPage: ...

    def release(self, request: ItemRequest) -> Job:
        """Let a held memory through. The job ends when every layer has it."""

    def reread(self, request: SpaceRequest) -> Job:
        """The job ends when every stored turn has been read again. One that is under way is given again."""

    def merge(self, request: MergeRequest) -> Job:
        """Move the space in one transaction. The job, in the space `into`, ends when every layer has what came."""

    def export_space(self, request: SpaceRequest, out: IO[bytes]) -> None: ...

    def import_space(self, request: SpaceRequest, archive: IO[bytes]) -> Imported:
        """All of it or nothing. `archive` can seek."""

    def forget(self, request: ForgetRequest) -> Forgotten:
        """An unknown `memory_id` raises `NotFoundError`; an unknown session or space removes nothing."""

    def health(self) -> Health: ...

    def metrics(self) -> str:
        """Prometheus's text format."""


class LocalBackend(Backend, Protocol):
    """What the engine also offers to the routes in its own process. It has no form in the HTTP API."""

    def handle(self, request: SpaceRequest) -> str:
        """Stands for the space, and tells no name."""

    def owner(self, handle: str) -> str | None:
        """The user of that handle, if the caller may read their space."""

    def add_as_notes(self, request: AddRequest, session_id: str | None) -> tuple[list[MemoryItem], dict[str, int]]:
        """Write each message but a system prompt as a note. Also returns what was left out, as `add` counts it."""

    def statements(self, selection: Selection, ids: Sequence[str]) -> list[Statement]:
        """Those of these ids that the selection has, in their order."""

    def statements_from(self, request: SpaceRequest, ids: Sequence[str]) -> list[Statement]:
        """What still holds of these turns or notes."""

    def statement_page(self, selection: Selection, offset: int, limit: int) -> tuple[int, list[Statement]]:
        """How many still hold, and a stretch of them, newest first."""

    def forget_with_predecessors(self, request: ItemRequest) -> Forgotten:
        """A fact and all that it superseded, in one transaction."""

    def forget_selection(self, selection: Selection) -> Forgotten:
        """The turns and notes that were added under these labels."""
