"""Searches one space: fetch candidates, give each every signal, keep the relevant ones, and order them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stratamem._contract.fields import Layer
from stratamem._index.documents import Scope
from stratamem._index.rows import LAYERS
from stratamem._index.view import Pool, SpaceView
from stratamem._ranking.matching import Column, Match, match
from stratamem._ranking.plan import HUB_FACTS, Candidates, facts_of, fetch
from stratamem._ranking.query import Query
from stratamem._ranking.relevance import anything_relevant, confidence, evidence, relevant
from stratamem._ranking.signals import Signals, Yardstick, other_signals, turn_signals
from stratamem._ranking.surroundings import Surroundings
from stratamem._ranking.weights import SET_WEIGHTS, WEIGHTS, Weights, longness, weigh

_LAYER_NAMES = list(LAYERS)
# About the weighted sum of a very good match.
_FULL_SCORE = 20
_SCENE_SHARE, _SCENE_SHARE_IF_BROAD = 0.75, 1.2


@dataclass(frozen=True, slots=True)
class Ranked:
    key: int
    layer: Layer
    score: float
    """Roughly from 0 to 1, and comparable between spaces."""
    parts: dict[str, float]
    """What each group of signals gave. They add up to `score`."""
    best_passage: int | None
    """Which of `passage_spans(text)` is closest in meaning. None without vectors, or where they cannot be trusted."""
    similarity: float | None
    """The best cosine between the query and the text or a passage of it. None in the same cases."""


def search(view: SpaceView, query: Query, scope: Scope, depth: int = 100, weights: Weights = WEIGHTS) -> list[Ranked]:
    """The relevant documents, best first: at most `depth` turns, and `depth` of the other layers."""
    turns, others = fetch(view, query, scope, depth)
    found: list[Ranked] = []
    yardstick, best, context = Yardstick(), 0.0, None
    long = longness(turns.corpus.mean_length) if turns else 0.0
    if turns:
        matched, around = match(turns), Surroundings(turns.pool.rows)
        yardstick = yardstick.raised_to(matched)
        signals = turn_signals(turns, matched, yardstick, around)
        sure = evidence(turns, matched, signals)
        best, context = float(sure.max()), (signals, around)
        if anything_relevant(turns, matched, sure):
            parts = _parts(turns, signals, weights, long, confidence(best))
            found += best_first(turns.pool, matched, parts, relevant(turns, sure, best, around), depth)
    if others:
        matched = match(others)
        signals = other_signals(others, matched, yardstick.raised_to(matched), context)
        sure = evidence(others, matched, signals)
        best = max(best, float(sure.max()))
        if found or anything_relevant(others, matched, sure):
            scene_share = _SCENE_SHARE_IF_BROAD if others.reading.broad else _SCENE_SHARE
            scale = confidence(best) * np.where(others.pool.rows["layer"] == LAYERS["scene"], scene_share, 1)
            parts = _parts(others, signals, weights, long, scale)
            found += best_first(others.pool, matched, parts, relevant(others, sure, best, None), depth)
    return sorted(found, key=lambda ranked: (-ranked.score, -ranked.key))


def linked(view: SpaceView, entity_keys: Sequence[str], scope: Scope, count: int) -> list[int]:
    """The keys of the facts that name any of these entities: the rarest entity's first, and then the newest."""
    if count < 1 or "fact" not in scope.layers:
        return []
    mentions = view.mentions(entity_keys, facts_of(scope), HUB_FACTS).values()
    rarest_first = sorted(mentions, key=lambda facts: (len(facts.keys), -facts.keys[0]))
    return list(dict.fromkeys(key for facts in rarest_first for key in facts.keys))[:count]


def _parts(
    candidates: Candidates, signals: Signals, weights: Weights, long: float, scale: float | Column
) -> dict[str, Column]:
    parts = weigh(signals, weights, long)
    for group, values in weigh(signals, SET_WEIGHTS, long).items():
        parts[group] = parts.get(group, 0) + values
    if not candidates.by_words:
        # Meaning takes over the weight of the words, or the priors would count for more than they should.
        parts["meaning"] = parts["meaning"] * 2
    # Without vectors, words stood in for meaning, and the explanation should say so.
    guessed = parts["meaning"] * np.isnan(candidates.pool.similarities.best)
    parts["words"], parts["meaning"] = parts["words"] + guessed, parts["meaning"] - guessed
    return {group: values * scale / _FULL_SCORE for group, values in parts.items()}


def best_first(
    pool: Pool, matched: Match, parts: dict[str, Column], kept: NDArray[np.bool_], count: int
) -> list[Ranked]:
    rows = np.flatnonzero(kept)
    # Rounded, so that equals tie in spite of the order in which floats were added.
    table = np.column_stack(list(parts.values()))[rows].astype(np.float64).round(6)
    scores = table.sum(axis=1).round(6)
    order = np.lexsort((-pool.rows["key"][rows], -scores))[:count]
    rows = rows[order]
    columns = (
        pool.rows["key"][rows],
        pool.rows["layer"][rows],
        scores[order],
        table[order],
        pool.similarities.passage[rows],
        pool.similarities.best[rows],
        matched.believed[rows],
    )
    return [
        Ranked(
            key,
            _LAYER_NAMES[layer],
            score,
            {group: value for group, value in zip(parts, values, strict=True) if value},
            passage if believed else None,
            cosine if believed else None,
        )
        for key, layer, score, values, passage, cosine, believed in zip(*(c.tolist() for c in columns), strict=True)
    ]
