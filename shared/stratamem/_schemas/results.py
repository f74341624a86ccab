"""What calls return. Unknown fields are ignored, so an older client reads a newer server."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from stratamem._schemas.fields import Access, JobStatus, Layer, Name, Role, Status


class _Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Source(_Result):
    """A turn that a memory came from."""

    turn_id: str
    session_id: str
    message_id: str | None = None


class Entity(_Result):
    """Someone or something that a fact names."""

    name: str
    type: str
    aliases: list[str] = Field([], description="Its other names.")


class Triple(_Result):
    """A relation between two entities, such as (user, lives_in, Porto)."""

    subject: Name
    predicate: Name
    object: Name


class Change(_Result):
    """One step in a memory's history."""

    at: datetime
    action: str = Field(description="`added`, `repeated`, `updated`, `superseded` or `edited`.")
    reason: str
    text: str | None = Field(None, description="The wording that this step gave the memory, if it gave one.")


class MemoryItem(_Result):
    """A turn, fact, scene or persona."""

    id: str
    layer: Layer
    kind: str
    summary: str
    text: str | None
    at: datetime = Field(description="When it was said.")
    speaker: str | None = None
    role: Role | None = None
    session_id: str | None = None
    agent_id: str | None = None
    tags: list[str] = []
    metadata: dict[str, Any] = {}
    status: Status = "active"
    confidence: float = 1.0
    date: str | None = Field(None, description="The day, month, year or `from/to` range that a fact speaks of.")
    valid_from: datetime | None = None
    valid_to: datetime | None = None
    superseded_by: str | None = None
    maybe_changed_by: list[str] = Field([], description="Later facts that may have changed this one.")
    expires_at: datetime | None = Field(None, description="When it will be forgotten.")
    held: str | None = Field(None, description="Why the guard holds it back: `override`, `extraction` or `tools`.")
    entities: list[Entity] = []
    relations: list[str | Triple] = Field([], description="Triples, and ids of related memories in the same space.")
    sources: list[Source] = []
    source_count: int = 0
    history: list[Change] = Field([], description="Filled when one memory is read, written or changed.")


class Hit(MemoryItem):
    """A recalled memory. `text` is the part that is in the context, or null when only the header fitted."""

    user_id: str = Field(description="The space that it came from.")
    score: float
    truncated: bool = False
    explain: dict[str, float] | None = Field(None, description="The score in parts, which add up to it.")


class Recall(_Result):
    """The context for one reply, and the memories in it."""

    recall_id: str
    context: str
    tokens: int
    hits: list[Hit]
    degraded: list[str] = Field([], description="The parts that were missing, such as `vector`.")


class RecallEvent(_Result):
    """One step of a streamed recall."""

    event: Literal["persona", "headers", "body", "hop", "done"]
    text: str | None = Field(None, description="`persona`: the persona's lines in the context.")
    hits: list[Hit] = Field([], description="`headers`: all, without text. `body`: one, with it. `hop`: linked ones.")
    result: Recall | None = Field(None, description="`done`: the whole answer.")


class Job(_Result):
    """The work of taking one request's turns through every layer."""

    id: str
    user_id: str
    status: JobStatus
    error: str | None = None
    warnings: list[str] = []
    created_at: datetime | None = None
    turns: int = Field(0, description="How many new turns it brought.")

    def _progress(self) -> dict[str, Any]:
        """What a receipt repeats of it."""
        return self.model_dump(include={"status", "error", "warnings"})


class JobPage(_Result):
    """One page of a tenant's jobs."""

    items: list[Job]
    next_cursor: str | None = None


class Used(_Result):
    """How many of a recall's hits have been reported as used so far."""

    used: int


class Added(_Result):
    """The receipt for stored turns."""

    job_id: str
    turn_ids: list[str] = Field(description="The turns that hold these messages, whether stored now or before.")
    status: JobStatus
    stored: int = Field(description="How many of them this request stored.")
    held: list[str] = Field([], description="Those of `turn_ids` that the guard holds back.")
    redacted: int = Field(0, description="How many of the messages had a secret taken out.")
    left_out: dict[str, int] = Field(
        {},
        description="How many of the messages no turn holds, by the reason: `off_record`, `excluded`, `empty`, "
        "`forgotten` or `maybe_forgotten`. With `turn_ids`, they add up to the messages that were sent.",
    )
    error: str | None = None
    warnings: list[str] = []


class Page(_Result):
    """One page of a listing."""

    items: list[MemoryItem]
    next_cursor: str | None = None


class GraphEntity(Entity):
    """An entity as all of a space's facts have it."""

    fact_count: int = Field(description="How many facts name it, superseded ones too.")


class EntityPage(_Result):
    """One page of a space's entities."""

    items: list[GraphEntity]
    next_cursor: str | None = None


class Relation(Triple):
    """A triple over one unbroken stretch of time, with the facts that state it."""

    status: Status
    valid_from: datetime
    valid_to: datetime | None = None
    fact_ids: list[str]


class Graph(_Result):
    """An entity's neighbourhood. Relations call each entity by its `name`."""

    entity: GraphEntity
    neighbours: list[GraphEntity]
    relations: list[Relation]
    facts: list[MemoryItem]
    truncated: bool = Field(False, description="Whether there was more than the limits allow.")


class PersonaLine(_Result):
    """One line of the persona, with what it rests on."""

    section: str = Field(description="`constraints`, `identity`, `preferences` or `work`.")
    text: str
    fact_ids: list[str]
    sources: list[Source]


class Persona(_Result):
    """Who the user is and what must always be respected. The text is empty until a fact belongs in it."""

    text: str = ""
    sources: list[Source] = []
    source_count: int = 0
    lines: list[PersonaLine] = []
    version: int = Field(0, description="Rises whenever its lines change.")
    written_at: datetime | None = None


class PersonaVersions(_Result):
    """The persona as it has stood, newest first."""

    items: list[Persona]


class Session(_Result):
    """One conversation. It has a summary once it has been committed."""

    session_id: str
    turn_count: int
    summary: str | None = None
    committed_at: datetime | None = None
    sources: list[Source] = Field([], description="The latest of the turns that the summary stands for.")
    source_count: int = 0


class SessionInfo(_Result):
    """A session in a listing."""

    session_id: str
    turn_count: int
    first_at: datetime
    last_at: datetime


class SessionPage(_Result):
    """One page of a user's sessions."""

    items: list[SessionInfo]
    next_cursor: str | None = None


class User(_Result):
    """A space in a listing."""

    user_id: str
    memories: dict[Layer, int] = Field(description="How many it holds, by layer.")
    held: int = Field(0, description="How many of them the guard holds back.")


class UserPage(_Result):
    """One page of a tenant's users."""

    items: list[User]
    next_cursor: str | None = None


class LlmUsage(_Result):
    """Answered requests and their tokens: the server's counts, or the built-in count where it gave none."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class Tenant(_Result):
    """A tenant's own settings, and what it has asked of the LLM."""

    name: str
    extraction_instructions: str = ""
    llm_usage: LlmUsage = LlmUsage()
    llm_usage_this_month: LlmUsage = Field(LlmUsage(), description="In the calendar month, in UTC.")


class Scope(_Result):
    """What the caller may do."""

    tenant: str
    access: Access
    user_id: str | None = Field(None, description="The user that its key is bound to, if any.")
    teams: list[str] = []
    read_teams: list[str] = Field([], description="More spaces that it may read, and not change.")


class Forgotten(_Result):
    """How many memories a forget removed, by layer."""

    removed: dict[Layer, int]


class Imported(_Result):
    """What an archive brought into a space."""

    stored: dict[Layer, int] = Field(description="How many of its memories were stored, by layer.")
    forgotten: int = Field(
        0, description="How many of its turns and notes stay out, since the space has forgotten them."
    )
    exact: bool = Field(description="The space was new, so it is now as the archive had it. Otherwise it was added to.")
    job: Job = Field(description="Ends when all of it is indexed and distilled.")


class Health(_Result):
    """Whether the store answers, and what it is working without."""

    status: Literal["ok"] = "ok"
    degraded: list[str] = []
    causes: dict[str, str] = Field({}, description="Why `reader` is in `degraded`, under that name.")
