"""The parts of a long text that one task works through, and the results so far. They go when the text changes."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, select, update

from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import parts

Span = tuple[int, int]


class Part(NamedTuple):
    number: int
    spans: list[Span]


def _of(space: SpaceReader, key: int, task: str) -> ColumnElement[bool]:
    return space.owns(parts) & (parts.c.key == key) & (parts.c.task == task)


def plan(space: SpaceWriter, key: int, task: str, spans: Sequence[Sequence[Span]]) -> None:
    space.insert(parts, [{"key": key, "task": task, "number": n, "spans": own} for n, own in enumerate(spans)])


def first_open(space: SpaceReader, key: int, task: str) -> Part | None:
    query = select(parts.c.number, parts.c.spans).where(_of(space, key, task), parts.c.result.is_(None))
    row = space.connection.execute(query.order_by(parts.c.number).limit(1)).first()
    return Part(row.number, [(start, end) for start, end in row.spans]) if row else None


def finish(space: SpaceWriter, key: int, task: str, number: int, result: bytes) -> None:
    space.connection.execute(update(parts).where(_of(space, key, task), parts.c.number == number), {"result": result})


def results(space: SpaceReader, key: int, task: str) -> list[bytes]:
    return list(space.connection.scalars(select(parts.c.result).where(_of(space, key, task)).order_by(parts.c.number)))


def discard(space: SpaceWriter, key: int, task: str) -> None:
    space.connection.execute(parts.delete().where(_of(space, key, task)))
