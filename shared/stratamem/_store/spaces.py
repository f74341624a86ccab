"""Spaces, and the transactions that are confined to one."""

import hashlib
import hmac
import json
import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import Column, ColumnElement, Connection, Executable, FromClause, Result, Row, Select, Table
from sqlalchemy.sql import bindparam, exists, func, insert, select, update
from tenacity import Retrying, retry_if_exception_type, stop_after_delay, wait_fixed

from stratamem._schemas.errors import UnavailableError
from stratamem._schemas.reader import Reader
from stratamem._store import clock, tables
from stratamem._store.batches import batches
from stratamem._store.database import Database
from stratamem._store.undo import undo

T = TypeVar("T")
AnyRow = Row[*tuple[Any, ...]]
GENERATION = 2**32

_SPACE = select(*tables.spaces.c["id", "revision", "last_key", "pruned_revision", "pruned_key"])
_BY_HANDLE = _SPACE.where(tables.spaces.c.handle == bindparam("handle"))
_BY_ID = _SPACE.where(tables.spaces.c.id == bindparam("id"))


class SpaceBusyError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("an import into this user's memory is under way")


@dataclass(frozen=True, slots=True)
class Space:
    """One user's memory inside one tenant."""

    tenant: str
    user_id: str


@dataclass(frozen=True, slots=True)
class Due:
    """A stage that has work in a space."""

    tenant: str
    space_id: int
    stage: str
    bulk: bool


def generation(revision: int) -> int:
    """Each restore starts one. An index from an earlier generation cannot catch up, and must be loaded anew."""
    return revision // GENERATION


def owned(table: FromClause) -> ColumnElement[bool]:
    """`SpaceReader.owns` for a statement that is built once. Only `SpaceReader.run` can give it its space."""
    return table.c.space_id == bindparam("owner")


class SpaceReader:
    """A snapshot of one space. A space that was never written reads as empty."""

    def __init__(
        self,
        connection: Connection,
        secret: bytes,
        space_id: int,
        revision: int,
        last_key: int,
        pruned_revision: int = 0,
        pruned_key: int = 0,
    ) -> None:
        self.connection = connection
        self.space_id = space_id
        self.revision = revision
        self.last_key = last_key
        self.pruned = (pruned_revision, pruned_key)
        """The last removal whose notice was pruned. An index that has not passed it cannot catch up from notices."""
        self._secret = secret

    def owns(self, table: FromClause) -> ColumnElement[bool]:
        return table.c.space_id == self.space_id

    def run(self, statement: Executable, **values: object) -> Result[*tuple[Any, ...]]:
        return self.connection.execute(statement, {**values, "owner": self.space_id})

    def count(self, table: Table, *conditions: ColumnElement[bool], most: int | None = None) -> int:
        rows = select(table.c.space_id).where(self.owns(table), *conditions).limit(most)
        return self.connection.execute(select(func.count()).select_from(rows.subquery())).scalar_one()

    def has(self, table: Table, *conditions: ColumnElement[bool]) -> bool:
        return bool(self.connection.scalar(select(exists().where(self.owns(table), *conditions))))

    def column(self, column: Column[Any], *conditions: ColumnElement[bool], limit: int | None = None) -> list[Any]:
        """Its values in the space's rows, in no order."""
        return list(self.connection.scalars(select(column).where(self.owns(column.table), *conditions).limit(limit)))

    def among(self, query: Select[*tuple[Any, ...]], column: Column[Any], values: Iterable[object]) -> Iterator[AnyRow]:
        """The space's rows whose `column` has one of any number of values."""
        for batch in batches(list(values)):
            yield from self.connection.execute(query.where(self.owns(column.table), column.in_(batch)))

    def has_changed(self) -> bool:
        return bool(self.connection.execute(_BY_ID, {"id": self.space_id}).one().revision != self.revision)

    def require_no_import(self) -> None:
        lease = select(tables.spaces.c.leased_until).where(tables.spaces.c.id == self.space_id)
        if self.connection.scalar(lease) is not None:
            raise SpaceBusyError

    def digest(self, *parts: object) -> str:
        """A keyed hash that differs from space to space."""
        return _digest(self._secret, self.space_id, *parts)


class SpaceWriter(SpaceReader):
    """A transaction that holds the space's lock and commits as its next revision."""

    def __init__(self, connection: Connection, secret: bytes, row: AnyRow, searched: bool, reader: Reader) -> None:
        super().__init__(connection, secret, row.id, row.revision, row.last_key, row.pruned_revision, row.pruned_key)
        self.tenant: str = row.tenant
        self.searched = searched
        self.reader = reader
        """For deriving again, in this transaction, what rests on the memories that it changes."""
        self.bulk = False
        """Set by a bulk run, so that the work that it makes for other lanes is bulk too."""
        self.told_indexes = False
        self.due_stages: dict[str, bool] = {}
        """The stages to announce after the commit, and whether their work is bulk."""

    def next_key(self) -> int:
        self.last_key += 1
        return self.last_key

    def insert(self, table: Table, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            self.connection.execute(insert(table), [{**row, "space_id": self.space_id} for row in rows])

    def delete(self, table: Table, column: str, values: Sequence[object]) -> None:
        for batch in batches(values):
            self.clear(table, table.c[column].in_(batch))

    def clear(self, table: Table, *conditions: ColumnElement[bool]) -> None:
        self.connection.execute(table.delete().where(self.owns(table), *conditions))

    def update(self, table: Table, *conditions: ColumnElement[bool], **values: object) -> None:
        self.connection.execute(update(table).where(self.owns(table), *conditions).values(values))

    def mark(self, **columns: object) -> None:
        """Change the space's own row."""
        self.connection.execute(update(tables.spaces).where(tables.spaces.c.id == self.space_id), columns)


class Store:
    """Opens transactions on spaces, by name for requests and by id for workers."""

    def __init__(self, database: Database, reader: Reader, *, searched: bool = False) -> None:
        """`searched` says that a search server must be told of every change."""
        self.database = database
        self.reader = reader
        self._searched = searched
        self.on_due: Callable[[Due], None] = lambda _due: None
        """Told, after the commit, that a stage has work. Only a hint: a sweep finds the same work."""
        self._secret = self._load_secret()

    def _load_secret(self) -> bytes:
        query = select(tables.properties.c.value).where(tables.properties.c.name == "digest")
        with self.database.read() as connection:
            value = connection.scalar(query)
        if value is None:
            with self.database.write() as connection:
                row = {"name": "digest", "value": secrets.token_hex(32)}
                connection.execute(self.database.insert_if_absent(tables.properties), row)
                value = connection.scalar(query)
        return bytes.fromhex(str(value))

    def handle(self, space: Space) -> str:
        """Stands for a space wherever its names must not."""
        return _digest(self._secret, space.tenant, space.user_id)

    def user_of(self, tenant: str, handle: str) -> str | None:
        spaces = tables.spaces.c
        with self.database.read() as connection:
            query = select(spaces.user_id).where(spaces.tenant == tenant, spaces.handle == handle)
            user_id: str | None = connection.scalar(query)
        return user_id

    @contextmanager
    def read(self, space: Space | int, *, scan: bool = False) -> Iterator[SpaceReader]:
        """One snapshot, unless it is a `scan`: see `Database.scan`."""
        with self.database.scan() if scan else self.database.read() as connection:
            if isinstance(space, Space):
                row = connection.execute(_BY_HANDLE, {"handle": self.handle(space)}).first()
            else:
                row = connection.execute(_BY_ID, {"id": space}).first()
            yield SpaceReader(connection, self._secret, *(row or (0, 0, 0)))

    @contextmanager
    def find(self, space: Space) -> Iterator[SpaceReader]:
        """Like `read`, but each statement may see a later revision than the last."""
        with self.database.glance() as connection:
            row = connection.execute(_BY_HANDLE, {"handle": self.handle(space)}).first()
            yield SpaceReader(connection, self._secret, *(row or (0, 0, 0)))

    @contextmanager
    def glance(self, space_id: int) -> Iterator[SpaceReader]:
        """Like `find`, for a space that is known already. The reader has no `revision` or `last_key`."""
        with self.database.glance() as connection:
            yield SpaceReader(connection, self._secret, space_id, 0, 0)

    @contextmanager
    def write(self, space: Space | int, lease: int | None = None) -> Iterator[SpaceWriter]:
        """Given a name, this creates the space if it must. `lease` is that of the caller's `LongWrite`."""
        with self.write_together([space], lease) as (writer,):
            yield writer

    @contextmanager
    def write_when_free(self, space: Space | int, lease: int | None = None) -> Iterator[SpaceWriter]:
        """For requests, which can wait for an import to end. A worker would rather do something else."""
        with ExitStack() as stack:
            yield when_free(lambda: stack.enter_context(self.write(space, lease)))

    @contextmanager
    def write_together(self, named: Sequence[Space | int], lease: int | None = None) -> Iterator[list[SpaceWriter]]:
        """One transaction. Locks are taken in the order given, so callers must agree on one."""
        spaces = tables.spaces
        with self.database.write() as connection:
            rows = [_past_lease(connection, self._lock(connection, space), lease) for space in named]
            writers = [SpaceWriter(connection, self._secret, row, self._searched, self.reader) for row in rows]
            yield writers
            for row, writer in zip(rows, writers, strict=True):
                if writer.last_key != row.last_key:
                    connection.execute(update(spaces).where(spaces.c.id == row.id), {"last_key": writer.last_key})
        for row, writer in zip(rows, writers, strict=True):
            for stage, bulk in writer.due_stages.items():
                self.on_due(Due(row.tenant, row.id, stage, bulk))

    def _lock(self, connection: Connection, space: Space | int) -> AnyRow:
        spaces = tables.spaces
        lock = update(spaces).values(revision=spaces.c.revision + 1).returning(*spaces.c)
        if not isinstance(space, Space):
            return connection.execute(lock.where(spaces.c.id == space)).one()
        handle = self.handle(space)
        # An erasure took the names away, and a new write gives them back.
        lock = lock.where(spaces.c.handle == handle).values(tenant=space.tenant, user_id=space.user_id)
        row = connection.execute(lock).first()
        if row is None:
            new = {"handle": handle, "tenant": space.tenant, "revision": 0, "last_key": 0}
            connection.execute(self.database.insert_if_absent(spaces), new)
            row = connection.execute(lock).one()
        return row


def _past_lease(connection: Connection, row: AnyRow, lease: int | None) -> AnyRow:
    if row.leased_until == lease:
        return row
    if lease is not None:
        raise UnavailableError("the import stood still for too long, and was undone; send it again")
    if row.leased_until > clock.now():
        raise SpaceBusyError
    return undo(connection, row)


def when_free(attempt: Callable[[], T]) -> T:
    """Waits for an import into the space to end."""
    retrying = Retrying(
        retry=retry_if_exception_type(SpaceBusyError), wait=wait_fixed(0.1), stop=stop_after_delay(30), reraise=True
    )
    return retrying(attempt)


def _digest(secret: bytes, *parts: object) -> str:
    # JSON keeps the parts apart: ("red", "fox_a") and ("red_fox", "a") never meet.
    return hmac.digest(secret, json.dumps(parts).encode(), hashlib.sha256)[:16].hex()
