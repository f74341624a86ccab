"""`.stratamem/state.jsonl`: which files the last sync left, as hashes. Without it, no deletion is taken."""

import json
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import BaseModel, TypeAdapter, ValidationError

from stratamem._mirror import front_matter
from stratamem._mirror.decoding import decode_anyhow
from stratamem._mirror.folder import Folder
from stratamem._mirror.names import OWN
from stratamem._mirror.views import FORMAT
from stratamem._schemas.errors import IncompatibleDataError

NAME = "state.jsonl"
PATH = f"{OWN}/{NAME}"
_MAX_ORIGINS = 8
_START_BYTES = 2**14
_ENCODE = json.JSONEncoder().encode

FileStatus = Literal["synced", "apart", "arriving"]


class FileState(NamedTuple):
    path: str
    id: str
    """Empty for a view."""
    digest: str
    stamp: str
    status: FileStatus = "synced"
    """`apart`: the file is not as it was written. `arriving`: a new file, whose note may not be stored yet."""


class _Heading(BaseModel):
    format: int
    user_id: str = ""
    origins: list[str] = []


_ROWS = TypeAdapter(list[tuple[str, str, str, str, FileStatus]])


@dataclass(slots=True)
class State:
    user_id: str = ""
    """Empty when the folder has no state."""
    origins: list[str] = field(default_factory=list)
    """Stand for the stores that the folder is known to mirror."""
    memories: dict[str, FileState] = field(default_factory=dict)
    views: dict[str, FileState] = field(default_factory=dict)
    damaged: bool = field(default=False, compare=False)

    def claimed(self, user_id: str, origin: str) -> "State":
        origins = self.origins if origin in self.origins else [*self.origins, origin][-_MAX_ORIGINS:]
        return State(user_id, origins, dict(self.memories), dict(self.views))


def refuse_newer(version: int) -> None:
    if version > FORMAT:
        raise IncompatibleDataError("the folder was written by a newer version of Stratamem. Upgrade to sync it")


def load(folder: Folder, *, only_its_start: bool = False) -> State:
    if not folder.exists(PATH):
        return State()
    content = folder.read(PATH, _START_BYTES).rpartition(b"\n")[0] if only_its_start else folder.read(PATH)
    first, _, rest = decode_anyhow(content).strip().partition("\n")
    try:
        heading = _Heading.model_validate_json(first)
        refuse_newer(heading.format)
    except ValidationError:
        return State(damaged=True)
    state = State(heading.user_id, heading.origins)
    try:
        rows = _ROWS.validate_json("[" + rest.replace("\n", ",") + "]")
    except ValidationError:
        state.damaged = True
        return state
    for entry in map(FileState._make, rows):
        (state.memories if entry.id else state.views)[entry.id or entry.path] = entry
    return state


def save(folder: Folder, state: State) -> None:
    heading = front_matter.as_json({"format": FORMAT, "user_id": state.user_id, "origins": state.origins})
    entries = sorted((*state.memories.values(), *state.views.values()))
    folder.write_own(NAME, "\n".join((heading, *map(_ENCODE, entries), "")).encode())
