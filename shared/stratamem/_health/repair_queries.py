"""The queries of a health check: orphaned rows, and ways to have the indexes told again."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, exists, func, or_, select

from stratamem._store import clock, lanes, sessions, tables
from stratamem._store.database import Database
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import claims, memories, removals, spaces

_SPACES_A_PAGE = 500

DEPENDENT_TABLES: dict[Table, tuple[str, ...]] = {
    tables.vectors: ("key",),
    tables.parts: ("key",),
    tables.entries: ("key",),
    tables.cues: ("key",),
    tables.mentions: ("key",),
    tables.aliases: ("key",),
    tables.history: ("memory_key", "turn_key"),
    claims: ("turn_key", "fact_key"),
}
"""The tables whose rows must go with a memory, and the columns that name it."""


class SpaceInfo(NamedTuple):
    id: int
    tenant: str
    user_id: str | None


def each_space(database: Database, *conditions: ColumnElement[bool]) -> Iterator[SpaceInfo]:
    """No transaction stays open between pages."""
    query = select(spaces.c.id, spaces.c.tenant, spaces.c.user_id).where(*conditions).order_by(spaces.c.id)
    after = 0
    while True:
        with database.read() as connection:
            page = [
                SpaceInfo(*row) for row in connection.execute(query.where(spaces.c.id > after).limit(_SPACES_A_PAGE))
            ]
        if not page:
            return
        yield from page
        after = page[-1].id


def _names_no_memory(table: Table, column: str) -> ColumnElement[bool]:
    named = memories.alias()
    there = exists().where(named.c.space_id == table.c.space_id, named.c.key == table.c[column])
    return table.c[column].is_not(None) & ~there.correlate(table)


def orphaned(table: Table) -> ColumnElement[bool]:
    return or_(*(_names_no_memory(table, column) for column in DEPENDENT_TABLES[table]))


def drop_orphans(space: SpaceWriter, table: Table, most: int) -> int:
    keys = space.column(table.c.key, orphaned(table), limit=most)
    space.delete(table, "key", keys)
    return len(keys)


def spaceless(table: Table) -> ColumnElement[bool]:
    """The orphans whose space is gone too, which a walk over the spaces would miss."""
    return ~exists().where(spaces.c.id == table.c.space_id).correlate(table) & orphaned(table)


def count_spaceless(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table).where(spaceless(table))).scalar_one()


def unfounded() -> ColumnElement[bool]:
    """Extracted facts that no claim ties to a turn that is still there."""
    own = (claims.c.space_id == memories.c.space_id, claims.c.fact_key == memories.c.key)
    standing = exists().where(*own, ~_names_no_memory(claims, "turn_key")).correlate(memories)
    return (memories.c.layer == "fact") & ~memories.c.written & ~standing


def claims_without_a_turn(space: SpaceReader, most: int) -> dict[int, int | None]:
    """Each with its fact."""
    query = select(claims.c.key, claims.c.fact_key).where(space.owns(claims), _names_no_memory(claims, "turn_key"))
    return dict(space.connection.execute(query.limit(most)).all())


def in_ledger(space: SpaceReader, session_id: str | None, position: int | None) -> bool:
    return space.has(tables.erasures, sessions.erased(space, session_id), tables.erasures.c.position == position)


def removed_at(space: SpaceReader, keys: Sequence[int]) -> dict[int, int]:
    """The revision of the latest notice of each of these keys' removal."""
    query = select(removals.c.key, func.max(removals.c.revision)).where(space.owns(removals), removals.c.key.in_(keys))
    return dict(space.connection.execute(query.group_by(removals.c.key)).all()) if keys else {}


def advance_past(space: SpaceWriter, revision: int, key: int = 0) -> None:
    """Commit past a revision and a key that an index has seen, as it has when the database was put back in time."""
    space.last_key = max(space.last_key, key)
    if revision >= space.revision:
        space.revision = revision + 1
        space.mark(revision=space.revision)


def touch(space: SpaceWriter, keys: Sequence[int]) -> None:
    """Give memories this revision and nothing else, so that the lanes take them as changed."""
    if keys:
        space.update(memories, memories.c.key.in_(keys), revision=space.revision)
        lanes.wake_indexes(space, len(keys))


def record_removals(space: SpaceWriter, keys: Sequence[int]) -> None:
    """Tell the indexes that no memory has these keys."""
    space.insert(removals, [{"revision": space.revision, "key": key, "at": clock.now()} for key in keys])
