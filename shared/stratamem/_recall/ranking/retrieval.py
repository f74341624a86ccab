"""Decides what to fetch for a query, and fetches it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from stratamem._index.bm25 import rarity
from stratamem._index.documents import Scope
from stratamem._index.features import NOWHERE, Days
from stratamem._index.view import Corpus, Mentions, Pool, Probe, SpaceView, Statistics
from stratamem._recall.ranking.query import ParsedQuery, Query, read
from stratamem._schemas.fields import Layer
from stratamem._text.dates import Period

DEPTH = 50
"""How many candidates each arm gives at the least. Twice as many find no more."""
SOON_AFTER_DAYS = 7
HUB_FACTS = 20
"""An entity that more facts than this name says little about any of them."""
_MAX_TERMS = 48
_MAX_YEARS = 10
_TURN: frozenset[Layer] = frozenset({"turn"})


@dataclass(frozen=True, slots=True)
class Candidates:
    """A pool, with all that is needed to score it."""

    parsed: ParsedQuery
    pool: Pool
    probe: Probe
    corpus: Corpus
    topic_weight: float
    """The weight of the query's whole topic, with the terms that the space lacks."""
    said: list[Days]
    """The past periods that the query names."""
    links: dict[int, float]
    """How strongly the query's entities point at a turn's place, or at another document's key."""
    by_words: bool


@dataclass(frozen=True, slots=True)
class Survey:
    """What a space says of a query's words. It needs no vector, so it is made while the model runs."""

    parsed: ParsedQuery
    statistics: Statistics
    keys: dict[int, float]
    places: dict[int, float]
    """The facts that name the query's entities, and their turns, with how strongly that points at each."""


@dataclass(frozen=True, slots=True)
class PoolRequest:
    scope: Scope
    depth: int
    follow_entities: bool = True


Fetched = tuple[Candidates | None, Candidates | None]
"""The candidates among turns, and among all else: apart, so that facts never change how turns are ranked."""


def survey(view: SpaceView, query: Query, scope: Scope) -> Survey:
    parsed = read(query, view.speakers())
    statistics, mentions = view.survey(parsed.terms, parsed.entities, replace(facts_of(scope), kinds=None), HUB_FACTS)
    return Survey(parsed, statistics, *_links(mentions.values()))


def fetch(view: SpaceView, query: Query, scope: Scope, depth: int) -> Fetched:
    return fetch_all(view, query, survey(view, query, scope), [PoolRequest(scope, depth)])[0]


def fetch_all(view: SpaceView, query: Query, surveyed: Survey, requests: Sequence[PoolRequest]) -> list[Fetched]:
    """In one call to the view, however many requests there are."""
    parsed, statistics = surveyed.parsed, surveyed.statistics
    by_words = query.strategy != "embedding" or query.vector is None
    vector = None if query.strategy == "keyword" else query.vector
    said = _days(parsed.past_periods, statistics)
    about = _days(parsed.periods, statistics)
    said_or_after = [(first, last + 2 * SOON_AFTER_DAYS) for first, last in said] if parsed.topic else said

    def plan(request: PoolRequest, of_turns: bool) -> tuple[Probe, Callable[[Pool], Candidates]]:
        corpus = statistics.turns if of_turns else statistics.everything
        links = (surveyed.places if of_turns else surveyed.keys) if by_words and request.follow_entities else {}
        weights = rarity(corpus.frequencies, corpus.count)
        present = np.flatnonzero(corpus.frequencies) if by_words else np.empty(0, np.intp)
        kept = np.sort(present[np.argsort(-weights[present], kind="stable")[:_MAX_TERMS]])
        terms = [parsed.terms[column] for column in kept]
        part = replace(request.scope, layers=_TURN if of_turns else request.scope.layers - _TURN)
        graph = ((), list(links)) if of_turns else (list(links), ())
        probe = Probe(
            part, request.depth, terms, weights[kept], corpus.mean_length, vector, said_or_after, about, *graph
        )
        weight = float(weights @ on_topic(parsed.terms, parsed))
        return probe, lambda pool: Candidates(parsed, pool, probe, corpus, weight, said, links, by_words)

    plans = {}
    for number, request in enumerate(requests):
        if request.scope.layers & _TURN and statistics.turns.count:
            plans[number, True] = plan(request, of_turns=True)
        if request.scope.layers - _TURN and statistics.everything.count > statistics.turns.count:
            plans[number, False] = plan(request, of_turns=False)
    pools = zip(plans, view.gather([probe for probe, _ in plans.values()]), strict=True)
    found = {name: plans[name][1](pool) for name, pool in pools if len(pool.rows)}
    return [(found.get((number, True)), found.get((number, False))) for number in range(len(requests))]


def on_topic(terms: list[str], parsed: ParsedQuery) -> NDArray[np.float32]:
    """1 for each term that counts towards relevance. In a query with no topic, all do."""
    return np.array([term in parsed.topic or not parsed.topic for term in terms], np.float32)


def facts_of(scope: Scope) -> Scope:
    """The facts under the same filters, whatever layers were asked for."""
    return replace(scope, layers=frozenset({"fact"}))


def _links(entities: Iterable[Mentions]) -> tuple[dict[int, float], dict[int, float]]:
    keys: dict[int, float] = {}
    places: dict[int, float] = {}
    for mentions in entities:
        strength = len(mentions.keys) ** -0.5
        for key, place in zip(mentions.keys, mentions.places, strict=True):
            keys[key] = max(keys.get(key, 0), strength)
            if place != NOWHERE:
                places[place] = max(places.get(place, 0), strength)
    return keys, places


def _days(periods: list[Period], statistics: Statistics) -> list[Days]:
    days = []
    for period in periods:
        starts = {period.first}
        if not period.year_known and statistics.last_day:
            # "In June" may be any June that the space has seen, however long ago that is from now.
            first, last = (date.fromordinal(day).year for day in (statistics.first_day, statistics.last_day))
            into_month = timedelta(period.first.day - 1)
            years = range(first, last + 1)[-_MAX_YEARS:]
            starts |= {date(year, period.first.month, 1) + into_month for year in years}
        length = (period.last - period.first).days
        days += [(start.toordinal(), start.toordinal() + length) for start in sorted(starts)]
    return days
