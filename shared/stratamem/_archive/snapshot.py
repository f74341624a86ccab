"""All that a space holds, as one stream. Vectors, and whatever else can be derived again, are left out."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import TypeVar, get_args

from sqlalchemy import Table, select

from stratamem._schemas.fields import Layer
from stratamem._store import deferred, lanes, memories, personas, summaries, tables, tombstones
from stratamem._store.claims import StoredClaim
from stratamem._store.personas import Version
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader
from stratamem._store.summaries import SessionRecord
from stratamem._store.tombstones import Tombstone

_BATCH = 100


@dataclass(frozen=True, slots=True)
class StoredStep:
    """A row of `history`."""

    key: int
    memory_key: int
    turn_key: int | None
    at: int
    action: str
    reason: str
    text: str | None


Piece = Tombstone | Record | StoredClaim | StoredStep | Version | SessionRecord
_RowT = TypeVar("_RowT", StoredClaim, StoredStep)


def contents(space: SpaceReader) -> Iterator[Piece]:
    """In the order of `Piece`, and memories layer by layer. No cursor stays open."""
    yield from tombstones.every(space)
    yield from holdings(space)


def holdings(space: SpaceReader) -> Iterator[Piece]:
    """All but the tombstones."""
    for layer in get_args(Layer):
        for records in memories.in_batches(space, layer):
            yield from records
    yield from _rows(space, tables.claims, StoredClaim)
    yield from _rows(space, tables.history, StoredStep)
    yield from reversed(personas.latest(space))
    yield from summaries.every(space)


def first_unread(space: SpaceReader) -> int | None:
    """The key of the first turn that facts have not been read from."""
    unread = memories.of_layer(space, "turn", after=lanes.get(space, "distil").done_key, limit=1)
    return min([*deferred.keys(space, 1), *(turn.key for turn in unread)], default=None)


def _rows(space: SpaceReader, table: Table, kind: type[_RowT]) -> Iterator[_RowT]:
    query = select(*(table.c[field.name] for field in fields(kind))).where(space.owns(table))
    after = 0
    while rows := space.connection.execute(query.where(table.c.key > after).order_by(table.c.key).limit(_BATCH)).all():
        after = rows[-1].key
        yield from (kind(*row) for row in rows)
