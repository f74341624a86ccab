"""What belongs to a tenant as a whole: its settings, and what it has asked of the LLM."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import CompoundSelect, Connection, func, select, union, update

from stratamem._schemas.results import LlmUsage
from stratamem._store import clock, deferred
from stratamem._store.audit import AuditLog
from stratamem._store.database import Database
from stratamem._store.spaces import SpaceReader
from stratamem._store.tables import api_keys, llm_usage, spaces, tenants

_COUNTS = ("requests", "input_tokens", "output_tokens")


def of_space(space: SpaceReader) -> str:
    tenant: str = space.connection.execute(select(spaces.c.tenant).where(spaces.c.id == space.space_id)).scalar_one()
    return tenant


def settings(connection: Connection, tenant: str) -> dict[str, Any]:
    return connection.scalar(select(tenants.c.settings).where(tenants.c.name == tenant)) or {}


PROBE = "\x01probe"
"""The tenant of the schedule's recall probe. No caller can name it, since names hold no control character."""


def names(connection: Connection, after: str = "", most: int | None = None) -> list[str]:
    """A tenant is there once it has a space, a key or a setting."""
    every = _names().subquery()
    query = select(every.c.name).where(every.c.name > after, every.c.name != PROBE)
    query = query.order_by(every.c.name).limit(most)
    return list(connection.scalars(query))


def exists(connection: Connection, tenant: str) -> bool:
    every = _names().subquery()
    return connection.scalar(select(every.c.name).where(every.c.name == tenant)) is not None


def _names() -> CompoundSelect[Any]:
    return union(select(tenants.c.name), select(spaces.c.tenant), select(api_keys.c.tenant))


def change_settings(database: Database, audit_log: AuditLog, changes: Mapping[str, Any]) -> None:
    with database.write() as connection:
        connection.execute(database.insert_if_absent(tenants), {"name": audit_log.tenant, "settings": {}})
        own = tenants.c.name == audit_log.tenant
        before = connection.execute(select(tenants.c.settings).where(own).with_for_update()).scalar_one()
        connection.execute(update(tenants).where(own).values(settings=_changed(before, changes)))
        deferred.wake(connection, audit_log.tenant)
        # A limit is logged with its value. Instructions are text, so only their name is.
        told = {name: value if isinstance(value, Mapping) else "changed" for name, value in changes.items()}
        audit_log.record(connection, "tenant.update", details=told)


def _changed(before: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """None takes a value away."""
    nested = {name: _changed(before.get(name, {}), new) for name, new in changes.items() if isinstance(new, Mapping)}
    return {name: value for name, value in {**before, **changes, **nested}.items() if value is not None}


def drop(connection: Connection, tenant: str) -> None:
    connection.execute(tenants.delete().where(tenants.c.name == tenant))
    connection.execute(llm_usage.delete().where(llm_usage.c.tenant == tenant))


def add_usage(database: Database, tenant: str, counts: Mapping[str, int]) -> None:
    day = clock.to_datetime(clock.now()).date().isoformat()
    with database.write() as connection:
        row = {"tenant": tenant, "day": day, **dict.fromkeys(_COUNTS, 0)}
        connection.execute(database.insert_if_absent(llm_usage), row)
        today = update(llm_usage).where(llm_usage.c.tenant == tenant, llm_usage.c.day == day)
        connection.execute(today.values({name: llm_usage.c[name] + counts[name] for name in _COUNTS}))


def usage(connection: Connection, tenant: str, since: str = "") -> LlmUsage:
    """From the day `since` on, which may be just a month such as `2025-03`."""
    sums = (func.coalesce(func.sum(llm_usage.c[name]), 0).label(name) for name in _COUNTS)
    row = connection.execute(select(*sums).where(llm_usage.c.tenant == tenant, llm_usage.c.day >= since)).one()
    return LlmUsage(**row._asdict())


def usage_this_month(connection: Connection, tenant: str) -> LlmUsage:
    return usage(connection, tenant, clock.to_datetime(clock.now()).strftime("%Y-%m"))


def heaviest_users(database: Database, most: int) -> dict[str, LlmUsage]:
    """The whole usage of the tenants that have sent the most."""
    sums = [func.sum(llm_usage.c[name]).label(name) for name in _COUNTS]
    query = select(llm_usage.c.tenant, *sums).group_by(llm_usage.c.tenant).order_by(sums[1].desc()).limit(most)
    with database.read() as connection:
        return {row.tenant: LlmUsage(**row._asdict()) for row in connection.execute(query)}
