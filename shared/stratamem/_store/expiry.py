"""Finds what has expired, or has outlived its layer's retention time."""

from sqlalchemy import ColumnElement, Connection, Table, func, literal_column, select

from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import deferred_turns, lanes, memories, spaces
from stratamem._store.tables import persona_versions as versions


def expired(now: int) -> ColumnElement[bool]:
    return memories.c.expires_at.is_not(None) & (memories.c.expires_at <= now)


def time_is_up(now: int) -> ColumnElement[bool]:
    return memories.c.until.is_not(None) & memories.c.valid_to.is_(None) & (memories.c.until <= now)


def old_turns(before: int, *, distilled: bool) -> ColumnElement[bool]:
    # A literal, or the partial index would not be used.
    old = (memories.c.kind == literal_column("'message'")) & (memories.c.at < before)
    if not distilled:
        return old
    lane = select(lanes.c.done_key).where(lanes.c.space_id == memories.c.space_id, lanes.c.lane == "distil")
    return old & (memories.c.key <= lane.correlate(memories).scalar_subquery())


def deferred() -> ColumnElement[bool]:
    """Not a turn that the LLM refused, which might never be read."""
    row = deferred_turns.c
    own = select(row.key).where(row.space_id == memories.c.space_id, row.key == memories.c.key, ~row.refused)
    return own.correlate(memories).exists()


def in_lane_for(model: str) -> ColumnElement[bool]:
    own = (lanes.c.space_id == memories.c.space_id, lanes.c.lane == "distil", lanes.c.model == model)
    return select(lanes.c.lane).where(*own).correlate(memories).exists()


def old_excerpts(before: int) -> ColumnElement[bool]:
    return (memories.c.layer == "turn") & (memories.c.kind == "excerpt") & (memories.c.at < before)


def old_in_layer(layer: str, before: int) -> ColumnElement[bool]:
    return (memories.c.layer == layer) & (func.coalesce(memories.c.last_said, memories.c.at) < before)


def old_versions(before: int) -> ColumnElement[bool]:
    """Never the latest, which is the persona as it stands."""
    other = versions.alias()
    latest = select(func.max(other.c.version)).where(other.c.space_id == versions.c.space_id).correlate(versions)
    return (versions.c.at < before) & (versions.c.version < latest.scalar_subquery())


def all_spaces_with(connection: Connection, condition: ColumnElement[bool]) -> list[tuple[int, str]]:
    """Ids, with their tenants."""
    query = select(spaces.c.id, spaces.c.tenant).where(spaces.c.id.in_(select(memories.c.space_id).where(condition)))
    return [(space_id, tenant) for space_id, tenant in connection.execute(query)]


def spaces_with(connection: Connection, tenant: str, table: Table, condition: ColumnElement[bool]) -> list[int]:
    found = select(table.c.space_id).where(table.c.space_id == spaces.c.id, condition).exists()
    return list(connection.scalars(select(spaces.c.id).where(spaces.c.tenant == tenant, found)))


def keys(space: SpaceReader, condition: ColumnElement[bool], most: int) -> list[int]:
    return space.column(memories.c.key, condition, limit=most)


def drop_versions(space: SpaceWriter, before: int) -> int:
    return space.connection.execute(versions.delete().where(space.owns(versions), old_versions(before))).rowcount
