"""What a cluster's processes use: CPU time, memory and disk. It reads `/proc`, so it needs Linux."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2
import psycopg
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.speed.report import Report
from benchmarks.speed.timing import resident_bytes
from scripts.local_cluster.cluster import Cluster
from scripts.local_cluster.process import Process


def shards(cluster: Cluster) -> list[Process]:
    return [process for name, process in cluster.processes.items() if name.startswith("shard")]


def shard_use(cluster: Cluster) -> Counter[str]:
    """The sums of the shards' own gauges, such as `spaces` and `bytes`, and their `resident` bytes."""
    use: Counter[str] = Counter()
    for shard in shards(cluster):
        use["resident"] += resident_bytes(shard.pid or 0)
        for family in text_string_to_metric_families(httpx2.get(f"{shard.url}/metrics", trust_env=False).text):
            if family.name.startswith("stratamem_shard_"):
                use[family.name.removeprefix("stratamem_shard_")] += int(family.samples[0].value)
    return use


def tidy(cluster: Cluster) -> None:
    """The upkeep that both servers would soon do by themselves, in the middle of a timing."""
    with psycopg.connect(cluster.postgres.url, autocommit=True) as database:
        database.execute("VACUUM ANALYZE")
    for step in ("_refresh", "_forcemerge?only_expunge_deletes=true", "_flush", "_refresh"):
        _ask_search(cluster, "POST", step)


def stored_bytes(cluster: Cluster) -> dict[str, int]:
    tidy(cluster)
    with psycopg.connect(cluster.postgres.url) as database:
        rows = database.execute("SELECT pg_database_size(current_database())").fetchall()[0][0]
    totals = _ask_search(cluster, "GET", "_stats/store").json()["_all"]["primaries"]
    return {"PostgreSQL": rows, "search index": totals.get("store", {}).get("size_in_bytes", 0)}


def _ask_search(cluster: Cluster, method: str, path: str) -> httpx2.Response:
    url = f"{cluster.search.url}/{cluster.search_alias}-*/{path}"
    return httpx2.request(method, url, trust_env=False, timeout=300).raise_for_status()


@contextmanager
def cpu_seconds(cluster: Cluster) -> Iterator[dict[str, float]]:
    """Filled when the block ends: the CPU time of each kind of process, with its children's."""
    used: dict[str, float] = {}
    before = _cpu_so_far(cluster)
    yield used
    used.update({name: seconds - before[name] for name, seconds in _cpu_so_far(cluster).items()})


def show_cpu(report: Report, used: dict[str, float], count: float, each: str) -> None:
    report.figure(f"CPU time {each}", sum(used.values()) / count * 1000, "ms")
    for name, seconds in sorted(used.items(), key=lambda item: -item[1]):
        report.figure(f"  {name}", seconds / count * 1000, "ms")


def show_idle(report: Report, cluster: Cluster, seconds: float = 3) -> None:
    report.section("At rest")
    with cpu_seconds(cluster) as used:
        time.sleep(seconds)
    report.figure("CPU time a second, which is part of every other CPU time", sum(used.values()) / seconds * 1000, "ms")
    for name, process in cluster.processes.items():
        report.figure(f"resident memory of the main process of {name}", resident_bytes(process.pid or 0) / 1e6, "MB")


def _cpu_so_far(cluster: Cluster) -> dict[str, float]:
    ticks, children = {}, defaultdict(list)
    for file in Path("/proc").glob("[0-9]*/stat"):
        # A process may end between the listing and the reading.
        with suppress(FileNotFoundError, ProcessLookupError):
            pid, fields = int(file.parent.name), file.read_text().rpartition(")")[2].split()
            children[int(fields[1])].append(pid)
            # User and system time, its own and that of its children that have ended.
            ticks[pid] = sum(map(int, fields[11:15]))

    def family(pid: int) -> int:
        return ticks.get(pid, 0) + sum(map(family, children[pid]))

    used: defaultdict[str, float] = defaultdict(float)
    for name, process in cluster.processes.items():
        used[name.partition("-")[0]] += family(process.pid) / os.sysconf("SC_CLK_TCK") if process.pid else 0
    return used
