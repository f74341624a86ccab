"""Deletes what an abandoned `LongWrite` had added to a space."""

from typing import Any

from sqlalchemy import Connection, Row, insert, literal, select, update

from stratamem._store import clock
from stratamem._store.tables import lanes, memories, metadata, persona_versions, removals, sessions, spaces


def undo(connection: Connection, space: Row[*tuple[Any, ...]]) -> Row[*tuple[Any, ...]]:
    """Takes the space's locked row, and returns it as it then stands."""
    # A recall may have put some of the rows into an index.
    added = select(memories.c.space_id, literal(space.revision), memories.c.key, literal(clock.now()))
    added = added.where(memories.c.space_id == space.id, memories.c.key > space.undo_key)
    connection.execute(insert(removals).from_select(["space_id", "revision", "key", "at"], added))
    for table in metadata.tables.values():
        if "space_id" in table.c and "key" in table.c and table is not removals:
            connection.execute(table.delete().where(table.c.space_id == space.id, table.c.key > space.undo_key))
    for table in () if space.undo_key else (persona_versions, sessions):
        connection.execute(table.delete().where(table.c.space_id == space.id))
    connection.execute(update(lanes).where(lanes.c.space_id == space.id).values(lease_token=None, lease_until=0))
    # A space that is empty again can take an archive exactly. Any other uses no key twice.
    state = {"leased_until": None, "last_key": space.undo_key and space.last_key, "revision": space.revision + 1}
    return connection.execute(update(spaces).where(spaces.c.id == space.id).values(state).returning(*spaces.c)).one()
