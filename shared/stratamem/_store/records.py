"""A memory as the engine handles it, and as a caller sees it."""

import secrets
import zlib
from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict, cast

from stratamem._schemas.claims import ClaimBody
from stratamem._schemas.fields import Layer, Role
from stratamem._schemas.reader import DescribedFact
from stratamem._schemas.results import MemoryItem
from stratamem._store import clock
from stratamem._store.clock import to_datetime
from stratamem._text.excerpts import headline

MAX_SOURCES = 50
NO_SCENE = 0
PERSONA_ID = "persona"
GAP = "[…]"
"""Stands where text was taken out."""
AGED = "facts"
"""In a turn's `edited`: a fact of it has aged out, and reading the turn again would bring that back."""

SourceRef = list[Any]
"""`[turn id, session id, message id]`."""


class Line(TypedDict):
    """A fact as a scene or the persona shows it."""

    key: int
    text: str
    section: str
    also: NotRequired[list[int]]
    """The keys of other facts whose words are in `text`."""
    joined: NotRequired[bool]
    """The LLM wrote it, so it need not hold any of its facts word for word."""


class SceneLine(Line, DescribedFact):
    """A scene keeps each fact's topics in the line that shows it, so they go when the fact does."""

    session: str | None
    position: int


class SceneHeading(TypedDict, total=False):
    """What the LLM wrote for a scene, with the `mark` of each line that it was shown."""

    title: str
    summary: str
    marks: list[str]


class JoinedLine(TypedDict):
    text: str
    marks: list[str]


class PersonaWording(TypedDict, total=False):
    """The `mark` of each line that the LLM was offered, and the lines that it made of several."""

    offered: list[str]
    joined: list[JoinedLine]


def mark(line: Line) -> str:
    """Changes when the line does, and repeats none of it."""
    return f"{line['key']}:{zlib.crc32((line['section'] + line['text']).encode()):x}"


@dataclass(slots=True)
class Record:
    """A row of `memories`. Moments are microseconds, as in `clock`."""

    key: int
    id: str
    layer: Layer
    kind: str
    text: str
    at: int
    at_offset: int = 0
    revision: int = 0
    """The revision that last changed it; 0 until it is stored."""
    summary: str = ""
    """Empty when the text's own beginning serves."""
    speaker: str | None = None
    role: Role | None = None
    session_id: str | None = None
    position: int | None = None
    message_id: str | None = None
    fingerprint: str | None = None
    """Identifies the message as it was sent, even after a forget has cut a sentence out of its text."""
    agent_id: str | None = None
    written: bool = False
    """A note: it stands without any turn."""
    corrected: bool = False
    """A user changed an extracted fact's text, so its turns no longer say what holds."""
    valid_from: int | None = None
    valid_to: int | None = None
    """Set when, and only when, a fact is superseded or its time is up."""
    last_said: int | None = None
    superseded_by: str | None = None
    scene_key: int | None = NO_SCENE
    """None while a fact waits to be placed in a scene."""
    section: str | None = None
    salience: float = 0.0
    """Orders the facts of a persona section."""
    source_count: int = 0
    tags: list[str] = field(default_factory=list)
    meta: dict[str, Any] = field(default_factory=dict)
    facets: list[str] = field(default_factory=list)
    sources: list[SourceRef] = field(default_factory=list)
    relations: list[Any] = field(default_factory=list)
    edited: list[str] = field(default_factory=list)
    """The fields that a user set, which extraction leaves alone."""
    claim: ClaimBody = field(default_factory=ClaimBody)
    """What words a fact. The column also holds a scene's `heading` and the persona's `wording`."""
    corrected_from: ClaimBody = field(default_factory=ClaimBody)
    lines: list[Line] = field(default_factory=list)
    expires_at: int | None = None
    held: str | None = None
    """Why the guard holds it back. Until it is released, nothing is derived from it and no recall shows it."""
    maybe_changed_by: list[str] = field(default_factory=list)
    """The ids of later facts that may have changed this one, which stays active."""
    until: int | None = None
    """When a temporary fact's time is up. Clean-up then makes that its `valid_to`."""

    @property
    def ends_at(self) -> int | None:
        return min((end for end in (self.valid_to, self.until) if end is not None), default=None)

    @property
    def timed_out(self) -> bool:
        return self.valid_to is not None and self.valid_to == self.until and self.superseded_by is None

    def holds(self, as_of: int | None) -> bool:
        if as_of is None:
            return self.valid_to is None and (self.until is None or clock.now() < self.until)
        began, end = self.at if self.valid_from is None else self.valid_from, self.ends_at
        return began <= as_of and (end is None or as_of < end)

    @property
    def heading(self) -> SceneHeading:
        return cast(SceneHeading, self.claim)

    @heading.setter
    def heading(self, heading: SceneHeading) -> None:
        self.claim = cast(ClaimBody, heading)

    @property
    def wording(self) -> PersonaWording:
        return cast(PersonaWording, self.claim)

    @wording.setter
    def wording(self, wording: PersonaWording) -> None:
        self.claim = cast(ClaimBody, wording)

    @property
    def cited(self) -> list[SourceRef]:
        return [[self.id, self.session_id, self.message_id]] if self.layer == "turn" else self.sources

    @property
    def header(self) -> str:
        return self.summary or headline(self.text)

    @property
    def searchable_text(self) -> str:
        if self.held:
            return GAP
        return f"{self.summary}\n{self.text}" if self.summary and self.layer == "fact" else self.text

    def public_fields(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "layer": self.layer,
            "kind": self.kind,
            "summary": self.header,
            "text": self.text,
            "at": to_datetime(self.at, self.at_offset),
            "speaker": self.speaker,
            "role": self.role,
            "session_id": self.session_id,
            "agent_id": self.agent_id,
            "tags": self.tags,
            "metadata": self.meta,
            "status": "active" if self.valid_to is None else "superseded",
            "confidence": self.claim.get("confidence", 1.0),
            "date": self.claim.get("date"),
            "valid_from": None if self.valid_from is None else to_datetime(self.valid_from, self.at_offset),
            "valid_to": None if self.valid_to is None else to_datetime(self.valid_to, self.at_offset),
            "superseded_by": self.superseded_by,
            "maybe_changed_by": self.maybe_changed_by,
            "expires_at": None if self.expires_at is None else to_datetime(self.expires_at),
            "held": self.held,
            "entities": self.claim.get("entities", []),
            "relations": self.relations,
            "sources": [
                {"turn_id": turn, "session_id": session, "message_id": message} for turn, session, message in self.cited
            ],
            "source_count": 1 if self.layer == "turn" else self.source_count,
        }

    def item(self) -> MemoryItem:
        return MemoryItem(**self.public_fields())


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(10)}"
