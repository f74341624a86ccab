"""Fills a cluster through its API, and notes what that cost."""

import json
import sys
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import cycle
from pathlib import Path

import psycopg

from benchmarks.datasets import Conversation
from benchmarks.speed.cluster.copies import copy_within, database_of
from benchmarks.speed.cluster.usage import cpu_seconds, show_cpu, stored_bytes, tidy
from benchmarks.speed.report import Report
from benchmarks.speed.workload import workload
from scripts.local_cluster.cluster import Cluster
from stratamem import Memory, Message

TENANT = "speed"
LARGE, TENTH = "large", "tenth"
_SENDERS = 2
_STALL_SECONDS = 600
_PROGRESS = """
SELECT (SELECT count(*) FROM lanes WHERE due_at IS NOT NULL AND lane <> 'purge'), (SELECT sum(revision) FROM spaces),
       (SELECT count(*) FROM jobs WHERE error IS NOT NULL)
"""

_Spaces = Mapping[str, Mapping[str, Sequence[Message]]]


@dataclass(frozen=True, slots=True)
class Sizes:
    turns: int
    spaces: int
    small_turns: int
    ingested: int = 200
    """The most small spaces that go through the API. The others are copies of those."""

    @property
    def tenth(self) -> int:
        return max(1, self.turns // 10)

    @property
    def small_users(self) -> list[str]:
        return [f"small-{number}" for number in range(min(self.spaces, self.ingested))]

    @property
    def copies(self) -> list[str]:
        return [f"copy-{number}" for number in range(self.spaces - self.ingested)]


def load(report: Report, cluster: Cluster, memory: Memory, conversations: Sequence[Conversation], sizes: Sizes) -> None:
    """A cluster that was kept is not loaded again, and its figures are those of the run that loaded it."""
    note = cluster.folder / "loaded.json"
    count, each = len(sizes.small_users), sizes.small_turns
    if sizes.copies:
        report.note(f"{len(sizes.copies):,} small spaces are copies of the other {count:,}: loaded, but never timed.")
    if note.exists():
        report.note("The ingest figures are from the run that loaded this cluster.")
    else:
        messages = workload(conversations, count * each).messages
        small = {user: {"chat": messages[n * each : (n + 1) * each]} for n, user in enumerate(sizes.small_users)}
        # First, so that what the processes pay only once is in no figure.
        _ingest(cluster, memory, {TENTH: workload(conversations, sizes.tenth).sessions})
        large = _ingest(cluster, memory, {LARGE: workload(conversations, sizes.turns).sessions})
        measured = {"sizes": asdict(sizes), "large": large, "small": _ingest(cluster, memory, small)}
        if sizes.copies:
            print(f"Making {len(sizes.copies):,} copies of those", file=sys.stderr)
            with closing(database_of(cluster)) as database:
                copy_within(database, TENANT, dict(zip(sizes.copies, cycle(sizes.small_users))))
            await_rest(cluster)
            tidy(cluster)
        note.write_text(json.dumps(measured))
    costs = json.loads(note.read_text())
    for name, title, turns in (
        ("large", f"Ingest of {sizes.turns:,} turns into one space", sizes.turns),
        ("small", f"Ingest of {count:,} spaces of {each} turns", count * each),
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
