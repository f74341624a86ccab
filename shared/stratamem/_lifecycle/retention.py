"""The scheduled clean-up: forgets what has expired or outlived its retention time, and ends temporary facts."""

import re
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Protocol

from sqlalchemy import ColumnElement, Table

from stratamem._lifecycle import forget, prune
from stratamem._lifecycle.rederive import end_temporary_facts, rebuild_facts, refresh_above
from stratamem._pipeline.facts.llm_extract import SUPPORT_REACH
from stratamem._pipeline.sessions import LLM_ONLY, forget_in_summaries
from stratamem._schemas.fields import Layer
from stratamem._schemas.policies import retention_of
from stratamem._schemas.settings import PersonaSettings, RetentionSettings, Settings
from stratamem._store import audit, claims, clock, expiry, memories, sentence_cuts, tables, tenants, vectors
from stratamem._store.audit import AuditLog
from stratamem._store.records import AGED, Record
from stratamem._store.spaces import SpaceBusyError, SpaceWriter, Store

_BATCH = 1000
_DAY = 86_400
# Retention times are in days, and looking for old memories reads far more than looking for expired ones.
_SWEEPS_BETWEEN_AGEINGS = 60

_Removal = Callable[[SpaceWriter, Sequence[Record], PersonaSettings], Counter[Layer]]


class Host(Protocol):
    """What the clean-up needs of its engine."""

    store: Store
    settings: Settings

    def forgot(self, space: SpaceWriter, removed: Mapping[Layer, int]) -> None: ...


class CleanUp:
    def __init__(self, engine: Host, stopping: threading.Event | None = None) -> None:
        self._engine = engine
        self._store = engine.store
        self._stopping = stopping or threading.Event()
        self._next_ageing = 0.0

    def run(self) -> Counter[Layer]:
        """The first run does everything. Later ones look at ages, and prune, only now and then."""
        removed = self.expire()
        if time.monotonic() >= self._next_ageing:
            with self._store.database.read() as connection:
                names = tenants.names(connection)
            for tenant in names:
                removed += self._age(tenant)
            removed += self._prune()
            between = self._engine.settings.retention.sweep_seconds * _SWEEPS_BETWEEN_AGEINGS
            self._next_ageing = time.monotonic() + between
        return removed

    def expire(self) -> Counter[Layer]:
        now = clock.now()
        with self._store.database.read() as connection:
            found = expiry.all_spaces_with(connection, expiry.expired(now))
            ending = expiry.all_spaces_with(connection, expiry.time_is_up(now))
        removed = _total(self._clear(tenant, space, expiry.expired(now), forget.forget) for space, tenant in found)
        for space_id, _ in ending:
            self._end_temporary_facts(space_id, now)
        return removed

    def _end_temporary_facts(self, space_id: int, now: int) -> None:
        more = True
        # An import into one space must not hold up the others. The next run comes back to it.
        with suppress(SpaceBusyError):
            while more and not self._stopping.is_set():
                with self._store.write(space_id) as space:
                    facts = memories.by_keys(space, expiry.keys(space, expiry.time_is_up(now), _BATCH))
                    end_temporary_facts(space, list(facts.values()), self._engine.settings.persona)
                more = len(facts) == _BATCH

    def _prune(self) -> Counter[Layer]:
        """A large store takes minutes, and what expires meanwhile must not wait for that."""
        expired: Counter[Layer] = Counter()
        looked_at = time.monotonic()
        for _ in prune.prune(self._store):
            if self._stopping.is_set():
                break
            if 0 < self._engine.settings.retention.sweep_seconds < time.monotonic() - looked_at:
                expired += self.expire()
                looked_at = time.monotonic()
        return expired

    def _age(self, tenant: str) -> Counter[Layer]:
        with self._store.database.read() as connection:
            policy = retention_of(self._engine.settings, tenants.settings(connection, tenant))
        removed = _total(
            self._clear(tenant, space_id, condition, removal)
            for condition, removal in _rules(policy, has_llm=self._engine.settings.llm.model is not None)
            for space_id in self._spaces(tenant, tables.memories, condition)
        )
        if policy.persona_days:
            before = _days_ago(policy.persona_days)
            for space_id in self._spaces(tenant, tables.persona_versions, expiry.old_versions(before)):
                with self._store.write(space_id) as space:
                    removed["persona"] += expiry.drop_versions(space, before)
        if policy.audit_days:
            with self._store.database.read() as connection:
                due = audit.any_before(connection, tenant, before := _days_ago(policy.audit_days))
            if due:
                with self._store.database.write() as connection:
                    audit.drop(connection, tenant, before)
        return removed

    def _spaces(self, tenant: str, table: Table, condition: ColumnElement[bool]) -> list[int]:
        with self._store.database.read() as connection:
            return expiry.spaces_with(connection, tenant, table, condition)

    def _clear(self, tenant: str, space_id: int, condition: ColumnElement[bool], removal: _Removal) -> Counter[Layer]:
        """In short transactions, so that the space's own writes get their turn."""
        removed: Counter[Layer] = Counter()
        more = True
        while more and not self._stopping.is_set():
            with self._store.write(space_id) as space:
                records = list(memories.by_keys(space, expiry.keys(space, condition, _BATCH)).values())
                if not records:
                    break
                counts = +removal(space, records, self._engine.settings.persona)
                AuditLog(tenant, "retention").record(space, "expire", details=counts)
            self._engine.forgot(space, counts)
            removed += counts
            more = len(records) == _BATCH
        return removed


def _rules(policy: RetentionSettings, *, has_llm: bool) -> Iterator[tuple[ColumnElement[bool], _Removal]]:
    if policy.turn_days:
        before = _days_ago(policy.turn_days)
        if policy.keep_facts:
            # With no LLM set, a turn that awaits one could outlive its time for good.
            waits = expiry.deferred() if has_llm else expiry.deferred() & ~expiry.in_lane_for(LLM_ONLY)
            yield expiry.old_turns(before, distilled=True) & ~waits, _trim_turns
        else:
            yield expiry.old_turns(before, distilled=False), forget.forget
            # Left from a time when facts were kept.
            yield expiry.old_excerpts(before), forget.forget
    if policy.fact_days:
        yield expiry.old_in_layer("fact", _days_ago(policy.fact_days)), _drop_facts
    if policy.scene_days:
        yield expiry.old_in_layer("scene", _days_ago(policy.scene_days)), _drop_scenes


def _trim_turns(space: SpaceWriter, turns: Sequence[Record], persona: PersonaSettings) -> Counter[Layer]:
    """A turn that facts rest on is cut down to their sentences, so they still cite it and are forgotten with it."""
    quotes: defaultdict[int, set[str]] = defaultdict(set)
    for claim in claims.of_turns(space, [turn.key for turn in turns]):
        quotes[claim.turn_key].update([claim.body["quote"], *claim.body.get("leans_on", ())])
    excerpts = [turn for turn in turns if turn.key in quotes]
    for turn in excerpts:
        sentence_cuts.cut(space, turn, _outside(turn.text, quotes[turn.key]))
        turn.kind = "excerpt"
    memories.save(space, excerpts)
    vectors.discard(space, list(quotes))
    gone = {turn.key: turn for turn in turns if turn.key not in quotes}
    loosened = claims.drop_supports(space, claims.leaning_on(space, list(gone.values()), SUPPORT_REACH), gone)
    forget.remove(space, list(gone.values()))
    if facts := list(memories.by_keys(space, (claim.fact_key for claim in loosened if claim.fact_key)).values()):
        rebuild_facts(space, facts)
        refresh_above(space, facts, persona)
    forget_in_summaries(space, {turn.session_id for turn in turns if turn.session_id})
    forget.interrupt(space)
    return Counter({"turn": len(turns)})


def _outside(text: str, quotes: Iterable[str]) -> Iterator[sentence_cuts.Span]:
    kept = sorted(found.span() for quote in quotes if (found := re.search(re.escape(quote), text)))
    position = 0
    for start, end in (*kept, (len(text), len(text))):
        if text[position:start].strip():
            yield position, start
        position = max(position, end)


def _drop_facts(space: SpaceWriter, facts: Sequence[Record], persona: PersonaSettings) -> Counter[Layer]:
    """Their turns have a retention time of their own, so only the excerpts that were kept for them are cut."""
    stated = claims.of_facts(space, [fact.key for fact in facts])
    turns = memories.by_keys(space, (claim.turn_key for claim in stated)).values()
    for turn in turns:
        turn.edited = sorted({*turn.edited, AGED})
    memories.save(space, list(turns))
    removed = forget.remove(space, facts)
    forget.forget_in_versions(space, facts)
    removed += refresh_above(space, facts, persona)
    forget_in_summaries(space, {turn.session_id for turn in turns if turn.session_id})
    return removed + _trim_turns(space, [turn for turn in turns if turn.kind == "excerpt"], persona)


def _drop_scenes(space: SpaceWriter, scenes: Sequence[Record], _persona: PersonaSettings) -> Counter[Layer]:
    removed = forget.remove(space, scenes)
    forget.interrupt(space)
    return removed


def _days_ago(days: float) -> int:
    return clock.after(-days * _DAY)


def _total(counts: Iterable[Counter[Layer]]) -> Counter[Layer]:
    return sum(counts, Counter())
