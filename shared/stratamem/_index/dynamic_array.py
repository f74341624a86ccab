"""A numpy array that can be appended to."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class DynamicArray:
    """Appends in amortised constant time. `values` is a view, good until the next change of length."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._buffer: NDArray[Any] = np.empty(0, dtype)
        self.values: NDArray[Any] = self._buffer

    def __len__(self) -> int:
        return len(self.values)

    @property
    def nbytes(self) -> int:
        return self._buffer.nbytes

    def append(self, value: object) -> None:
        size = len(self.values)
        if size == len(self._buffer):
            self._buffer = np.empty(size + size // 2 + 8, self._buffer.dtype)
            self._buffer[:size] = self.values
        self._buffer[size] = value
        self.values = self._buffer[: size + 1]

    def keep(self, kept: NDArray[np.bool_]) -> None:
        """Drop the values where `kept` is false."""
        self._buffer = self.values = self.values[kept]
