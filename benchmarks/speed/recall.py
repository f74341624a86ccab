"""Times embedded recall beside the baseline and any peers, and again right after writes."""

import gc
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import faiss
import numpy as np

from benchmarks.speed.ingest import USER, Sessions
from benchmarks.speed.report import Report, p50, p95
from benchmarks.speed.timing import Recalls, interleaved, recall_until_whole, timed
from stratamem import Memory
from stratamem._embedding.embedder import Embedder, unit

MAX_TIMES_BASELINE = 3
MAX_SPREAD = 2
_VECTORS_A_TURN = 3
_BEST = 10

Search = Callable[[str], object]


def baseline(model: Embedder, turns: int) -> Search:
    """One query embedding and one exact search on one thread. The search's time does not depend on the values."""
    index, chance = faiss.IndexFlatIP(model.dimensions), np.random.default_rng(1)
    for _ in range(_VECTORS_A_TURN):
        index.add(unit(chance.standard_normal((turns, model.dimensions), np.float32)))

    def search(query: str) -> object:
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)
        try:
            return index.search(model.embed([query]), _BEST)
        finally:
            faiss.omp_set_num_threads(threads)

    return search


def measure_recall(
    report: Report, memory: Memory, others: Mapping[str, Search], queries: Sequence[str]
) -> dict[str, float]:
    """`others` includes "baseline". Gives each system's p50."""
    recalls = _loaded(memory)
    seconds = interleaved({"Stratamem": recalls, **others}, queries)
    for name, own in seconds.items():
        report.latency(name, own)
    ours = seconds["Stratamem"]
    report.figure("Stratamem / baseline, p50", p50(ours) / p50(seconds["baseline"]), most=MAX_TIMES_BASELINE)
    report.figure("Stratamem p95 / p50", p95(ours) / p50(ours), most=MAX_SPREAD)
    report.figure("degraded recalls", recalls.degraded, most=0)
    return {name: p50(own) for name, own in seconds.items()}


def measure_after_writes(report: Report, memory: Memory, new: Sessions, queries: Sequence[str], at_rest: float) -> None:
    """Each recall follows the `add` of one new message at once, while the workers are busy with it."""
    writes = [(session, message) for session, messages in new.items() for message in messages]
    adds, seconds = [], []
    recalls = _loaded(memory)
    for (session, message), query in zip(writes, queries, strict=True):
        adds.append(timed(partial(memory.add, user_id=USER, session_id=session), message))
        seconds.append(timed(recalls, query))
    memory.commit(user_id=USER, session_id=writes[-1][0])
    report.latency("add of one message", adds)
    report.latency("recall after a write", seconds)
    report.figure("after a write, p95 / p50", p95(seconds) / p50(seconds), most=MAX_SPREAD)
    report.figure("after a write, p95 / the p50 with no writes", p95(seconds) / at_rest)
    report.figure("degraded recalls after a write", recalls.degraded, most=0)


def _loaded(memory: Memory) -> Recalls:
    # The workload and the peers are millions of objects, and a collector that walks them would pause any system.
    gc.collect()
    gc.freeze()
    recall_until_whole(memory, USER, "What did we talk about?")
    return Recalls(memory, USER)
