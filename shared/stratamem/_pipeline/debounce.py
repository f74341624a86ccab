"""Where the distil lane goes next. L2 and L3 may each wait for more facts, or for silence."""

from dataclasses import replace

from stratamem._jobs.stage import Progress
from stratamem._schemas.settings import Settings
from stratamem._store import checkpoints, clock, deferred, jobs, lanes, memories, summaries
from stratamem._store.lanes import Lane
from stratamem._store.spaces import SpaceReader, SpaceWriter


def after_facts(space: SpaceReader, lane: Lane, settings: Settings) -> Progress:
    pace = settings.pipeline
    waiting = memories.count_unplaced(space, pace.scene_batch_facts)
    due = waiting and (waiting == pace.scene_batch_facts or _is_over(space, pace.scene_idle_seconds))
    return Progress(replace(lane, stage="consolidate" if due else "profile"), more=True)


def after_no_facts(space: SpaceWriter, lane: Lane, settings: Settings, *, by_timer: bool) -> Progress:
    """The layers above may still have work that was put off, and a committed session wants its summary."""
    put_off = (by_timer or _is_paced(settings)) and (memories.any_unplaced(space) or _unprofiled(space, lane, 1))
    # The LLM writes scenes and the persona only in an import's last pass, which may be this one.
    if put_off or (lane.bulk and settings.llm.base_url) or summaries.due(space, lane.done_key, 1):
        return after_facts(space, lane, settings)
    return back_to_turns(space, lane)


def persona_is_due(space: SpaceReader, lane: Lane, settings: Settings) -> bool:
    pace = settings.persona
    urgent = _unprofiled(space, lane, pace.batch_facts)
    return bool(urgent) and (any(urgent) or len(urgent) == pace.batch_facts or _is_over(space, pace.idle_seconds))


def persona_is_put_off(space: SpaceReader, lane: Lane, settings: Settings) -> bool:
    return bool(_unprofiled(space, lane, 1)) and not persona_is_due(space, lane, settings)


def after_persona(space: SpaceWriter, lane: Lane, settings: Settings) -> Progress:
    """Like `back_to_turns`, with a timer for what was put off."""
    unprofiled = _unprofiled(space, lane, 1)
    progress = back_to_turns(space, lane if unprofiled else replace(lane, done_revision=space.revision))
    if (progress.more and progress.at is None) or not _is_paced(settings):
        return progress
    waits = [settings.pipeline.scene_idle_seconds] if memories.any_unplaced(space) else []
    waits += [settings.persona.idle_seconds] if unprofiled else []
    if not waits:
        return progress
    at = _silent_at(space, min(waits))
    return Progress(replace(progress.lane, bulk=False), more=True, at=min(at, progress.at or at))


def back_to_turns(space: SpaceWriter, lane: Lane) -> Progress:
    """End a pass through the layers, and begin the next if turns, a job without any, or upkeep are waiting."""
    more = any_new(space, lane) or _needs_upkeep(space)
    lane = replace(lane, stage="extract")
    if more or (at := deferred.due_at(space)) is None:
        return Progress(lane, more)
    return Progress(lane, more=True) if at <= clock.now() else Progress(replace(lane, bulk=False), more=True, at=at)


def any_new(space: SpaceReader, lane: Lane) -> bool:
    return memories.count_turns_after(space, lane.done_key, 1) > 0 or jobs.any_beyond(space, lane.done_key)


def _needs_upkeep(space: SpaceWriter) -> bool:
    """Without the model nothing can be converted, and the process that loads it wakes the lane."""
    passed = checkpoints.get(space, space.reader.version)
    return passed.reread is not None or (passed.convert is not None and not space.reader.problem)


def _is_paced(settings: Settings) -> bool:
    return settings.pipeline.scene_batch_facts > 1 or settings.persona.batch_facts > 1


def _unprofiled(space: SpaceReader, lane: Lane, most: int) -> list[bool]:
    # In this lane, `done_revision` is the revision at which the persona was last written.
    return memories.persona_changes(space, lane.done_revision, most)


def _is_over(space: SpaceReader, idle_seconds: float) -> bool:
    return clock.now() >= _silent_at(space, idle_seconds) or jobs.any_awaited(space)


def _silent_at(space: SpaceReader, idle_seconds: float) -> int:
    # Not the lease's own copy: a close may have run the timer out since the run began.
    return max(1, lanes.get(space, "distil").woken_at + int(idle_seconds * clock.SECOND))
