"""Turns recall's hits into Mem0's search results.

A fact says "User moved to Porto.", which can be far from the question, while the turn that it came from is close. So
turns are searched too, and each passes its score to its facts and to what is left over of it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from stratamem._contract.backend import Backend
from stratamem._contract.fields import MAX_QUERY_CHARS, Layer
from stratamem._contract.requests import RecallRequest
from stratamem._contract.results import Recall
from stratamem._store import memories
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader
from stratamem._text.terms import content_terms
from stratamem_services.mcp.finding import in_third_person
from stratamem_services.mem0.calls import Search
from stratamem_services.mem0.entries import Entry, current, entries_of, facts_of
from stratamem_services.mem0.filters import Selection

_MOST_HITS = 1000
_TOKENS_A_HIT = 150
# Many turns give no memory: the assistant's, questions and repeats.
_TURNS_A_RESULT, _SPARE_HITS = 4, 20
# A fact goes before raw words that match as well.
_LEFTOVER_SHARE = 0.8
# For the parts of a matching turn that are not why it matched.
_BYSTANDER_SHARE = 0.5


@dataclass(frozen=True, slots=True)
class Hits:
    scores: dict[str, float]
    degraded: list[str]


def recall_hits(backend: Backend, call: Search, selection: Selection) -> Hits:
    def recall(query: str, layer: Layer, wanted: int) -> Recall:
        limit = min(_MOST_HITS, wanted + _SPARE_HITS)
        request = RecallRequest(
            **selection.model_dump(include={"user_id", "agent_id", "metadata", "since", "until"}),
            session_id=selection.run_id,
            tags=selection.tags,
            query=query[:MAX_QUERY_CHARS],
            layers=[layer],
            limit=limit,
            budget=limit * _TOKENS_A_HIT,
            strategy="hybrid" if call.keyword_search else "embedding",
            now=call.reference_date,
        )
        return backend.recall(request)

    recalls = [recall(query, "fact", call.top_k) for query in dict.fromkeys([call.query, in_third_person(call.query)])]
    recalls.append(recall(call.query, "turn", call.top_k * _TURNS_A_RESULT))
    weakest_first = sorted((hit for found in recalls for hit in found.hits), key=lambda hit: hit.score)
    degraded = sorted({part for found in recalls for part in found.degraded})
    return Hits({hit.id: hit.score for hit in weakest_first}, degraded)


def ranked(space: SpaceReader, hits: Hits, call: Search, selection: Selection) -> list[tuple[Entry, float]]:
    best: dict[str, tuple[Entry, float]] = {}
    for entry, score in sorted(_scored(space, hits.scores, call.query), key=lambda pair: (-pair[1], pair[0].id)):
        score = min(max(score, 0), 1)
        if score >= call.threshold and current(entry.record) and selection.covers(entry.record):
            best.setdefault(entry.text, (entry, score))
    return list(best.values())[: call.top_k]


def _scored(space: SpaceReader, scores: Mapping[str, float], query: str) -> Iterator[tuple[Entry, float]]:
    records = memories.by_ids(space, list(scores))
    turns = [record for record in records if record.layer == "turn"]
    yield from ((Entry(record), scores[record.id]) for record in records if record.layer == "fact")
    facts, leftovers = facts_of(space, turns), {entry.record.key: entry for entry in entries_of(space, turns)}
    later = memories.with_successors(space, [f.superseded_by for of in facts.values() for f in of if f.superseded_by])
    asked = set(content_terms(query))
    for turn in turns:
        parts = [*map(Entry, facts[turn.key]), *filter(None, [leftovers.get(turn.key)])]
        for part, share in zip(parts, _shares(parts, asked, scores), strict=True):
            if part.is_leftover:
                yield part, scores[turn.id] * share * _LEFTOVER_SHARE
            else:
                yield Entry(_latest(part.record, later)), scores[turn.id] * share


def _shares(parts: Sequence[Entry], asked: set[str], scores: Mapping[str, float]) -> list[float]:
    evidence = [(len(asked.intersection(content_terms(part.text))), scores.get(part.id, 0)) for part in parts]
    most = max(evidence, default=None)
    return [1 if own == most else _BYSTANDER_SHARE for own in evidence]


def _latest(fact: Record, later: Mapping[str, Record]) -> Record:
    for _ in later:
        fact = later.get(fact.superseded_by or "", fact)
    return fact
