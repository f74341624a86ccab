"""What the queue's SQL costs with a large backlog, against a small one, in a PostgreSQL that this starts."""

import argparse
import signal
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import product
from pathlib import Path

from sqlalchemy import text

from benchmarks.own_cluster import positive
from scripts.local_cluster.process import StartError
from scripts.local_cluster.programs import MissingProgramError
from scripts.local_cluster.servers import Postgres
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._cluster.redis import QUEUED_A_TENANT
from stratamem._pipeline.reader import load_reader
from stratamem._schemas.settings import ClusterSettings
from stratamem._store import jobs, lanes
from stratamem._store.spaces import Store
from stratamem._store.sweep import Sweep
from stratamem._telemetry.metrics import STAGES, Backlog
from stratamem_workers.queues import TENANTS_A_SWEEP

_SMALL = 1000
_MAX_RATIO = 2
_BOUNDED = ("start", "commit", "sweep")
_STEPS = (*_BOUNDED, "scrape")
# Each space has its four lanes at rest, and one job.
_FILL = (
    "INSERT INTO spaces (handle, tenant, user_id, revision, last_key) "
    "SELECT n, 'tenant-' || n % :tenants, n, 1, 1 FROM generate_series(1, :spaces) n",
    "INSERT INTO lanes (space_id, tenant, lane, stage, done_revision, done_key, model, bulk, woken_at, lease_until, "
    "attempts) SELECT id, tenant, lane, replace(lane, 'distil', 'extract'), 0, 0, 'old', false, 0, 0, 0 "
    "FROM spaces, unnest(ARRAY['index', 'search', 'distil', 'purge']) lane ORDER BY id",
    "INSERT INTO jobs (space_id, id, first_key, last_key, revision, distilled, created_at, ended_at, turn_ids, stored) "
    "SELECT id, 'job', 1, 1, 1, false, 1, 1, '[]', 1 FROM spaces",
)


class FullQueue:
    """A database in which every space is due and has an open job."""

    def __init__(self, database: PostgresDatabase, spaces: int, tenants: int, fresh: bool) -> None:
        database.migrate()
        self._database, self._store, self._sweep = database, Store(database, load_reader()), Sweep(database)
        self.seconds: defaultdict[str, list[float]] = defaultdict(list)
        with database.write() as connection:
            for table in ("lanes", "jobs"):
                connection.execute(text(f"ALTER TABLE {table} SET (autovacuum_enabled = false)"))
            for statement in _FILL:
                connection.execute(text(statement), {"spaces": spaces, "tenants": tenants})
            connection.execute(text("ANALYZE spaces, lanes, jobs"))
            connection.execute(text("UPDATE jobs SET ended_at = NULL"))
        lanes.wake_stale(database, "index", "new")
        if fresh:
            with database.write() as connection:
                connection.execute(text("ANALYZE lanes, jobs"))

    def run_a_task(self) -> None:
        """The statements of a sweep and of a worker. The lane goes to the back, so the backlog keeps its size."""
        with self._timed("sweep"):
            due = self._sweep.of_every_queue(STAGES, TENANTS_A_SWEEP, QUEUED_A_TENANT)[0]
        with self._timed("start"):
            self._sweep.behind(due, 2 * QUEUED_A_TENANT)
            lease = lanes.claim(self._database, due.space_id, due.stage, 60, due.bulk)
        if lease is None:
            raise RuntimeError("the sweep gave a lane that was not due")
        with self._timed("commit"), self._store.write(due.space_id) as space:
            lanes.release(space, lease)
            lanes.advance(space, lease, more=True)
            jobs.settle(space)

    def scrape(self) -> None:
        with self._timed("scrape"):
            list(Backlog(self._database).collect())

    @contextmanager
    def _timed(self, step: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.seconds[step].append(time.perf_counter() - began)


def _compare(postgres: Postgres, large: int, tenants: int | None, fresh: bool, samples: int) -> dict[str, list[float]]:
    """Each step's median in milliseconds, small and large. They alternate, so the machine's load falls on both."""
    with ExitStack() as stack:
        queues = []
        for size, spaces in (("small", _SMALL), ("large", large)):
            url = postgres.create_database(f"{size}_{tenants}_{fresh}")
            database = stack.enter_context(
                closing(PostgresDatabase(ClusterSettings.model_validate({"database_url": url})))
            )
            queues.append(FullQueue(database, spaces, tenants or spaces, fresh))
        for _, queue in product(range(samples), queues):
            queue.run_a_task()
        for _, queue in product(range(5), queues):
            queue.scrape()
    return {step: [1000 * statistics.median(queue.seconds[step]) for queue in queues] for step in _STEPS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--spaces", type=positive, default=100_000, help=f"the backlog to compare with {_SMALL:,}")
    parser.add_argument("--samples", type=positive, default=100)
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    worst = 0.0
    with tempfile.TemporaryDirectory(prefix="stratamem-benchmark-") as folder, ExitStack() as stack:
        try:
            postgres = Postgres(Path(folder))
            stack.callback(postgres.remove)
            postgres.start()
        except (MissingProgramError, StartError) as error:
            sys.exit(str(error))
        print(f"Median ms with {_SMALL:,} spaces due → with {arguments.spaces:,} (ratio)\n")
        print(f"| Tenants | Statistics | {' | '.join(_STEPS)} |\n{'|---' * (2 + len(_STEPS))}|")
        for tenants, fresh in product((1, 100, None), (True, False)):
            medians = _compare(postgres, arguments.spaces, tenants, fresh, arguments.samples)
            cells = " | ".join(f"{small:.1f} → {large:.1f} ({large / small:.2f})" for small, large in medians.values())
            print(f"| {tenants or 'one a space'} | {'fresh' if fresh else 'stale'} | {cells} |", flush=True)
            worst = max(worst, *(medians[step][1] / medians[step][0] for step in _BOUNDED))
    print(f"\nThe worst ratio of a start, a commit or a sweep is {worst:.2f}. The target is {_MAX_RATIO}.")
    sys.exit(worst > _MAX_RATIO)


if __name__ == "__main__":
    main()
