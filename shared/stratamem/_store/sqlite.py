"""The SQLite file of embedded mode."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

from filelock import FileLock
from sqlalchemy import URL, Connection, Insert, Table, event, exc
from sqlalchemy.dialects import sqlite

from stratamem._contract.errors import IncompatibleDataError, InvalidInputError, StratamemError, UnavailableError
from stratamem._store import clock, files
from stratamem._store.database import Database
from stratamem._store.schema import migrate

FILE_NAME = "stratamem.db"
QUICK_REWRITE_BYTES = 32 * 2**20


class SqliteDatabase(Database):
    """A data folder's SQLite file, which several threads and processes may share."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        # SQLite makes waiting writers poll. Inside one process, a lock hands over at once.
        self._write_lock = threading.Lock()
        self._scrubbed_at = 0
        self._claim = ExitStack()
        super().__init__(
            URL.create("sqlite", database=str(self._path)),
            connect_args={"timeout": files.BUSY_SECONDS, "check_same_thread": False, "isolation_level": None},
            pool_size=8,
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        try:
            self._prepare(folder)
        except StratamemError:
            self.close()
            raise

    def _prepare(self, folder: Path) -> None:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._claim.enter_context(files.claimed(folder))
            # Switching a new file to WAL does not wait for other openers, so they queue here.
            with FileLock(folder / "open.lock"):
                with self._connect() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                migrate(self)
        except OSError as error:
            if error.errno in files.NO_ROOM:
                raise UnavailableError(f"the store cannot be used just now: {files.DISK_FULL}") from None
            cause = "it is a file, not a folder" if folder.is_file() else error.strerror
            raise InvalidInputError(f"data: cannot use {folder}: {cause}") from None
        except exc.DatabaseError as error:
            raise IncompatibleDataError(f"{self._path} is not a usable Stratamem store: {error.orig}") from None

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._connect() as connection:
            # Past SQLAlchemy, whose part in a statement costs more than this one does. The pool rolls it back.
            cast(sqlite3.Connection, connection.connection.driver_connection).execute("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._write_lock, self._connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def insert_if_absent(self, table: Table) -> Insert:
        return sqlite.insert(table).on_conflict_do_nothing()

    def _cause(self, error: exc.DBAPIError) -> str:
        return files.cause(error.orig, self._path.parent)

    def close(self) -> None:
        super().close()
        self._claim.close()

    def scrub(self, forgotten_at: int, *, thorough: bool) -> bool:
        """Take what was deleted by `forgotten_at` out of the files. Returns whether that is now complete.

        A delete zeroes its rows and a checkpoint empties the log, but SQLite leaves old copies of rows in the gaps of
        pages that it has rebalanced. Only rewriting the file removes those, which a large store does when `thorough`.
        """
        with self._write_lock, self._connect() as connection:
            if self._scrubbed_at > forgotten_at:
                return True
            began = clock.now()
            pages, size = (connection.exec_driver_sql(f"PRAGMA page_{name}").scalar_one() for name in ("count", "size"))
            rewrite = thorough or pages * size <= QUICK_REWRITE_BYTES
            if rewrite:
                connection.exec_driver_sql("VACUUM")
            held_up = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar_one()
            if rewrite and not held_up:
                self._scrubbed_at = began
            return rewrite and not held_up


def _configure(connection: sqlite3.Connection, _record: Any) -> None:
    for pragma in ("synchronous=FULL", "secure_delete=ON", "cache_size=-16000"):
        connection.execute(f"PRAGMA {pragma}")
