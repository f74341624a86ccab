"""Times several systems on the same queries, so that the machine's noise falls on all alike."""

import random
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from stratamem import Memory, Recall

WARM_UP = 10
_PATIENCE_SECONDS = 300


class Queries:
    """Hands out each query once."""

    def __init__(self, queries: Sequence[str], needed: int) -> None:
        if needed > len(queries):
            sys.exit(f"This run needs {needed} different questions, and the file has {len(queries)}. Lower --queries.")
        self._left = random.Random(1).sample(queries, len(queries))

    def take(self, count: int) -> list[str]:
        return [self._left.pop() for _ in range(count)]


def timed(call: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


def interleaved(systems: Mapping[str, Callable[[str], object]], queries: Sequence[str]) -> dict[str, list[float]]:
    """Seconds for each query but the first `WARM_UP`. The order varies, since one call cools the next one's caches."""
    chance = random.Random(1)
    seconds: dict[str, list[float]] = {name: [] for name in systems}
    for query in queries:
        for name in chance.sample(list(systems), len(systems)):
            seconds[name].append(timed(systems[name], query))
    return {name: own[WARM_UP:] for name, own in seconds.items()}


class Recalls:
    """Default recalls in one space. It counts those that went without a part, which may be quick for that reason."""

    def __init__(self, memory: Memory, user: str) -> None:
        self._memory = memory
        self._user = user
        self.degraded = 0

    def __call__(self, query: str) -> Recall:
        found = self._memory.recall(query, user_id=self._user)
        self.degraded += bool(found.degraded)
        return found


def recall_until_whole(memory: Memory, user: str, query: str) -> None:
    """A space that is still being loaded answers without its vectors."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while missing := memory.recall(query, user_id=user).degraded:
        if time.monotonic() > deadline:
            sys.exit(f"FAILED: recall still goes without {', '.join(missing)}.")
        time.sleep(0.02)


def resident_bytes(pid: int | str = "self") -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmRSS:")[2].split()[0]) * 1024
