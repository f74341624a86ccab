"""Copies spaces row by row, which is much quicker than ingesting the same turns again."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from sqlalchemy import Table, insert, literal, select, update

from scripts.local_cluster.cluster import Cluster
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._pipeline.reader import load_reader
from stratamem._schemas.settings import ClusterSettings
from stratamem._store import clock, tables
from stratamem._store.database import Database
from stratamem._store.spaces import Space, Store
from stratamem._store.sqlite import SqliteDatabase


def copy_within(database: Database, tenant: str, originals: Mapping[str, str]) -> None:
    """Give each new user the rows of an original. In a cluster, the workers then index them for search.

    The graph's names are hashed by space, so a copy takes up the same room but is not fit for timing.
    """
    spaces, lanes, store = tables.spaces, tables.lanes, Store(database, load_reader())
    with database.write() as connection:
        known = {row.user_id: row for row in connection.execute(select(spaces).where(spaces.c.tenant == tenant))}
        for user, original in originals.items():
            row = known[original]._asdict() | {"user_id": user, "handle": store.handle(Space(tenant, user))}
            old = row.pop("id")
            new = connection.execute(insert(spaces).returning(spaces.c.id), row).scalar_one()
            for table in _tables_of_a_space():
                columns = (literal(new) if column.name == "space_id" else column for column in table.c)
                rows = select(*columns).where(table.c.space_id == old)
                connection.execute(insert(table).from_select(table.c.keys(), rows))
            searching = (lanes.c.space_id == new) & (lanes.c.lane == "search")
            connection.execute(update(lanes).where(searching).values(due_at=clock.now()))


def copy_to_embedded(cluster: Cluster, space: Space, folder: Path) -> None:
    """Make an embedded store with the very rows of one space. Its id and the store's key stay, so all hashes hold."""
    spaces = tables.spaces
    with (
        closing(database_of(cluster)) as source,
        closing(SqliteDatabase(folder)) as target,
        source.read() as reading,
        target.write() as writing,
    ):
        named = (spaces.c.tenant == space.tenant) & (spaces.c.user_id == space.user_id)
        space_id = reading.execute(select(spaces.c.id).where(named)).scalar_one()
        queries = {table: select(table).where(table.c.space_id == space_id) for table in _tables_of_a_space()}
        queries |= {spaces: select(spaces).where(named), tables.properties: select(tables.properties)}
        queries[tables.lanes] = queries[tables.lanes].where(tables.lanes.c.lane != "search")
        for table, query in queries.items():
            writing.execute(table.delete())
            for rows in reading.execute(query).mappings().partitions(2000):
                writing.execute(table.insert(), [dict(row) for row in rows])


def _tables_of_a_space() -> list[Table]:
    """All but the entries, which the search lane makes."""
    return [table for table in tables.metadata.sorted_tables if "space_id" in table.c and table is not tables.entries]


def database_of(cluster: Cluster) -> PostgresDatabase:
    return PostgresDatabase(ClusterSettings.model_validate({"database_url": cluster.postgres.url}))
