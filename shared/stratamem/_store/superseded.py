"""Finds superseded facts by what ended them, and what took their place."""

from collections.abc import Collection, Mapping

from sqlalchemy import ColumnElement, select

from stratamem._store import memories, tables
from stratamem._store.batches import batches
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader

_ROW = tables.memories.c


def ended_by(space: SpaceReader, ids: Collection[str]) -> list[Record]:
    return [fact for batch in batches(list(ids)) for fact in _facts(space, _ROW.superseded_by.in_(batch))]


def ended_at(space: SpaceReader, moments: Collection[int]) -> list[Record]:
    """Of those whose successor is no longer known."""
    unlinked = _ROW.superseded_by.is_(None)
    return [fact for batch in batches(list(moments)) for fact in _facts(space, unlinked & _ROW.valid_to.in_(batch))]


def latest(facts: Mapping[str, Record], fact_id: str | None, as_of: int | None) -> Record | None:
    """The fact, or the successor that stands in its place. `facts` come from `memories.with_successors`."""
    for _ in facts:
        fact = facts.get(fact_id or "")
        if fact is None or fact.valid_to is None or fact.valid_to > (as_of or fact.valid_to):
            return fact
        fact_id = fact.superseded_by
    return None


def _facts(space: SpaceReader, condition: ColumnElement[bool]) -> list[Record]:
    query = select(_ROW.key).where(space.owns(tables.memories), _ROW.layer == "fact", condition)
    return list(memories.by_keys(space, space.connection.scalars(query).all()).values())
