"""Counts and lists what a tenant stores."""

from collections import defaultdict
from typing import get_args

from sqlalchemy import ColumnElement, Connection, func, select

from stratamem._schemas.fields import Layer
from stratamem._schemas.requests import UsersRequest
from stratamem._schemas.results import SessionInfo, User
from stratamem._store.clock import to_datetime
from stratamem._store.spaces import SpaceReader
from stratamem._store.tables import jobs, memories, spaces


def _inhabited(tenant: str) -> ColumnElement[bool]:
    holds = select(memories.c.key).where(memories.c.space_id == spaces.c.id).exists()
    return (spaces.c.tenant == tenant) & spaces.c.user_id.is_not(None) & holds


def _no_memories() -> dict[Layer, int]:
    return dict.fromkeys(get_args(Layer), 0)


def users(connection: Connection, tenant: str, request: UsersRequest) -> dict[int, User]:
    """By the ids of their spaces, in that order, with one more than the page holds if there are more."""
    query = select(spaces.c.id, spaces.c.user_id).where(_inhabited(tenant), spaces.c.id > int(request.cursor or 0))
    if request.prefix:
        query = query.where(func.substr(spaces.c.user_id, 1, len(request.prefix)) == request.prefix)
    is_held = memories.c.held.is_not(None)
    if request.held:
        query = query.where(select(memories.c.key).where(memories.c.space_id == spaces.c.id, is_held).exists())
    names = dict(connection.execute(query.order_by(spaces.c.id).limit(request.limit + 1)).all())
    counts: defaultdict[int, dict[Layer, int]] = defaultdict(_no_memories)
    groups = (memories.c.space_id, memories.c.layer)
    counting = select(*groups, func.count()).where(memories.c.space_id.in_(names)).group_by(*groups)
    for space_id, layer, count in connection.execute(counting):
        counts[space_id][layer] = count
    holding = select(memories.c.space_id, func.count()).where(memories.c.space_id.in_(names), is_held)
    held = dict(connection.execute(holding.group_by(memories.c.space_id)).all())
    return {key: User(user_id=name, memories=counts[key], held=held.get(key, 0)) for key, name in names.items()}


def count_users(connection: Connection, tenant: str) -> int:
    return connection.execute(select(func.count()).select_from(spaces).where(_inhabited(tenant))).scalar_one()


def count_memories(connection: Connection, tenant: str) -> dict[Layer, int]:
    own = memories.c.space_id.in_(select(spaces.c.id).where(spaces.c.tenant == tenant))
    query = select(memories.c.layer, func.count()).where(own).group_by(memories.c.layer)
    return _no_memories() | dict(connection.execute(query).all())


def space_ids(connection: Connection, tenant: str) -> list[int]:
    return list(connection.scalars(select(spaces.c.id).where(spaces.c.tenant == tenant)))


def backlog_turns(connection: Connection, tenant: str) -> int:
    query = select(func.sum(jobs.c.stored)).join(spaces, spaces.c.id == jobs.c.space_id)
    return int(connection.scalar(query.where(jobs.c.ended_at.is_(None), spaces.c.tenant == tenant)) or 0)


def sessions(space: SpaceReader, after: str, most: int) -> list[SessionInfo]:
    name = memories.c.session_id
    query = select(name, func.count(), func.min(memories.c.at), func.max(memories.c.at))
    query = query.where(space.owns(memories), memories.c.layer == "turn", name > after).group_by(name)
    return [
        SessionInfo(session_id=session_id, turn_count=count, first_at=to_datetime(first), last_at=to_datetime(last))
        for session_id, count, first, last in space.connection.execute(query.order_by(name).limit(most))
    ]
