"""An inverted index from strings to row numbers."""

from array import array
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

# A string, its array and their slot in a dictionary.
_BYTES_A_LIST = 200


class Postings:
    """Rows are only added, in rising order. The owner knows which are dead, and drops them with `renumber`."""

    def __init__(self) -> None:
        self._lists: dict[str, array[int]] = {}
        self._entries = 0

    def __contains__(self, name: str) -> bool:
        return name in self._lists

    @property
    def nbytes(self) -> int:
        return len(self._lists) * _BYTES_A_LIST + self._entries * 8

    def add(self, row: int, counts: Mapping[str, int]) -> None:
        for name, count in counts.items():
            if name in self._lists:
                self._lists[name].extend((row, count))
            else:
                self._lists[name] = array("i", (row, count))
        self._entries += len(counts)

    def find(self, name: str) -> tuple[NDArray[np.intc], NDArray[np.intc]]:
        """The rows that have `name`, and how often each has it."""
        # A copy, because an array cannot grow while a view of it lives.
        pairs = np.array(self._lists.get(name, ()), np.intc)
        return pairs[::2], pairs[1::2]

    def find_all(self, names: Sequence[str]) -> tuple[NDArray[np.intc], NDArray[np.intp], NDArray[np.intc]]:
        """For each row that has one of `names`, once for each: the row, the name's place in `names`, and how often."""
        lists = [self._lists.get(name, b"") for name in names]
        pairs = np.frombuffer(b"".join(lists), np.intc)
        return pairs[::2], np.repeat(np.arange(len(names)), [len(found) // 2 for found in lists]), pairs[1::2]

    def renumber(self, new_rows: NDArray[np.int64]) -> None:
        """Move each row to `new_rows[row]`, or drop it where that is negative."""
        lists = {}
        for name in self._lists:
            rows, counts = self.find(name)
            pairs = np.column_stack((new_rows[rows], counts)).astype(np.intc)
            if len(pairs := pairs[pairs[:, 0] >= 0]):
                lists[name] = array("i", pairs.tobytes())
        self._lists = lists
        self._entries = sum(map(len, lists.values())) // 2
