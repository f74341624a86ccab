"""Finds lanes and jobs that are not moving, and runs a space's lanes beside whatever workers there are."""

import time
from collections import Counter
from collections.abc import Collection

from stratamem._health.report import Faults
from stratamem._health.target import CheckTarget
from stratamem._jobs.runner import run_stage
from stratamem._store import claims, clock, jobs, lanes, memories, tables
from stratamem._store.lanes import Lane, LaneName
from stratamem._store.spaces import SpaceReader

_TIMEOUT_SECONDS = 30
_POLL_SECONDS = 0.05
_OPEN = tables.jobs.c.ended_at.is_(None)


def find(target: CheckTarget, space_id: int) -> Faults:
    with target.store.read(space_id) as space:
        own = {name: lanes.get(space, name) for name in target.lanes}
        stalled = {name for name, lane in own.items() if _is_stalled(target, space, lane)}
        # Only these two lanes end jobs.
        idle = own["index"].due_at is None and own["distil"].due_at is None
        unended = space.count(tables.jobs, _OPEN) if idle or stalled & {"index", "distil"} else 0
    return +Counter(stalled_lanes=len(stalled), stalled_jobs=unended)


def _is_stalled(target: CheckTarget, space: SpaceReader, lane: Lane) -> bool:
    if lane.due_at is None:
        return _has_work(space, lane)
    # A clock that jumped can leave a lease that never runs out.
    if lane.lease_until > clock.after(target.stalled_seconds + 2 * target.settings.pipeline.lease_seconds):
        return True
    return target.attended and lane.due_at < clock.after(-target.stalled_seconds) and not _is_running(lane)


def _is_running(lane: Lane) -> bool:
    return lane.lease_token is not None and lane.lease_until > clock.now() and lane.cause is None


def _has_work(space: SpaceReader, lane: Lane) -> bool:
    if lane.lane == "distil":
        unread = memories.count_turns_after(space, lane.done_key, 1)
        return bool(unread or lane.stage != lanes.FIRST_STAGE["distil"] or claims.unreconciled(space, 1))
    checkpoint = (lane.done_revision, lane.done_key)
    changed = lane.lane != "purge" and memories.changed_after(space, *checkpoint, 1)
    return bool(changed or (lane.lane == "search" and memories.removals_after(space, *checkpoint, 1)))


def fix(target: CheckTarget, space_id: int) -> bool:
    with target.store.write(space_id) as space:
        stalled = [name for name in target.lanes if _is_stalled(target, space, lanes.get(space, name))]
        jobs.settle(space)
        names: set[LaneName] = {*stalled}
        if space.count(tables.jobs, _OPEN):
            names |= {"index", "distil"}
        for name in names:
            stage = "reconcile" if name == "distil" and claims.unreconciled(space, 1) else None
            lanes.restart(space, name, stage=stage)
    # Distilling makes work for the indexes, and jobs wait for that.
    return catch_up(target, space_id, names - {"index", "search"}) & catch_up(target, space_id, ("index", "search"))


def catch_up(target: CheckTarget, space_id: int, names: Collection[LaneName]) -> bool:
    """Returns once these lanes have passed what the space holds now, or False once they have stopped moving."""
    with target.store.read(space_id) as space:
        goal = (space.revision, space.last_key)
    passed = [_follow(target, space_id, name, *goal) for name in target.lanes if name in names]
    return all(passed)


def _follow(target: CheckTarget, space_id: int, name: LaneName, revision: int, key: int) -> bool:
    embedder = target.stage_context.embeddings.embedder
    last, ran, deadline = None, False, 0.0
    while True:
        with target.store.read(space_id) as space:
            lane = lanes.get(space, name)
        if _has_passed(lane, revision, key) and not (name == "index" and embedder and _changes_to(lane, embedder.name)):
            return True
        # Without the model, a run would only mark the space as having no vectors.
        if name == "index" and embedder is None and lane.model:
            return False
        # A failure that counted as no attempt was a server's outage.
        if ran and lane.cause and not lane.attempts:
            return False
        place = (lane.stage, lane.done_revision, lane.done_key)
        if place != last or _is_running(lane) or (ran and not lane.cause):
            last, deadline = place, time.monotonic() + _TIMEOUT_SECONDS
        elif time.monotonic() > deadline:
            return False
        if not (ran := run_stage(target.stage_context, space_id, lane.stage)):
            time.sleep(_POLL_SECONDS)


def _changes_to(lane: Lane, model: str) -> bool:
    return lane.due_at is not None and lane.model != model


def _has_passed(lane: Lane, revision: int, key: int) -> bool:
    if lane.due_at is None:
        return True
    if lane.lane in ("index", "search"):
        return lane.done_revision > revision
    return lane.due_at > clock.now() or (lane.lane == "distil" and lane.done_key > key and lane.stage == "extract")
