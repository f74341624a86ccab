"""The lines of an archive. This is a stored format: a field that is added needs a default, and none may go."""

from datetime import datetime
from typing import Annotated, Literal, Self, cast

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SerializeAsAny,
    TypeAdapter,
    ValidationInfo,
    model_validator,
)

from stratamem._schemas.claims import Claim, Section
from stratamem._schemas.fields import FactKind, Metadata, Name, NoteId, Role
from stratamem._schemas.reader import Reader
from stratamem._schemas.results import Triple

VERSION = 2


def _in_range(moment: datetime) -> datetime:
    if moment.utcoffset() is None or not 2 <= moment.year <= 9998:
        raise ValueError("must be a time with an offset, between the years 2 and 9998")
    return moment


def _opened(claim: Claim, info: ValidationInfo) -> Claim:
    """The context is the reader, which alone can check a payload and leave out its defaults."""
    return cast(Reader, info.context).open(claim.body())


OpenedClaim = Annotated[SerializeAsAny[Claim], AfterValidator(_opened)]
Time = Annotated[datetime, AfterValidator(_in_range)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Key = Annotated[int, Field(ge=1, lt=2**31)]
"""Ties the lines of one archive together, and keeps their order."""
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{1,64}$")]


class _Line(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Header(_Line):
    stratamem: Literal["space"]
    version: int
    user_id: Name
    unread_from: Key | None = None
    """The first turn that had not been distilled yet."""
    settled: bool = True
    """Whether scenes and the persona had taken in every fact."""


class TombstoneLine(_Line):
    """A turn or, with no session, a note that was forgotten."""

    type: Literal["forgotten"]
    id: NoteId
    session_id: Name | None = None
    position: Count = 0
    message_id: Name | None = None
    role: Role | None = None
    at: Time | None = None


class Shown(_Line):
    """A fact as a scene or the persona shows it."""

    key: Key
    text: str
    section: str
    also: list[Key] | None = None
    joined: bool | None = None


class _Memory(_Line):
    id: NoteId
    text: str
    summary: str = ""
    at: Time
    speaker: Name | None = None
    role: Role | None = None
    session_id: Name | None = None
    agent_id: Name | None = None
    tags: list[Name] = []
    metadata: Metadata = {}
    expires_at: Time | None = None
    held: Literal["override", "extraction", "tools"] | None = None
    edited: list[str] = []
    key: Key
    position: Count | None = None
    fingerprint: Hash | None = None
    """Of a note, and in version 1 of a turn that has lost a sentence. It is keyed to the space that it came from."""


class TurnLine(_Memory):
    type: Literal["turn"]
    kind: Literal["message", "excerpt"] = "message"
    role: Role
    session_id: Name
    position: Count
    message_id: Name | None = None


class _Derived(_Memory):
    sources: list[tuple[NoteId, Name, Name | None]] = []
    """Each is a turn's id, its session and its message's id."""
    source_count: Count = 0
    facets: list[Hash] = []


class FactLine(_Derived):
    type: Literal["fact"]
    kind: FactKind
    written: bool = False
    corrected: bool = False
    valid_from: Time
    valid_to: Time | None = None
    last_said: Time
    superseded_by: NoteId | None = None
    maybe_changed_by: list[NoteId] = []
    until: Time | None = None
    relations: list[NoteId | Triple] = []
    scene_key: Count | None = 0
    section: Section | None = None
    salience: float = 0
    claim: OpenedClaim
    corrected_from: OpenedClaim | None = None

    @model_validator(mode="after")
    def _a_note_can_be_ledgered(self) -> Self:
        if self.written != (self.fingerprint is not None):
            raise ValueError("a note has a fingerprint, and no other fact has")
        return self


class Heading(_Line):
    title: str | None = None
    summary: str | None = None
    marks: list[str]


class SceneLine(_Derived):
    type: Literal["scene"]
    fingerprint: None = None
    lines: Annotated[list[Shown], Field(min_length=1)]
    claim: Heading | None = None


class Joined(_Line):
    text: str
    marks: Annotated[list[str], Field(min_length=1)]


class Wording(_Line):
    offered: list[str]
    joined: list[Joined]


class PersonaLine(_Derived):
    type: Literal["persona"]
    id: Literal["persona"]
    fingerprint: None = None
    lines: Annotated[list[Shown], Field(min_length=1)]
    claim: Wording | None = None


class ClaimLine(_Line):
    """A statement in a turn, and the fact that it supports."""

    type: Literal["claim"]
    key: Key
    turn_key: Key
    fact_key: Key | None = None
    body: OpenedClaim


class HistoryLine(_Line):
    type: Literal["history"]
    key: Key
    memory_key: Key
    turn_key: Key | None = None
    at: Time
    action: str
    reason: str
    text: str | None = None


class VersionLine(_Line):
    type: Literal["persona_version"]
    version: Key
    at: Time
    lines: list[Shown]


class SessionLine(_Line):
    type: Literal["session"]
    session_id: Name
    summary: str = ""
    summary_key: Count = 0
    wanted_key: Count = 0
    committed_at: Time | None = None
    rolling: str = ""
    rolling_key: Count = 0


class End(_Line):
    """Shows that the file was not cut short."""

    type: Literal["end"]


MemoryLine = TurnLine | FactLine | SceneLine | PersonaLine
Line = TombstoneLine | MemoryLine | ClaimLine | HistoryLine | VersionLine | SessionLine | End
"""In the order in which they come."""
ANY_LINE: TypeAdapter[Line] = TypeAdapter(Annotated[Line, Field(discriminator="type")])
