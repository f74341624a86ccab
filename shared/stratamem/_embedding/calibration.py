"""Puts another model's cosines on the scale of the default model's, which every threshold is written for.

The correction is made in the vectors, so it holds wherever they are compared: on a shard, or in grouping facts.
"""

import math
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from stratamem._embedding.embedder import EmbeddingError, Prefixes, Rows, digest, unit
from stratamem._text.scripts import script_of

_PAIRS: dict[str, list[list[str]]] = tomllib.loads(
    files("stratamem._embedding").joinpath("calibration.toml").read_text("utf-8")
)
# Part of a model's name. Raise the number when a change here moves stored vectors.
VERSION = digest(1, _PAIRS)
# The default model on the Latin pairs: the mean cosine of related ones, and the deviation among unrelated ones.
_RELATED, _NOISE = 0.42, 0.075
# Related pairs stand 4 to 6 deviations above the rest in a script that a model reads, and under 1 in any other.
_READS_FROM = 2
_MIN_GAIN, _MAX_GAIN = 0.6, 1.6
_HALVINGS = 14


@dataclass(frozen=True, slots=True)
class Scale:
    """How a model treats one script."""

    centre: Rows
    """What all its vectors share. In some models that alone gives any two texts a cosine of 0.7."""
    gain: float
    """Stretches a query's vector, and so every cosine with it."""
    reads: bool


def calibrate(embed: Callable[[Sequence[str]], Rows], prefixes: Prefixes) -> dict[str, Scale]:
    """Measure a model on the built-in pairs of each script."""
    scales = {}
    for script, pairs in _PAIRS.items():
        queries, documents = zip(*((prefixes.query + a, prefixes.document + b) for a, b in pairs), strict=True)
        scales[script] = _scale(embed([*queries, *documents]))
    return scales


def _scale(rows: Rows) -> Scale:
    if not rows.any():
        raise EmbeddingError("the model failed: it gave no vector for any of the texts that it is measured on")
    centre = _centre(rows)
    related, unrelated = _cosines(rows, centre)
    noise = float(unrelated.std())
    if related <= 0 or related - float(unrelated.mean()) <= _READS_FROM * noise:
        return Scale(centre, 1, reads=False)
    # Halfway between finding as much as the default model does, and letting as little through by chance.
    gain = math.sqrt(_RELATED / related * _NOISE / max(noise, 1e-6))
    return Scale(centre, min(max(gain, _MIN_GAIN), _MAX_GAIN), reads=True)


def _centre(rows: Rows) -> Rows:
    """As much of the mean as leaves unrelated pairs at 0. All of it would set queries against documents."""
    mean: Rows = rows.mean(axis=0)
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        share = (low + high) / 2
        low, high = (share, high) if _cosines(rows, mean * share)[1].mean() > 0 else (low, share)
    return mean * np.float32(high)


def _cosines(rows: Rows, centre: Rows) -> tuple[float, Rows]:
    """The mean of the related pairs' cosines, and those of all other pairs."""
    queries, documents = np.split(unit(rows - centre), 2)
    cosines = np.vecdot(queries[:, None], documents)
    return float(cosines.diagonal().mean()), cosines[~np.eye(len(cosines), dtype=bool)]


def centred(rows: Rows, texts: Sequence[str], scales: Mapping[str, Scale]) -> Rows:
    """The vectors of these texts, without what the texts' scripts give them."""
    centres = np.array([scales[script_of(text)].centre for text in texts], np.float32).reshape(rows.shape)
    return unit(rows - centres * rows.any(axis=1, keepdims=True))
