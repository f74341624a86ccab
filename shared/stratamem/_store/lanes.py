"""The work queue. Each space has a few lanes, and each lane a checkpoint, a timer and a lease."""

import secrets
from collections.abc import Collection
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from sqlalchemy import ColumnElement, Connection, case, func, select, update

from stratamem._store import clock
from stratamem._store.database import Database
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import lanes, spaces

LaneName = Literal["index", "search", "distil", "purge"]
FIRST_STAGE: dict[LaneName, str] = {"index": "index", "search": "search", "distil": "extract", "purge": "purge"}
QUICK_ITEMS = 32
"""A lane with more waiting than this is doing bulk work, which in a cluster has queues of its own."""
# Recall covers the newest changes from SQL, so the search server is told of several at once.
_SEARCH_DELAY_SECONDS = 0.5
_SPACES_A_TRANSACTION = 2000


@dataclass(frozen=True, slots=True)
class Lane:
    space_id: int
    lane: LaneName
    stage: str
    done_revision: int = 0
    done_key: int = 0
    model: str = ""
    """The embedding model, or the search indexes, that have had everything up to the checkpoint."""
    bulk: bool = False
    woken_at: int = 0
    """When it was last given work."""
    due_at: int | None = None
    lease_token: str | None = None
    lease_until: int = 0
    attempts: int = 0
    """Claims since the last commit, so that a run that kills its process counts too."""
    cause: str | None = None


_COLUMNS = [lanes.c[column.name] for column in fields(Lane)]
_RELEASED = {"lease_token": None, "lease_until": 0}


def get(space: SpaceReader, name: LaneName) -> Lane:
    row = space.connection.execute(select(*_COLUMNS).where(space.owns(lanes), lanes.c.lane == name)).first()
    return Lane(*row) if row else Lane(space.space_id, name, FIRST_STAGE[name])


def wake(space: SpaceWriter, name: LaneName, at: int | None = None, *, postpone: bool = False, items: int = 1) -> None:
    """Make a lane due now, or `at` a later moment. Only `postpone` moves a running timer back."""
    now, bulk = clock.now(), space.bulk or items > QUICK_ITEMS
    due = case((lanes.c.due_at <= (now if postpone else at or now), lanes.c.due_at), else_=at or now)
    waking = update(lanes).where(space.owns(lanes), lanes.c.lane == name)
    waking = waking.values(due_at=due, woken_at=now, tenant=space.tenant)
    row = space.connection.execute((waking.values(bulk=True) if bulk else waking).returning(*_COLUMNS)).first()
    new = Lane(space.space_id, name, FIRST_STAGE[name], bulk=bulk, woken_at=now, due_at=at or now)
    lane = Lane(*row) if row else new
    if row is None:
        space.insert(lanes, [{**asdict(lane), "tenant": space.tenant}])
    if at is None:
        space.due_stages[lane.stage] = lane.bulk


def wake_indexes(space: SpaceWriter, changes: int) -> None:
    if space.told_indexes and changes <= QUICK_ITEMS:
        return
    space.told_indexes = True
    wake(space, "index", items=changes)
    if space.searched:
        wake(space, "search", clock.after(_SEARCH_DELAY_SECONDS), items=changes)


def void(space: SpaceWriter, *names: LaneName) -> None:
    """Take away the leases, so that a run that read the space before this commit cannot write to it."""
    voiding = update(lanes).where(space.owns(lanes), lanes.c.lane.in_(names), lanes.c.lease_token.is_not(None))
    voided = space.connection.execute(voiding.values(**_RELEASED, attempts=0).returning(lanes.c.stage, lanes.c.bulk))
    space.due_stages.update(voided.all())


def hold(space: SpaceWriter, until: int) -> None:
    """Keep workers from all of the space's lanes until that moment, with a lease that nobody holds."""
    space.update(lanes, lease_token=None, lease_until=until)
    space.due_stages.clear()


def restart(
    space: SpaceWriter, name: LaneName, *, stage: str | None = None, back_to: tuple[int, int] | None = None
) -> None:
    """Make a lane due and free at once, whatever held it. `back_to` is the latest checkpoint that it may keep."""
    wake(space, name)
    lane = get(space, name)
    revision, key = min(back_to or (lane.done_revision, lane.done_key), (lane.done_revision, lane.done_key))
    fresh = {"stage": stage or lane.stage, "done_revision": revision, "done_key": key, "attempts": 0, "cause": None}
    space.update(lanes, lanes.c.lane == name, due_at=clock.now(), **_RELEASED, **fresh)


def _ready(now: int) -> ColumnElement[bool]:
    # In a form that `ix_lanes_queue` cannot serve. With statistics from a quiet hour, the planner would take that
    # index for empty, and read the whole backlog in it to find one space.
    return (func.coalesce(lanes.c.due_at, now + 1) <= now) & (lanes.c.lease_until <= now)


def ready(
    database: Database, stages: Collection[str], limit: int, space_id: int | None = None
) -> list[tuple[int, str]]:
    """The spaces and stages that are due and unleased, oldest first. Without a space it reads every lane."""
    query = select(lanes.c.space_id, lanes.c.stage).where(_ready(clock.now()), lanes.c.stage.in_(stages))
    if space_id is not None:
        query = query.where(lanes.c.space_id == space_id)
    with database.read() as connection:
        return [(space, stage) for space, stage in connection.execute(query.order_by(lanes.c.due_at).limit(limit))]


def claim(database: Database, space_id: int, stage: str, seconds: float, bulk: bool | None = None) -> Lane | None:
    """Take the lease, if that stage is due, nobody holds it, and its work is of the kind asked for."""
    claiming = update(lanes).where(lanes.c.space_id == space_id, lanes.c.stage == stage, _ready(clock.now()))
    if bulk is not None:
        claiming = claiming.where(lanes.c.bulk == bulk)
    claiming = claiming.values(
        lease_token=secrets.token_hex(8), lease_until=clock.after(seconds), attempts=lanes.c.attempts + 1
    )
    with database.write() as connection:
        row = connection.execute(claiming.returning(*_COLUMNS)).first()
    return Lane(*row) if row else None


def _change_if_held(connection: Connection, lease: Lane, **values: Any) -> bool:
    held = (lanes.c.space_id == lease.space_id, lanes.c.lane == lease.lane, lanes.c.lease_token == lease.lease_token)
    return connection.execute(update(lanes).where(*held).values(**values)).rowcount == 1


def renew(database: Database, lease: Lane, seconds: float) -> bool:
    with database.write() as connection:
        return _change_if_held(connection, lease, lease_until=clock.after(seconds))


def back_off(database: Database, lease: Lane, cause: str, seconds: float, *, counts: bool) -> None:
    """Give up a failed run. The wait is kept as a lease that nobody holds, which a new write cannot cut short."""
    failure = {"cause": cause, "attempts": lease.attempts - (not counts)}
    with database.write() as connection:
        _change_if_held(connection, lease, lease_token=None, lease_until=clock.after(seconds), **failure)


def release(space: SpaceWriter, lease: Lane) -> bool:
    """End a run inside its commit. False if the lease was lost, and then the run must write nothing."""
    return _change_if_held(space.connection, lease, **_RELEASED, attempts=0, cause=None)


def advance(space: SpaceWriter, lane: Lane, *, more: bool, at: int | None = None) -> None:
    """Store a lane's checkpoint. With more to do it goes to the back of the queue, so spaces take turns."""
    values = {name: getattr(lane, name) for name in ("stage", "done_revision", "done_key", "model")}
    due_at = (at or clock.now()) if more else None
    space.update(lanes, lanes.c.lane == lane.lane, **values, bulk=lane.bulk and more, due_at=due_at)
    if more and at is None:
        space.due_stages[lane.stage] = lane.bulk


def wake_stale(database: Database, name: LaneName, model: str) -> None:
    """Queue the spaces whose lane has not brought this embedding model, or these search indexes, up to date."""
    wake_idle(database, name, lanes.c.model != model)


def wake_idle(database: Database, name: LaneName, condition: ColumnElement[bool]) -> None:
    """Queue, as bulk work, the idle lanes of this name that meet the condition."""
    stale = (lanes.c.lane == name, condition, lanes.c.due_at.is_(None))
    with database.glance() as connection:
        last = connection.scalar(select(func.max(spaces.c.id))) or 0
    # In short transactions, since each add to these spaces waits for its lane's row.
    for first in range(1, last + 1, _SPACES_A_TRANSACTION):
        some = (lanes.c.space_id.between(first, first + _SPACES_A_TRANSACTION - 1), *stale)
        with database.glance() as connection:
            if connection.scalar(select(lanes.c.space_id).where(*some).limit(1)) is None:
                continue
        with database.write() as connection:
            connection.execute(update(lanes).where(*some).values(due_at=clock.now(), bulk=True))


def count_stale(database: Database, name: LaneName, model: str) -> int:
    with database.read() as connection:
        return connection.execute(select(func.count()).where(lanes.c.lane == name, lanes.c.model != model)).scalar_one()


def hurry(database: Database) -> None:
    """Run out every idle timer."""
    now = clock.now()
    with database.write() as connection:
        connection.execute(update(lanes).where(lanes.c.lane == "distil", lanes.c.due_at > now).values(due_at=now))
        connection.execute(update(lanes).where(lanes.c.lane == "distil", lanes.c.due_at <= now).values(woken_at=0))


def any_due(database: Database) -> bool:
    with database.glance() as connection:
        return connection.scalar(select(lanes.c.stage).where(lanes.c.due_at <= clock.now()).limit(1)) is not None


def backlog(database: Database) -> dict[str, tuple[int, int]]:
    """For each stage with work that is due: how many spaces wait, and since when the oldest has."""
    query = select(lanes.c.stage, func.count(), func.min(lanes.c.due_at)).where(lanes.c.due_at <= clock.now())
    with database.read() as connection:
        return {stage: (count, oldest) for stage, count, oldest in connection.execute(query.group_by(lanes.c.stage))}
