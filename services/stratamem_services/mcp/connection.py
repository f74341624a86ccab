"""Whose memory one connection reaches. The host sets it, and no argument of a tool can change it."""

from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import Field

from stratamem import Memory, MemoryItem, NotFoundError
from stratamem._schemas.fields import Name
from stratamem._schemas.requests import SpaceRequest

MAX_TEAMS = 16


class Spaces(SpaceRequest):
    """The user's space, and the teams' spaces, which are only read."""

    also: list[Name] = Field([], max_length=MAX_TEAMS)


@dataclass(frozen=True, slots=True)
class Connection:
    memory: Memory
    spaces: Spaces

    @property
    def user_id(self) -> str:
        return self.spaces.user_id

    def reference(self, owner: str, memory_id: str) -> str:
        """The id that the model sees. A team's has the team in front, since two spaces may each have a note `todo`."""
        return memory_id if owner == self.user_id else f"{owner}/{memory_id}"

    def find(self, reference: str) -> tuple[str, MemoryItem]:
        """The owner and the memory. One that the guard holds, or that has expired, is not there for the model."""
        team, _, memory_id = reference.rpartition("/")
        missing = NotFoundError("id: there is no such memory; use an id from a search result, exactly as it is shown")
        if not memory_id.strip() or (team and team not in self.spaces.also):
            raise missing
        owner = team or self.user_id
        try:
            item = self.memory.get(memory_id, user_id=owner)
        except NotFoundError:
            raise missing from None
        if item.held or (item.expires_at and item.expires_at <= datetime.now(UTC)):
            raise missing
        return owner, item
