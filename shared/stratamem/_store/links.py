"""Follows the links from a fact to the later facts that may have changed it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime

from sqlalchemy import select, union_all

from stratamem._store import superseded
from stratamem._store.array_param import among_keys
from stratamem._store.clock import to_micros
from stratamem._store.memories import LINKED, with_successors
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader, owned
from stratamem._store.tables import claims, memories

MARK = "may have changed"
_MAX_LATER = 3
_MAX_STEPS = 8
_QUOTED = union_all(
    select(claims.c.turn_key, memories.c.key, claims.c.body)
    .join(memories, owned(memories) & (memories.c.key == claims.c.fact_key))
    .where(owned(claims), among_keys(claims.c.turn_key), LINKED, ~memories.c.corrected),
    select(memories.c.key, memories.c.key, memories.c.claim).where(owned(memories), among_keys(memories.c.key), LINKED),
)


def quoted_in(space: SpaceReader, keys: Sequence[int]) -> list[tuple[int, int, str]]:
    """For each linked fact that these turns state, or that is among `keys`: that key, the fact's, and its words."""
    return [(key, fact_key, body["quote"]) for key, fact_key, body in space.run(_QUOTED, keys=keys)] if keys else []


def later_facts(space: SpaceReader, facts: Collection[Record], as_of: int | None) -> dict[int, list[Record]]:
    """By key, for these facts and those that they lead to: the last few that may have changed it, newest first."""
    known: dict[str, Record] = {}
    reached = facts
    for _ in range(_MAX_STEPS):
        if not (ids := {each for fact in reached for each in fact.maybe_changed_by} - known.keys()):
            break
        found = with_successors(space, sorted(ids))
        known |= found
        reached = found.values()
    later = {}
    for fact in (*facts, *known.values()):
        if fact.maybe_changed_by and fact.holds(as_of) and (chain := _chain(fact, known, as_of)):
            later[fact.key] = sorted(chain, key=lambda each: (-_last_held(each, as_of), -each.key))[:_MAX_LATER]
    return later


def _chain(first: Record, known: Mapping[str, Record], as_of: int | None) -> list[Record]:
    chain, met = [first], {first.key}
    for fact in chain:
        for later in _next(fact, known, as_of):
            if later.key not in met:
                met.add(later.key)
                chain.append(later)
    return chain[1:]


def _next(fact: Record, known: Mapping[str, Record], as_of: int | None) -> Iterator[Record]:
    """A link counts for nothing once the older fact is said again. It is kept, as that repeat may be forgotten."""
    for fact_id in fact.maybe_changed_by:
        current = superseded.latest(known, fact_id, as_of)
        is_current = current is not None and current.layer == "fact" and current.holds(as_of)
        if current and is_current and _last_held(known[fact_id], as_of) >= _last_held(fact, as_of):
            yield current


def _last_held(fact: Record, as_of: int | None) -> int:
    last, named = fact.last_said or fact.at, fact.claim.get("held_at")
    if named and last <= fact.at:
        last = to_micros(datetime.fromisoformat(named))
    return last if as_of is None or last <= as_of else fact.valid_from or fact.at
