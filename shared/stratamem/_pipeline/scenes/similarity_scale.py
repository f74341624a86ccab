"""Puts any embedding model's cosines on one scale: 0 for unrelated facts, and 1 for facts of one topic."""

import tomllib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from stratamem._embedding.embedder import Embedder

Vector = NDArray[np.float32]

_PAIRS = tomllib.loads(files("stratamem._pipeline.scenes").joinpath("similarity_pairs.toml").read_text("utf-8"))
# Related pairs must stand this many deviations above unrelated ones, or the model cannot read the language.
_MIN_SEPARATION = 2.5
_MAX_KEPT = 512


@dataclass(frozen=True, slots=True)
class SimilarityScale:
    """A model's scale for one language."""

    ignored: Vector
    """Orthonormal columns: what all facts have in common, which would make any two look alike."""
    unrelated: float
    related: float

    def without(self, rows: Vector) -> "SimilarityScale":
        """Ignore these directions too, such as the speakers' names, which all their facts hold."""
        return replace(self, ignored=np.linalg.qr(np.hstack([self.ignored, rows.T]))[0].astype(np.float32))

    def direction(self, vector: Vector) -> Vector:
        rest = vector - (vector @ self.ignored) @ self.ignored.T
        return np.asarray(rest / np.maximum(np.linalg.norm(rest, axis=-1, keepdims=True), 1e-6), np.float32)

    def closeness(self, cosine: float) -> float:
        return (cosine - self.unrelated) / (self.related - self.unrelated)


_measured: dict[tuple[str, bool, frozenset[str]], SimilarityScale | None] = {}


def similarity_scale(
    embedder: Embedder, chinese: bool, speakers: frozenset[str] = frozenset()
) -> SimilarityScale | None:
    """The scale for facts about these people. None if the model cannot tell this language's topics apart."""
    key = embedder.name, chinese, speakers
    with suppress(KeyError):
        return _measured[key]
    if not speakers:
        stick = _measure(embedder, _PAIRS["chinese" if chinese else "english"])
    elif stick := similarity_scale(embedder, chinese):
        stick = stick.without(embedder.embed([text for name in sorted(speakers) for text in (name, f"{name} did it.")]))
    if len(_measured) >= _MAX_KEPT:
        _measured.clear()
    _measured[key] = stick
    return stick


def _measure(embedder: Embedder, pairs: Sequence[Sequence[str]]) -> SimilarityScale | None:
    found = embedder.embed([text for pair in pairs for text in pair])
    common = found.mean(axis=0, keepdims=True).T
    stick = SimilarityScale(common, 0, 1).without(embedder.embed(_PAIRS["stances"]))
    cosines = stick.direction(found[::2]) @ stick.direction(found[1::2]).T
    related, unrelated = float(np.median(cosines.diagonal())), cosines[~np.eye(len(pairs), dtype=bool)]
    mean, deviation = float(unrelated.mean()), float(unrelated.std())
    if related - mean <= _MIN_SEPARATION * deviation + 1e-3:
        return None
    # One person's facts are more alike than these, so both marks are set a little higher.
    return replace(stick, unrelated=mean + 2 * deviation, related=related + deviation)
