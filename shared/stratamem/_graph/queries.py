"""Finds facts by the names in them. A name is a keyed hash here, as `_store/mentions.py` wrote it."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import func, or_, select

from stratamem._store.fact_entities import Rank
from stratamem._store.spaces import SpaceReader
from stratamem._store.tables import aliases, mentions


class Tally(NamedTuple):
    """The facts that give one name one type."""

    name: str
    type: str
    facts: int
    newest: int


def names_after(space: SpaceReader, name: str, limit: int) -> list[str]:
    query = select(mentions.c.name).where(space.owns(mentions), mentions.c.name > name).distinct()
    return list(space.connection.scalars(query.order_by(mentions.c.name).limit(limit)))


def tallies(space: SpaceReader, names: Collection[str]) -> list[Tally]:
    query = select(mentions.c.name, mentions.c.type, func.count(), func.max(mentions.c.key))
    query = query.group_by(mentions.c.name, mentions.c.type)
    return [Tally(*row) for row in space.among(query, mentions.c.name, sorted(names))]


def count_facts(space: SpaceReader, names: Collection[str]) -> int:
    query = select(func.count(mentions.c.key.distinct())).where(space.owns(mentions), mentions.c.name.in_(names))
    return space.connection.execute(query).scalar_one()


def facts_naming(space: SpaceReader, names: Collection[str], as_of: int | None, limit: int) -> list[int]:
    """The keys of up to `limit` facts: those that say the most, and of them the newest."""
    query = select(mentions.c.rank, mentions.c.key).where(space.owns(mentions))
    if as_of is not None:
        unended = or_(mentions.c.valid_to.is_(None), mentions.c.valid_to > as_of)
        query = query.where(mentions.c.valid_from <= as_of, unended)
    query = query.order_by(mentions.c.rank.desc(), mentions.c.key.desc()).limit(limit)
    # One name at a time, since only then does the index give this order without reading all of a hub.
    rows = [tuple(row) for name in names for row in space.connection.execute(query.where(mentions.c.name == name))]
    return list(dict.fromkeys(key for _, key in sorted(rows, reverse=True)))[:limit]


def users_own(space: SpaceReader, names: Collection[str]) -> set[str]:
    query = select(mentions.c.name).where(mentions.c.rank == int(Rank.USERS_OWN)).distinct()
    return {name for (name,) in space.among(query, mentions.c.name, sorted(names))}


def sole_bearers(space: SpaceReader, names: Collection[str]) -> dict[str, str]:
    """For each of these that is an alias of exactly one other name, that name."""
    query = select(aliases.c.alias, func.min(aliases.c.name), func.max(aliases.c.name))
    rows = space.among(query.group_by(aliases.c.alias), aliases.c.alias, sorted(names))
    return {alias: first for alias, first, last in rows if first == last != alias}


def aliases_of(space: SpaceReader, names: Collection[str], limit: int) -> dict[str, int]:
    """Aliases of these names, each with the key of a fact that gives it."""
    query = select(aliases.c.alias, func.max(aliases.c.key))
    # Grouped by alias alone, SQLite would walk all of the space's aliases.
    query = query.group_by(aliases.c.name, aliases.c.alias).limit(limit)
    return {row[0]: row[1] for row in space.among(query, aliases.c.name, sorted(names))}
