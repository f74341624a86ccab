"""How well each candidate matches the query by itself, on scales that mean the same in every space."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stratamem._index.bm25 import saturation
from stratamem._index.features import trait
from stratamem._recall.ranking.retrieval import Candidates, on_topic
from stratamem._text.terms import is_identifier

Column = NDArray[np.floating]
"""One value for each candidate."""

# About the cosine of a text that has all of the query's words.
_COSINE_OF_FULL_COVERAGE = 0.7
# An English model puts any two Chinese texts close together, so between them words count for more than it does.
_TRUST_IN_NON_LATIN = 0.3
_USUAL_SHARE = 0.5
# How much closer the best of a text's passages comes by luck alone.
_LUCKY_PASSAGE = 0.07


@dataclass(frozen=True, slots=True)
class Match:
    bm25: Column
    """1 is about one mention of each word in a query of one word, and more for more words."""
    has: NDArray[np.bool_]
    """Which of the probe's terms each candidate has."""
    shares: Column
    """Each term's part of the weight of the probe's terms."""
    topic: Column
    """The part of the query's topic that it has words for, from 0 to 1."""
    complete: NDArray[np.bool_]
    """Whether that is all of it."""
    identifier: Column
    """The rarity of the rarest identifier that it shares with the query."""
    believed: NDArray[np.bool_]
    """Whether it has vectors whose cosine can be taken at its word."""
    cosine: Column
    """Its best cosine, a little less if the text as a whole is far off. 0 unless believed."""
    whole: Column
    passage: Column
    """Closeness in meaning beyond what is usual in the space. Where the model cannot tell, words stand in."""


def match(candidates: Candidates) -> Match:
    """Measure a pool against its query."""
    pool, probe, parsed = candidates.pool, candidates.probe, candidates.parsed
    weights, close = probe.weights, pool.similarities
    has = pool.counts > 0
    saturated = saturation(pool.counts, pool.rows["length"][:, None], probe.mean_length)
    topic = has.astype(np.float32) @ (
        weights * on_topic(list(probe.terms), parsed) / max(candidates.topic_weight, 1e-6)
    )
    identifier = np.zeros(len(has), np.float32)
    for column, term in enumerate(probe.terms):
        if is_identifier(term):
            identifier = np.maximum(identifier, has[:, column] * weights[column])

    embedded = ~np.isnan(close.best)
    trust = embedded.astype(np.float32)
    if not parsed.model_reads and candidates.by_words:
        trust *= 1 - (1 - _TRUST_IN_NON_LATIN) * trait(pool.rows, "non_latin")
    usual = close.usual - close.usual.sum(where=embedded) / max(int(np.count_nonzero(embedded)), 1)
    expected = close.background + _USUAL_SHARE * usual
    stand_in = (1 - trust) * np.sqrt(topic) * max(_COSINE_OF_FULL_COVERAGE - close.background, 0.3)
    believed = trust == 1
    return Match(
        bm25=saturated @ (weights / max(float(weights @ weights) ** 0.5, 1e-6)),
        has=has,
        shares=weights / max(float(weights.sum()), 1e-6),
        topic=topic,
        complete=topic > 0.999,
        identifier=identifier,
        believed=believed,
        cosine=np.fmax(close.best - np.minimum((close.best - close.whole) / 2, _LUCKY_PASSAGE), 0) * believed,
        whole=trust * np.fmax(close.whole - expected, 0) + stand_in,
        passage=trust * np.fmax(close.best - expected, 0) + stand_in,
    )
