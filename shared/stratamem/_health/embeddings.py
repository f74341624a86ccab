"""Finds memories whose vectors in SQL are missing or useless, and has the index lane make them again."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from stratamem._health import stalled_jobs
from stratamem._health.report import Faults
from stratamem._health.target import CheckTarget
from stratamem._pipeline.embed import embed
from stratamem._schemas.errors import UnavailableError
from stratamem._store import lanes, memories, vectors
from stratamem._store.lanes import Lane
from stratamem._store.spaces import SpaceReader
from stratamem._store.vectors import Stored

_PAGE = 500
_TEXTS_A_COMMIT = 64
_LENGTH_TOLERANCE = 0.02


def find(target: CheckTarget, space_id: int) -> Faults:
    return Counter(kind for page in _pages(target, space_id) for kind in page.values())


def _pages(target: CheckTarget, space_id: int) -> Iterator[dict[tuple[int, int], str]]:
    """The kind of each fault, by its memory's revision and key."""
    after = 0
    while True:
        with target.store.read(space_id) as space:
            lane, page = lanes.get(space, "index"), vectors.stored_after(space, after, _PAGE)
            model, width = _expected(target, space, lane)
        if not page:
            return
        yield {(row.revision, row.key): kind for row in page if (kind := _fault(row, lane, model, width))}
        after = page[-1].key


def _expected(target: CheckTarget, space: SpaceReader, lane: Lane) -> tuple[str, int | None]:
    """Without a model of its own, the check goes by the one that the space was last embedded with."""
    if embedder := target.stage_context.embeddings.embedder:
        return embedder.name, embedder.dimensions
    return lane.model, vectors.usual_width(space, lane.model)


def _fault(row: Stored, lane: Lane, model: str, width: int | None) -> str | None:
    if not model:
        return None
    if row.model == model:
        rows = vectors.decode(row.width, row.data)
        sound = rows is not None and row.width == width and _have_unit_length(rows)
        return None if sound else "malformed_vectors"
    ahead = lane.model != model or (row.revision, row.key) > (lane.done_revision, lane.done_key)
    if ahead and lane.due_at is not None:
        return None
    return "missing_vectors" if row.model is None else "other_model_vectors"


def _have_unit_length(rows: vectors.Vectors) -> bool:
    return bool((np.abs(np.linalg.norm(rows.astype(np.float32), axis=1) - 1) < _LENGTH_TOLERANCE).all())


def fix(target: CheckTarget, space_id: int) -> bool:
    for page in _pages(target, space_id):
        if page:
            with target.store.write(space_id) as space:
                vectors.discard(space, [key for (_, key), kind in page.items() if kind == "malformed_vectors"])
                # The lane skips what has its vectors, so going back embeds only these.
                revision, key = min(page)
                lanes.restart(space, "index", back_to=(revision, key - 1))
    return stalled_jobs.catch_up(target, space_id, ["index"])


def embed_again(target: CheckTarget, space_id: int) -> None:
    """Not through the lane, which embeds only what has no vectors: each old one must serve until it is replaced."""
    after = 0
    while True:
        with target.store.read(space_id) as space:
            records = memories.by_keys(space, memories.keys_after(space, after, _TEXTS_A_COMMIT))
        if not records:
            return
        embedded = embed(target.stage_context, list(records.values()))
        if not embedded.model:
            raise UnavailableError(f"cannot embed again: {embedded.problem or 'embedding.enabled is false'}")
        with target.store.write(space_id) as space:
            current = memories.revisions(space, list(records))
            unchanged = (key for key, record in records.items() if current.get(key) == record.revision)
            vectors.put(space, embedded.model, {key: embedded.by_key[key] for key in unchanged})
        after = max(records)
