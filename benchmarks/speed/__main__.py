"""Measures embedded ingest, recall and memory with default settings, beside a baseline and Mem0. It needs Linux.

One space grows through the sizes. At each, the last turns before it are timed, with every text embedded anew.
The turns before those go through the same layers untimed, and reuse the vectors of texts that were seen before.
"""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from benchmarks.datasets import read_locomo
from benchmarks.own_cluster import positive
from benchmarks.speed.footprint import disk_bytes, load_afresh
from benchmarks.speed.ingest import USER, Tap, add_all, measure_ingest
from benchmarks.speed.peer import HYBRID, ON_FAISS, Peer, require_mem0, show_evidence_recall
from benchmarks.speed.recall import Search, baseline, measure_after_writes, measure_recall
from benchmarks.speed.report import Report
from benchmarks.speed.timing import WARM_UP, Queries
from benchmarks.speed.workload import Workload, workload
from stratamem import Memory, StratamemError
from stratamem._embedding.embedder import Embedder, EmbeddingError
from stratamem._embedding.model import load_model
from stratamem._schemas.settings import load_settings

MAX_GROWTH = 1.5
LEAST_TIMES_MEM0_SEARCH = 10
LEAST_TIMES_MEM0_ADDS = 2
_SMALL_USER, _SMALL_TURNS = "small", 20
_MEM0_ADDS = 200


@dataclass(frozen=True, slots=True)
class _Run:
    report: Report
    folder: Path
    model: Embedder
    work: Workload
    queries: Queries
    count: int
    tap: Tap
    keep: Path | None

    def measure(self, start: int, size: int, timed: int, peers: Sequence[Peer]) -> dict[str, float]:
        """Grow the space from `start` turns to `size`. Gives what a turn costs there."""
        report, folder, work = self.report, self.folder, self.work
        if (timed_from := max(start, size - timed)) > start:
            self._grow(start, timed_from)
        report.section(f"Ingest at {size:,} turns")
        rate = measure_ingest(report, folder, work.between(timed_from, size), self.tap, self.model)
        if peers:
            self._load_peers(peers, size, rate)

        report.section(f"Memory at {size:,} turns")
        disk = disk_bytes(folder)
        resident, cold = load_afresh(folder, _SMALL_USER, USER, work.queries[:WARM_UP])
        report.figure("resident growth of a fresh process, a turn", resident // size, "bytes")
        report.figure("disk, a turn", disk // size, "bytes")
        report.figure("its first recall, which loads the space", cold * 1000, "ms")

        with Memory(folder) as memory:
            self._recall(memory, size, peers)
        return {"ingest time": 1 / rate, "resident memory": max(1, resident) / size, "disk": disk / size}

    def _recall(self, memory: Memory, size: int, peers: Sequence[Peer]) -> None:
        report, work = self.report, self.work
        report.section(f"Recall at {size:,} turns")
        others: dict[str, Search] = {"baseline": baseline(self.model, size), **{p.name: p.search for p in peers}}
        medians = measure_recall(report, memory, others, self.queries.take(WARM_UP + self.count))
        for peer in peers:
            least = LEAST_TIMES_MEM0_SEARCH if peer.name == HYBRID else None
            report.figure(f"{peer.name} / Stratamem, p50", medians[peer.name] / medians["Stratamem"], least=least)
        for peer in peers:
            peer.show_parts(report, work.queries[:WARM_UP])

        report.section(f"Writes at {size:,} turns")
        new = work.between(size, size + self.count)
        measure_after_writes(report, memory, new, self.queries.take(self.count), medians["Stratamem"])

    def _grow(self, start: int, end: int) -> None:
        kept = self.keep / f"{end}-turns" if self.keep else None
        if kept and kept.exists():
            self.report.note(f"The first {end:,} turns of the next size were stored by an earlier run.")
            shutil.rmtree(self.folder)
            shutil.copytree(kept, self.folder)
        else:
            print(f"Growing the space to {end:,} turns", file=sys.stderr)
            with self.tap.remembering(), Memory(self.folder) as memory:
                add_all(memory, self.work.between(start, end))
            if kept:
                # Renamed once it is whole, so that a run that is stopped leaves no half to be used.
                shutil.copytree(self.folder, kept.with_suffix(".part"), dirs_exist_ok=True).rename(kept)
        # Or the timed commits would wait for these writes to reach the disk.
        os.sync()

    def _load_peers(self, peers: Sequence[Peer], size: int, our_rate: float) -> None:
        filled = max(size - _MEM0_ADDS, size // 2)
        print(f"Filling Mem0 with {filled:,} turns", file=sys.stderr)
        with self.tap.remembering():
            peers[0].fill(self.work.messages[:filled], peers[1:])
        for peer in peers:
            rate = peer.adds_a_second(self.work.between(filled, size))
            self.report.figure(f"{peer.name} adds", rate, "turns/s")
            least = LEAST_TIMES_MEM0_ADDS if peer.name == HYBRID else None
            self.report.figure(f"ingest / {peer.name} adds", our_rate / rate, least=least)
        self.report.note(f"Mem0's adds are timed on its last {size - filled} turns.")


def _arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("--locomo", type=Path, required=True, metavar="FILE", help="LoCoMo's JSON file")
    add("--turns", type=positive, nargs="+", default=[10_000, 100_000], metavar="N", help="sizes (10000 100000)")
    add("--timed", type=positive, default=10_000, metavar="N", help="turns of ingest to time at each size (10000)")
    add("--queries", type=positive, default=150, metavar="N", help="recalls for each timing (150)")
    add("--mem0", action="store_true", help="also measure Mem0, at the first size")
    add("--mem0-evidence", action="store_true", help="also score Mem0's evidence recall@10")
    add("--mem0-spacy-stop-words", action="store_true", help="give its BM25 spaCy's stop words, and download none")
    add("--keep", type=Path, metavar="DIR", help="keep the untimed turns here, or start from those that are here")
    add("--json", type=Path, metavar="OUT", help="also write the figures to this file")
    arguments = parser.parse_args(argv)
    if any(b <= a + arguments.queries for a, b in pairwise(arguments.turns)):
        parser.error("each size must exceed the one before by more than --queries, the turns that are written between")
    if changed := [name for name in os.environ if name.startswith("STRATAMEM_")]:
        parser.error(f"this measures the default settings: unset {', '.join(changed)}")
    if arguments.mem0 or arguments.mem0_evidence:
        require_mem0()
    return arguments


def main(argv: Sequence[str] | None = None) -> None:
    arguments = _arguments(argv)
    sizes, count, spacy_words = arguments.turns, arguments.queries, arguments.mem0_spacy_stop_words
    conversations = read_locomo(arguments.locomo)
    work = workload(conversations, sizes[-1] + count)
    queries = Queries(work.queries, len(sizes) * (WARM_UP + 2 * count))
    report = Report(arguments.json)
    if spacy_words:
        report.note("Mem0's BM25 encoder has spaCy's stop words, in place of those of Qdrant/bm25.")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="stratamem-benchmark-")))
        model = stack.enter_context(closing(load_model(load_settings().embedding)))
        peers = [
            stack.enter_context(closing(Peer(name, folder / name, model, spacy_stop_words=spacy_words)))
            for name in ((HYBRID, ON_FAISS) if arguments.mem0 else ())
        ]
        run = _Run(report, folder / "stratamem", model, work, queries, count, Tap(), arguments.keep)
        with Memory(run.folder) as memory:
            add_all(memory, work.between(0, _SMALL_TURNS), _SMALL_USER)
        first = run.measure(0, sizes[0], arguments.timed, peers)
        for before, size in pairwise(sizes):
            costs = run.measure(before + count, size, arguments.timed, ())
            report.section(f"A turn at {size:,} turns / a turn at {sizes[0]:,}")
            for name, cost in costs.items():
                report.figure(name, cost / first[name], most=MAX_GROWTH)
        if arguments.mem0_evidence:
            show_evidence_recall(report, conversations, folder, model, spacy_stop_words=spacy_words)
    report.finish()


if __name__ == "__main__":
    try:
        main()
    except (OSError, EmbeddingError, StratamemError) as error:
        sys.exit(f"FAILED: {error}")
