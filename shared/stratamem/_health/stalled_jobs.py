"""Finds lanes and jobs that are not moving, and runs a space's lanes beside whatever workers there are."""

import time
from collections import Counter
from collections.abc import Collection

from stratamem._health import repair_queries
from stratamem._health.report import Faults
from stratamem._health.target import CheckTarget
from stratamem._jobs.runner import run_stage
from stratamem._store import claims, clock, jobs, lanes, memories
from stratamem._store.lanes import Lane, LaneName
from stratamem._store.spaces import SpaceReader

_PATIENCE_SECONDS = 30
_POLL_SECONDS = 0.05


def find(check_target: CheckTarget, space_id: int) -> Faults:
    with check_target.store.read(space_id) as space:
        own = {name: lanes.get(space, name) for name in check_target.lanes}
        stalled = {name for name, lane in own.items() if _is_stalled(check_target, space, lane)}
        # Only these two lanes end jobs.
        idle = own["index"].due_at is None and own["distil"].due_at is None
        unended = repair_queries.count_open_jobs(space) if idle or stalled & {"index", "distil"} else 0
    return +Counter(stalled_lanes=len(stalled), stalled_jobs=unended)


def _is_stalled(check_target: CheckTarget, space: SpaceReader, lane: Lane) -> bool:
    if lane.due_at is None:
        return _has_work(space, lane)
    # A clock that jumped can leave a lease that never runs out.
    if lane.lease_until > clock.after(
        check_target.stalled_seconds + 2 * check_target.stage_context.settings.pipeline.lease_seconds
    ):
        return True
    return check_target.attended and lane.due_at < clock.after(-check_target.stalled_seconds) and not _is_running(lane)


def _is_running(lane: Lane) -> bool:
    return lane.lease_token is not None and lane.lease_until > clock.now() and lane.cause is None


def _has_work(space: SpaceReader, lane: Lane) -> bool:
    if lane.lane == "distil":
        unread = memories.count_turns_after(space, lane.done_key, 1)
        return bool(unread or lane.stage != lanes.FIRST_STAGE["distil"] or claims.unreconciled(space, 1))
    checkpoint = (lane.done_revision, lane.done_key)
    changed = lane.lane != "purge" and memories.changed_after(space, *checkpoint, 1)
    return bool(changed or (lane.lane == "search" and memories.removals_after(space, *checkpoint, 1)))


def mend(check_target: CheckTarget, space_id: int) -> bool:
    with check_target.store.write(space_id) as space:
        stalled = [name for name in check_target.lanes if _is_stalled(check_target, space, lanes.get(space, name))]
        jobs.settle(space)
        names: set[LaneName] = {*stalled}
        if repair_queries.count_open_jobs(space):
            names |= {"index", "distil"}
        for name in names:
            stage = "reconcile" if name == "distil" and claims.unreconciled(space, 1) else None
            lanes.restart(space, name, stage=stage)
    # Distilling makes work for the indexes, and jobs wait for that.
    return catch_up(check_target, space_id, names - {"index", "search"}) & catch_up(
        check_target, space_id, ("index", "search")
    )


def catch_up(check_target: CheckTarget, space_id: int, names: Collection[LaneName]) -> bool:
    """Returns once these lanes have passed what the space holds now, or False once they have stopped moving."""
    with check_target.store.read(space_id) as space:
        goal = (space.revision, space.last_key)
    passed = [_follow(check_target, space_id, name, *goal) for name in check_target.lanes if name in names]
    return all(passed)


def _follow(check_target: CheckTarget, space_id: int, name: LaneName, revision: int, key: int) -> bool:
    embedder = check_target.stage_context.embeddings.embedder
    last, ran, deadline = None, False, 0.0
    while True:
        with check_target.store.read(space_id) as space:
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
            last, deadline = place, time.monotonic() + _PATIENCE_SECONDS
        elif time.monotonic() > deadline:
            return False
        if not (ran := run_stage(check_target.stage_context, space_id, lane.stage)):
            time.sleep(_POLL_SECONDS)


def _changes_to(lane: Lane, model: str) -> bool:
    return lane.due_at is not None and lane.model != model


def _has_passed(lane: Lane, revision: int, key: int) -> bool:
    if lane.due_at is None:
        return True
    if lane.lane in ("index", "search"):
        return lane.done_revision > revision
    return lane.due_at > clock.now() or (lane.lane == "distil" and lane.done_key > key and lane.stage == "extract")
