from contextlib import closing

import pytest
from sqlalchemy import event

from benchmarks.backlog import FullQueue
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._schemas.settings import ClusterSettings


def rows_read(plan):
    own = (plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)) * plan["Actual Loops"]
    return max([own, *map(rows_read, plan.get("Plans", ()))])


@pytest.mark.parametrize("fresh", [True, False], ids=["fresh statistics", "stale statistics"])
def test_no_statement_of_a_sweep_or_a_task_reads_the_backlog(servers, fresh):
    url, statements = servers.postgres.create_database(f"plans_{fresh}"), []
    with closing(PostgresDatabase(ClusterSettings(database_url=url))) as database:
        queue = FullQueue(database, spaces=2000, tenants=3, fresh=fresh)
        event.listen(database._engine, "before_cursor_execute", lambda *call: statements.append(call[2:4]))
        queue.run_a_task()
        assert statements
        with database.write() as connection:
            for statement, values in list(statements):
                [report] = connection.exec_driver_sql(f"EXPLAIN (ANALYZE, FORMAT JSON) {statement}", values).scalar()
                assert rows_read(report["Plan"]) < 50, statement
