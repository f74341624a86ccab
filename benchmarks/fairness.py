"""Times one tenant's `add(wait=True)` on an idle cluster, and again during another tenant's import.

It starts its own cluster on loopback, and exits with 0 only if the p95 grew by at most four times.
"""

import argparse
import math
import multiprocessing
import random
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import psycopg

from benchmarks.chaos.workload import MAX_TURNS_EACH, MAX_USERS, Add, User, marker, plan
from benchmarks.own_cluster import own_cluster, positive
from stratamem import Memory, StratamemError

MAX_RATIO = 4
_WARM_UP = 20
_JOBS = """
SELECT count(*) FILTER (WHERE ended_at IS NULL), count(error)
FROM jobs JOIN spaces ON spaces.id = jobs.space_id WHERE tenant = 'importer'
"""


class Bystander:
    """The other tenant. Each user says only a few things, so that later adds have no more to do than early ones."""

    def __init__(self, memory: Memory, deadline: float) -> None:
        self._memory = memory
        self._deadline = deadline
        self._chance = random.Random(1)
        self._said = 0

    def time_adds(self, goes_on: Callable[[int], bool]) -> list[float]:
        seconds: list[float] = []
        while goes_on(len(seconds)):
            if time.monotonic() > self._deadline:
                sys.exit("FAILED: the time limit passed.")
            user, word = f"user-{self._said // 10}", marker(*divmod(self._said, 10))
            self._said += 1
            began = time.perf_counter()
            self._memory.add([{"role": "user", "content": f"I am allergic to {word}."}], user_id=user, wait=True)
            seconds.append(time.perf_counter() - began)
            if not any(word in (fact.text or "") for fact in self._memory.memories(user_id=user, layer="fact")):
                sys.exit("FAILED: an add returned before its fact was there.")
            # Uneven, so that the adds do not fall into step with the sweep.
            time.sleep(self._chance.uniform(0.1, 0.3))
        return seconds


def send_import(url: str, key: str, turns: int, spaces: int, batch: int, senders: int) -> None:
    def send(user: User) -> None:
        said = [turn for step in user.steps if isinstance(step, Add) for turn in step.turns]
        messages = [{"id": turn.id, "role": turn.role, "content": turn.text} for turn in said]
        for first in range(0, len(messages), batch):
            memory.add(messages[first : first + batch], user_id=user.id, session_id="imported")

    with Memory.connect(url, key, timeout=120) as memory, ThreadPoolExecutor(senders) as pool:
        list(pool.map(send, plan(turns, spaces, tenants=1, seed=1)))


def p95(seconds: Sequence[float]) -> float:
    return sorted(seconds)[math.ceil(len(seconds) * 0.95) - 1]


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fairness", description=__doc__)
    for name, default, text in (
        ("turns", 100_000, "turns in the import"),
        ("spaces", 200, "spaces that they go into"),
        ("batch", 500, "turns in each of its requests"),
        ("senders", 4, "requests that it sends at once"),
        ("samples", 200, "adds to time on the idle cluster"),
        ("limit", 7200, "seconds after which the run fails"),
    ):
        parser.add_argument(f"--{name}", type=positive, default=default, metavar="N", help=f"{text} ({default})")
    arguments = parser.parse_args()
    if arguments.spaces > min(arguments.turns, MAX_USERS) or arguments.turns > arguments.spaces * MAX_TURNS_EACH:
        parser.error(f"each of at most {MAX_USERS} spaces needs 1 to {MAX_TURNS_EACH} turns")
    return arguments


def main() -> None:
    arguments = _arguments()
    with (
        own_cluster({}) as cluster,
        Memory.connect(cluster.url, cluster.create_key("bystander")) as memory,
        psycopg.connect(cluster.postgres.url, autocommit=True) as database,
    ):
        sizes = (arguments.turns, arguments.spaces, arguments.batch, arguments.senders)
        # Its own process, or its work would hold this one's interpreter lock and count as the cluster's.
        importer = multiprocessing.get_context("spawn").Process(
            target=send_import, args=(cluster.url, cluster.create_key("importer"), *sizes), daemon=True
        )
        bystander = Bystander(memory, time.monotonic() + arguments.limit)
        bystander.time_adds(lambda count: count < _WARM_UP)
        idle = bystander.time_adds(lambda count: count < arguments.samples)

        print("Importing", file=sys.stderr)
        importer.start()
        try:
            # Timing begins with the import's first request, and not while its sender is still starting.
            while importer.is_alive() and not database.execute(_JOBS).fetchall()[0][0]:
                time.sleep(0.05)
            began = time.monotonic()
            sending = bystander.time_adds(lambda count: not count or importer.is_alive())
            if importer.exitcode:
                sys.exit("FAILED: the import was refused.")
            sent = time.monotonic()
            working = bystander.time_adds(lambda _: bool(database.execute(_JOBS).fetchall()[0][0]))
        finally:
            importer.kill()
            importer.join()
        took = time.monotonic() - began
        print(f"{arguments.turns} turns into {arguments.spaces} spaces: sent in {sent - began:.0f} s, ", end="")
        print(f"done in {took:.0f} s ({arguments.turns / took:.0f} turns a second)\n")
        ratio = _show(idle, sending, working)
        if failed := database.execute(_JOBS).fetchall()[0][1]:
            sys.exit(f"FAILED: {failed} of the import's jobs failed.")
        if ratio > MAX_RATIO:
            sys.exit("FAILED")


def _show(idle: list[float], sending: list[float], working: list[float]) -> float:
    print(f"{'add(wait=True), ms':26}{'adds':>8}{'p50':>8}{'p95':>8}{'max':>8}")
    rows = {"idle": idle, "during the import": sending + working, "  while it is sent": sending, "  after": working}
    for name, seconds in rows.items():
        if seconds:
            figures = "".join(f"{figure(seconds) * 1000:8.0f}" for figure in (median, p95, max))
            print(f"{name:26}{len(seconds):8}{figures}")
    ratio = p95(sending + working) / p95(idle)
    print(f"\nRatio at p95: {ratio:.2f} (at most {MAX_RATIO})")
    return ratio


if __name__ == "__main__":
    try:
        main()
    except StratamemError as error:
        sys.exit(f"FAILED: {error}")
