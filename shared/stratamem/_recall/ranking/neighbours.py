"""Finds a candidate's neighbours and session among the other candidates."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from stratamem._index.features import NOWHERE, Rows
from stratamem._index.view import REACH

ScalarT = TypeVar("ScalarT", bound=np.generic)

_STEPS = np.arange(-REACH, REACH + 1)[:, None]


class Neighbours:
    """Over a pool of turns. A turn that is not in the pool counts as one that matches nothing."""

    def __init__(self, turns: Rows) -> None:
        self._order = turns["place"].argsort()
        self._places = turns["place"][self._order]
        sessions = turns["session"][self._order]
        opens = np.concatenate(([True], sessions[1:] != sessions[:-1]))
        self._session_starts = opens.nonzero()[0]
        self._session, seats = np.empty((2, len(turns)), np.intp)
        self._session[self._order] = opens.cumsum() - 1
        # The turns are seated in one short row. A wide gap, or a turn without a place, puts the next just out of reach.
        gaps = np.full(len(turns), REACH + 1)
        np.minimum(self._places[1:] - self._places[:-1], REACH + 1, out=gaps[1:], where=self._places[:-1] != NOWHERE)
        seats[self._order] = gaps.cumsum()
        seated = np.full((len(turns) + 1) * (REACH + 1), -1)
        seated[seats] = np.arange(len(turns))
        self._neighbours = seated[seats + _STEPS]

    def find(self, places: NDArray[np.int64]) -> NDArray[np.intp]:
        """The row of the turn at each place, or -1."""
        at = np.minimum(np.searchsorted(self._places, places), len(self._places) - 1)
        return np.where((self._places[at] == places) & (places != NOWHERE), self._order[at], -1)

    def of(self, step: int, values: NDArray[ScalarT]) -> NDArray[ScalarT]:
        """For each turn, the value of the one `step` places later."""
        return _taken(values, self._neighbours[REACH + step])

    def at(self, steps: tuple[int, ...], values: NDArray[ScalarT]) -> NDArray[ScalarT]:
        """`of` for each of several steps, in one go."""
        return _taken(values, self._neighbours.take([REACH + step for step in steps], axis=0))

    def session_best(self, values: NDArray[ScalarT]) -> NDArray[ScalarT]:
        """For each turn, the greatest value in its session."""
        best: NDArray[ScalarT] = np.maximum.reduceat(values[self._order], self._session_starts)[self._session]
        return best


def _taken(values: NDArray[ScalarT], rows: NDArray[np.intp]) -> NDArray[ScalarT]:
    """Row -1 is zeros."""
    padded: NDArray[ScalarT] = np.concatenate((values, np.zeros((1, *values.shape[1:]), values.dtype)))
    return padded.take(rows, axis=0)
