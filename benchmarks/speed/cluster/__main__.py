"""Loads a cluster of its own on loopback, and measures recall in it beside embedded mode on the same rows.

It holds one large space, one a tenth of its size, and many small ones. It needs Linux.
"""

import argparse
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.datasets import read_locomo
from benchmarks.own_cluster import own_cluster, positive
from benchmarks.speed.cluster.loading import TENANT, Sizes, await_rest, kept_sizes, load
from benchmarks.speed.cluster.parts import FEW, RESTARTS, Run
from benchmarks.speed.cluster.usage import show_idle
from benchmarks.speed.report import Report
from benchmarks.speed.timing import WARM_UP, Queries
from benchmarks.speed.workload import workload
from scripts.local_cluster.cluster import Cluster
from scripts.local_cluster.process import StartError
from scripts.local_cluster.programs import MissingProgramError
from stratamem import Memory, StratamemError

# `trips` loads spaces into other shards, and `cold` empties the shards, so they come last.
_PARTS = ("warm", "stream", "load", "trips", "cold")
# The probe's writes and recalls would be counted as ours.
_ENVIRONMENT = {"STRATAMEM_REPORT__PROBE_SECONDS": "0"}


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.cluster", description=__doc__)
    parser.add_argument("--locomo", type=Path, required=True, metavar="FILE", help="LoCoMo's JSON file")
    for name, default, text in (
        ("turns", 10_000, "turns in the large space"),
        ("spaces", 2000, "small spaces"),
        ("small-turns", 4, "turns in each of them"),
        ("ingested", 200, "how many of them go through the API; the rest are copies of their rows"),
        ("queries", 200, "recalls for each timing"),
        ("clients", 4, "clients that ask at once"),
    ):
        parser.add_argument(f"--{name}", type=positive, default=default, metavar="N", help=f"{text} ({default})")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS, help="measure only these")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the data here, or use what is here at its sizes")
    parser.add_argument("--json", type=Path, metavar="OUT", help="also write the figures to this file")
    return parser.parse_args()


@contextmanager
def _kept_cluster(folder: Path) -> Iterator[Cluster]:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    print(f"Starting the cluster in {folder}", file=sys.stderr)
    cluster = Cluster(folder, _ENVIRONMENT)
    cluster.start()
    try:
        yield cluster
    finally:
        cluster.stop()


def main() -> None:
    arguments = _arguments()
    conversations = read_locomo(arguments.locomo)
    sizes = (arguments.keep and kept_sizes(arguments.keep)) or Sizes(
        arguments.turns, arguments.spaces, arguments.small_turns, arguments.ingested
    )
    questions = workload(conversations, 0).queries
    queries = Queries(questions, WARM_UP + 2 * arguments.queries + 2 * min(FEW, arguments.queries) + RESTARTS)
    report = Report(arguments.json)
    with _kept_cluster(arguments.keep) if arguments.keep else own_cluster(_ENVIRONMENT) as cluster:
        key = cluster.create_key(TENANT)
        with Memory.connect(cluster.url, key) as memory:
            load(report, cluster, memory, conversations, sizes)
            await_rest(cluster)
            run = Run(report, cluster, key, memory, sizes, queries, arguments.queries, arguments.clients)
            run.fill_shards(questions)
            show_idle(report, cluster)
            for part in _PARTS:
                if part in arguments.only:
                    getattr(run, part)()
        if cluster.revived:
            sys.exit(f"FAILED: {', '.join(cluster.revived)} died during the run.")
    report.finish()


if __name__ == "__main__":
    try:
        main()
    except (OSError, MissingProgramError, StartError, StratamemError) as error:
        sys.exit(f"FAILED: {error}")
