"""From a request to its context."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache

import numpy as np
from numpy.typing import NDArray

from stratamem._embedding.provider import Embeddings
from stratamem._pipeline.persona.selection import lines_as_of
from stratamem._recall.candidates import Candidate
from stratamem._recall.deadline import Overdue, RecallDeadline
from stratamem._recall.index_protocols import Indexes, cover_tail
from stratamem._recall.packer import Packer
from stratamem._recall.ranking.preferences import asks_advice
from stratamem._recall.ranking.query import Query
from stratamem._recall.ranking.retrieval import Survey
from stratamem._recall.selection import for_request, interleave, scenes_last, without_filler, without_repeats
from stratamem._recall.space_search import MAX_HOPS, Found, SpaceSearch, scope_of
from stratamem._recall.usage import RecallLog
from stratamem._schemas.errors import InvalidInputError, NotFoundError
from stratamem._schemas.requests import RecallRequest, UsedRequest
from stratamem._schemas.results import Recall, RecallEvent, Used
from stratamem._schemas.settings import Settings
from stratamem._store import memories
from stratamem._store.clock import to_micros
from stratamem._store.records import Line, new_id
from stratamem._store.spaces import Space, SpaceReader, Store
from stratamem._telemetry.metrics import Metrics
from stratamem._text.terms import terms

_Pending = Callable[[], NDArray[np.float32] | None]
_MAX_QUERY_WORDS = 64
_MIN_TOKENS_A_HIT = 25


@dataclass(frozen=True, slots=True)
class Recaller:
    store: Store
    settings: Settings
    embeddings: Embeddings
    indexes: Indexes
    log: RecallLog
    metrics: Metrics
    count_tokens: Callable[[str], int]
    overdue: Overdue = field(default_factory=Overdue)

    def used(self, tenant: str, recall_id: str, request: UsedRequest) -> Used:
        owner = self.store.handle(Space(tenant, request.user_id))
        hits = self.log.hits(owner, recall_id)
        if hits is None:
            raise NotFoundError("id: this user has had no such recall lately")
        for number, memory_id in enumerate(request.memory_ids):
            if memory_id not in hits:
                raise InvalidInputError(f"memory_ids[{number}]: was not a hit of this recall")
        new, total = self.log.mark(owner, recall_id, request.memory_ids)
        self.metrics.hits_used.inc(new)
        return Used(used=total)

    def recall(self, tenant: str, request: RecallRequest) -> Recall:
        return _Run(self, tenant, request).finish()

    def stream(self, tenant: str, request: RecallRequest) -> Iterator[RecallEvent]:
        """The persona needs no search, so it goes out first."""
        run = _Run(self, tenant, request)
        yield RecallEvent(event="persona", text=run.persona())
        result = run.finish()
        hop_ids = {(entry.candidate.user_id, entry.candidate.record.id) for entry in run.packer.entries if entry.hop}
        hops = [hit for hit in result.hits if (hit.user_id, hit.id) in hop_ids]
        direct = [hit for hit in result.hits if (hit.user_id, hit.id) not in hop_ids]
        yield RecallEvent(event="headers", hits=[hit.model_copy(update={"text": None}) for hit in direct])
        yield from (RecallEvent(event="body", hits=[hit]) for hit in direct if hit.text is not None)
        yield RecallEvent(event="hop", hits=hops)
        yield RecallEvent(event="done", result=result)


class _Run:
    """One recall. Making it reads the persona; `finish` does the rest."""

    def __init__(self, recaller: Recaller, tenant: str, request: RecallRequest) -> None:
        self._began = time.perf_counter()
        self._recaller = recaller
        self._tenant = tenant
        self._request = request
        self._embedder = recaller.embeddings.embedder
        self._recall_deadline = RecallDeadline(
            recaller.settings.recall.deadline_seconds, recaller.overdue, recaller.metrics
        )
        self._budget = recaller.settings.recall.budget if request.budget is None else request.budget
        words = list(dict.fromkeys(terms(request.query)))[-_MAX_QUERY_WORDS:]
        self.packer = Packer(self._budget, recaller.count_tokens, words)
        with recaller.store.find(Space(tenant, request.user_id)) as space:
            self._home = (space.space_id, space.revision)
            self._unpacked = self._persona_lines(space)

    def persona(self) -> str:
        if self._unpacked:
            self.packer.add_persona(self._request.user_id, self._unpacked)
            self._unpacked = []
        return self.packer.persona

    def _persona_lines(self, space: SpaceReader) -> list[Line]:
        request = self._request
        if request.layers and "persona" not in request.layers:
            return []
        if request.as_of:
            reader, max_tokens = self._recaller.store.reader, self._recaller.settings.persona.max_tokens
            return lines_as_of(space, reader, max_tokens, to_micros(request.as_of))
        return memories.persona_lines(space)

    def finish(self) -> Recall:
        request, packer = self._request, self.packer
        found = self._search()
        self.persona()
        standing = [c for c in found.standing if c.identity not in packer.in_persona]
        # A caller who counts hits gets the best ones, with preferences only in the places that are left.
        merge = for_request if asks_advice(request.query) else interleave
        merged = [*found.ranked, *standing] if request.limit else merge(without_filler(found.ranked), standing)
        order = without_repeats(merged if request.limit else scenes_last(merged), packer.in_persona, packer.words)
        seen = {*packer.in_persona, *(candidate.identity for candidate in (*found.ranked, *standing))}
        packer.add_hits(order, [c for c in found.hops if c.identity not in seen][:MAX_HOPS], request.limit)
        context, tokens = packer.finish()
        hits = [entry.candidate.hit(entry.text, request.explain) for entry in packer.entries]
        hits.sort(key=lambda hit: -hit.score)
        degraded = self._recall_deadline.degraded
        result = Recall(recall_id=new_id("recall"), context=context, tokens=tokens, hits=hits, degraded=degraded)
        self._report(result)
        return result

    def _search(self) -> Found:
        recaller, request, embedder = self._recaller, self._request, self._embedder
        scope = scope_of(request)
        found = Found()
        if not scope.layers:
            return found
        if embedder is None and request.strategy != "keyword":
            self._recall_deadline.missing("vector")
        # Twice the limit, because a turn and its fact often turn out to be one hit.
        most = min(2 * (request.limit or 250), self._budget // _MIN_TOKENS_A_HIT + 10)
        embed = cache(self._embed)
        asked = Query(request.query, request.now or request.as_of or datetime.now(UTC), strategy="keyword")
        for user_id, space_id, revision in self._spaces():
            index = recaller.indexes.open(space_id, revision, embedder.name if embedder else "", self._recall_deadline)
            search = SpaceSearch(recaller.store, space_id, user_id, index, request, scope)
            query, surveyed = self._prepared(search, asked, embed)
            in_persona = {key for owner, key in self.packer.in_persona if owner == user_id}
            more = search.run(query, surveyed, most, in_persona)
            found = Found(*(_merged(a, b) for a, b in zip(_lists(found), _lists(more), strict=True)))
        return found

    def _prepared(self, search: SpaceSearch, query: Query, embed: Callable[[str], _Pending]) -> tuple[Query, Survey]:
        """The model runs outside the interpreter's lock, so all that needs no vector is done meanwhile."""
        embedder, strategy = self._embedder, self._request.strategy
        if embedder is None or strategy == "keyword":
            self.persona()
            return query, search.survey(query)
        pending = embed(search.text_to_embed())
        covered = cover_tail(self._recaller.store, search.space_id, search.index, embedder, self._recall_deadline)
        self.persona()
        query = replace(query, scripts=embedder.scripts)
        surveyed = search.survey(query)
        if (vector := pending()) is None:
            return query, surveyed
        covered()
        return replace(query, vector=vector, strategy=strategy), surveyed

    def _spaces(self) -> Iterator[tuple[str, int, int]]:
        """Each named space that exists: its user, its id and its revision."""
        for user_id in dict.fromkeys([self._request.user_id, *self._request.also]):
            space_id, revision = self._home
            if user_id != self._request.user_id:
                with self._recaller.store.find(Space(self._tenant, user_id)) as space:
                    space_id, revision = space.space_id, space.revision
            if space_id:
                yield user_id, space_id, revision

    def _embed(self, text: str) -> _Pending:
        embedder = self._embedder
        return cache(
            self._recall_deadline.start("vector", "embed", lambda: embedder.embed_query(text) if embedder else None)
        )

    def _report(self, result: Recall) -> None:
        recaller = self._recaller
        owner = recaller.store.handle(Space(self._tenant, self._request.user_id))
        recaller.log.note(owner, result.recall_id, [hit.id for hit in result.hits])
        parts = [entry.candidate.parts for entry in self.packer.entries]
        recaller.metrics.recalled(result, parts, self._budget, time.perf_counter() - self._began)


def _lists(found: Found) -> tuple[list[Candidate], ...]:
    return found.ranked, found.standing, found.hops


def _merged(first: list[Candidate], second: list[Candidate]) -> list[Candidate]:
    return sorted([*first, *second], key=lambda candidate: -candidate.score) if first else second
