"""Lets a memory that the guard held back into facts, the persona and recall."""

from stratamem._lifecycle.edit import take_in
from stratamem._schemas.settings import Settings
from stratamem._store import deferred, history, lanes, memories, vectors
from stratamem._store.history import Step
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceWriter


def release(space: SpaceWriter, record: Record, settings: Settings) -> None:
    record.held = None
    lanes.void(space, "distil")
    vectors.discard(space, [record.key])
    history.record(space, [Step(record.key, "edited", "released from the guard")])
    if record.written:
        take_in(space, record, settings.persona)
        return
    memories.save(space, [record])
    # Going back to it would read, and pay for, every later turn again.
    if record.key <= lanes.get(space, "distil").done_key:
        deferred.add(space, [record.key])
