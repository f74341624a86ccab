"""Imports an archive: exactly into a new space, and by adding to any other."""

from typing import IO, get_args

from stratamem._archive.checking import check
from stratamem._archive.converting import piece_of
from stratamem._archive.reading import read_archive
from stratamem._contract.fields import Layer
from stratamem._contract.results import Imported, Job
from stratamem._contract.settings import Settings
from stratamem._engine.absorbing import Absorption
from stratamem._engine.unpacking import unpack
from stratamem._priority import yielding
from stratamem._store import jobs, lanes
from stratamem._store.audit import Trail
from stratamem._store.long_write import LongWrite
from stratamem._store.spaces import SpaceWriter


def import_archive(source: IO[bytes], writes: LongWrite, user_id: str, settings: Settings, trail: Trail) -> Imported:
    """Reads the file once to check it, with no lock held, and again to store it, so it is never all in memory."""
    stored = check(yielding(read_archive(source, settings.capture.max_archive_bytes)[1]))
    header, lines = read_archive(source, settings.capture.max_archive_bytes)
    pieces = (piece_of(line) for _, line in lines)
    absorption = Absorption(writes, settings.persona)

    def finish(space: SpaceWriter) -> Job:
        job = last_step(space)
        lanes.wake_indexes(space, stored.total())
        trail.record(space, "import", job.id, +stored)
        return jobs.describe(space, job, user_id)

    with writes:
        if writes.was_empty:
            last_step = unpack(writes, header, pieces)
        else:
            absorption.take(pieces)
            last_step, stored = absorption.finish, absorption.stored
        job = writes.finish(finish)
        absorption.retire_contradicted()
    counts = {layer: stored[layer] for layer in get_args(Layer)}
    return Imported(stored=counts, forgotten=len(absorption.kept_out), exact=writes.was_empty, job=job)
