"""What backups, ledger files and restores need of the file system."""

import errno
import os
import shutil
import sqlite3
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

from stratamem._schemas.errors import IncompatibleDataError, InvalidInputError, UnavailableError
from stratamem._store import fork

if sys.platform != "win32":
    import fcntl

BUSY_SECONDS = 30
DISK_FULL = "the disk is full"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NEXT_TO_NOTHING = 2**16
_UNSOUND = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)

_kept: dict[tuple[int, ...], IO[bytes]] = {}
_keepers: Counter[tuple[int, ...]] = Counter()
_keeping = threading.Lock()


class _Connection(sqlite3.Connection):
    guard: ExitStack

    def close(self) -> None:
        with self.guard:
            super().close()


def connect(path: Path | None, options: str = "mode=rw") -> sqlite3.Connection:
    """Never creates the file. With no path, the database is a temporary one. A fork waits until it is closed."""
    uri = f"{path.absolute().as_uri()}?{options}" if path else ""
    with ExitStack() as guard:
        guard.enter_context(fork.postponed())
        connection = sqlite3.connect(uri, BUSY_SECONDS, isolation_level=None, uri=True, factory=_Connection)
        connection.guard = guard.pop_all()
    return connection


def create_private(path: Path) -> None:
    """An existing file is not even opened, since closing it would drop this process's SQLite locks on it."""
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


@contextmanager
def kept_open(path: Path) -> Iterator[IO[bytes]]:
    """A store's file, for as long as a connection to it is open.

    Closing any descriptor of a file drops the process's SQLite locks on it, so all share one and the last closes it.
    """
    status = path.stat()
    # By process too, since the child of a fork would share an inherited file's position with its parent.
    inode = os.getpid(), status.st_dev, status.st_ino
    with fork.postponed(), _keeping:
        if inode not in _kept:
            _kept[inode] = path.open("r+b", buffering=0)
        _keepers[inode] += 1
    try:
        yield _kept[inode]
    finally:
        with fork.postponed(), _keeping:
            _keepers[inode] -= 1
            if not _keepers[inode]:
                del _keepers[inode]
                _kept.pop(inode).close()


def put_in_place(draft: Path, target: Path) -> None:
    """After a crash, `target` is either as it was or the whole of `draft`."""
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(target)
    if sys.platform != "win32":
        with _opened(target.parent) as folder:
            os.fsync(folder)


@contextmanager
def claimed(folder: Path, *, alone: bool = False) -> Iterator[bool]:
    """Every opener of a store shares this lock. Asked for `alone`, it gives False at once if there is any."""
    if sys.platform == "win32":
        # Windows itself refuses to replace a file that is open.
        yield True
        return
    with _opened(folder) as descriptor:
        held = False
        with suppress(BlockingIOError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
            held = True
        yield held


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def cause(error: BaseException | None, folder: Path) -> str:
    """SQLite calls some writes to a full disk an I/O error, or a file that it cannot open."""
    code = _code(error)
    if code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN):
        with suppress(OSError):
            if shutil.disk_usage(folder).free < _NEXT_TO_NOTHING:
                return DISK_FULL
    if code == sqlite3.SQLITE_IOERR:
        return f"{error}; the disk may be full or failing"
    return DISK_FULL if code == sqlite3.SQLITE_FULL else str(error)


def is_damage(error: sqlite3.Error) -> bool:
    """An error with no code is the driver's own: stored text that is not UTF-8."""
    return _code(error) in (*_UNSOUND, 0)


def _code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def explained(failure: str, folder: Path) -> Iterator[None]:
    """Turns the errors of files in `folder` into Stratamem's own, which begin with `failure`."""
    try:
        yield
    except OSError as error:
        if error.errno in NO_ROOM:
            raise UnavailableError(f"{failure}: {DISK_FULL}") from None
        raise InvalidInputError(f"{failure}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise IncompatibleDataError(f"{failure}: the file is damaged") from None
    except sqlite3.Error as error:
        if is_damage(error):
            raise IncompatibleDataError(f"{failure}: the file is damaged ({error})") from None
        raise UnavailableError(f"{failure}: {cause(error, folder)}") from None


def check_integrity(connection: sqlite3.Connection) -> None:
    if (found := connection.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise sqlite3.DatabaseError(" ".join(found.split()))
