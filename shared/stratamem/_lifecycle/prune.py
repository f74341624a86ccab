"""Deletes ended jobs, and the notices of removals, once nothing needs them."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement, Table, exists, select, tuple_, update

from stratamem._store import clock, lanes
from stratamem._store.database import Database
from stratamem._store.spaces import SpaceWriter, Store
from stratamem._store.tables import jobs, memories, receipts, removals, spaces

JOB_SECONDS = 7 * 86_400
# An index that has been idle for longer loads its space anew, which is all that pruning can cost.
REMOVAL_SECONDS = 86_400
_BATCH = 1000


def prune(store: Store) -> Iterator[None]:
    """Pauses after each short transaction, so that the caller can stop."""
    for table, old, prune_some in (
        (jobs, _ended_jobs(), _prune_jobs),
        (removals, _old_removals(), _prune_removals),
    ):
        for space_id in _spaces_with(store.database, table, old):
            more = True
            while more:
                with store.write(space_id) as space:
                    more = prune_some(space, old) == _BATCH
                yield


def _spaces_with(database: Database, table: Table, old: ColumnElement[bool]) -> Iterator[int]:
    with database.glance() as connection:
        last = connection.scalar(select(spaces.c.id).order_by(spaces.c.id.desc()).limit(1)) or 0
    for first in range(1, last + 1, _BATCH):
        query = select(table.c.space_id).where(table.c.space_id.between(first, first + _BATCH - 1), old).distinct()
        with database.glance() as connection:
            found = list(connection.scalars(query))
        yield from found


def _erased(table: Table) -> ColumnElement[bool]:
    """Forgetting everything takes the user's id out of the space's row."""
    return select(spaces.c.user_id).where(spaces.c.id == table.c.space_id).scalar_subquery().is_(None)


def _ended_jobs() -> ColumnElement[bool]:
    """A failed job is the only way to retry its turns, so it stays for as long as they do."""
    own = (memories.c.space_id == jobs.c.space_id, memories.c.layer == "turn")
    has_turns = exists().where(*own, memories.c.key.between(jobs.c.first_key, jobs.c.last_key))
    old = (jobs.c.ended_at < clock.after(-JOB_SECONDS)) & (jobs.c.error.is_(None) | ~has_turns)
    return old | (jobs.c.ended_at.is_not(None) & _erased(jobs))


def _old_removals() -> ColumnElement[bool]:
    return (removals.c.at < clock.after(-REMOVAL_SECONDS)) | _erased(removals)


def _prune_jobs(space: SpaceWriter, old: ColumnElement[bool]) -> int:
    kept = [jobs.c[column.name] for column in receipts.c]
    rows = space.connection.execute(select(*kept).where(space.owns(jobs), old).limit(_BATCH)).all()
    if rows:
        # What stored nothing would store nothing again.
        space.insert(receipts, [row._asdict() for row in rows if row.request_key and row.stored])
        space.delete(jobs, "id", [row.id for row in rows])
        latest = max(row.created_at for row in rows)
        own = (spaces.c.id == space.space_id, spaces.c.pruned_job_at < latest)
        space.connection.execute(update(spaces).where(*own).values(pruned_job_at=latest))
    return len(rows)


def _prune_removals(space: SpaceWriter, old: ColumnElement[bool]) -> int:
    """Oldest first and with no gap, so that one checkpoint says which are gone."""
    order = (removals.c.revision, removals.c.key)
    query = select(*order, old).where(space.owns(removals)).order_by(*order).limit(_BATCH)
    needed_after, steps = _needed_after(space), []
    for revision, key, is_old in space.connection.execute(query).all():
        if not is_old or (needed_after is not None and (revision, key) > needed_after):
            break
        steps.append((revision, key))
    if steps:
        space.connection.execute(removals.delete().where(space.owns(removals), tuple_(*order) <= steps[-1]))
        space.mark(pruned_revision=steps[-1][0], pruned_key=steps[-1][1])
    return len(steps)


def _needed_after(space: SpaceWriter) -> tuple[int, int] | None:
    """Where the lanes are that have yet to tell a search server."""
    telling = [lanes.get(space, name) for name in ("search", "purge")] if space.searched else []
    return min(((lane.done_revision, lane.done_key) for lane in telling if lane.due_at is not None), default=None)
