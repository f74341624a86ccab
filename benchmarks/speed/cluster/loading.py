"""Fills a cluster through its API, and notes what that cost."""

import json
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path

import psycopg
from sqlalchemy import select

from benchmarks.datasets import Conversation
from benchmarks.speed.cluster.usage import cpu_seconds, show_cpu, stored_bytes
from benchmarks.speed.report import Report
from benchmarks.speed.workload import workload
from scripts.local_cluster.cluster import Cluster
from stratamem import Memory, Message
from stratamem._cluster.postgres import PostgresDatabase
from stratamem._contract.settings import ClusterSettings
from stratamem._store import tables
from stratamem._store.sqlite import SqliteDatabase

TENANT = "speed"
LARGE, TENTH = "large", "tenth"
_SENDERS = 2
_STALL_SECONDS = 600
_PROGRESS = """
SELECT (SELECT count(*) FROM lanes WHERE due_at IS NOT NULL), (SELECT sum(revision) FROM spaces),
       (SELECT count(*) FROM jobs WHERE error IS NOT NULL)
"""

_Spaces = Mapping[str, Mapping[str, Sequence[Message]]]


@dataclass(frozen=True, slots=True)
class Sizes:
    turns: int
    spaces: int
    small_turns: int

    @property
    def tenth(self) -> int:
        return max(1, self.turns // 10)

    @property
    def small_users(self) -> list[str]:
        return [f"small-{number}" for number in range(self.spaces)]


def load(report: Report, cluster: Cluster, memory: Memory, conversations: Sequence[Conversation], sizes: Sizes) -> None:
    """A cluster that was kept is not loaded again, and its figures are those of the run that loaded it."""
    note = cluster.folder / "loaded.json"
    if note.exists():
        report.note("The ingest figures are from the run that loaded this cluster.")
    else:
        messages = workload(conversations, sizes.spaces * sizes.small_turns).messages
        each = sizes.small_turns
        small = {user: {"chat": messages[n * each : (n + 1) * each]} for n, user in enumerate(sizes.small_users)}
        # First, so that what the processes pay only once is in no figure.
        _ingest(cluster, memory, {TENTH: workload(conversations, sizes.tenth).sessions})
        large = _ingest(cluster, memory, {LARGE: workload(conversations, sizes.turns).sessions})
        note.write_text(json.dumps({"sizes": asdict(sizes), "large": large, "small": _ingest(cluster, memory, small)}))
    costs = json.loads(note.read_text())
    for name, title, turns in (
        ("large", f"Ingest of {sizes.turns:,} turns into one space", sizes.turns),
        ("small", f"Ingest of {sizes.spaces:,} spaces of {sizes.small_turns} turns", sizes.spaces * sizes.small_turns),
    ):
        report.section(title)
        report.figure("rate", turns / costs[name]["seconds"], "turns/s")
        for server, size in costs[name]["bytes"].items():
            report.figure(f"{server}, a turn", round(size / turns), "bytes")
        show_cpu(report, costs[name]["cpu"], turns, "a turn")


def kept_sizes(folder: Path) -> Sizes | None:
    """What an earlier run loaded into `folder`. None if the folder is new."""
    if (note := folder / "loaded.json").exists():
        return Sizes(**json.loads(note.read_text())["sizes"])
    if folder.exists() and any(folder.iterdir()):
        sys.exit(f"{folder} is not empty, and holds no cluster that was loaded to the end. Name another folder.")
    return None


def _ingest(cluster: Cluster, memory: Memory, spaces: _Spaces) -> dict[str, object]:
    def send(user: str) -> None:
        for session, messages in spaces[user].items():
            memory.add(messages, user_id=user, session_id=session)

    turns = sum(len(messages) for sessions in spaces.values() for messages in sessions.values())
    print(f"Loading {turns:,} turns into {len(spaces):,} spaces", file=sys.stderr)
    before = stored_bytes(cluster)
    began = time.perf_counter()
    with cpu_seconds(cluster) as used, ThreadPoolExecutor(_SENDERS) as pool:
        list(pool.map(send, spaces))
        await_rest(cluster)
    seconds = time.perf_counter() - began
    grown = {server: size - before[server] for server, size in stored_bytes(cluster).items()}
    return {"seconds": seconds, "cpu": used, "bytes": grown}


def await_rest(cluster: Cluster) -> None:
    """Until no lane has work, which includes the search lane that no job waits for."""
    reached, moved_at = None, time.monotonic()
    with psycopg.connect(cluster.postgres.url, autocommit=True) as database:
        while True:
            busy, revisions, failed = database.execute(_PROGRESS).fetchall()[0]
            if failed:
                sys.exit(f"FAILED: {failed} jobs failed.")
            if not busy:
                return
            if revisions != reached:
                reached, moved_at = revisions, time.monotonic()
            elif time.monotonic() - moved_at > _STALL_SECONDS:
                sys.exit("FAILED: the workers have stalled.")
            time.sleep(0.25)


def copy_large_space(cluster: Cluster, folder: Path) -> None:
    """Make an embedded store with the very rows of the large space, but for those that feed the search server."""
    source = PostgresDatabase(ClusterSettings.model_validate({"database_url": cluster.postgres.url}))
    target = SqliteDatabase(folder)
    try:
        with source.read() as reading, target.write() as writing:
            named = (tables.spaces.c.tenant == TENANT) & (tables.spaces.c.user_id == LARGE)
            space = reading.execute(select(tables.spaces.c.id).where(named)).scalar_one()
            queries = {
                t: select(t).where(t.c.space_id == space) for t in tables.metadata.sorted_tables if "space_id" in t.c
            }
            queries |= {tables.spaces: select(tables.spaces).where(named), tables.properties: select(tables.properties)}
            queries[tables.lanes] = queries[tables.lanes].where(tables.lanes.c.lane != "search")
            del queries[tables.entries]
            for table, query in queries.items():
                writing.execute(table.delete())
                for rows in reading.execute(query).mappings().partitions(2000):
                    writing.execute(table.insert(), [dict(row) for row in rows])
    finally:
        source.close()
        target.close()
