import sqlite3
from contextlib import closing

from tests.support.helpers import said


def test_facts_stored_before_the_graph_are_in_it_after_the_migration(open_memory, tmp_path):
    memory = open_memory()
    for user, city in (("ana", "Porto"), ("bo", "Oslo")):
        told = [said("I live in Lyon.", "2020-01-01"), f"I moved to {city}.", "My sister Rita likes jazz."]
        memory.add(told, user_id=user, wait=True)
    memory.write("A lead.", user_id="ana", relations=[{"subject": "Rita", "predicate": "owns", "object": "Acme"}])
    before = [memory.graph("User", user_id=user, hops=2) for user in ("ana", "bo")]
    memory.close()
    with closing(sqlite3.connect(tmp_path / "store" / "stratamem.db")) as connection:
        connection.executescript(
            "DROP TABLE mentions; DROP TABLE aliases; UPDATE alembic_version SET version_num = '0002'"
        )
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
