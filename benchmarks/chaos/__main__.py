"""Starts a cluster on loopback, and writes, recalls and forgets through it while its parts are killed.

It exits with 0 only if nothing was lost, duplicated, leaked or resurrected, and all work ended unaided.
"""

import argparse
import sys
from dataclasses import fields, replace

from benchmarks.chaos.run import SHORT, Size, run
from benchmarks.chaos.workload import MAX_TURNS_EACH, MAX_USERS
from benchmarks.own_cluster import own_cluster, positive


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chaos", description=__doc__)
    parser.add_argument("--short", action="store_true", help="the small form, which still has every kind of fault")
    parser.add_argument("--no-sweep", action="store_true", help="turn the sweep off, which must make the run fail")
    parser.add_argument("--seed", type=int, default=1, help="chooses the text and the faults' order")
    helps = {
        "rounds": "how many times each fault strikes",
        "patience": "seconds without progress that count as stuck",
        "limit": "seconds after which the run fails",
    }
    for field in fields(Size):
        text = f"{helps.get(field.name, 'how many')} ({field.default}, or {getattr(SHORT, field.name)} if short)"
        parser.add_argument(f"--{field.name}", type=positive, metavar="N", help=text)
    arguments = parser.parse_args()
    given = {field.name: value for field in fields(Size) if (value := getattr(arguments, field.name))}
    size = replace(SHORT if arguments.short else Size(), **given)
    if not size.tenants <= size.users <= min(size.turns, MAX_USERS) or size.turns > size.users * MAX_TURNS_EACH:
        parser.error(f"each tenant needs a user, and each of at most {MAX_USERS} users 1 to {MAX_TURNS_EACH} turns")

    with own_cluster({"STRATAMEM_CLUSTER__SWEEP_SECONDS": "0"} if arguments.no_sweep else {}) as cluster:
        outcome = run(cluster, size, arguments.seed)
        outcome.show()
        if outcome.findings:
            sys.exit(1)


if __name__ == "__main__":
    main()
