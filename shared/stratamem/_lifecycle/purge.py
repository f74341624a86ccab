"""Takes forgotten bytes out of a data folder, where a forget died or gave up after its commit."""

from stratamem._jobs.stage import Commit, Progress, Stage, StageContext
from stratamem._store.lanes import Lane
from stratamem._store.sqlite import SqliteDatabase


def purge_stage(database: SqliteDatabase) -> Stage:
    def prepare(_stage_context: StageContext, lane: Lane, _size: int) -> Commit:
        database.scrub()
        return lambda _: Progress(lane, more=False)

    return Stage(prepare)
