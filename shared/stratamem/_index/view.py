"""What the ranker asks of a space. Each method is one round trip for a view over servers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from stratamem._index.documents import Scope
from stratamem._index.features import Days, Rows
from stratamem._index.vectors import Similarities

REACH = 2
"""How many turns on each side of a candidate join it in the pool."""


@dataclass(frozen=True, slots=True)
class Corpus:
    """Counts over some of a space's documents, whatever the scope of the search."""

    count: int
    mean_length: float
    frequencies: NDArray[np.int64]
    """How many documents have each of the terms asked about."""


@dataclass(frozen=True, slots=True)
class Statistics:
    turns: Corpus
    everything: Corpus
    first_day: int
    last_day: int
    """The least and greatest `day` of any document, or 0 in an empty space."""


@dataclass(frozen=True, slots=True)
class Probe:
    """Asks for the union of the arms' candidates, with the neighbours of those that are turns, all inside `scope`."""

    scope: Scope
    """Its layers are turns alone, or hold no turns."""
    depth: int
    """How many documents each arm gives. Among equals, the newest."""
    terms: Sequence[str]
    weights: NDArray[np.float32]
    mean_length: float
    """The words arm: the best by the sum over `terms` of weight times `bm25.saturation`."""
    vector: NDArray[np.float32] | None
    """The vector arm: the documents with the closest vectors."""
    said: Sequence[Days] = ()
    about: Sequence[Days] = ()
    """The time arm: documents `said_in` the first or that `speak_of` the second, by words and then the longest."""
    keys: Sequence[int] = ()
    places: Sequence[int] = ()
    """The graph arm: the documents with these keys, and the turns at these places."""


@dataclass(frozen=True, slots=True)
class Pool:
    """The candidates of one probe, in any order."""

    rows: Rows
    counts: NDArray[np.float32]
    """How often each document (row) has each of the probe's terms (column)."""
    similarities: Similarities


@dataclass(frozen=True, slots=True)
class Mentions:
    """The facts that name one entity, newest first."""

    keys: Sequence[int]
    places: Sequence[int]


class SpaceView(Protocol):
    """One space, as the ranker sees it."""

    def speakers(self) -> frozenset[str]:
        """The names of those who spoke its turns."""

    def survey(
        self, terms: Sequence[str], entities: Sequence[str], scope: Scope, most: int
    ) -> tuple[Statistics, dict[str, Mentions]]:
        """Its size and how common `terms` are in it, and the `mentions` of `entities`."""

    def mentions(self, entities: Sequence[str], scope: Scope, most: int) -> dict[str, Mentions]:
        """The facts in `scope` that name each entity key. Entities with none, or more than `most`, are left out."""

    def gather(self, probes: Sequence[Probe]) -> list[Pool]:
        """One pool for each probe."""
