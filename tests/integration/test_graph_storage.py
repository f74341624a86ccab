import sqlite3
from contextlib import closing

from alembic import command
from alembic.config import Config
from sqlalchemy import NullPool, create_engine

from stratamem._store.schema import MIGRATIONS
from tests.support.helpers import said


def take_back(file, revision):
    """Leaves the store with only the tables and columns that it had at that revision."""
    older = file.with_name("older.db")
    with create_engine(f"sqlite:///{older}", poolclass=NullPool).begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, revision)
    with closing(sqlite3.connect(older)) as connection, connection:
        connection.execute("ATTACH ? AS newer", [str(file)])
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'alembic_version'"
        for (table,) in connection.execute(tables).fetchall():
            columns = ", ".join(f'"{row[1]}"' for row in connection.execute(f"PRAGMA main.table_info({table})"))
            connection.execute(f"INSERT OR REPLACE INTO main.{table} SELECT {columns} FROM newer.{table}")
    older.replace(file)


def test_facts_stored_before_the_graph_are_in_it_after_the_migration(open_memory, tmp_path):
    memory = open_memory()
    for user, city in (("ana", "Porto"), ("bo", "Oslo")):
        told = [said("I live in Lyon.", "2020-01-01"), f"I moved to {city}.", "My sister Rita likes jazz."]
        memory.add(told, user_id=user, wait=True)
    memory.write("A lead.", user_id="ana", relations=[{"subject": "Rita", "predicate": "owns", "object": "Acme"}])
    before = [memory.graph("User", user_id=user, hops=2) for user in ("ana", "bo")]
    memory.close()
    take_back(tmp_path / "store" / "stratamem.db", "0002")
    memory = open_memory()
    assert [memory.graph("User", user_id=user, hops=2) for user in ("ana", "bo")] == before
    assert "Acme" in {entity.name for entity in before[0].neighbours}


def test_forgetting_leaves_no_row_of_the_graph(open_memory):
    memory = open_memory()
    memory.add("My sister Rita likes jazz.", user_id="ana", session_id="s", wait=True)
    memory.forget(user_id="ana", session_id="s")
    with memory.engine.store.database.read() as connection:
        assert [connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in ("mentions", "aliases")] == [
            [],
            [],
        ]
