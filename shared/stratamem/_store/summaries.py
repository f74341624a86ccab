"""What has been written about each session: the LLM's rolling summary, and the one stored by a commit."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, fields

from sqlalchemy import ColumnElement, select

from stratamem._store.batches import batches
from stratamem._store.sessions import turns_of
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import memories, sessions


@dataclass(frozen=True, slots=True)
class SessionRecord:
    session_id: str
    rolling: str = ""
    rolling_key: int = 0
    """The last turn that `rolling` takes in."""
    summary: str = ""
    summary_key: int = 0
    """`summary` stands for the turns up to this key."""
    wanted_key: int = 0
    """A commit asks for a summary of the turns up to this key."""
    committed_at: int | None = None


_COLUMNS = [sessions.c[column.name] for column in fields(SessionRecord)]
_WANTED = sessions.c.wanted_key > sessions.c.summary_key


def _load(space: SpaceReader, *conditions: ColumnElement[bool], limit: int | None = None) -> list[SessionRecord]:
    query = select(*_COLUMNS).where(space.owns(sessions), *conditions).limit(limit)
    return [SessionRecord(*row) for row in space.connection.execute(query)]


def get(space: SpaceReader, session_id: str) -> SessionRecord:
    return next(iter(_load(space, sessions.c.session_id == session_id)), SessionRecord(session_id))


def stored(space: SpaceReader, session_ids: Collection[str]) -> list[SessionRecord]:
    return [row for ids in batches(list(session_ids)) for row in _load(space, sessions.c.session_id.in_(ids))]


def every(space: SpaceReader) -> list[SessionRecord]:
    return sorted(_load(space), key=lambda session: session.session_id)


def due(space: SpaceReader, done_key: int, limit: int) -> list[SessionRecord]:
    """The committed sessions whose summaries can be brought further, now that the turns up to that key are read."""
    return _load(space, _WANTED, sessions.c.summary_key < done_key, limit=limit)


def put(space: SpaceWriter, record: SessionRecord) -> None:
    discard(space, [record.session_id])
    space.insert(sessions, [asdict(record)])


def discard(space: SpaceWriter, session_ids: Collection[str]) -> None:
    space.delete(sessions, "session_id", list(session_ids))


def turn_keys(space: SpaceReader, session_id: str, up_to: int, most: int | None = None) -> list[int]:
    """The session's latest turns up to that key, in order."""
    query = select(memories.c.key).where(turns_of(space, session_id), memories.c.key <= up_to)
    return list(space.connection.scalars(query.order_by(memories.c.position.desc()).limit(most)))[::-1]


def count_turns(space: SpaceReader, session_id: str, up_to: int) -> int:
    return space.count(memories, turns_of(space, session_id), memories.c.key <= up_to)
