"""The bodies of all requests to the search server. They use only what Elasticsearch and OpenSearch share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from stratamem._cluster.forward_index import IndexEntry, Tokens
from stratamem._index import bm25
from stratamem._index.documents import Scope
from stratamem._index.features import LAYERS, NEVER, ROW, Days, label
from stratamem._index.view import Probe

Json = dict[str, Any]

_NUMBERS = ("key", "at", "valid_from", "valid_to", "day", "about_first", "about_last", "length", "place")
COMPARED = ("layer", "kind", "labels", *_NUMBERS)
"""The fields that a health check reads back."""
_MAX_SPEAKERS = 1000
# The server's own BM25 pools its statistics over all the spaces of a shard. So the index scores a term by its bare
# count, and this script applies the space's own weight and mean length, as `bm25.saturation` does.
_BM25 = "params.weight * _score / (_score + params.base + params.slope * doc['length'].value)"
_CHECKPOINT = {name: {"max": {"field": name}} for name in ("done_revision", "done_key")}
_BY_LAYER = {"terms": {"field": "layer"}, "aggs": {"length": {"sum": {"field": "length"}}}}
_TURNS = {"term": {"layer": str(LAYERS["turn"])}}


def new_index(shards: int, replicas: int, aliases: Sequence[str]) -> Json:
    fields = {
        **{name: {"type": "keyword"} for name in ("space", "layer", "kind", "speaker", "labels")},
        **{name: {"type": "long"} for name in (*_NUMBERS, "done_revision", "done_key")},
        "terms": {
            "type": "text",
            "analyzer": "whitespace",
            "similarity": "count",
            "index_options": "freqs",
            "norms": False,
        },
    }
    return {
        "settings": {
            "number_of_shards": shards,
            "number_of_replicas": replicas,
            # Named, so that an idle shard goes on refreshing and no search has to wait for one.
            "refresh_interval": "1s",
            "similarity": {"count": {"type": "scripted", "script": {"source": "return query.boost * doc.freq;"}}},
        },
        "mappings": {
            "dynamic": "strict",
            "_routing": {"required": True},
            # SQL has the documents, so the index keeps only what it needs to answer.
            "_source": {"includes": ["space", "key", "done_revision", "done_key"]},
            "properties": fields,
        },
        "aliases": {alias: {} for alias in aliases},
    }


def marker_id(space_id: int) -> str:
    return f"{space_id}:marker"


def _action(name: str, space_id: int, document_id: str, revision: int) -> Json:
    # The revision as the version makes a late write lose to a newer one.
    return {name: {"_id": document_id, "routing": str(space_id), "version": revision, "version_type": "external_gte"}}


def put(space_id: int, entry: IndexEntry) -> list[Json]:
    row = np.frombuffer(entry.row, ROW)[0]
    document = {
        "space": str(space_id),
        "layer": str(row["layer"]),
        "kind": str(row["kind"]),
        "speaker": entry.speaker if row["layer"] == LAYERS["turn"] else None,
        "labels": sorted(token.hex() for token in entry.label_set()),
        "terms": " ".join(" ".join([token.hex()] * count) for token, count in entry.term_counts()),
        **{name: int(row[name]) for name in _NUMBERS},
    }
    return [_action("index", space_id, f"{space_id}:{entry.key}", entry.revision), document]


def delete(space_id: int, key: int, revision: int) -> list[Json]:
    return [_action("delete", space_id, f"{space_id}:{key}", revision)]


def put_marker(space_id: int, revision: int, key: int) -> list[Json]:
    """Written after the changes that it vouches for, so a search that sees it sees them."""
    marker = {"space": str(space_id), "done_revision": revision, "done_key": key}
    return [_action("index", space_id, marker_id(space_id), revision), marker]


@dataclass(frozen=True, slots=True)
class Search:
    """A search that is not yet bound to a space. `inside` is the only way to a request body."""

    filters: Sequence[Json] = ()
    scorers: Sequence[Json] = ()
    rest: Json = field(default_factory=dict)

    def without(self, keys: Collection[int]) -> "Search":
        others = {"bool": {"must_not": [{"terms": {"key": sorted(keys)}}]}}
        return replace(self, filters=[*self.filters, others])

    def inside(self, space_id: int) -> Json:
        clauses = {"filter": [{"term": {"space": str(space_id)}}, *self.filters], "should": list(self.scorers)}
        return {"size": 0, "track_total_hits": False, "query": {"bool": clauses}, **self.rest}


def sizes() -> Search:
    return Search(rest={"aggs": {"layers": _BY_LAYER}})


def summary() -> Search:
    aggregations = {
        "layers": _BY_LAYER,
        "speakers": {"terms": {"field": "speaker", "size": _MAX_SPEAKERS, "execution_hint": "map"}},
        "first_day": {"min": {"field": "day"}},
        "last_day": {"max": {"field": "day"}},
        **_CHECKPOINT,
    }
    return Search(rest={"aggs": aggregations})


def marker() -> Search:
    """The part of `summary` that tells whether the rest of it still holds."""
    return Search([{"exists": {"field": "done_revision"}}], rest={"aggs": _CHECKPOINT})


def documents(after: int, count: int) -> Search:
    wanted = {"_source": False, "version": True, "docvalue_fields": list(COMPARED)}
    return Search([_range("key", "gt", after)], rest={"size": count, "sort": [{"key": "asc"}], **wanted})


def spaces(after: str | None, count: int) -> Json:
    """Which spaces the index holds. Only a health check looks across spaces, and it reads no document by this."""
    page = {"size": count, "sources": [{"space": {"terms": {"field": "space"}}}]}
    return {"size": 0, "aggs": {"spaces": {"composite": page | ({"after": {"space": after}} if after else {})}}}


def of_spaces(names: Sequence[str]) -> Json:
    return {"query": {"terms": {"space": list(names)}}}


def frequencies(terms: Sequence[bytes]) -> Search:
    each = [{"term": {"terms": token.hex()}} for token in terms]
    counts = {"filters": {"filters": each}, "aggs": {"turns": {"filter": _TURNS}}}
    return Search([_any_term(terms)], rest={"aggs": {"counts": counts}})


def mentions(entities: Sequence[bytes], scope: Scope, tokens: Tokens, most: int) -> Search:
    names = [token.hex() for token in entities]
    newest = {"size": most, "_source": False, "sort": [{"at": "desc"}, {"key": "desc"}, {"place": "asc"}]}
    each = {
        "terms": {"field": "labels", "include": names, "size": len(names), "execution_hint": "map"},
        "aggs": {"facts": {"top_hits": newest}},
    }
    return Search([*_within(scope, tokens), {"terms": {"labels": names}}], rest={"aggs": {"entities": each}})


def arms(probe: Probe, tokens: Tokens) -> list[Search]:
    """The words arm, the time arm, and the turns that the graph arm points at."""
    within, terms = _within(probe.scope, tokens), tokens.terms(probe.terms)
    damping = {"base": bm25.K1 * (1 - bm25.B), "slope": bm25.K1 * bm25.B / max(probe.mean_length, 1)}
    scorers = [
        {
            "script_score": {
                "query": {"term": {"terms": token.hex()}},
                "script": {"source": _BM25, "params": {"weight": float(weight), **damping}},
            }
        }
        for token, weight in zip(terms, probe.weights, strict=True)
    ]
    searches = []
    if terms:
        searches.append(Search([*within, _any_term(terms)], scorers, _best(probe.depth, "_score")))
    if periods := [*_overlapping("day", "day", probe.said), *_overlapping("about_first", "about_last", probe.about)]:
        then = {"bool": {"should": periods, "minimum_should_match": 1}}
        searches.append(Search([*within, then], scorers, _best(probe.depth, "_score", "length")))
    if probe.places:
        searches.append(Search([*within, {"terms": {"place": list(probe.places)}}], rest=_best(len(probe.places))))
    return searches


def _best(count: int, *order: str) -> Json:
    """The key comes back as the last sort value, so no document has to be fetched."""
    sort = [{name: {"order": "desc"}} for name in (*order, "key")]
    return {"size": min(count, 10_000), "stored_fields": "_none_", "sort": sort}


def _any_term(terms: Sequence[bytes]) -> Json:
    return {"terms": {"terms": [token.hex() for token in terms]}}


def _overlapping(first: str, last: str, periods: Sequence[Days]) -> list[Json]:
    return [{"bool": {"filter": [_range(last, "gte", start), _range(first, "lte", end)]}} for start, end in periods]


def _range(name: str, comparison: str, value: int) -> Json:
    return {"range": {name: {comparison: value}}}


def _within(scope: Scope, tokens: Tokens) -> list[Json]:
    """The same documents that `rows.in_scope` admits."""
    filters: list[Json] = [{"terms": {"layer": sorted(str(LAYERS[layer]) for layer in scope.layers)}}]
    if scope.kinds is not None:
        filters.append({"terms": {"kind": sorted(str(label(kind)) for kind in scope.kinds)}})
    filters += [{"term": {"labels": facet.hex()}} for facet in tokens.facets(scope.facets)]
    if scope.since is not None:
        filters.append(_range("at", "gte", scope.since))
    if scope.until is not None:
        filters.append(_range("at", "lte", scope.until))
    if scope.as_of is not None:
        filters += [_range("valid_from", "lte", scope.as_of), _range("valid_to", "gt", scope.as_of)]
    elif "fact" in scope.layers:
        filters.append({"term": {"valid_to": int(NEVER)}})
    return filters
