"""Puts a restored store in the place of one that other processes may have open."""

from pathlib import Path

from sqlalchemy import Connection, func, select, update

from stratamem._store.spaces import GENERATION, Store, generation
from stratamem._store.tables import api_keys, audit, lanes, llm_usage, metadata, spaces


def undo_imports(store: Store) -> None:
    """Those that a backup caught halfway."""
    with store.database.write() as connection:
        expiring = update(spaces).where(spaces.c.leased_until.is_not(None)).values(leased_until=0)
        space_ids = list(connection.scalars(expiring.returning(spaces.c.id)))
    for space_id in space_ids:
        with store.write(space_id):
            pass


def start_generation(connection: Connection, highest_revision: int) -> None:
    """Takes every space past every revision that it has had, and voids the leases that the backup caught."""
    highest = max(highest_revision, connection.scalar(select(func.max(spaces.c.revision))) or 0)
    connection.execute(update(spaces).values(revision=(generation(highest) + 1) * GENERATION))
    connection.execute(update(lanes).values(lease_token=None, lease_until=0, attempts=0))


def overwrite(live: Connection, restored: Path) -> None:
    """Inside the caller's transaction. The audit log, the LLM's usage and the keys are not memory, and stay."""
    live.exec_driver_sql("ATTACH DATABASE ? AS restored", (str(restored),))
    quote = live.dialect.identifier_preparer.quote
    for table in metadata.tables.values():
        name, columns = quote(table.name), ", ".join(quote(column.name) for column in table.columns)
        copy = f"INSERT INTO main.{name} ({columns}) SELECT {columns} FROM restored.{name}"
        if table is api_keys:
            live.exec_driver_sql(f"{copy} WHERE prefix NOT IN (SELECT prefix FROM main.{name})")
        elif table not in (audit, llm_usage):
            live.exec_driver_sql(f"DELETE FROM main.{name}")
            live.exec_driver_sql(copy)
