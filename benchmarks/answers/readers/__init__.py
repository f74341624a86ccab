"""One reader a set, from its published files to a `Dataset`."""

from collections.abc import Callable
from pathlib import Path

from benchmarks.answers.cases import Dataset
from benchmarks.answers.readers import halumem, locomo, longmemeval, memoryagentbench, personamem
from stratamem import InvalidInputError

READERS: dict[str, Callable[[Path], Dataset]] = {
    "locomo": locomo.read,
    "longmemeval": longmemeval.read,
    "personamem": personamem.read,
    "halumem": halumem.read,
    "memoryagentbench": memoryagentbench.read,
}


def read(name: str, path: Path) -> Dataset:
    """Raises `InvalidInputError`, which names the file, the place in it and the cause."""
    dataset = READERS[name](path)
    if not any(history.questions for history in dataset.histories):
        raise InvalidInputError(" ".join([f"{path}: holds no question that can be asked.", *dataset.notes]))
    return dataset
