"""Imports an archive: exactly into a new space, and by adding to any other."""

from functools import partial
from typing import IO, get_args

from stratamem._archive import aged_turns
from stratamem._archive.conversion import piece_of
from stratamem._archive.exact_load import unpack
from stratamem._archive.merge import SpaceMerge
from stratamem._archive.reader import read_archive
from stratamem._archive.validation import check
from stratamem._priority import yielding
from stratamem._schemas.fields import Layer
from stratamem._schemas.reader import Reader
from stratamem._schemas.results import Imported, Job
from stratamem._schemas.settings import Settings
from stratamem._store import jobs, lanes
from stratamem._store.audit import AuditLog
from stratamem._store.long_write import LongWrite
from stratamem._store.spaces import SpaceWriter


def import_archive(
    source: IO[bytes],
    writes: LongWrite,
    user_id: str,
    settings: Settings,
    reader: Reader,
    audit_log: AuditLog,
    fact_cutoff: int | None,
) -> Imported:
    """Reads the file once to check it, with no lock held, and again to store it, so it is never all in memory."""
    read = partial(read_archive, source, settings.capture.max_archive_bytes, reader)
    stored = check(yielding(read()[1]))
    header, lines = read()
    pieces = (piece_of(line) for _, line in lines)
    merge = SpaceMerge(writes, settings.persona)

    def finish(space: SpaceWriter) -> Job:
        job = last_step(space)
        lanes.wake_indexes(space, stored.total())
        audit_log.record(space, "import", job.id, +stored)
        return jobs.describe(space, job, user_id)

    with writes:
        if writes.was_empty:
            last_step = unpack(writes, header, pieces)
        else:
            merge.take(aged_turns.marked(pieces, fact_cutoff, header.unread_from))
            last_step, stored = merge.finish, merge.stored
        job = writes.finish(finish)
        merge.retire_contradicted()
    counts = {layer: stored[layer] for layer in get_args(Layer)}
    return Imported(stored=counts, forgotten=len(merge.kept_out), exact=writes.was_empty, job=job)
