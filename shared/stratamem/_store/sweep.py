"""Finds the lanes that are due, tenant by tenant. Its cost does not grow with how many wait."""

from collections.abc import Collection
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, bindparam, literal_column, select

from stratamem._store import clock
from stratamem._store.database import Database
from stratamem._store.spaces import Due
from stratamem._store.tables import lanes

Queue = tuple[str, bool]
"""A stage, and whether its work is bulk."""

_READY = (
    lanes.c.stage == bindparam("stage"),
    lanes.c.bulk == bindparam("bulk"),
    lanes.c.due_at <= bindparam("now"),
    lanes.c.lease_until <= bindparam("now"),
)


def _in_order(column: ColumnElement[Any], *conditions: ColumnElement[bool]) -> Select[Any]:
    """Only `ix_lanes_queue` has this order, so the planner reads just the rows taken, whatever its statistics say."""
    return select(column).where(*_READY, *conditions).order_by(lanes.c.tenant, lanes.c.due_at).correlate_except(lanes)


_OF_TENANT = _in_order(lanes.c.space_id, lanes.c.tenant == bindparam("tenant")).limit(bindparam("rows"))


@cache
def _skip_scan(each: int, from_the_start: bool) -> Select[*tuple[Any, ...]]:
    """A row for each tenant, with its first `each` spaces. The rest of its backlog is jumped over, never read."""
    past = [] if from_the_start else [lanes.c.tenant > bindparam("tenant")]
    first = _in_order(lanes.c.tenant, *past).limit(1).scalar_subquery()
    turns = select(first.label("tenant"), literal_column("1").label("place")).cte("turns", recursive=True)
    following = _in_order(lanes.c.tenant, lanes.c.tenant > turns.c.tenant).limit(1).scalar_subquery()
    more = (turns.c.tenant.is_not(None), turns.c.place < bindparam("tenants"))
    turns = turns.union_all(select(following, turns.c.place + 1).where(*more))
    # SQLite has no lateral join.
    own = _in_order(lanes.c.space_id, lanes.c.tenant == turns.c.tenant).limit(1)
    heads = (own.offset(place).scalar_subquery() for place in range(each))
    return select(turns.c.tenant, *heads).where(turns.c.tenant.is_not(None)).order_by(turns.c.place)


class Sweep:
    """Round robin: each call goes on from the tenant that a queue served last. A tenant's longest waiting go first."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._last_tenant: dict[Queue, str | None] = {}
        self._served_at: dict[Queue, int] = {}

    def of_every_queue(self, stages: Collection[str], tenants: int, each: int) -> list[Due]:
        """`each` lanes of the next `tenants` of each queue. All get their first in before any gets its second."""
        with self._database.glance() as connection:
            turns = [turn for queue in _queues(stages) for turn in self._turns(connection, queue, tenants, each)]
        return [turn[place] for place in range(each) for turn in turns if place < len(turn)]

    def of_next_queue(self, stages: Collection[str], each: int, *, bulk_too: bool = True) -> list[Due]:
        """`each` lanes of one tenant, for a worker that takes one of them and comes back. Queues take turns too."""
        with self._database.glance() as connection:
            for queue in sorted(_queues(stages, bulk_too), key=lambda queue: self._served_at.get(queue, 0)):
                if turns := self._turns(connection, queue, 1, each):
                    self._served_at[queue] = clock.now()
                    return turns[0]
        return []

    def behind(self, due: Due, count: int) -> list[Due]:
        """The same tenant's next in the same queue."""
        values = {"stage": due.stage, "bulk": due.bulk, "tenant": due.tenant, "now": clock.now(), "rows": count + 1}
        with self._database.glance() as connection:
            waiting = connection.scalars(_OF_TENANT, values).all()
        return [replace(due, space_id=other) for other in waiting if other != due.space_id][:count]

    def _turns(self, connection: Connection, queue: Queue, tenants: int, each: int) -> list[list[Due]]:
        after = self._last_tenant.get(queue)
        turns = _heads(connection, queue, after, tenants, each)
        if after is not None and len(turns) < tenants:
            seen = {turn[0].tenant for turn in turns}
            from_the_start = _heads(connection, queue, None, tenants - len(turns), each)
            turns += [turn for turn in from_the_start if turn[0].tenant not in seen]
        self._last_tenant[queue] = turns[-1][0].tenant if len(turns) == tenants else None
        return turns


def _queues(stages: Collection[str], bulk_too: bool = True) -> list[Queue]:
    return [(stage, bulk) for bulk, stage in product((False, True), stages) if bulk_too or not bulk]


def _heads(connection: Connection, queue: Queue, after: str | None, tenants: int, each: int) -> list[list[Due]]:
    values = {"stage": queue[0], "bulk": queue[1], "tenant": after, "now": clock.now(), "tenants": tenants}
    rows = connection.execute(_skip_scan(each, after is None), values)
    return [[Due(tenant, space_id, *queue) for space_id in heads if space_id is not None] for tenant, *heads in rows]
