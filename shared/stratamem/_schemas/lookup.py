"""What an importer asks before it stores: which sessions, messages and notes a space has, or has forgotten."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict, Field

from stratamem._schemas.fields import MAX_MESSAGES, Name
from stratamem._schemas.messages import Message
from stratamem._schemas.requests import SpaceRequest


class LookupRequest(SpaceRequest):
    """Things to look for. Nothing is stored."""

    session_ids: list[Name] = Field([], max_length=MAX_MESSAGES)
    note_versions: list[Name] = Field([], max_length=MAX_MESSAGES)
    session_id: Name | None = Field(None, description="Alone, it asks for `known`. With messages, for `fingerprints`.")
    messages: list[Message] = Field([], max_length=MAX_MESSAGES)


@dataclass(frozen=True, slots=True)
class Seen:
    """A message that the session has had. A forgotten one has no turn."""

    position: int
    """Negative if its place in the session is not known."""
    fingerprint: str
    key: int = 0
    turn_id: str | None = None
    role: str | None = None
    message_id: str | None = None
    at: int | None = None
    cut: bool = False
    """Set only by `with_current_fingerprints`."""
    blind: bool = False
    """It lost words in another store, so no fingerprint tells it."""
    remains: str | None = None
    """The text of a blind message that lost only some."""
    learned: bool = False
    """It was blind, and has the fingerprint of the first message that was sent in its place."""


class KnownMessage(BaseModel):
    """A message that a session has had. A forgotten one has no turn."""

    model_config = ConfigDict(frozen=True, from_attributes=True)

    position: int
    fingerprint: str
    turn_id: str | None
    role: str | None
    message_id: str | None
    at: int | None = Field(description="In microseconds since 1970.")
    cut: bool = Field(description="Some of its words were forgotten.")
    blind: bool = Field(description="It lost words in another store, so no fingerprint tells it.")
    remains: str | None = Field(description="The text of a blind message that lost only some.")


class Lookup(BaseModel):
    """What the space knows of them."""

    model_config = ConfigDict(frozen=True)

    session_ids: list[str] = Field(description="Those that have a turn, or had one.")
    note_versions: list[str] = Field(description="Those that were forgotten.")
    known: list[KnownMessage] = Field(description="The whole session, in order.")
    fingerprints: list[list[str]] = Field(description="Those of each message. One that would be left out has none.")
