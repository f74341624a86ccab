"""What calls take. Every request names its space, and an unknown field is refused rather than ignored."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    ValidationError,
    WrapValidator,
    model_validator,
)

from stratamem._schemas.fields import (
    MAX_MESSAGES,
    NOTE_ID_PATTERN,
    Body,
    FactKind,
    Instructions,
    LastMoment,
    Layer,
    Metadata,
    Moment,
    Name,
    NoteId,
    Query,
    Strategy,
    Summary,
    Tags,
    parse,
)
from stratamem._schemas.messages import Message
from stratamem._schemas.results import Triple

DEFAULT_TENANT = "default"
DEFAULT_SESSION = "default"


def _listed(value: object) -> object:
    if isinstance(value, str | Mapping | BaseModel):
        return [value]
    return list(value) if isinstance(value, Iterator) else value


def _relation(value: object) -> object:
    # Chosen here so that an error names one shape, not both halves of a union.
    if isinstance(value, Triple) or (isinstance(value, str) and re.fullmatch(NOTE_ID_PATTERN, value)):
        return value
    if isinstance(value, Mapping) and set(value) == set(Triple.model_fields):
        return parse(Triple, value)
    raise ValueError("must be a memory id, or an object with subject, predicate and object")


def _moment_or_never(value: object, check: Callable[[object], object]) -> object:
    try:
        return check(value)
    except ValidationError:
        raise ValueError("must be an ISO 8601 date or time, or `never`") from None


Cursor = Annotated[str, Field(pattern=r"^[0-9]{1,15}$")]
Relations = Annotated[list[Annotated[NoteId | Triple, BeforeValidator(_relation)]], Field(max_length=100)]


class Request(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _null_is_unset(cls, raw: Any) -> Any:
        if not isinstance(raw, Mapping):
            return raw
        return {key: value for key, value in raw.items() if value is not None or key not in cls.model_fields}


class SpaceRequest(Request):
    """Names the space; alone, it asks for the persona."""

    user_id: Name

    def identity(self) -> str:
        """What tells a retry from another request. Its hash is stored, so a newer field counts only when it is set."""
        return self.model_dump_json(exclude={"wait", *({"expires_at"} - self.model_fields_set)})


class ItemRequest(SpaceRequest):
    """Names one memory or job."""

    id: Name


class AddRequest(SpaceRequest):
    """Conversation turns to remember."""

    messages: Annotated[list[Message], Field(min_length=1, max_length=MAX_MESSAGES), BeforeValidator(_listed)]
    session_id: Name = DEFAULT_SESSION
    mode: Literal["append", "transcript"] = "append"
    wait: bool = False
    agent_id: Name | None = None
    tags: Tags = []
    metadata: Metadata = {}
    expires_at: LastMoment | None = Field(None, description="When these turns are forgotten.")


class SessionRequest(SpaceRequest):
    """Names one session."""

    session_id: Name = DEFAULT_SESSION


class CommitRequest(SessionRequest):
    """A session to run every layer for, and to sum up."""

    wait: bool = False


class TenantUpdate(BaseModel):
    """The tenant's settings to change. Those left out stay as they are."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    extraction_instructions: Instructions | None = Field(
        None, description="Tells the LLM what to remember. Empty goes back to `extraction.instructions`."
    )


class RecallRequest(SpaceRequest):
    """A query, a budget and the filters on what may answer it."""

    query: Query
    budget: int | None = Field(None, ge=0, le=1_000_000, strict=True, description="Most tokens in `context`.")
    limit: int | None = Field(None, ge=1, le=1000, strict=True, description="Most hits.")
    layers: Annotated[list[Layer], Field(min_length=1, max_length=8)] | None = None
    strategy: Strategy = "hybrid"
    session_id: Name | None = None
    agent_id: Name | None = None
    tags: Tags = Field([], description="A hit has all of them.")
    metadata: Metadata = Field({}, description="A hit's metadata has all of these values.")
    since: Moment | None = None
    until: LastMoment | None = None
    as_of: LastMoment | None = Field(None, description="Asks what held at that moment.")
    now: Moment | None = Field(None, description='The moment that "last week" in the query counts from.')
    also: list[Name] = Field([], max_length=16, description="More spaces of the tenant to search.")
    min_score: float | None = Field(None, allow_inf_nan=False)
    explain: bool = False

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.since and self.until and self.since > self.until:
            raise ValueError("since: must not be after until")
        return self


class ListRequest(SpaceRequest):
    """One page of a space's memories."""

    layer: Layer | None = None
    session_id: Name | None = None
    status: Literal["active", "superseded", "all"] = "active"
    held: bool | None = Field(None, description="Only what the guard holds back, or only the rest.")
    order: Literal["oldest", "newest"] = Field("oldest", description="Which comes first, by when it was stored.")
    cursor: Cursor | None = None
    limit: int = Field(100, ge=1, le=1000)


class UsersRequest(Request):
    """One page of the tenant's users, oldest first."""

    prefix: Name | None = Field(None, description="Only those whose id starts like this.")
    held: bool = Field(False, description="Only those with a memory that the guard holds back.")
    cursor: Cursor | None = None
    limit: int = Field(100, ge=1, le=1000)


class SessionsRequest(SpaceRequest):
    """One page of a user's sessions, in the order of their ids."""

    cursor: Name | None = None
    limit: int = Field(100, ge=1, le=1000)


class MergeRequest(SpaceRequest):
    """Moves all that is remembered of `user_id` into another user's space."""

    into: Name

    @model_validator(mode="after")
    def _two_users(self) -> Self:
        if self.into == self.user_id:
            raise ValueError("into: must be another user than user_id")
        return self


class EntitiesRequest(SpaceRequest):
    """One page of a space's entities."""

    cursor: Annotated[str, Field(pattern=r"^[0-9a-f]{1,32}$")] | None = None
    limit: int = Field(100, ge=1, le=1000)


class GraphRequest(SpaceRequest):
    """An entity's neighbourhood."""

    entity: Name = Field(description="A name or an alias, in any letter case.")
    as_of: LastMoment | None = Field(None, description="Asks what held at that moment.")
    hops: int = Field(1, ge=1, le=3)
    limit: int = Field(100, ge=1, le=1000, description="Most facts.")


class WriteRequest(SpaceRequest):
    """A note, stored as given."""

    text: Body
    id: NoteId | None = None
    summary: Summary | None = None
    tags: Tags = []
    metadata: Metadata = {}
    relations: Relations = []
    session_id: Name | None = None
    agent_id: Name | None = None
    at: Moment | None = None
    expires_at: LastMoment | None = Field(None, description="When the note is forgotten.")


class UpdateRequest(SpaceRequest):
    """The fields to change. Those left out stay as they are."""

    text: Body | None = None
    summary: Summary | None = None
    kind: FactKind | None = None
    tags: Tags | None = None
    metadata: Metadata | None = None
    relations: Relations | None = None
    expires_at: Annotated[LastMoment | Literal["never"], WrapValidator(_moment_or_never)] | None = Field(
        None, description="When the turn or fact is forgotten. `never` takes an expiry away."
    )

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.model_fields_set == {"user_id"}:
            raise ValueError("give at least one of text, summary, kind, tags, metadata, relations and expires_at")
        return self


class ForgetRequest(SpaceRequest):
    """What to forget: exactly one of a memory, a session, a speaker and everything."""

    memory_id: Name | None = None
    session_id: Name | None = None
    speaker: Name | None = Field(None, description="All that was said under this `name`, in any letter case.")
    everything: StrictBool = False

    @model_validator(mode="after")
    def _one_target(self) -> Self:
        if sum(name is not None for name in (self.memory_id, self.session_id, self.speaker)) + self.everything != 1:
            raise ValueError("give exactly one of memory_id, session_id, speaker and everything")
        return self


class UsedRequest(SpaceRequest):
    """The hits of a recall that the reply made use of."""

    memory_ids: list[Name] = Field(max_length=1000)


class FailedJobsRequest(BaseModel):
    """One page of jobs: the whole tenant's, or one user's."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    user_id: Name | None = None
    status: Literal["failed", "open", "recent"] = Field(
        "failed", description="`open` is queued or running. `recent` is one user's latest of any status, in one page."
    )
    cursor: Name | None = None
    limit: int = Field(100, ge=1, le=1000)

    @model_validator(mode="after")
    def _recent_for_one_user(self) -> Self:
        if self.status == "recent" and self.user_id is None:
            raise ValueError("user_id: is needed for the status recent")
        return self
