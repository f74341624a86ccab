"""Searches one space: fetch candidates, give each every signal, keep the relevant ones, and order them."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stratamem._index.documents import Scope
from stratamem._index.features import LAYERS
from stratamem._index.view import Pool, SpaceView
from stratamem._recall.ranking.match_scores import Column, Match, match
from stratamem._recall.ranking.neighbours import Neighbours
from stratamem._recall.ranking.query import Query
from stratamem._recall.ranking.relevance import anything_relevant, confidence, evidence, relevant
from stratamem._recall.ranking.retrieval import DEPTH, HUB_FACTS, Candidates, facts_of, fetch
from stratamem._recall.ranking.signals import BestMatch, Signals, other_signals, turn_signals
from stratamem._recall.ranking.weights import GROUPS, longness, weigh
from stratamem._schemas.fields import Layer

_LAYER_NAMES = np.array(list(LAYERS), object)
_WORDS, _MEANING = GROUPS.index("words"), GROUPS.index("meaning")
# About the weighted sum of a very good match.
_FULL_SCORE = 20
_SCENE_SHARE, _SCENE_SHARE_IF_BROAD = 0.75, 1.2


class Ranked(NamedTuple):
    """A tuple, because a search makes hundreds and most are never read."""

    key: int
    layer: Layer
    score: float
    """Roughly from 0 to 1, and comparable between spaces."""
    best_passage: int | None
    """Which of `passage_spans(text)` is closest in meaning. None without vectors, or where they cannot be trusted."""
    groups: tuple[str, ...]
    values: list[float]

    @property
    def parts(self) -> dict[str, float]:
        """What each group of signals gave. They add up to `score`."""
        return {group: value for group, value in zip(self.groups, self.values, strict=True) if value}


@dataclass(frozen=True, slots=True)
class Judged:
    """All that is known of a pool of turns before any weight is applied."""

    match: Match
    best_match: BestMatch
    around: Neighbours
    signals: Signals
    best: float
    """The strongest evidence that any of them bears on the query."""
    kept: NDArray[np.bool_]


def judge(turns: Candidates) -> Judged:
    matched, around = match(turns), Neighbours(turns.pool.rows)
    best_match = BestMatch().raised_to(matched)
    signals = turn_signals(turns, matched, best_match, around)
    sure = evidence(turns, matched, signals)
    best = float(sure.max())
    kept = relevant(turns, sure, best, around) & anything_relevant(turns, matched, sure)
    return Judged(matched, best_match, around, signals, best, kept)


def search(view: SpaceView, query: Query, scope: Scope, depth: int = DEPTH) -> list[Ranked]:
    return rank(*fetch(view, query, scope, depth), depth)


def rank(turns: Candidates | None, others: Candidates | None, depth: int) -> list[Ranked]:
    """The relevant documents, best first: at most `depth` turns, and `depth` of the other layers."""
    found: list[Ranked] = []
    best_match, best, context, long = BestMatch(), 0.0, None, 0.0
    if turns:
        judged, long = judge(turns), longness(turns.corpus.mean_length)
        best_match, best, context = judged.best_match, judged.best, (judged.signals, judged.around)
        parts = _parts(turns, judged.signals, long, confidence(best))
        found += best_first(turns.pool, judged.match, parts, judged.kept, depth)
    if others:
        matched = match(others)
        signals = other_signals(others, matched, best_match.raised_to(matched), context)
        sure = evidence(others, matched, signals)
        best = max(best, float(sure.max()))
        if found or anything_relevant(others, matched, sure):
            scene_share = _SCENE_SHARE_IF_BROAD if others.parsed.broad else _SCENE_SHARE
            scale = confidence(best) * np.where(others.pool.rows["layer"] == LAYERS["scene"], scene_share, 1)
            parts = _parts(others, signals, long, scale)
            found += best_first(others.pool, matched, parts, relevant(others, sure, best, None), depth)
            found.sort(key=attrgetter("score", "key"), reverse=True)
    return found


def linked(view: SpaceView, entity_keys: Sequence[str], scope: Scope, count: int) -> list[int]:
    """The keys of the facts that name any of these entities: the rarest entity's first, and then the newest."""
    if count < 1 or "fact" not in scope.layers:
        return []
    mentions = view.mentions(entity_keys, facts_of(scope), HUB_FACTS).values()
    rarest_first = sorted(mentions, key=lambda facts: (len(facts.keys), [-key for key in facts.keys]))
    return list(dict.fromkeys(key for facts in rarest_first for key in facts.keys))[:count]


def _parts(candidates: Candidates, signals: Signals, long: float, scale: float | Column) -> dict[str, Column]:
    parts = weigh(signals, long) * (scale / _FULL_SCORE)
    if not candidates.by_words:
        # Meaning takes over the weight of the words, or the priors would count for more than they should.
        parts[_MEANING] *= 2
    # Without vectors, words stood in for meaning, and the explanation should say so.
    guessed = parts[_MEANING] * np.isnan(candidates.pool.similarities.best)
    parts[_WORDS] += guessed
    parts[_MEANING] -= guessed
    return dict(zip(GROUPS, parts, strict=True))


def best_first(
    pool: Pool, matched: Match, parts: dict[str, Column], kept: NDArray[np.bool_], count: int
) -> list[Ranked]:
    rows = np.flatnonzero(kept)
    # Rounded, so that equals tie in spite of the order in which floats were added.
    table = np.array(list(parts.values()), np.float64).take(rows, axis=1).round(6)
    scores = table.sum(axis=0).round(6)
    order = np.lexsort((pool.rows["key"][rows], scores))[::-1][:count]
    rows = rows[order]
    passages = pool.similarities.passage[rows].astype(object)
    passages[~matched.believed[rows]] = None
    columns = (
        pool.rows["key"][rows].tolist(),
        _LAYER_NAMES[pool.rows["layer"][rows]].tolist(),
        scores[order].tolist(),
        passages.tolist(),
        [tuple(parts)] * len(rows),
        table.T[order].tolist(),
    )
    return list(map(Ranked._make, zip(*columns, strict=True)))
