"""Finds the preferences and constraints that a reply to the query should respect."""

import re
from dataclasses import replace

from stratamem._index.documents import Scope
from stratamem._recall.ranking.match_scores import match
from stratamem._recall.ranking.relevance import bearing, bears
from stratamem._recall.ranking.retrieval import Candidates, PoolRequest
from stratamem._recall.ranking.search import Ranked, best_first

_STANDING_KINDS = frozenset({"preference", "constraint"})
# The request of a long message is at one of its ends.
_END_CHARS = 400
_ASKS_ADVICE = re.compile(
    r"""\b (?: recommend(?:ations?)? | suggest(?:ions?)? | advice | advise | ideas | tips | options | help \s me
        | (?:should|shall|can|could) \s (?:i|we) | (?:i|we) \s (?:should|could) | how \s (?:do \s (?:i|we)|to)
        | (?:what|which|where) (?:['’]s|\s is|\s are|\s would \s be) \s (?:some|a|an|the \s (?:best|top|most))
        | looking \s (?:for|to) | (?:find|book|plan|pick|order|buy|get) \s (?:me|us) ) \b
    | 推荐 | 建议 | 帮我 | 应该 | 怎么[办做选] | 有什么好 | 有哪些 | 什么好 | [吃玩看买][点些]什么""",
    re.I | re.A | re.X,
)
_ASKS_PAST = re.compile(
    r"\b (?:did | (?:what|which|when|where|who|why|how) \s (?:was|were|had) | remind \s me) \b"
    r"| 上次 | 之前 | 曾经 | 记得 | [荐议]过",
    re.I | re.A | re.X,
)


def asks_advice(text: str) -> bool:
    """Whether the query wants something chosen or planned for the user, and not something remembered."""
    ends = text if len(text) <= 2 * _END_CHARS else f"{text[:_END_CHARS]}\n{text[-_END_CHARS:]}"
    return bool(_ASKS_ADVICE.search(ends)) and not _ASKS_PAST.search(ends)


def preference_pool(scope: Scope, count: int) -> PoolRequest:
    """What to fetch for `standing`."""
    kinds = _STANDING_KINDS if scope.kinds is None else _STANDING_KINDS & scope.kinds
    return PoolRequest(
        replace(scope, layers=scope.layers & {"fact"}, kinds=kinds), max(2 * count, 30), follow_entities=False
    )


def standing(facts: Candidates | None, count: int, *, barred: bool = True) -> list[Ranked]:
    """The preferences and constraints that bear on a request. They are far from it in meaning, so the bar is low.

    Unless `barred`, they are simply the closest, for a caller who has more to judge them by.
    """
    if facts is None:
        return []
    matched = match(facts)
    parts = bearing(facts, matched)
    scores = parts["words"] + parts["meaning"]
    return best_first(facts.pool, matched, parts, bears(scores) | (not barred), count)
