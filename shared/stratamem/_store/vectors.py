"""Vectors, kept in SQL so that rebuilding an index embeds nothing."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, func, select

from stratamem._store.spaces import SpaceReader, SpaceWriter, batches
from stratamem._store.tables import memories, vectors

Vectors = NDArray[np.float16]


def _load(
    space: SpaceReader, model: str, condition: ColumnElement[bool], *, streamed: bool = False
) -> Iterator[tuple[int, Vectors]]:
    query = select(vectors.c.key, vectors.c.width, vectors.c.data)
    query = query.where(space.owns(vectors), vectors.c.model == model, condition)
    for key, width, data in space.connection.execute(query.execution_options(yield_per=1000) if streamed else query):
        yield key, np.frombuffer(data, "<f2").reshape(-1, width)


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
    shared = {"revision": space.revision, "model": model}
    space.insert(
        vectors,
        [
            {"key": key, "width": rows.shape[1], "data": rows.astype("<f2").tobytes(), **shared}
            for key, rows in by_key.items()
        ],
    )


def discard(space: SpaceWriter, keys: Sequence[int]) -> None:
    space.delete(vectors, "key", keys)


def stored_bytes(space: SpaceReader, model: str) -> int:
    query = select(func.sum(func.length(vectors.c.data))).where(space.owns(vectors), vectors.c.model == model)
    return int(space.connection.scalar(query) or 0)
