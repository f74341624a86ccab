"""The audit log. An entry is written in the transaction of the change that it records."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, insert, select

from stratamem._schemas.admin import AuditEntry
from stratamem._store import clock
from stratamem._store.spaces import SpaceWriter
from stratamem._store.tables import audit, spaces


@dataclass(frozen=True, slots=True)
class AuditLog:
    """Writes the entries of one actor in one tenant."""

    tenant: str
    actor: str

    def record(
        self,
        where: SpaceWriter | Connection,
        action: str,
        target: str | None = None,
        details: Mapping[Any, object] | None = None,
        space_id: int | None = None,
    ) -> None:
        if isinstance(where, SpaceWriter):
            space_id, where = where.space_id, where.connection
        row = {"action": action, "space_id": space_id, "target": target, "details": {**(details or {})}}
        where.execute(insert(audit), {"at": clock.now(), "tenant": self.tenant, "actor": self.actor, **row})


def page(connection: Connection, tenant: str, space_id: int | None, before: int | None, most: int) -> list[AuditEntry]:
    """Newest first."""
    query = select(audit, spaces.c.user_id).outerjoin(spaces, spaces.c.id == audit.c.space_id)
    query = query.where(audit.c.tenant == tenant).order_by(audit.c.id.desc()).limit(most)
    if space_id is not None:
        query = query.where(audit.c.space_id == space_id)
    if before is not None:
        query = query.where(audit.c.id < before)
    rows = connection.execute(query)
    return [AuditEntry(**{**row._asdict(), "id": str(row.id), "at": clock.to_datetime(row.at)}) for row in rows]


def has(connection: Connection, tenant: str, action: str, target: str) -> bool:
    query = select(audit.c.id).where(audit.c.tenant == tenant, audit.c.action == action, audit.c.target == target)
    return connection.scalar(query.limit(1)) is not None


def drop_targets(space: SpaceWriter) -> None:
    """A caller chooses the ids of notes and sessions, so they may tell of the user."""
    space.update(audit, target=None)


def drop(connection: Connection, tenant: str, before: int | None = None) -> None:
    entries = audit.delete().where(audit.c.tenant == tenant)
    connection.execute(entries if before is None else entries.where(audit.c.at < before))


def any_before(connection: Connection, tenant: str, before: int) -> bool:
    oldest = connection.scalar(select(audit.c.at).where(audit.c.tenant == tenant).order_by(audit.c.id).limit(1))
    return oldest is not None and oldest < before
