"""A claim: what a reader makes of a statement, and the engine makes facts of."""

from datetime import datetime
from typing import Any, Literal, TypedDict, cast

from pydantic import BaseModel, ConfigDict

from stratamem._schemas.fields import FactKind
from stratamem._schemas.results import Entity, Triple

Section = Literal["constraints", "identity", "preferences", "work"]
FIRST_READER = "rules-1"
"""It wrote the claims that name no reader."""
NO_READER = "none"
"""Marks a note or a correction that was stored while the reader's model was missing."""


class ClaimBody(TypedDict, total=False):
    """A `Claim` as stored, with the keys that are read without the cost of validating it."""

    text: str
    quote: str
    date: str | None
    held_at: str | None
    until: str | None
    shared: bool
    by_assistant: bool
    leans_on: list[str]
    confidence: float
    entities: list[dict[str, Any]]
    relations: list[dict[str, str]]
    cues: list[str]
    corrected_at: str | None
    supports: list[dict[str, Any]]
    reader: str


class Support(BaseModel):
    """A turn that a claim's wording leans on. The claim goes when that turn, or these words of it, do."""

    model_config = ConfigDict(frozen=True)

    turn_key: int
    turn_id: str
    message_id: str | None
    words: tuple[str, ...]


class Claim(BaseModel):
    """One statement found in one turn. It is stored as JSON, so every field added later needs a default.

    These fields are the core, which the engine reads. Any other key is payload, which only its `reader` opens. The
    payload lies flat beside the core, where the previous release looks for it.
    """

    model_config = ConfigDict(frozen=True, extra="allow")

    text: str
    """One self-contained sentence that names who it is about, in the speaker's language."""
    quote: str
    """The exact part of the turn that says it. The quotes of one turn do not overlap."""
    kind: FactKind
    speaker: str | None = None
    said_at: datetime
    valid_from: datetime
    date: str | None = None
    """The label of the period that the statement speaks of."""
    confidence: float = 1.0
    section: Section | None = None
    """Where it belongs in the persona, if anywhere."""
    entities: tuple[Entity, ...] = ()
    relations: tuple[Triple, ...] = ()
    cues: tuple[str, ...] = ()
    """Two claims are compared only if they share a cue."""
    held_at: datetime | None = None
    """The last moment it is known to have held, if that is before `said_at` ("I moved to Lyon in 2010")."""
    until: datetime | None = None
    """When a temporary state is over."""
    shared: bool = False
    """It is about a company, an account or a project, so any speaker of the space may change it."""
    by_assistant: bool = False
    leans_on: tuple[str, ...] = ()
    """Words of `text` from outside `quote`, in its own turn or the one before. They make `supports`."""
    corrected_at: datetime | None = None
    """When a user put this wording in place of an extracted one."""
    supports: tuple[Support, ...] = ()
    """Turns of its session."""
    reader: str = FIRST_READER
    """The version of the reader that wrote it."""

    def body(self) -> ClaimBody:
        return cast(ClaimBody, self.model_dump(mode="json"))
