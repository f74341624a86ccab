"""Measures what a forget costs in a large data folder, and what one tenant's heavy work does to another's `add`.

    python -m benchmarks.stalls LOCOMO_FILE --data DIR

It builds the store in DIR once, and runs `stratamem serve` on a copy. It exits with 0 only if every limit is kept.
"""

import argparse
import math
import random
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

from benchmarks.datasets import read_locomo
from benchmarks.own_cluster import positive
from benchmarks.speed.cluster.copies import copy_within
from benchmarks.speed.workload import Workload, workload
from scripts.local_cluster.process import Process, free_port
from stratamem import Admin, Memory
from stratamem._store.sqlite import FILE_NAME, SqliteDatabase

MAX_RATIO = 3
MAX_FORGET_BYTES = 10_000_000
_HEAVY, _USER = "heavy", "large"
_ADDS_A_SECOND = 10
_FORGETS = 12
_MESSAGE_CHARS = 1_000_000


def _build(folder: Path, load: Workload, megabytes: int) -> None:
    """One space is ingested, and the others are copies of it."""
    with Memory(folder, tenant=_HEAVY) as memory:
        for number, (session_id, messages) in enumerate(load.sessions.items(), 1):
            memory.add(messages, user_id=_USER, session_id=session_id, wait=number == len(load.sessions))
    with closing(SqliteDatabase(folder)) as database:
        for number in count():
            if (folder / FILE_NAME).stat().st_size >= megabytes * 1_000_000:
                return
            copy_within(database, _HEAVY, {f"copy-{number}": _USER})


@contextmanager
def _serving(folder: Path) -> Iterator[Process]:
    port = free_port()
    command = [sys.executable, "-m", "stratamem_services", "serve", "--data", str(folder), "--port", str(port)]
    server = Process("serve", folder.parent / "serve.log", port, command)
    server.start()
    try:
        yield server
    finally:
        server.stop()


class Bystander:
    """The other tenant. Its adds begin at random moments whether or not earlier ones have ended, as users' do."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._numbers = count()
        self._chance = random.Random(1)

    def time_adds(self, work: Callable[[], object], *, wait: bool = False) -> list[float]:
        with ThreadPoolExecutor(64) as threads:
            heavy, adds = threads.submit(work), []
            while not heavy.done():
                adds.append(threads.submit(self._add, time.perf_counter(), wait))
                time.sleep(self._chance.uniform(0.5, 1.5) / _ADDS_A_SECOND * (5 if wait else 1))
            heavy.result()
            return [add.result() for add in adds]

    def _add(self, began: float, wait: bool) -> float:
        number = next(self._numbers)
        text = f"I am allergic to plant number {number}." if wait else f"Where is parcel {number}?"
        self._memory.add(text, user_id=f"user-{number // 10}", wait=wait)
        return time.perf_counter() - began


def _written(server: Process) -> int:
    """By system calls, so it counts bytes that never reach the disk too."""
    counters = dict(line.split(": ") for line in Path(f"/proc/{server.pid}/io").read_text().splitlines())
    return int(counters["wchar"])


def _plant(memory: Memory, sessions: Sequence[str]) -> dict[str, str]:
    """By turn id, a word that only that turn and its fact hold."""
    words = {}
    for session_id in sessions:
        word = f"Q{secrets.token_hex(8)}"
        added = memory.add(f"My cat is called {word}.", user_id=_USER, session_id=session_id, wait=True)
        words[added.turn_ids[0]] = word
    return words


def _holds(folder: Path, word: str) -> bool:
    return subprocess.run(["grep", "-rqaF", word, folder], check=False).returncode != 1


def _check_forgets(memory: Memory, server: Process, folder: Path, words: dict[str, str]) -> bool:
    written, seconds, left = [], [], 0
    for turn_id, word in words.items():
        if not _holds(folder, word):
            sys.exit("FAILED: a planted word is not in the folder, so its absence would show nothing.")
        before, began = _written(server), time.perf_counter()
        memory.delete(turn_id, user_id=_USER)
        seconds.append(time.perf_counter() - began)
        written.append(_written(server) - before)
        left += _holds(folder, word)
    print(
        f"{len(words)} forgets: {median(seconds) * 1000:.0f} ms and {median(written) / 1e6:.2f} MB written at the "
        f"median, {max(written) / 1e6:.2f} MB at most. Words left in the folder on return: {left}."
    )
    return max(written) < MAX_FORGET_BYTES and not left


def _forget_each(memory: Memory, turn_ids: Sequence[str]) -> None:
    for turn_id in turn_ids:
        memory.delete(turn_id, user_id=_USER)
        time.sleep(1)


def _repeated(work: Callable[[], object], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        work()


def _send_and_rest(memory: Memory, text: str, seconds: float) -> None:
    job_id = memory.add(text, user_id="long").job_id
    time.sleep(seconds)
    if memory.job(job_id, user_id="long").status == "done":
        print("The long message was done before its phase was, which flatters the figure. Use fewer --seconds.")


def _p95(seconds: Sequence[float]) -> float:
    return sorted(seconds)[math.ceil(0.95 * len(seconds)) - 1]


def _report(name: str, seconds: Sequence[float], idle: Sequence[float]) -> bool:
    ratio = _p95(seconds) / _p95(idle)
    figures = " | ".join(f"{value * 1000:.0f}" for value in (median(seconds), _p95(seconds), max(seconds)))
    print(f"| {name} | {len(seconds)} | {figures} | {ratio:.1f} |", flush=True)
    return ratio <= MAX_RATIO


def _measure(folder: Path, load: Workload, seconds: float) -> bool:
    with Admin(folder) as admin:
        keys = [str(admin.create_key(tenant).secret) for tenant in (_HEAVY, "bystander")]
    with (
        _serving(folder) as server,
        Memory.connect(server.url, keys[0], timeout=600) as heavy,
        Memory.connect(server.url, keys[1]) as other,
    ):
        sessions = random.Random(1).sample(list(load.sessions), 2 * _FORGETS)
        checked, timed = _plant(heavy, sessions[:_FORGETS]), _plant(heavy, sessions[_FORGETS:])
        bystander, rest, archive = Bystander(other), partial(time.sleep, seconds), folder.parent / "space.jsonl"
        prose = " ".join(message.content for message in load.messages)
        prose = (prose * math.ceil(_MESSAGE_CHARS / len(prose)))[:_MESSAGE_CHARS]
        heavy.add("Hello.", user_id="used")
        idle, idle_waits = bystander.time_adds(rest), bystander.time_adds(rest, wait=True)
        kept = [_check_forgets(heavy, server, folder, checked)]
        print("| During | Adds | p50 ms | p95 ms | Longest ms | p95 to idle |\n|---|---|---|---|---|---|")
        _report("Nothing", idle, idle)

        def during(name: str, work: Callable[[], object]) -> None:
            began, adds = time.monotonic(), bystander.time_adds(work)
            kept.append(_report(f"{name} ({time.monotonic() - began:.0f} s)", adds, idle))

        during("A forget a second", partial(_forget_each, heavy, list(timed)))
        during("Exports", partial(_repeated, partial(heavy.export_space, archive, user_id=_USER), seconds))
        for user in ("new", "used"):
            during(f"An import into a {user} space", partial(heavy.import_space, archive, user_id=user))
            during("The workers' start on it", rest)
            during("Erasing that space", partial(heavy.forget, user_id=user, everything=True))
        during("A message of 1,000,000 characters", partial(_send_and_rest, heavy, prose, 2 * seconds))
        _report("Nothing, with `wait=True`", idle_waits, idle_waits)
        heavy.forget(user_id="long", everything=True)
        waits = bystander.time_adds(partial(_send_and_rest, heavy, prose, 2 * seconds), wait=True)
        kept.append(_report("That message, with `wait=True`", waits, idle_waits))
        print(f"The archive has {archive.stat().st_size / 1e6:.0f} MB.")
    return all(kept)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("locomo", type=Path)
    parser.add_argument("--data", type=Path, required=True, help="where the store is kept between runs")
    parser.add_argument("--megabytes", type=positive, default=1000)
    parser.add_argument("--turns", type=positive, default=6000, help="in each space")
    parser.add_argument("--seconds", type=positive, default=20, help="of each phase that has no end of its own")
    arguments = parser.parse_args()
    load = workload(read_locomo(arguments.locomo), arguments.turns)
    if not (arguments.data / FILE_NAME).exists():
        _build(arguments.data, load, arguments.megabytes)
    with tempfile.TemporaryDirectory(dir=arguments.data.parent) as scratch:
        folder = Path(shutil.copytree(arguments.data, Path(scratch) / "store"))
        print(f"The store has {(folder / FILE_NAME).stat().st_size / 1e6:.0f} MB.")
        sys.exit(0 if _measure(folder, load, arguments.seconds) else "FAILED: a limit was passed.")


if __name__ == "__main__":
    main()
