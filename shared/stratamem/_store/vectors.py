"""Vectors, kept in SQL so that rebuilding an index embeds nothing."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, func, select

from stratamem._store.batches import batches
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import memories, vectors

Vectors = NDArray[np.float16]
_WIDTHS_COUNTED = 101


class Stored(NamedTuple):
    """A memory, and its row of vectors as it stands. Without one, `model` is None."""

    key: int
    revision: int
    model: str | None
    width: object
    data: object


def decode(width: object, data: object) -> Vectors | None:
    """None if the row is damaged. SQLite lets any column hold any type."""
    if not (isinstance(width, int) and isinstance(data, bytes) and width > 0 and data) or len(data) % (2 * width):
        return None
    rows = np.frombuffer(data, "<f2").reshape(-1, width)
    return rows if np.isfinite(rows).all() else None


def _load(
    space: SpaceReader, model: str, condition: ColumnElement[bool], *, streamed: bool = False
) -> Iterator[tuple[int, Vectors]]:
    query = select(vectors.c.key, vectors.c.width, vectors.c.data)
    query = query.where(space.owns(vectors), vectors.c.model == model, condition)
    for key, width, data in space.connection.execute(query.execution_options(yield_per=1000) if streamed else query):
        # A damaged row counts as none, so that it costs one memory its vectors and not a whole space its recall.
        if (rows := decode(width, data)) is not None:
            yield key, rows


def by_keys(space: SpaceReader, model: str, keys: Sequence[int]) -> dict[int, Vectors]:
    return {key: rows for batch in batches(keys) for key, rows in _load(space, model, vectors.c.key.in_(batch))}


def changed_after(space: SpaceReader, model: str, revision: int) -> Iterator[tuple[int, Vectors]]:
    return _load(space, model, vectors.c.revision > revision, streamed=not revision)


def of_active_facts(space: SpaceReader, model: str, most: int) -> dict[int, Vectors]:
    active = (space.owns(memories), memories.c.layer == "fact", memories.c.valid_to.is_(None))
    newest = select(memories.c.key).where(*active).order_by(memories.c.key.desc()).limit(most)
    return dict(_load(space, model, vectors.c.key.in_(newest)))


def put(space: SpaceWriter, model: str, by_key: Mapping[int, Vectors]) -> None:
    discard(space, list(by_key))
    rows = [{"key": key, "width": own.shape[1], "data": own.astype("<f2").tobytes()} for key, own in by_key.items()]
    space.insert(vectors, [{**row, "revision": space.revision, "model": model} for row in rows])


def discard(space: SpaceWriter, keys: Sequence[int]) -> None:
    space.delete(vectors, "key", keys)


def stored_after(space: SpaceReader, key: int, most: int) -> list[Stored]:
    query = select(memories.c.key, memories.c.revision, vectors.c.model, vectors.c.width, vectors.c.data)
    query = query.outerjoin(vectors, space.owns(vectors) & (vectors.c.key == memories.c.key))
    query = query.where(space.owns(memories), memories.c.layer != "persona", memories.c.key > key)
    return [Stored(*row) for row in space.connection.execute(query.order_by(memories.c.key).limit(most))]


def usual_width(space: SpaceReader, model: str) -> int | None:
    """That of most of the space's first vectors."""
    query = select(vectors.c.width).where(space.owns(vectors), vectors.c.model == model)
    widths = Counter(space.connection.scalars(query.order_by(vectors.c.key).limit(_WIDTHS_COUNTED)))
    return max(widths, key=widths.__getitem__, default=None)


def stored_bytes(space: SpaceReader, model: str) -> int:
    query = select(func.sum(func.length(vectors.c.data))).where(space.owns(vectors), vectors.c.model == model)
    return int(space.connection.scalar(query) or 0)
