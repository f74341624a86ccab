"""Finds the preferences and constraints that a reply to the query should respect."""

from dataclasses import replace

from stratamem._index.documents import Scope
from stratamem._index.view import SpaceView
from stratamem._ranking.matching import match
from stratamem._ranking.plan import facts_of, fetch
from stratamem._ranking.query import Query
from stratamem._ranking.relevance import bearing
from stratamem._ranking.search import Ranked, best_first

_STANDING_KINDS = frozenset({"preference", "constraint"})


def standing(view: SpaceView, query: Query, scope: Scope, count: int) -> list[Ranked]:
    """The preferences and constraints that bear on a request. They are far from it in meaning, so the bar is low."""
    kinds = _STANDING_KINDS if scope.kinds is None else _STANDING_KINDS & scope.kinds
    if count < 1 or not kinds or "fact" not in scope.layers:
        return []
    _, facts = fetch(view, query, replace(facts_of(scope), kinds=kinds), max(4 * count, 30), follow_entities=False)
    if facts is None:
        return []
    matched = match(facts)
    parts, bears = bearing(facts, matched)
    return best_first(facts.pool, matched, parts, bears, count)
