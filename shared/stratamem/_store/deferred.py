"""Turns that the distil lane has passed unread: they wait for an LLM or the reader's model, or the guard released them.

They form a queue whose first row holds the backoff for all. Turns that the LLM refused stand outside it, each with a
backoff of its own, so that they hold up no others.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, Select, func, select, update

from stratamem._store import clock
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import deferred_turns, lanes, spaces

_ROW = deferred_turns.c
_MAX_OUTAGE_BACKOFF_SECONDS = 600
_MAX_BACKOFF_SECONDS = 86_400


def _queue(space: SpaceReader) -> Select[int, int, int]:
    return (
        select(_ROW.key, _ROW.attempts, _ROW.due_at).where(space.owns(deferred_turns), ~_ROW.refused).order_by(_ROW.key)
    )


def _due_again() -> ColumnElement[bool]:
    return _ROW.refused & (_ROW.due_at <= clock.now())


def _put(space: SpaceWriter, keys: Sequence[int], **state: object) -> None:
    discard(space, keys)
    space.insert(deferred_turns, [{"key": key, **state} for key in keys])


def add(space: SpaceWriter, keys: Sequence[int]) -> None:
    _put(space, keys, refused=False, attempts=0, due_at=clock.now())


def dead_letter(space: SpaceWriter, keys: Sequence[int]) -> None:
    """These turns are themselves why they could not be read."""
    first = select(_ROW.attempts).where(space.owns(deferred_turns), _ROW.key == keys[0], _ROW.refused)
    attempts = space.connection.scalar(first) or 0
    # Each of these attempts is paid for, so the backoff grows faster.
    seconds = min(2 * 4**attempts, _MAX_BACKOFF_SECONDS)
    _put(space, keys, refused=True, attempts=attempts + 1, due_at=clock.after(seconds))


def back_off(space: SpaceWriter, *, outage: bool) -> None:
    """Nothing could read them. A process with no LLM set asks seldom, since the start of one with it wakes the lane."""
    space.update(deferred_turns, _due_again(), refused=False)
    if (first := space.connection.execute(_queue(space).limit(1)).first()) is None:
        return
    seconds = min(2**first.attempts, _MAX_OUTAGE_BACKOFF_SECONDS if outage else _MAX_BACKOFF_SECONDS)
    # An attempt that a write brought forward does not lengthen the wait.
    attempts = first.attempts + (first.due_at <= clock.now())
    _put(space, [first.key], refused=False, attempts=attempts, due_at=clock.after(seconds))


def discard(space: SpaceWriter, keys: Sequence[int]) -> None:
    space.delete(deferred_turns, "key", keys)


def to_read(space: SpaceReader, limit: int) -> list[int]:
    """The start of the queue, or else those that were set aside and are due again."""
    due = select(_ROW.key).where(space.owns(deferred_turns), _due_again())
    run = space.connection.scalars
    return list(run(_queue(space).limit(limit))) or list(run(due.order_by(_ROW.key).limit(limit)))


def keys(space: SpaceReader, limit: int | None = None) -> list[int]:
    query = select(_ROW.key).where(space.owns(deferred_turns)).order_by(_ROW.key)
    return list(space.connection.scalars(query.limit(limit)))


def due_at(space: SpaceReader) -> int | None:
    """When the lane should try again, or None if nothing is deferred."""
    if first := space.connection.execute(_queue(space).limit(1)).first():
        return int(first.due_at)
    earliest: int | None = space.connection.scalar(select(func.min(_ROW.due_at)).where(space.owns(deferred_turns)))
    return earliest


def wake(connection: Connection, tenant: str | None = None) -> None:
    """Cut the backoff short, because a model may work now or may no longer be needed."""
    now, waiting = clock.now(), select(_ROW.space_id)
    if tenant is not None:
        waiting = waiting.where(_ROW.space_id.in_(select(spaces.c.id).where(spaces.c.tenant == tenant)))
    asleep = lanes.c.due_at.is_(None) | (lanes.c.due_at > now)
    waking = update(lanes).where(lanes.c.space_id.in_(waiting), lanes.c.lane == "distil", asleep)
    connection.execute(waking.values(due_at=now))
