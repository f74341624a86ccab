"""What a space takes on disk, and in the memory of a process that does nothing but recall from it."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.speed.timing import recall_until_whole, resident_bytes, timed
from stratamem import Memory


def disk_bytes(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def load_afresh(folder: Path, small_user: str, user: str, queries: Sequence[str]) -> tuple[int, float]:
    """The resident growth of a new process that loads the space, and the seconds that its first recall took."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_load, folder, small_user, user, queries).result()


def _load(folder: Path, small_user: str, user: str, queries: Sequence[str]) -> tuple[int, float]:
    with Memory(folder) as memory:
        # The model, the word lists and the code are paid for once, however large the space.
        for query in queries:
            recall_until_whole(memory, small_user, query)
        before = resident_bytes()
        seconds = [timed(recall_until_whole, memory, user, query) for query in queries]
        return resident_bytes() - before, seconds[0]
