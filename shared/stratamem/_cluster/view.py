"""A space as the ranker sees it in a cluster: words and time from the search server, vectors from a shard.

What the search server cannot search yet, the tail, comes from SQL, and so does every candidate's entry.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, lru_cache
from typing import Self, TypeVar

import numpy as np
from pydantic import TypeAdapter

from stratamem._cluster import forward_index
from stratamem._cluster import shard_protocol as wire
from stratamem._cluster.circuit_breaker import CircuitBreaker
from stratamem._cluster.forward_index import Table, Tokens
from stratamem._cluster.search import bodies
from stratamem._cluster.search.bodies import Json, Search
from stratamem._cluster.search.client import SearchError, SearchServer
from stratamem._cluster.shard_client import Shards
from stratamem._index.bm25 import saturation
from stratamem._index.documents import Scope
from stratamem._index.features import LAYERS, said_in, speak_of
from stratamem._index.vectors import Similarities
from stratamem._index.view import Corpus, Mentions, Pool, Probe, Statistics
from stratamem._recall.deadline import RecallDeadline
from stratamem._recall.index_protocols import Unembedded
from stratamem._store.spaces import Store
from stratamem._store.vectors import Vectors

T = TypeVar("T")

_MAX_TAIL = 1000
_MAX_SUMMARIES = 20_000
# Both servers limit the clauses and filters of one request.
_TERMS_A_REQUEST = 200
_MAX_ENTITIES = 6000
_TURN = LAYERS["turn"]
_UNEMBEDDED = TypeAdapter(Unembedded)


_CachedSummary = dict[tuple[int, str], tuple[Json, Tokens]]
"""Of one space, by a revision and model at which the search server had all of it, and its shard every vector."""


class ClusterIndexes:
    def __init__(self, store: Store, server: SearchServer, shards: Shards) -> None:
        self.store, self.server, self.shards = store, server, shards
        self.outage = CircuitBreaker("The search server")
        self.cache_of: Callable[[int], _CachedSummary] = lru_cache(_MAX_SUMMARIES)(lambda _space_id: {})

    def open(self, space_id: int, revision: int, model: str, deadline: RecallDeadline) -> "ClusterSpace":
        return ClusterSpace(self, wire.SpaceAt(space_id=space_id, revision=revision, model=model), deadline)

    def search(self, space_id: int, requests: Sequence[Search]) -> list[Json]:
        if self.outage.current:
            raise SearchError("it failed a moment ago")
        try:
            answers = self.server.search(space_id, requests)
        except SearchError as error:
            # A request that it rejects is this recall's trouble alone.
            if error.http_status != 400:
                self.outage.begin(str(error))
            raise
        self.outage.end()
        return answers


class ClusterSpace:
    """Lives for one recall. Once a server has failed it, it goes on without that server."""

    def __init__(self, indexes: ClusterIndexes, at: wire.SpaceAt, deadline: RecallDeadline) -> None:
        self._indexes = indexes
        self._at = at
        self._deadline = deadline
        self._search_down = self._shard_down = False
        self._unembedded: Callable[[], Unembedded | None] = lambda: None
        self._summary: Json = {}
        self._cache = indexes.cache_of(at.space_id)
        self._cached = self._cache.get((at.revision, at.model))
        if self._cached:
            self._summary, self._tokens = self._cached
            self._tail = Table([], self._tokens)
        else:
            self._cache.clear()
            if at.model:
                self._unembedded = cache(self._ask_shard("open", wire.SpaceAt, _UNEMBEDDED.validate_json))
            self._load_summary()

    def _load_summary(self) -> None:
        if answers := self._search("lexical", [bodies.summary()])():
            self._summary = answers[0]["aggregations"]
            self._load_tail()

    def _load_tail(self) -> None:
        revision, key = (int(self._summarised(name) or 0) for name in ("done_revision", "done_key"))
        with self._deadline.metrics.arm("pool"), self._indexes.store.glance(self._at.space_id) as space:
            self._tokens = Tokens(space)
            tail, whole = forward_index.newest_after(space, revision, key, _MAX_TAIL)
        self._tail = Table(tail, self._tokens)
        if not whole and self._summary:
            self._deadline.missing("lexical_backlog")

    @contextmanager
    def view(self) -> Iterator[Self]:
        yield self

    def unembedded(self) -> Unembedded | None:
        found = self._unembedded()
        if found and not found.count and self._summary and not self._tail.entries:
            self._cache[self._at.revision, self._at.model] = self._summary, self._tokens
        return found

    def lend_vectors(self, revision: int, by_key: Mapping[int, Vectors]) -> None:
        packed = {key: rows.astype("<f2").tobytes() for key, rows in by_key.items()}
        width = next(iter(by_key.values())).shape[1]
        self._ask_shard("lend", wire.Lend, bytes, revision=revision, width=width, vectors=packed)()

    def speakers(self) -> frozenset[str]:
        turns = zip(self._tail.entries, self._tail.rows["layer"] == _TURN, strict=True)
        recent = (entry.speaker for entry, is_turn in turns if is_turn and entry.speaker)
        return frozenset([*(bucket["key"] for bucket in self._buckets("speakers")), *recent])

    def survey(
        self, terms: Sequence[str], entities: Sequence[str], scope: Scope, most: int
    ) -> tuple[Statistics, dict[str, Mentions]]:
        tokens, names = self._tokens.terms(terms), self._names(entities)
        starts = range(0, len(tokens), _TERMS_A_REQUEST)
        counting = [bodies.frequencies(tokens[i : i + _TERMS_A_REQUEST]) for i in starts]
        if tail := self._tail.keys:
            # The index may have older versions of the tail, or the same ones while their marker is on its way.
            counting = [search.without(tail) for search in (*counting, bodies.sizes())]
        naming = [bodies.mentions(list(names), scope, self._tokens, most)] if names else []
        checking = [bodies.marker()] if self._cached else []
        answers = self._search("lexical", [*counting, *naming, *checking])() or []
        if checking and answers and not self._summary.items() >= answers.pop()["aggregations"].items():
            # The index was lost or swapped, or has moved on, since the summary was taken.
            self._cache.clear()
            self._cached = None
            self._load_summary()
            return self.survey(terms, entities, scope, most)
        counted, named = answers[: len(counting)], answers[len(counting) :]
        sizes = counted.pop()["aggregations"]["layers"]["buckets"] if tail and counted else self._buckets("layers")
        return self._statistics(terms, counted, sizes), self._mentions(names, named, scope, most)

    def _statistics(self, terms: Sequence[str], answers: Sequence[Json], sizes: Sequence[Json]) -> Statistics:
        buckets = [bucket for answer in answers for bucket in answer["aggregations"]["counts"]["buckets"]]
        rows, has = self._tail.rows, self._tail.counts(terms) > 0

        def corpus(turns_only: bool) -> Corpus:
            own = rows["layer"] == _TURN if turns_only else np.ones(len(rows), np.bool_)
            layers = [b for b in sizes if not turns_only or b["key"] == str(_TURN)]
            count = int(own.sum()) + sum(layer["doc_count"] for layer in layers)
            length = int(rows["length"][own].sum()) + sum(layer["length"]["value"] for layer in layers)
            indexed = [(bucket["turns"] if turns_only else bucket)["doc_count"] for bucket in buckets]
            return Corpus(count, length / max(count, 1), has[own].sum(axis=0) + np.array(indexed or 0, np.int64))

        days = [*rows["day"].tolist(), *filter(None, map(self._summarised, ("first_day", "last_day")))]
        return Statistics(corpus(True), corpus(False), int(min(days, default=0)), int(max(days, default=0)))

    def mentions(self, entities: Sequence[str], scope: Scope, most: int) -> dict[str, Mentions]:
        if not (names := self._names(entities)):
            return {}
        answers = self._search("graph", [bodies.mentions(list(names), scope, self._tokens, most)])()
        return self._mentions(names, answers or (), scope, most)

    def _names(self, entities: Sequence[str]) -> dict[bytes, str]:
        entities = entities[-_MAX_ENTITIES:]
        return dict(zip(self._tokens.entities(entities), entities, strict=True))

    def _mentions(
        self, names: Mapping[bytes, str], answers: Sequence[Json], scope: Scope, most: int
    ) -> dict[str, Mentions]:
        facts: defaultdict[bytes, list[tuple[int, int, int]]] = defaultdict(list)
        hubs = set()
        for answer in answers:
            for bucket in answer["aggregations"]["entities"]["buckets"]:
                token = bytes.fromhex(bucket["key"])
                hits = (tuple(hit["sort"]) for hit in bucket["facts"]["hits"]["hits"])
                facts[token] += [(at, key, place) for at, key, place in hits if key not in self._tail.keys]
                hubs |= {token} if bucket["doc_count"] > most else set()
        for index in np.flatnonzero(self._tail.admitted(scope)).tolist():
            for token in self._tail.entries[index].label_set() & names.keys():
                facts[token].append(self._tail.rows[["at", "key", "place"]][index].item())
        newest = {names[token]: sorted(found, reverse=True) for token, found in facts.items() if token not in hubs}
        return {
            name: Mentions([key for _, key, _ in found], [place for *_, place in found])
            for name, found in newest.items()
            if 0 < len(found) <= most
        }

    def gather(self, probes: Sequence[Probe]) -> list[Pool]:
        if not probes:
            return []
        vector = probes[0].vector
        lexical = self._search("lexical", [arm for probe in probes for arm in bodies.arms(probe, self._tokens)])
        keys = {key for probe in probes for key in probe.keys}
        if vector is not None:
            queries = [wire.NearestQuery(vector=wire.pack(vector), scope=p.scope, depth=p.depth) for p in probes]
            nearest = self._ask_shard("nearest", wire.Nearest, wire.Keys.model_validate_json, queries=queries)()
            keys.update(*(nearest.keys if nearest else ()))
            if self._cached and nearest and nearest.unembedded:
                # A shard that started anew has lost the vectors that it was lent. The next recall lends them again.
                self._cache.clear()
                self._deadline.missing("vector_backlog")
        keys.update(hit["sort"][-1] for answer in lexical() or () for hit in answer.get("hits", {}).get("hits", ()))
        keys.update(key for probe in probes for key in self._best_of_tail(probe))

        with self._deadline.metrics.arm("pool"), self._indexes.store.glance(self._at.space_id) as space:
            members, whole = forward_index.with_neighbours(space, keys) if keys else ([], True)
        if not whole:
            self._deadline.missing("lexical_backlog")
        table = Table(members, self._tokens)
        pools = []
        for probe in probes:
            own = table.admitted(probe.scope)
            pools.append(Pool(table.rows[own], table.counts(probe.terms)[own], Similarities.unknown(int(own.sum()))))
        return pools if vector is None or not members else self._with_similarities(pools, probes, wire.pack(vector))

    def _with_similarities(self, pools: list[Pool], probes: Sequence[Probe], vector: bytes) -> list[Pool]:
        asked = [
            wire.PoolQuery(vector=vector, keys=pool.rows["key"].tolist(), of_turns="turn" in probe.scope.layers)
            for pool, probe in zip(pools, probes, strict=True)
        ]
        answer = self._ask_shard("compare", wire.Compare, wire.Closeness.model_validate_json, pools=asked)()
        if answer is None:
            return pools
        return [replace(pool, similarities=own.similarities()) for pool, own in zip(pools, answer.pools, strict=True)]

    def _best_of_tail(self, probe: Probe) -> Iterator[int]:
        """What the search server's arms would have given of the tail."""
        if not self._tail.entries:
            return
        own = self._tail.admitted(probe.scope)
        rows = self._tail.rows[own]
        words = (
            saturation(self._tail.counts(probe.terms)[own], rows["length"][:, None], probe.mean_length) @ probe.weights
        )
        best_first = np.lexsort((-rows["key"], -rows["length"], -words))
        for arm in (words > 0, said_in(rows, probe.said) | speak_of(rows, probe.about)):
            yield from rows["key"][best_first[arm[best_first]][: probe.depth]].tolist()
        yield from rows["key"][np.isin(rows["place"], probe.places)].tolist()

    def _summarised(self, name: str) -> float | None:
        value: float | None = self._summary.get(name, {}).get("value")
        return value

    def _buckets(self, name: str) -> list[Json]:
        return list(self._summary.get(name, {}).get("buckets", ()))

    def _search(self, arm: str, requests: Sequence[Search]) -> Callable[[], list[Json] | None]:
        if self._search_down or not requests:
            return lambda: None
        pending = self._deadline.start("lexical", arm, lambda: self._indexes.search(self._at.space_id, requests))

        def result() -> list[Json] | None:
            answers = pending()
            if answers is None:
                # From here on, the newest part of the space stands in for all of it.
                self._search_down, self._summary = True, {}
                self._load_tail()
            return answers

        return result

    def _ask_shard(
        self, route: str, kind: type[wire.SpaceAt], read: Callable[[bytes], T], **fields: object
    ) -> Callable[[], T | None]:
        if self._shard_down:
            return lambda: None
        request = kind.model_validate(
            {**self._at.model_dump(), "wait_seconds": self._deadline.call_timeout * 0.9, **fields}
        )
        pending = self._deadline.start("vector", "vector", lambda: read(self._indexes.shards.call(route, request)))

        def result() -> T | None:
            answer = pending()
            self._shard_down |= answer is None
            return answer

        return result
