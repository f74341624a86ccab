"""The schema. A change here needs a migration in `migrations/versions`; a test compares the two."""

from typing import Any

from pydantic.alias_generators import to_snake
from sqlalchemy import JSON, BigInteger, Index, Integer, LargeBinary, MetaData, Text, false, text
from sqlalchemy.orm import declared_attr, registry
from sqlmodel import Field, SQLModel

# Its own metadata and registry, so that a host application's SQLModel tables never meet these.
metadata = MetaData(naming_convention={"pk": "pk_%(table_name)s", "uq": "uq_%(table_name)s_%(column_0_name)s"})


def _big(*, key: bool = False) -> Any:
    return Field(sa_type=BigInteger, primary_key=key)


def _big_from_zero() -> Any:
    return Field(sa_type=BigInteger, sa_column_kwargs={"server_default": "0"})


def _text(*, key: bool = False) -> Any:
    return Field(sa_type=Text, primary_key=key)


def _json() -> Any:
    return Field(sa_type=JSON, nullable=False)


def _partial_index(name: str, condition: str, *columns: str) -> Index:
    return Index(name, *columns, sqlite_where=text(condition), postgresql_where=text(condition))


class _Table(SQLModel, registry=registry(metadata=metadata)):
    metadata = metadata

    @declared_attr.directive
    def __tablename__(cls) -> str:  # noqa: N805
        return to_snake(cls.__name__)


class _InSpace(_Table):
    space_id: int = _big(key=True)


class Properties(_Table, table=True):
    """What holds for the whole store: the key of its hashes, and the oldest schema whose code can use it."""

    name: str = _text(key=True)
    value: str = _text()


class ApiKeys(_Table, table=True):
    """`prefix` is the key's id. An operator's key has the tenant ''."""

    digest: str = _text(key=True)
    prefix: str = _text()
    tenant: str = _text()
    created_at: int = _big()
    name: str | None = _text()
    access: str = Field(sa_type=Text, sa_column_kwargs={"server_default": "write"})
    user_id: str | None = _text()
    teams: list[str] | None = Field(sa_type=JSON)
    read_teams: list[str] | None = Field(sa_type=JSON)
    expires_at: int | None = _big()
    revoked_at: int | None = _big()


class Audit(_Table, table=True):
    """Who changed or erased what. It holds ids and counts, and no text."""

    __table_args__ = (Index("ix_audit_tenant", "tenant", "id"), Index("ix_audit_space", "space_id", "id"))

    id: int = Field(sa_type=BigInteger().with_variant(Integer, "sqlite"), primary_key=True)
    at: int = _big()
    tenant: str = _text()
    actor: str = _text()
    action: str = _text()
    space_id: int | None = _big()
    target: str | None = _text()
    details: dict[str, Any] = _json()


class Tenants(_Table, table=True):
    """A tenant has a row only once it has set something."""

    name: str = _text(key=True)
    settings: dict[str, Any] = _json()


class LlmUsage(_Table, table=True):
    """What one tenant asked of the LLM on one day, in UTC."""

    tenant: str = _text(key=True)
    day: str = _text(key=True)
    requests: int = _big()
    input_tokens: int = _big()
    output_tokens: int = _big()


class Spaces(_Table, table=True):
    """Found by `handle`, a keyed hash of its names, so that forgetting everything can drop the user's id too."""

    __table_args__ = (
        Index("ix_spaces_tenant", "tenant", "id"),
        _partial_index("ix_spaces_merged", "merged_into IS NOT NULL", "merged_into"),
    )

    id: int = Field(sa_type=Integer, primary_key=True)
    handle: str = Field(sa_type=Text, unique=True)
    tenant: str = _text()
    user_id: str | None = _text()
    revision: int = _big()
    last_key: int = _big()
    merged_into: int | None = _big()
    leased_until: int | None = _big()
    """Set while a `LongWrite` is under way. The rows with keys past `undo_key` are its own."""
    undo_key: int | None = _big()
    pruned_revision: int = _big_from_zero()
    pruned_key: int = _big_from_zero()
    pruned_job_at: int = _big_from_zero()


class Memories(_InSpace, table=True):
    """All four layers. `Record` describes the columns."""

    __table_args__ = (
        Index("ix_memories_id", "space_id", "id", unique=True),
        Index("ix_memories_revision", "space_id", "revision", "key"),
        Index("ix_memories_layer", "space_id", "layer", "key"),
        Index("ix_memories_session", "space_id", "session_id", "layer", "position"),
        Index("ix_memories_message", "space_id", "message_id", "session_id"),
        Index("ix_memories_scene", "space_id", "scene_key", "at"),
        Index("ix_memories_section", "space_id", "section", "salience", "key"),
        _partial_index("ix_memories_expiry", "expires_at IS NOT NULL", "expires_at"),
        _partial_index("ix_memories_until", "until IS NOT NULL AND valid_to IS NULL", "until"),
        _partial_index("ix_memories_held", "held IS NOT NULL", "space_id", "key"),
        _partial_index("ix_memories_age", "kind = 'message'", "space_id", "at"),
    )

    key: int = _big(key=True)
    id: str = _text()
    revision: int = _big()
    layer: str = _text()
    kind: str = _text()
    at: int = _big()
    at_offset: int
    speaker: str | None = _text()
    role: str | None = _text()
    session_id: str | None = _text()
    position: int | None = _big()
    message_id: str | None = _text()
    fingerprint: str | None = _text()
    agent_id: str | None = _text()
    written: bool
    corrected: bool
    valid_from: int | None = _big()
    valid_to: int | None = _big()
    last_said: int | None = _big()
    superseded_by: str | None = _text()
    scene_key: int | None = _big()
    section: str | None = _text()
    salience: float
    source_count: int
    tags: list[str] = _json()
    meta: dict[str, Any] = _json()
    facets: list[str] = _json()
    sources: list[Any] = _json()
    relations: list[Any] = _json()
    edited: list[str] = _json()
    claim: dict[str, Any] = _json()
    corrected_from: dict[str, Any] = _json()
    lines: list[Any] = _json()
    summary: str = _text()
    text: str = _text()
    expires_at: int | None = _big()
    held: str | None = _text()
    maybe_changed_by: list[str] = Field(sa_type=JSON, nullable=False, sa_column_kwargs={"server_default": "[]"})
    until: int | None = _big()


class Claims(_InSpace, table=True):
    """A statement found in a turn. Once reconciled, it is one source of the fact `fact_key`."""

    __table_args__ = (
        Index("ix_claims_turn", "space_id", "turn_key"),
        Index("ix_claims_fact", "space_id", "fact_key", "key"),
    )

    key: int = _big(key=True)
    turn_key: int = _big()
    fact_key: int | None = _big()
    body: dict[str, Any] = _json()


class DeferredTurns(_InSpace, table=True):
    """A turn that the distil lane has passed, and must still read."""

    __table_args__ = (Index("ix_deferred_turns_refused", "space_id", "refused", "key"),)

    key: int = _big(key=True)
    refused: bool
    attempts: int
    due_at: int = _big()


class Cues(_InSpace, table=True):
    """Finds the facts that a new claim must be compared with."""

    __table_args__ = (Index("ix_cues_key", "space_id", "key"),)

    cue: str = _text(key=True)
    key: int = _big(key=True)


class Mentions(_InSpace, table=True):
    """A name in the fact `key`, as a keyed hash, with when the fact held."""

    # The index starts at the key, or SQLite would walk it for a space's names.
    __table_args__ = (Index("ix_mentions_key", "key", "space_id"), {"sqlite_with_rowid": False})

    name: str = _text(key=True)
    rank: int = Field(primary_key=True)
    key: int = _big(key=True)
    type: str = _text()
    valid_from: int | None = _big()
    valid_to: int | None = _big()


class Aliases(_InSpace, table=True):
    """The fact `key` says that `alias` is another name for `name`. Both are keyed hashes."""

    __table_args__ = (
        Index("ix_aliases_name", "space_id", "name", "alias", "key"),
        Index("ix_aliases_key", "space_id", "key"),
    )

    alias: str = _text(key=True)
    name: str = _text(key=True)
    key: int = _big(key=True)


class History(_InSpace, table=True):
    """A step in a memory's life. If it quotes a turn, it names that turn and is forgotten with it."""

    __table_args__ = (
        Index("ix_history_memory", "space_id", "memory_key", "key"),
        Index("ix_history_turn", "space_id", "turn_key"),
    )

    key: int = _big(key=True)
    memory_key: int = _big()
    turn_key: int | None = _big()
    at: int = _big()
    action: str = _text()
    reason: str = _text()
    text: str | None = _text()


class PersonaVersions(_InSpace, table=True):
    """The persona's lines as they once stood. A line goes when a turn behind it is forgotten."""

    version: int = _big(key=True)
    at: int = _big()
    lines: list[Any] = _json()


class Sessions(_InSpace, table=True):
    """What has been written about a session as a whole."""

    __table_args__ = (_partial_index("ix_sessions_wanted", "wanted_key > summary_key", "space_id"),)

    session_id: str = _text(key=True)
    rolling: str = _text()
    rolling_key: int = _big()
    summary: str = _text()
    summary_key: int = _big()
    wanted_key: int = _big()
    committed_at: int | None = _big()


class Vectors(_InSpace, table=True):
    """A memory's vectors, as rows of `width` little-endian 16-bit floats."""

    __table_args__ = (Index("ix_vectors_revision", "space_id", "revision"),)

    key: int = _big(key=True)
    revision: int = _big()
    model: str = _text()
    width: int
    data: bytes = Field(sa_type=LargeBinary)


class Parts(_InSpace, table=True):
    """Some spans of a long memory that a task works through in one run, and then what it made of them."""

    key: int = _big(key=True)
    task: str = _text(key=True)
    number: int = Field(primary_key=True)
    spans: list[Any] = _json()
    result: bytes | None = Field(sa_type=LargeBinary)


class Entries(_InSpace, table=True):
    """A memory's analysis, as of its `revision`, so that a cluster's recall scores it without reading its text."""

    key: int = _big(key=True)
    revision: int = _big()
    version: int
    row: bytes = Field(sa_type=LargeBinary)
    terms: bytes = Field(sa_type=LargeBinary)
    counts: bytes = Field(sa_type=LargeBinary)
    labels: bytes = Field(sa_type=LargeBinary)


class Removals(_InSpace, table=True):
    """Tells indexes which keys went, and at which revision."""

    revision: int = _big(key=True)
    key: int = _big(key=True)
    at: int = _big()


class Erasures(_InSpace, table=True):
    """The ledger of forgotten messages. It holds keyed hashes and ids, and no text."""

    __table_args__ = (Index("ix_erasures_identity", "space_id", "identity"),)

    session: str = _text(key=True)
    position: int = _big(key=True)
    fingerprint: str = _text()
    identity: str = _text()
    origin: str | None = _text()
    """A keyed hash of the memory's id."""
    trace: dict[str, Any] | None = Field(sa_type=JSON)
    """Its ids, role and time, for an export. They go when everything is forgotten."""
    key: int | None = _big()
    """Of an entry that came from another space: where the keys stood, so that a failed import can take it back."""


class Cuts(_InSpace, table=True):
    """The ledger of sentences that were cut out of a turn: a keyed hash of the turn before the cut, and the places."""

    before: str = _text(key=True)
    spans: list[Any] = _json()


class Jobs(_InSpace, table=True):
    """One request's turns on their way through the layers, and the receipt that a retry gets again."""

    __table_args__ = (
        Index("ix_jobs_open", "space_id", "ended_at"),
        Index("ix_jobs_request", "space_id", "request_key", unique=True),
        # It starts at the space, or with statistics from a quiet hour each run would read every open job in it.
        _partial_index("ix_jobs_unended", "ended_at IS NULL", "space_id", "created_at"),
        _partial_index("ix_jobs_failed", "error IS NOT NULL", "space_id", "created_at"),
    )

    id: str = _text(key=True)
    first_key: int = _big()
    last_key: int = _big()
    revision: int = _big()
    distilled: bool
    created_at: int = _big()
    ended_at: int | None = _big()
    error: str | None = _text()
    warning: str | None = _text()
    request_key: str | None = _text()
    request_digest: str | None = _text()
    turn_ids: list[str] = _json()
    turn_runs: list[list[int]] | None = Field(sa_type=JSON)
    stored: int
    awaited: bool = Field(sa_column_kwargs={"server_default": false()})


class Receipts(_InSpace, table=True):
    """What is left of a pruned job whose request had an idempotency key. It keeps a retry from storing again."""

    request_key: str = _text(key=True)
    request_digest: str = _text()
    id: str = _text()
    created_at: int = _big()
    last_key: int = _big()
    stored: int


class Lanes(_InSpace, table=True):
    """A space's place in one line of work: its checkpoint, its timer and its lease."""

    __table_args__ = (_partial_index("ix_lanes_queue", "due_at IS NOT NULL", "stage", "bulk", "tenant", "due_at"),)

    lane: str = _text(key=True)
    stage: str = _text()
    done_revision: int = _big()
    done_key: int = _big()
    model: str = _text()
    bulk: bool
    woken_at: int = _big()
    due_at: int | None = _big()
    lease_token: str | None = _text()
    lease_until: int = _big()
    attempts: int
    cause: str | None = _text()
    tenant: str = Field(sa_type=Text, sa_column_kwargs={"server_default": ""})


properties = metadata.tables["properties"]
api_keys = metadata.tables["api_keys"]
audit = metadata.tables["audit"]
tenants = metadata.tables["tenants"]
llm_usage = metadata.tables["llm_usage"]
spaces = metadata.tables["spaces"]
memories = metadata.tables["memories"]
claims = metadata.tables["claims"]
deferred_turns = metadata.tables["deferred_turns"]
cues = metadata.tables["cues"]
mentions = metadata.tables["mentions"]
aliases = metadata.tables["aliases"]
history = metadata.tables["history"]
persona_versions = metadata.tables["persona_versions"]
sessions = metadata.tables["sessions"]
vectors = metadata.tables["vectors"]
parts = metadata.tables["parts"]
entries = metadata.tables["entries"]
removals = metadata.tables["removals"]
erasures = metadata.tables["erasures"]
cuts = metadata.tables["cuts"]
jobs = metadata.tables["jobs"]
receipts = metadata.tables["receipts"]
lanes = metadata.tables["lanes"]
