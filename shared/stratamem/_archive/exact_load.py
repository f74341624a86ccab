"""Puts an archive into a space that was never written, exactly as it was, without distilling anything again."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, replace
from functools import partial
from itertools import groupby
from typing import Any

from stratamem._archive.format import Header
from stratamem._archive.snapshot import Piece, StoredStep
from stratamem._pipeline.scenes.stage import with_gists
from stratamem._pipeline.sessions import one_more_pass
from stratamem._store import claims, lanes, memories, sessions, tables, tombstones
from stratamem._store.claims import StoredClaim
from stratamem._store.jobs import JobRecord
from stratamem._store.long_write import Writes
from stratamem._store.personas import Version
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceWriter
from stratamem._store.summaries import SessionRecord
from stratamem._store.tombstones import Tombstone

_TABLES = {
    StoredClaim: tables.claims,
    StoredStep: tables.history,
    Version: tables.persona_versions,
    SessionRecord: tables.sessions,
}


def unpack(writes: Writes, header: Header, pieces: Iterable[Piece]) -> Callable[[SpaceWriter], JobRecord]:
    """Returns the step that finishes it."""
    for _, run in groupby(pieces, lambda piece: piece.layer if isinstance(piece, Record) else type(piece)):
        writes.each(run, _store)
    return partial(_finish, header=header)


def _store(space: SpaceWriter, batch: list[Any]) -> None:
    space.last_key = max(space.last_key, *map(_highest_key, batch))
    if isinstance(batch[0], Record):
        _store_memories(space, batch)
    elif isinstance(batch[0], Tombstone):
        tombstones.add(space, batch)
    else:
        space.insert(_TABLES[type(batch[0])], [asdict(piece) for piece in batch])


def _finish(space: SpaceWriter, header: Header) -> JobRecord:
    done_key = min(space.last_key, header.unread_from - 1) if header.unread_from else space.last_key
    job = one_more_pass(space, memories.count_turns_after(space, done_key, space.last_key))
    lane = replace(lanes.get(space, "distil"), done_key=done_key)
    lane = replace(lane, done_revision=space.revision) if header.settled else replace(lane, stage="reconcile")
    lanes.advance(space, lane, more=True)
    return job


def _highest_key(piece: Piece) -> int:
    if isinstance(piece, SessionRecord):
        return max(piece.rolling_key, piece.summary_key, piece.wanted_key)
    return 0 if isinstance(piece, Version | Tombstone) else piece.key


def _store_memories(space: SpaceWriter, records: Sequence[Record]) -> None:
    for record in records:
        if record.layer == "turn":
            record.fingerprint = sessions.fingerprint_on_arrival(space, record)
        elif record.layer == "scene":
            record.lines = with_gists(space, record.lines)
    memories.save(space, records)
    claims.file_under_cues(space, [record for record in records if record.layer == "fact"])
