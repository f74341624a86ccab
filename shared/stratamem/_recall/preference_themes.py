"""Chooses among preferences by everyday theme too, since the model puts "keto" far from "local dishes". Pure."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from stratamem._recall.candidates import Candidate
from stratamem._recall.ranking.relevance import bears
from stratamem._schemas.reader import Topics

# What a shared area of life adds to a cosine.
_SAME_AREA = 0.12
# One side has a word that means the area, and the other at least hints at it.
_ENOUGH_ALONE = 0.28
_READ_CHARS = 600
# These limit what one can do in other areas than their own, though not always.
_REACH = 0.6
_ALSO_BEARS_ON = {
    "allergies": ("food and drink", "animals"),
    "injuries": ("exercise", "sports", "outdoors"),
    "medical conditions": ("food and drink", "exercise"),
}


def bearing_on(topics: Topics, request: str, closest: Sequence[Candidate]) -> list[Candidate]:
    """Those of the closest preferences that bear on `request` by their score or their theme, best first."""
    asked = _areas(topics, request[-_READ_CHARS:], reach=False)
    shared = np.zeros(len(closest))
    for number, candidate in enumerate(closest if asked else ()):
        own = _areas(topics, candidate.record.text[:_READ_CHARS], reach=True)
        shared[number] = max(weight * own.get(area, 0) for area, weight in asked.items())
    kept = bears(np.array([candidate.score for candidate in closest])) | (shared >= _ENOUGH_ALONE)
    for candidate, bonus in zip(closest, (_SAME_AREA * shared).round(6).tolist(), strict=True):
        if bonus:
            candidate.score, candidate.parts = candidate.score + bonus, {**candidate.parts, "theme": bonus}
    return sorted(compress(closest, kept), key=lambda candidate: -candidate.score)


def _areas(topics: Topics, text: str, *, reach: bool) -> dict[str, float]:
    areas: dict[str, float] = {}
    for theme, weight in topics.themes(text).items():
        own = topics.areas[theme]
        areas[own] = min(1, areas.get(own, 0) + weight)
        for other in _ALSO_BEARS_ON.get(theme, ()) if reach else ():
            areas[other] = max(areas.get(other, 0), _REACH * min(1, weight))
    return areas
