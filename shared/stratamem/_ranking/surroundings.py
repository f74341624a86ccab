"""Finds a candidate's neighbours and session among the other candidates."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from stratamem._index.rows import NOWHERE, Rows
from stratamem._index.view import REACH

ScalarT = TypeVar("ScalarT", bound=np.generic)


class Surroundings:
    """Over a pool of turns. A turn that is not in the pool counts as one that matches nothing."""

    def __init__(self, turns: Rows) -> None:
        self._order = np.argsort(turns["place"])
        self._places = turns["place"][self._order]
        sessions = turns["session"][self._order]
        opens = np.concatenate(([True], sessions[1:] != sessions[:-1]))
        self._session_starts = np.flatnonzero(opens)
        self._rank = np.argsort(self._order)
        self._session = (np.cumsum(opens) - 1)[self._rank]
        self._neighbours = self.find(self._places + np.arange(-REACH, REACH + 1)[:, None]).take(self._rank, axis=1)

    def find(self, places: NDArray[np.int64]) -> NDArray[np.intp]:
        """The row of the turn at each place, or -1."""
        at = np.minimum(np.searchsorted(self._places, places), len(self._places) - 1)
        return np.where((self._places[at] == places) & (places != NOWHERE), self._order[at], -1)

    def of(self, step: int, values: NDArray[ScalarT]) -> NDArray[ScalarT]:
        """For each turn, the value of the one `step` places later."""
        nothing = np.zeros((1, *values.shape[1:]), values.dtype)
        return np.concatenate((values, nothing)).take(self._neighbours[REACH + step], axis=0)

    def at(self, steps: tuple[int, ...], values: NDArray[ScalarT]) -> NDArray[ScalarT]:
        """`of` for each of several steps, in one go."""
        nothing = np.zeros((1, *values.shape[1:]), values.dtype)
        return np.concatenate((values, nothing)).take(self._neighbours[[REACH + step for step in steps]], axis=0)

    def session_best(self, values: NDArray[ScalarT]) -> NDArray[ScalarT]:
        """For each turn, the greatest value in its session."""
        best: NDArray[ScalarT] = np.maximum.reduceat(values[self._order], self._session_starts)[self._session]
        return best
