"""The fitted weights of the signals, and the groups in which a score is explained."""

import math
import tomllib
from collections.abc import Mapping
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from stratamem._recall.ranking.match_scores import Column

Table = Mapping[str, Mapping[str, tuple[float, float]]]
"""By group and signal: its weight in a space of short turns, and in a space of long ones."""

FITTED_FILE = files("stratamem._recall.ranking").joinpath("weights.toml")
FITTED: Table = {
    group: {signal: (short, long) for signal, (short, long) in signals.items()}
    for group, signals in tomllib.loads(FITTED_FILE.read_text("utf-8")).items()
}

SET: Table = {
    "words": {"complete": (3.0, 3.0), "identifier": (4.0, 4.0)},
    "graph": {"entity": (0.5, 0.5)},
    "prior": {"distilled": (0.3, 0.3)},
}
"""Not fitted: the fitting data asks for turns alone, and hardly ever looks up a word, an identifier or an entity."""

GROUPS = tuple({**FITTED, **SET})
_MEMBERS = [(group, *member) for table in (FITTED, SET) for group in table for member in table[group].items()]
SIGNALS = tuple(signal for _, signal, _ in _MEMBERS)
"""The fitted ones first."""
# A row for each group and a column for each signal.
_SHORT, _LONG = (
    np.array([[pair[end] * (own == group) for own, _, pair in _MEMBERS] for group in GROUPS]) for end in (0, 1)
)

_SHORT_TERMS, _LONG_TERMS = 20, 150


def longness(mean_length: float) -> float:
    """From 0 for a space of chat messages, which lean on their neighbours, to 1 for one of essays, which do not."""
    share = math.log(max(mean_length, _SHORT_TERMS) / _SHORT_TERMS) / math.log(_LONG_TERMS / _SHORT_TERMS)
    return min(share, 1.0)


def weigh(signals: Mapping[str, Column], long: float) -> NDArray[np.float64]:
    """A row for each of `GROUPS` with its weighted sums, in a space whose `longness` is `long`."""
    sums: NDArray[np.float64] = (_SHORT + long * (_LONG - _SHORT)) @ np.array([signals[name] for name in SIGNALS])
    return sums
