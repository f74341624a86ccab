"""The measurements on a loaded cluster."""

import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median

from benchmarks.speed.cluster.copies import copy_to_embedded
from benchmarks.speed.cluster.loading import LARGE, TENANT, TENTH, Sizes
from benchmarks.speed.cluster.trips import count_trips
from benchmarks.speed.cluster.usage import cpu_seconds, shard_use, shards, show_cpu
from benchmarks.speed.report import Report, p50
from benchmarks.speed.timing import WARM_UP, Queries, Recalls, interleaved, recall_until_whole, timed
from scripts.local_cluster.cluster import Cluster
from stratamem import Memory
from stratamem._store.spaces import Space

MAX_TIMES_EMBEDDED = 4
FEW = 30
RESTARTS = 3
_OPENING = "What did we talk about?"


@dataclass(frozen=True, slots=True)
class Run:
    report: Report
    cluster: Cluster
    key: str
    memory: Memory
    sizes: Sizes
    queries: Queries
    count: int
    clients: int

    def fill_shards(self, questions: Sequence[str]) -> None:
        """One recall in every space. This also lets the search server's runtime compile its hot code."""
        report, sizes = self.report, self.sizes
        print("Loading every space into its shard", file=sys.stderr)
        recall_until_whole(self.memory, TENTH, _OPENING)
        before = shard_use(self.cluster)
        recall_until_whole(self.memory, LARGE, _OPENING)
        with_large = shard_use(self.cluster)
        with ThreadPoolExecutor(self.clients) as pool:
            list(
                pool.map(
                    recall_until_whole, cycle([self.memory]), [*sizes.small_users, *sizes.copies], cycle(questions)
                )
            )
        after = shard_use(self.cluster)
        report.section("Shard memory")
        report.figure("spaces loaded", after["spaces"], least=sizes.spaces + 2)
        for gauge, name in (("bytes", "as the shards count it"), ("resident", "resident growth")):
            report.figure(f"a turn of the large space, {name}", (with_large - before)[gauge] // sizes.turns, "bytes")
            report.figure(f"a small space, {name}", (after - with_large)[gauge] // sizes.spaces, "bytes")

    def warm(self) -> None:
        report = self.report
        report.section(f"Warm recall in the space of {self.sizes.turns:,} turns")
        with tempfile.TemporaryDirectory(prefix="stratamem-benchmark-") as folder:
            copy_to_embedded(self.cluster, Space(TENANT, LARGE), Path(folder))
            with Memory(folder, tenant=TENANT) as embedded:
                recall_until_whole(embedded, LARGE, _OPENING)
                systems = {"embedded": Recalls(embedded, LARGE), "cluster": Recalls(self.memory, LARGE)}
                asked = self.queries.take(WARM_UP + self.count)
                seconds = interleaved(systems, asked)
                pairs = [[{hit.id for hit in ask(query).hits} for ask in systems.values()] for query in asked[:FEW]]
        for name, own in seconds.items():
            report.latency(name, own)
        ratio = p50(seconds["cluster"]) / p50(seconds["embedded"])
        report.figure("cluster / embedded, p50", ratio, most=MAX_TIMES_EMBEDDED)
        report.figure("degraded recalls", sum(system.degraded for system in systems.values()), most=0)
        report.figure("share of hits that both gave", fmean(len(a & b) / len(a | b) if a | b else 1 for a, b in pairs))

    def stream(self) -> None:
        self.report.section("Streamed recall in that space")
        arrivals: dict[str, list[float]] = {"first event": [], "headers": [], "done": []}
        for query in self.queries.take(min(FEW, self.count)):
            began = time.perf_counter()
            at = {e.event: time.perf_counter() - began for e in self.memory.recall_stream(query, user_id=LARGE)}
            for name, seconds in zip(arrivals, (min(at.values()), at["headers"], at["done"]), strict=True):
                arrivals[name].append(seconds)
        for name, own in arrivals.items():
            self.report.latency(name, own)

    def load(self) -> None:
        asked = self.queries.take(self.count)
        small = list(islice(cycle(self.sizes.small_users), self.count))
        for title, users in (("the large space", [LARGE] * self.count), ("the small spaces", small)):
            self.report.section(f"{self.clients} clients at once in {title}, on the cluster's own cores")
            recalls = [Recalls(self.memory, user) for user in users]
            with cpu_seconds(self.cluster) as used, ThreadPoolExecutor(self.clients) as pool:
                began = time.perf_counter()
                seconds = list(pool.map(timed, recalls, asked))
                took = time.perf_counter() - began
            self.report.figure("requests a second", self.count / took)
            self.report.latency("recall", seconds)
            self.report.figure("degraded recalls", sum(one.degraded for one in recalls), most=0)
            show_cpu(self.report, used, self.count, "a recall")

    def trips(self) -> None:
        """A query that names nothing skips some steps, so what must not grow is the most that any query takes."""
        report, sizes = self.report, self.sizes
        turns = {sizes.small_users[0]: sizes.small_turns, TENTH: sizes.tenth, LARGE: sizes.turns}
        counts = count_trips(self.cluster, self.key, list(turns), self.queries.take(min(FEW, self.count)))
        for user, by_server in counts.items():
            report.section(f"Round trips of the recall service for one recall, at {turns[user]:,} turns")
            for server, own in by_server.items():
                report.figure(f"{server}, median", median(own))
                report.figure(f"{server}, most", max(own), most=max(counts[TENTH][server]) if user == LARGE else None)

    def cold(self) -> None:
        self.report.section(f"Cold recall, after the shards are restarted (median of {RESTARTS})")
        first, whole, small = [], [], []
        recalls = Recalls(self.memory, LARGE)
        for query in self.queries.take(RESTARTS):
            for step in ("stop", "launch", "wait_until_ready"):
                for shard in shards(self.cluster):
                    getattr(shard, step)()
            began = time.perf_counter()
            found = recalls(query)
            first.append(time.perf_counter() - began)
            if found.degraded:
                recall_until_whole(self.memory, LARGE, query)
            whole.append(time.perf_counter() - began)
            small += [timed(recall_until_whole, self.memory, user, query) for user in self.sizes.small_users[:10]]
        self.report.figure("large space, first answer", p50(first), "ms")
        self.report.figure("large space, first answers that were degraded", recalls.degraded)
        self.report.figure("large space, until an answer with every part", p50(whole), "ms")
        self.report.figure("small space", p50(small), "ms")
