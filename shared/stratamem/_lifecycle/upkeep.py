"""Fits the upkeep of old facts into the distil lane's stages, so that it shares their lease, queues and retries."""

from collections.abc import Mapping

from stratamem._jobs.stage import Commit, Progress, Stage, StageContext
from stratamem._lifecycle import conversion, reread
from stratamem._pipeline.debounce import any_new
from stratamem._schemas.reader import Reader
from stratamem._store import checkpoints, clock, deferred
from stratamem._store.lanes import Lane
from stratamem._store.spaces import SpaceReader, SpaceWriter

_DISTIL = ("extract", "reconcile", "consolidate", "profile")


def with_upkeep(stages: Mapping[str, Stage]) -> dict[str, Stage]:
    return {name: _behind_upkeep(stage) if name in _DISTIL else stage for name, stage in stages.items()}


def _behind_upkeep(own: Stage) -> Stage:
    def prepare(stage_context: StageContext, lane: Lane, size: int) -> Commit:
        with stage_context.store.glance(lane.space_id) as space:
            stage = _due(space, stage_context.store.reader, lane) or own
        return stage.prepare(stage_context, lane, size)

    def dead_letter(space: SpaceWriter, lane: Lane, cause: str) -> Progress:
        stage = _due(space, space.reader, lane) or own
        assert stage.dead_letter
        return stage.dead_letter(space, lane, cause)

    return Stage(prepare, dead_letter)


def _due(space: SpaceReader, reader: Reader, lane: Lane) -> Stage | None:
    """Conversion goes before new turns, whose claims would otherwise miss the facts that they change."""
    passed = checkpoints.get(space, reader.version)
    if passed.convert is not None and not reader.problem:
        return conversion.STAGE
    if passed.reread is None or lane.stage == "reconcile":
        return None
    if passed.replace != passed.reread:
        return reread.REPLACE
    # A retry stays with the reread, so that its failures are never laid on a turn that came meanwhile.
    return reread.READ if lane.stage == "extract" and (lane.attempts > 1 or not _any_waiting(space, lane)) else None


def _any_waiting(space: SpaceReader, lane: Lane) -> bool:
    return any_new(space, lane) or ((at := deferred.due_at(space)) is not None and at <= clock.now())
