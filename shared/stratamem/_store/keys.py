"""API keys. A key is 256 random bits, so one round of SHA-256 is enough to keep it out of the database."""

import hashlib
import secrets
from typing import Literal

from sqlalchemy import ColumnElement, Connection, bindparam, insert, select, update

from stratamem._schemas.admin import CreateKeyRequest, Key
from stratamem._schemas.errors import AuthenticationError
from stratamem._schemas.grants import NO_TENANT, Grant
from stratamem._store import clock
from stratamem._store.database import Database
from stratamem._store.spaces import AnyRow
from stratamem._store.tables import api_keys

_BY_DIGEST = select(api_keys).where(api_keys.c.digest == bindparam("digest"))
_LISTED = (api_keys.c.tenant != NO_TENANT) | (api_keys.c.access == "admin")
_ID_CHARS = 12
_ERASED = "(erased)"


def create(connection: Connection, request: CreateKeyRequest) -> Key:
    secret = f"smk_{secrets.token_urlsafe(32)}"
    row = {
        **request.model_dump(),
        "digest": _digest(secret),
        "prefix": secret[:_ID_CHARS],
        "tenant": request.tenant or NO_TENANT,
        "access": "admin" if request.access == "operator" else request.access,
        "created_at": clock.now(),
        "expires_at": request.expires_at and clock.to_micros(request.expires_at),
    }
    return _key(connection.execute(insert(api_keys).values(row).returning(api_keys)).one(), secret)


def grant_of(database: Database, secret: str) -> Grant:
    digest = _digest(secret)
    with database.glance() as connection:
        row = _usable(connection, digest)
    teams, read_teams = frozenset(row.teams or ()), frozenset(row.read_teams or ())
    return Grant(row.tenant, row.access, row.prefix, row.user_id, teams, read_teams, digest)


def confirm(connection: Connection, grant: Grant) -> None:
    """A body may take minutes to arrive, and its key may have been revoked meanwhile."""
    if grant.key_digest is not None:
        _usable(connection, grant.key_digest)


def by_id(connection: Connection, key_id: str) -> Key | None:
    row = connection.execute(select(api_keys).where(api_keys.c.prefix == key_id, _LISTED)).first()
    return None if row is None else _key(row)


def page(connection: Connection, tenant: str | None, after: str, most: int) -> list[Key]:
    query = select(api_keys).where(api_keys.c.prefix > after, _LISTED if tenant is None else _of(tenant))
    return [_key(row) for row in connection.execute(query.order_by(api_keys.c.prefix).limit(most))]


def revoke(connection: Connection, key_id: str) -> None:
    _revoke(connection, api_keys.c.prefix == key_id)


def end_by(connection: Connection, key_id: str, moment: int) -> None:
    later = api_keys.c.expires_at.is_(None) | (api_keys.c.expires_at > moment)
    connection.execute(update(api_keys).where(api_keys.c.prefix == key_id, later).values(expires_at=moment))


def revoke_all(connection: Connection, tenant: str) -> None:
    """The rows stay, without a name in them, so that a restore knows that these keys were revoked."""
    _revoke(connection, _of(tenant))
    own = update(api_keys).where(_of(tenant))
    connection.execute(own.values(tenant=NO_TENANT, access="read", name=None, user_id=None, teams=[], read_teams=[]))


def unname_ended(connection: Connection, tenant: str, user_id: str) -> None:
    """An erased user's keys that no longer work stop naming them."""
    ended = api_keys.c.revoked_at.is_not(None) | (api_keys.c.expires_at <= clock.now())
    own = update(api_keys).where(_of(tenant), api_keys.c.user_id == user_id, ended)
    connection.execute(own.values(user_id=_ERASED, name=None))


def _of(tenant: str) -> ColumnElement[bool]:
    return api_keys.c.tenant == tenant


def _revoke(connection: Connection, which: ColumnElement[bool]) -> None:
    standing = update(api_keys).where(which, api_keys.c.revoked_at.is_(None))
    connection.execute(standing.values(revoked_at=clock.now()))


def _usable(connection: Connection, digest: str) -> AnyRow:
    row = connection.execute(_BY_DIGEST, {"digest": digest}).first()
    if row is None:
        raise AuthenticationError("the API key is not known")
    if (status := _status(row)) != "active":
        raise AuthenticationError("the API key has expired" if status == "expired" else "the API key was revoked")
    return row


def _status(row: AnyRow) -> Literal["active", "expired", "revoked"]:
    if row.revoked_at is not None:
        return "revoked"
    return "expired" if row.expires_at is not None and row.expires_at <= clock.now() else "active"


def _key(row: AnyRow, secret: str | None = None) -> Key:
    values = row._asdict()
    times = [name for name in ("created_at", "expires_at", "revoked_at") if values[name] is not None]
    values |= {name: clock.to_datetime(values[name]) for name in times}
    values |= {"teams": row.teams or [], "read_teams": row.read_teams or []}
    if not row.tenant:
        values |= {"tenant": None, "access": "operator"}
    return Key(**values, id=row.prefix, secret=secret, status=_status(row))


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()
