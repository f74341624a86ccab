"""Gives every new or changed memory its vectors."""

from collections.abc import Sequence
from concurrent.futures import wait
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from stratamem._embedding.embedder import Embedder, EmbeddingError, Rows, embed_documents, piece_spans, unit
from stratamem._jobs.background import run_in_thread
from stratamem._jobs.long_texts import LongText, Part, abandon, is_long, next_part
from stratamem._jobs.stage import Commit, Progress, Stage, StageContext
from stratamem._store import jobs, memories, vectors
from stratamem._store.lanes import Lane
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceWriter

# A full slice is about a second of the model's time, so that a kill loses little and other spaces get their turn.
_CHARS_AN_ITEM = 160
_TEXTS_A_THREAD = 16


@dataclass(slots=True)
class Embedded:
    """Vectors waiting for a commit. `model` is empty if the model was missing or failed."""

    model: str = ""
    by_key: dict[int, vectors.Vectors] = field(default_factory=dict)
    problem: str | None = None


def embed(stage_context: StageContext, records: Sequence[Record]) -> Embedded:
    embedder = stage_context.embeddings.embedder
    if embedder is None:
        return Embedded(problem=stage_context.embeddings.problem)
    scenes = {record.key: record for record in records if record.layer == "scene" and record.lines}
    try:
        texts = {record.key: record.searchable_text for record in records if record.key not in scenes}
        by_key = embed_documents(partial(_side_by_side, embedder, stage_context.bulk_threads), texts)
        for key, scene in scenes.items():
            # The mean of its facts, as when a scene is written: new facts are grouped by comparing them with that.
            facts = embedder.embed([line["text"] for line in scene.lines])
            by_key[key] = unit(facts.sum(axis=0, keepdims=True)).astype(np.float16)
    except EmbeddingError as error:
        return Embedded(problem=str(error))
    return Embedded(embedder.name, by_key)


def _side_by_side(embedder: Embedder, threads: int, texts: Sequence[str]) -> Rows:
    """Two texts on a thread each are done sooner than both on two threads, one after the other."""
    if threads == 1 or len(texts) < threads * _TEXTS_A_THREAD:
        return embedder.embed(texts)
    shares = [run_in_thread("embed", partial(embedder.embed, texts[first::threads])) for first in range(threads)]
    wait(shares)
    rows = np.empty((len(texts), embedder.dimensions), np.float32)
    for first, share in enumerate(shares):
        rows[first::threads] = share.result()
    return rows


def _prepare(stage_context: StageContext, lane: Lane, size: int) -> Commit:
    embedder = stage_context.embeddings.embedder
    if embedder is None:
        return lambda space: _go_without(space, lane, stage_context.embeddings.problem)
    if embedder.name != lane.model:
        # The checkpoint was reached without this model. Starting over embeds only what lacks its vectors.
        return lambda _: Progress(replace(lane, done_revision=0, done_key=0, model=embedder.name), more=True)
    task = f"embed {embedder.name}"
    with stage_context.store.read(lane.space_id) as space:
        part = next_part(space, task)
        records = [] if part else memories.changed_after(space, lane.done_revision, lane.done_key, 1)
        if records and not _is_long(records[0]):
            records = memories.changed_after(space, lane.done_revision, lane.done_key, size)
        have = vectors.by_keys(space, embedder.name, [record.key for record in records])
        long = [record for record in records if record.key not in have and _is_long(record)]
        text = LongText(space, long[0], task) if long and long[0] is records[0] else None
    if part:
        return _prepare_part(stage_context, lane, embedder, part)
    if text and not text.results:
        return text.split(lane, piece_spans(text.record.searchable_text))
    if text:
        return partial(_join_parts, lane=lane, embedder=embedder, text=text)
    missing = []
    chars = 0
    for record in records[: records.index(long[0])] if long else records:
        lane = replace(lane, done_revision=record.revision, done_key=record.key)
        if record.key not in have:
            missing.append(record)
            chars += len(record.text)
            if chars >= size * _CHARS_AN_ITEM:
                break
    lane = replace(lane, bulk=lane.bulk or len(records) == size or chars >= size * _CHARS_AN_ITEM)
    embedded = embed(stage_context, missing)
    if embedded.problem:
        return lambda space: _go_without(space, lane, embedded.problem)

    def commit(space: SpaceWriter) -> Progress:
        current = memories.revisions(space, list(embedded.by_key))
        unchanged = (r.key for r in missing if current.get(r.key) == r.revision)
        vectors.put(space, embedded.model, {key: embedded.by_key[key] for key in unchanged})
        return _progress(space, lane)

    return commit


def _is_long(record: Record) -> bool:
    return record.layer != "scene" and is_long(record.searchable_text)


def _prepare_part(stage_context: StageContext, lane: Lane, embedder: Embedder, part: Part) -> Commit:
    pieces = [part.excerpt.text[start:end] for start, end in part.spans]
    try:
        return part.finish(lane, _side_by_side(embedder, stage_context.bulk_threads, pieces).astype("<f2").tobytes())
    except EmbeddingError as error:
        return partial(_go_without, lane=lane, problem=str(error))


def _join_parts(space: SpaceWriter, lane: Lane, embedder: Embedder, text: LongText) -> Progress:
    if text.end(space):
        rows = np.frombuffer(b"".join(text.results), "<f2").reshape(-1, embedder.dimensions)
        vectors.put(space, embedder.name, {text.record.key: rows})
    return _progress(space, replace(lane, done_revision=text.record.revision, done_key=text.record.key))


def _go_without(space: SpaceWriter, lane: Lane, problem: str | None) -> Progress:
    """Let jobs end now. A later sweep sees that the lane has no model, and comes back for the vectors."""
    if problem:
        jobs.warn(space, f"indexed by keyword only, until the embedding model works: {problem}")
    return Progress(replace(lane, done_revision=space.revision, done_key=0, model=""), more=False)


def _progress(space: SpaceWriter, lane: Lane) -> Progress:
    return Progress(lane, more=bool(memories.changed_after(space, lane.done_revision, lane.done_key, 1)))


def _dead_letter(space: SpaceWriter, lane: Lane, cause: str) -> Progress:
    abandon(space, "embed")
    for record in memories.changed_after(space, lane.done_revision, lane.done_key, 1):
        jobs.fail(space, record.key, f"{record.id} could not be embedded, and is found by keyword only: {cause}")
        lane = replace(lane, done_revision=record.revision, done_key=record.key)
    return _progress(space, lane)


STAGE = Stage(_prepare, _dead_letter)
