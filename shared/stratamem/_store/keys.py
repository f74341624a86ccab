"""API keys. A key is 256 random bits, so one round of SHA-256 is enough to keep it out of the database."""

import hashlib
import secrets

from sqlalchemy import bindparam, insert, select

from stratamem._contract.errors import AuthenticationError
from stratamem._store import clock
from stratamem._store.database import Database
from stratamem._store.tables import api_keys

_TENANT = select(api_keys.c.tenant).where(api_keys.c.digest == bindparam("digest"))


def create(database: Database, tenant: str) -> str:
    key = f"smk_{secrets.token_urlsafe(32)}"
    with database.write() as connection:
        row = {"digest": _digest(key), "prefix": key[:12], "tenant": tenant, "created_at": clock.now()}
        connection.execute(insert(api_keys), row)
    return key


def tenant_of(database: Database, key: str) -> str:
    with database.glance() as connection:
        tenant: str | None = connection.scalar(_TENANT, {"digest": _digest(key)})
    if tenant is None:
        raise AuthenticationError("the API key is not known")
    return tenant


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()
