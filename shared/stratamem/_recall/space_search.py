"""Searches one space, and reads the results from SQL, which drops whatever an index should no longer have."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from stratamem._index.documents import Scope
from stratamem._recall.candidates import Candidate
from stratamem._recall.index_protocols import SpaceIndex
from stratamem._recall.later_facts import attach_later_facts
from stratamem._recall.preference_themes import bearing_on
from stratamem._recall.ranking.preferences import asks_advice, preference_pool, standing
from stratamem._recall.ranking.query import Query, text_to_embed
from stratamem._recall.ranking.retrieval import DEPTH, PoolRequest, Survey, fetch_all, survey
from stratamem._recall.ranking.search import Ranked, linked, rank
from stratamem._recall.turn_to_fact import facts_stated_by
from stratamem._schemas.fields import Layer
from stratamem._schemas.requests import RecallRequest
from stratamem._store import claims, clock, memories, superseded
from stratamem._store.clock import to_micros
from stratamem._store.documents import entities_of, link_to, related_ids
from stratamem._store.filter_labels import facets_of
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader, Store

_SEARCHABLE: frozenset[Layer] = frozenset({"turn", "fact", "scene"})
# How many preferences and constraints a query may bring in, beside those of the persona.
_MAX_STANDING, _MAX_FOR_ADVICE, _CLOSEST_FOR_ADVICE = 3, 12, 20
_HOP_SEEDS = 3
MAX_HOPS = 4
_HOP_DECAY = 0.5
_OUTDATED_LOSS = 0.3
_HITS_A_SCENE = 40
_MAX_SOURCE_TURNS = 10
# A turn's score is partly that of its other sentences, so a fact that matches by itself goes first.
_LENT_SHARE = 0.9


@dataclass(slots=True)
class Found:
    ranked: list[Candidate] = field(default_factory=list)
    standing: list[Candidate] = field(default_factory=list)
    """Preferences and constraints that bear on the query."""
    hops: list[Candidate] = field(default_factory=list)


def scope_of(request: RecallRequest) -> Scope:
    since, until, as_of = (to_micros(at) if at else None for at in (request.since, request.until, request.as_of))
    return Scope(
        layers=_SEARCHABLE.intersection(request.layers or _SEARCHABLE),
        facets=tuple(facets_of(request.session_id, request.agent_id, request.tags, request.metadata)),
        since=since,
        until=until,
        as_of=as_of,
    )


@dataclass(frozen=True, slots=True)
class SpaceSearch:
    store: Store
    space_id: int
    user_id: str
    index: SpaceIndex
    request: RecallRequest
    scope: Scope

    def text_to_embed(self) -> str:
        with self.index.view() as view:
            return text_to_embed(self.request.query, view.speakers())

    def survey(self, query: Query) -> Survey:
        with self.index.view() as view:
            return survey(view, query, self.scope)

    def run(self, query: Query, surveyed: Survey, most: int, in_persona: Collection[int]) -> Found:
        advice = asks_advice(query.text)
        places = _CLOSEST_FOR_ADVICE if advice else _MAX_STANDING
        through_turns = "fact" in self.scope.layers and "turn" not in self.scope.layers
        searched = replace(self.scope, layers=self.scope.layers | {"turn"}) if through_turns else self.scope
        pool_requests = PoolRequest(searched, max(DEPTH, most)), preference_pool(self.scope, places + len(in_persona))
        with self.index.view() as view:
            asked, (_, preferences) = fetch_all(view, query, surveyed, pool_requests)
        every = rank(*asked, most)
        ranked = [result for result in every if result.layer in self.scope.layers][:most]
        source_turns = [result for result in every if result.layer not in self.scope.layers][:_MAX_SOURCE_TURNS]
        # With more hits than the budget can show, there is no room for a fact that only shares an entity with one.
        has_room = len(ranked) < most or bool(self.request.limit)
        wanted = standing(preferences, places + len(in_persona), barred=not advice)
        if self.scope.layers != {"scene"} and not self.request.limit:
            ranked = _with_few_scenes(ranked, 1 + most // _HITS_A_SCENE)
        wanted = [result for result in wanted if result.key not in in_persona][:places]
        with self.store.glance(self.space_id) as space:
            records = memories.by_keys(space, (result.key for result in (*ranked, *wanted, *source_turns)))
            found = Found(self._candidates(ranked, records), self._candidates(wanted, records))
            turns = [c.record.key for c in found.ranked if c.record.layer == "turn"]
            outdated = claims.outdated_turns(space, turns, self.scope.as_of) if turns else {}
            for candidate in found.ranked:
                candidate.outdated = tuple(outdated.get(candidate.record.key, ()))
            if outdated and "fact" in self.scope.layers:
                found.ranked = self._current_first(space, found.ranked, outdated)
            if source_turns := [result for result in source_turns if result.key in records]:
                lending = [self._candidate(records[r.key], r.score, r.parts, r.best_passage) for r in source_turns]
                found.ranked = self._with_facts_of(space, lending, found.ranked, surveyed.parsed.terms)[:most]
        if advice:
            found.standing = bearing_on(self.store.reader, query.text, found.standing)[:_MAX_FOR_ADVICE]
        if "fact" in self.scope.layers:
            found.hops = self._hop(found.ranked, by_entity=has_room)
        with self.store.glance(self.space_id) as space:
            attach_later_facts(space, [*found.ranked, *found.standing, *found.hops], self.scope, self._admits)
        return found

    def _current_first(
        self, space: SpaceReader, ranked: list[Candidate], successors: dict[int, dict[str, str | None]]
    ) -> list[Candidate]:
        """The best match for "Where do I live?" may be an old "I live in Lyon", so its successor takes its score."""
        best = {candidate.record.key: candidate for candidate in ranked}
        facts = memories.with_successors(space, [each for ids in successors.values() for each in ids.values() if each])
        for old in [candidate for candidate in ranked if candidate.outdated]:
            latest = (superseded.latest(facts, each, self.scope.as_of) for each in successors[old.record.key].values())
            current = [fact for fact in latest if fact and self._admits(fact, old.score)]
            for fact in current:
                if fact.key not in best or best[fact.key].score < old.score:
                    best[fact.key] = self._candidate(fact, old.score, {"graph": old.score}, None)
            if current:
                loss = old.score * _OUTDATED_LOSS
                old.score, old.parts = old.score - loss, {**old.parts, "outdated": -loss}
        kept = (candidate for candidate in best.values() if self._admits(candidate.record, candidate.score))
        return sorted(kept, key=lambda candidate: -candidate.score)

    def _with_facts_of(
        self, space: SpaceReader, turns: Sequence[Candidate], ranked: list[Candidate], words: Collection[str]
    ) -> list[Candidate]:
        stated = list(facts_stated_by(space, turns, words))
        ended = [fact.id for fact, _ in stated if fact.valid_to is not None]
        chains = memories.with_successors(space, ended) if ended else {}
        best = {candidate.record.key: candidate for candidate in ranked}
        for said, turn in stated:
            fact = superseded.latest(chains, said.id, self.scope.as_of) if said.id in chains else said
            score = turn.score * _LENT_SHARE
            if fact and self._admits(fact, score) and (fact.key not in best or best[fact.key].score < score):
                parts = {group: value * _LENT_SHARE for group, value in turn.parts.items()}
                best[fact.key] = self._candidate(fact, score, parts, None)
        return sorted(best.values(), key=lambda candidate: -candidate.score)

    def _candidates(self, results: Sequence[Ranked], records: dict[int, Record]) -> list[Candidate]:
        return [
            self._candidate(records[result.key], result.score, result.parts, result.best_passage)
            for result in results
            if result.key in records and self._admits(records[result.key], result.score)
        ]

    def _candidate(self, record: Record, score: float, parts: dict[str, float], passage: int | None) -> Candidate:
        foreign = self.user_id != self.request.user_id
        return Candidate(self.user_id, record, score, parts, passage, foreign=foreign)

    def _admits(self, record: Record, score: float) -> bool:
        """An index applied these filters already, but perhaps to an older revision of the memory."""
        scope, least = self.scope, self.request.min_score
        return (
            record.holds(scope.as_of)
            and not record.held
            and (record.expires_at is None or record.expires_at > clock.now())
            and record.layer in scope.layers
            and set(record.facets).issuperset(scope.facets)
            and (scope.since is None or record.at >= scope.since)
            and (scope.until is None or record.at <= scope.until)
            and (least is None or score >= least)
        )

    def _hop(self, ranked: Sequence[Candidate], *, by_entity: bool) -> list[Candidate]:
        """What the best facts link to: memories that they name or that name them, and facts on their entities."""
        seeds = [candidate for candidate in ranked[: 4 * _HOP_SEEDS] if candidate.record.layer == "fact"][:_HOP_SEEDS]
        if not seeds:
            return []
        scope = replace(self.scope, layers=frozenset({"fact"}))
        nodes = [{link_to(seed.record.id), *(entities_of(seed.record) if by_entity else ())} for seed in seeds]
        with self.index.view() as view:
            keys = linked(view, sorted(set().union(*nodes)), scope, 2 * MAX_HOPS)
        named = [memory_id for seed in seeds for memory_id in related_ids(seed.record)]
        keys = [key for key in keys if key not in {seed.record.key for seed in seeds}]
        if not keys and not named:
            return []
        with self.store.glance(self.space_id) as space:
            reached = _in_order(space, named, keys)
        hops = []
        for record in reached:
            touched = {*entities_of(record), *map(link_to, related_ids(record))}
            pairs = zip(seeds, nodes, strict=True)
            seed = next((s for s, own in pairs if own & touched or record.id in related_ids(s.record)), None)
            if seed and self._admits(record, score := seed.score * _HOP_DECAY):
                hops.append(self._candidate(record, score, {"hop": score}, None))
        return hops


def _with_few_scenes(ranked: Sequence[Ranked], most: int) -> list[Ranked]:
    """A scene is as large as dozens of facts, so no more are read than the budget could show."""
    beyond = {result.key for result in [result for result in ranked if result.layer == "scene"][most:]}
    return [result for result in ranked if result.key not in beyond]


def _in_order(space: SpaceReader, ids: list[str], keys: list[int]) -> list[Record]:
    by_key = memories.by_keys(space, keys)
    named = sorted(memories.by_ids(space, ids), key=lambda record: ids.index(record.id))
    return list({record.key: record for record in (*named, *(by_key[key] for key in keys if key in by_key))}.values())
