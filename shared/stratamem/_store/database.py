"""What the store needs from a database: snapshots, and transactions."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from typing import Any

from pydantic_core import from_json
from sqlalchemy import URL, Connection, Insert, Table, create_engine, exc

from stratamem._schemas.errors import UnavailableError


class Database(ABC):
    slice_seconds = 0.2
    """How long one transaction of long work should hold its locks."""

    def __init__(self, url: URL, **options: Any) -> None:
        compact = partial(json.dumps, ensure_ascii=False, separators=(",", ":"))
        self._engine = create_engine(
            url, hide_parameters=True, json_serializer=compact, json_deserializer=from_json, **options
        )

    @abstractmethod
    def read(self) -> AbstractContextManager[Connection]:
        """A consistent snapshot."""

    def glance(self) -> AbstractContextManager[Connection]:
        """For reads that need not agree with each other, where a transaction would cost two more round trips."""
        return self.read()

    def scan(self) -> AbstractContextManager[Connection]:
        """For long reads that can do without a snapshot, where one would hold up erasure."""
        return self.read()

    @abstractmethod
    def write(self) -> AbstractContextManager[Connection]:
        """A transaction that is on disk when the block ends."""

    @abstractmethod
    def insert_if_absent(self, table: Table) -> Insert: ...

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except exc.TimeoutError as error:
            raise UnavailableError("the store cannot be used just now: all of its connections are busy") from error
        except exc.DBAPIError as error:
            if not (isinstance(error, exc.OperationalError) or error.connection_invalidated):
                raise
            raise UnavailableError(f"the store cannot be used just now: {self._cause(error)}") from error

    def _cause(self, error: exc.DBAPIError) -> str:
        return str(error.orig)

    def close(self) -> None:
        self._engine.dispose()
