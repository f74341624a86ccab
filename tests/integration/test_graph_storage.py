def test_forgetting_leaves_no_row_of_the_graph(open_memory):
    memory = open_memory()
    memory.add("My sister Rita likes jazz.", user_id="ana", session_id="s", wait=True)
    memory.forget(user_id="ana", session_id="s")
    with memory.engine.store.database.read() as connection:
        assert [connection.exec_driver_sql(f"SELECT * FROM {name}").all() for name in ("mentions", "aliases")] == [
            [],
            [],
        ]
