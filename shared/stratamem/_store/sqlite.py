"""The SQLite file of embedded mode."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Insert, Table, event, exc
from sqlalchemy.dialects import sqlite

from stratamem._priority import uninterrupted
from stratamem._schemas.errors import IncompatibleDataError, InvalidInputError, StratamemError, UnavailableError
from stratamem._store import filesystem, fork, wal
from stratamem._store.database import Database
from stratamem._store.schema import migrate

FILE_NAME = "stratamem.db"
_UNAVAILABLE = "the store cannot be used just now"
_POLL_SECONDS = 0.001
_SCRUB_PAUSE_SECONDS = 0.02
# How long writers are kept out for the last readers to leave the log, from one try to the next.
_DRAIN_SECONDS = (0.003, 0.01, 0.05, 0.25)


class SqliteDatabase(Database):
    """A data folder's SQLite file, which several threads and processes may share."""

    # Its write lock is the whole store's.
    slice_seconds = 0.008

    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        # Processes poll for the file's lock. Inside one process, a lock hands over at once.
        self._thread_lock = threading.Lock()
        self._file_lock = FileLock(folder / "write.lock", filesystem.BUSY_SECONDS, poll_interval=_POLL_SECONDS)
        super().__init__(
            URL.create("sqlite", database=str(self._path)),
            connect_args={"timeout": filesystem.BUSY_SECONDS, "check_same_thread": False, "isolation_level": None},
            pool_size=8,
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        self._closing = ExitStack()
        self._is_open = False
        try:
            with fork.postponed():
                self._prepare(folder)
                self._is_open = True
                fork.watch(self)
        except StratamemError:
            self.close()
            raise

    def _prepare(self, folder: Path) -> None:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # Switching a new file to WAL does not wait for other openers, so they queue here.
            with FileLock(folder / "open.lock"):
                with filesystem.claimed(folder, alone=True) as alone:
                    pass
                self._closing.enter_context(filesystem.claimed(folder))
                with self._connect() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                self._log = wal.Log(self._path, self._closing.enter_context(filesystem.kept_open(self._path)))
                migrate(self, alone=alone)
            if not self._log.is_clean():
                self._try_checkpoint()
        except OSError as error:
            if error.errno in filesystem.NO_ROOM:
                raise UnavailableError(f"{_UNAVAILABLE}: {filesystem.DISK_FULL}") from None
            cause = "it is a file, not a folder" if folder.is_file() else error.strerror
            raise InvalidInputError(f"data: cannot use {folder}: {cause}") from None
        except exc.DatabaseError as error:
            raise IncompatibleDataError(f"{self._path} is not a usable Stratamem store: {error.orig}") from None

    @contextmanager
    def _connect(self) -> Iterator[Connection]:
        with fork.postponed(), super()._connect() as connection:
            yield connection

    def before_fork(self) -> None:
        """Close the idle connections. They open again when they are needed."""
        if self._is_open:
            # As at `close`. If another process has the lock, then these are not the last connections.
            with suppress(OSError), self._file_lock.acquire(timeout=0):
                self._try_checkpoint()
        self._engine.dispose()

    def after_fork_in_child(self) -> None:
        """Give up the inherited descriptors, and with them the claim on the folder."""
        self._is_open = False
        self._closing.close()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        with self._connect() as connection:
            # Past SQLAlchemy, whose part in a statement costs more than this one does. The pool rolls it back.
            _driver(connection).execute("BEGIN")
            yield connection

    def scan(self) -> AbstractContextManager[Connection]:
        return self._connect()

    @contextmanager
    def write(self) -> Iterator[Connection]:
        with self._write_lock(), self._connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()
        if self._log.is_long():
            self._try_checkpoint()

    @contextmanager
    def _write_lock(self) -> Iterator[None]:
        """SQLite's own cannot be kept between the steps of a checkpoint."""
        with fork.postponed(), self._thread_lock:
            try:
                held = self._file_lock.acquire()
            except Timeout:
                raise UnavailableError(f"{_UNAVAILABLE}: another process has locked it") from None
            except OSError as error:
                raise UnavailableError(f"{_UNAVAILABLE}: {error.strerror}") from None
            with held, uninterrupted():
                yield

    def insert_if_absent(self, table: Table) -> Insert:
        return sqlite.insert(table).on_conflict_do_nothing()

    def _cause(self, error: exc.DBAPIError) -> str:
        return filesystem.cause(error.orig, self._path.parent)

    def close(self) -> None:
        with fork.postponed(), self._closing:
            if self._is_open:
                self._is_open = False
                # Or SQLite would run a checkpoint of its own as the last connection closes.
                self._try_checkpoint()
            super().close()

    def scrub(self) -> None:
        """Take every byte of what was deleted out of the files. It waits for older readers, and writers go on."""
        deadline = time.monotonic() + filesystem.BUSY_SECONDS
        drains, awaited = iter(_DRAIN_SECONDS), None
        while time.monotonic() < deadline:
            with self._checkpointing() as connections:
                frames, copied = self._log.checkpoint(*connections)
                awaited = frames if awaited is None else min(awaited, frames)
                if copied >= awaited:
                    if self._drain(*connections, next(drains, _DRAIN_SECONDS[-1])):
                        return
                    awaited = None
            time.sleep(_SCRUB_PAUSE_SECONDS)
        raise UnavailableError(
            "what was erased cannot be read, but its bytes stay in the data folder until another program stops "
            "reading the store"
        )

    def _drain(self, connection: sqlite3.Connection, guard: sqlite3.Connection, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not self._log.truncate(connection, guard):
            if time.monotonic() > deadline:
                return False
            time.sleep(_POLL_SECONDS)
        return True

    def _try_checkpoint(self) -> None:
        """The log keeps all that was committed, so one that fails is only put off."""
        with suppress(StratamemError), self._checkpointing() as connections:
            self._log.checkpoint(*connections)

    @contextmanager
    def _checkpointing(self) -> Iterator[tuple[sqlite3.Connection, sqlite3.Connection]]:
        with (
            self._write_lock(),
            filesystem.explained(_UNAVAILABLE, self._path.parent),
            self._connect() as first,
            self._connect() as second,
        ):
            yield _driver(first), _driver(second)


def _driver(connection: Connection) -> sqlite3.Connection:
    return cast(sqlite3.Connection, connection.connection.driver_connection)


def _configure(connection: sqlite3.Connection, _record: Any) -> None:
    own_checkpoints = ("wal_autocheckpoint=0", f"journal_size_limit={wal.LONG_BYTES}")
    for pragma in ("synchronous=FULL", "secure_delete=ON", "cache_size=-16000", *own_checkpoints):
        connection.execute(f"PRAGMA {pragma}")
