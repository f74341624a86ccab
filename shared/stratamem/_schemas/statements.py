"""A space as one flat list of statements, for a caller that knows no layers.

A statement is a fact, a note, or the leftover of a user's message: its sentences that no fact took up.
"""

from datetime import datetime

from pydantic import Field

from stratamem._schemas.fields import Metadata, Moment, Name
from stratamem._schemas.requests import SpaceRequest
from stratamem._schemas.results import MemoryItem

LEFTOVER = "said_"
"""Before a turn's id, makes that of its leftover. `update` and `forget` take it, and an update makes it a note's."""


class Selection(SpaceRequest):
    """One user's memories, narrowed by all of the other fields."""

    session_id: Name | None = None
    agent_id: Name | None = None
    tags: list[Name] = Field(default_factory=list)
    metadata: Metadata = Field(default_factory=dict)
    since: Moment | None = None
    until: Moment | None = None


class Statement(MemoryItem):
    """Its `expires_at` is also that of the messages that it rests on."""

    changed_at: datetime
