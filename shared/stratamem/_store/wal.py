"""Checkpoints that leave no old copy of a row in the SQLite file.

`secure_delete` zeroes a deleted row. But when SQLite rebalances a page, it can leave copies of the rows that it moved
away in the page's unallocated region, where no later delete reaches them. So the store runs every checkpoint itself,
and zeroes that region in the pages that came through the log. SQLite never reads those bytes. The layouts are those
of https://www.sqlite.org/fileformat.html.
"""

import os
import sqlite3
import struct
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from stratamem._store import filesystem

LONG_BYTES = 4 * 2**20
_LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
_SALT = slice(16, 24)
# By a b-tree page's first byte, the length of its header.
_PAGE_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}


class Log:
    """A store's write-ahead log. A checkpoint takes two idle connections, and needs the folder's write lock."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self._file = file
        self._log = Path(f"{path}-wal")
        self._stamp = Path(f"{path}-stamp")
        self._frames_seen = (b"", 0)

    def is_long(self) -> bool:
        with suppress(FileNotFoundError):
            return self._log.stat().st_size > LONG_BYTES
        return False

    def is_clean(self) -> bool:
        """False if another program has changed or copied the file, or a process died in a checkpoint.

        Which pages came through the log is then unknown, so the next checkpoint looks at them all.
        """
        with suppress(FileNotFoundError):
            return self._stamp.read_bytes() == self._current_stamp()
        return False

    def checkpoint(self, connection: sqlite3.Connection, guard: sqlite3.Connection) -> tuple[int, int]:
        """Returns how many frames the log has, and how many of them readers let it copy into the file."""
        # With SQLite's own write lock held and the whole log copied, no program can change a page of the file.
        guard.execute("BEGIN IMMEDIATE")
        try:
            clean = self.is_clean()
            busy, frames, copied = connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchone()
            if busy:
                return 1, 0
            if copied == frames:
                size, count = (guard.execute(f"PRAGMA page_{name}").fetchone()[0] for name in ("size", "count"))
                self._zero(self._logged_with_leftovers(frames, size) if clean else range(1, count + 1), size, count)
            if clean or copied == frames:
                self._stamp.touch(0o600)
                with self._stamp.open("r+b") as stamp:
                    stamp.write(self._current_stamp())
            return frames, copied
        finally:
            guard.rollback()

    def truncate(self, connection: sqlite3.Connection, guard: sqlite3.Connection) -> bool:
        """Empty the log, unless a reader still uses it."""
        frames, copied = self.checkpoint(connection, guard)
        if copied < frames:
            return False
        connection.execute("PRAGMA busy_timeout=0")
        try:
            busy = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
        finally:
            connection.execute(f"PRAGMA busy_timeout={filesystem.BUSY_SECONDS * 1000}")
        # Every other connection now drops its cached pages, whose leftovers it would otherwise write again.
        connection.execute("PRAGMA shrink_memory")
        return not busy

    def _current_stamp(self) -> bytes:
        status = os.fstat(self._file.fileno())
        return struct.pack("<qq", status.st_size, status.st_mtime_ns)

    def _logged_with_leftovers(self, frames: int, size: int) -> Iterator[int]:
        """The pages that were written with leftovers, since this process last looked."""
        if not frames:
            return
        with self._log.open("rb", buffering=LONG_BYTES) as log:
            salt = log.read(_LOG_HEADER_BYTES)[_SALT]
            seen = self._frames_seen[1] if self._frames_seen[0] == salt else 0
            log.seek(seen * (_FRAME_HEADER_BYTES + size), os.SEEK_CUR)
            for _ in range(seen, frames):
                header, page = log.read(_FRAME_HEADER_BYTES), log.read(size)
                if _leftovers(page):
                    yield int.from_bytes(header[:4])
        self._frames_seen = salt, frames

    def _zero(self, numbers: Iterable[int], size: int, count: int) -> None:
        changed = False
        for number in numbers:
            self._file.seek((number - 1) * size)
            page = self._file.read(size)
            # Other pages begin with a page number, whose first byte must not be taken for a b-tree page's.
            if (region := _leftovers(page)) and page[0] > count >> 24:
                self._file.seek((number - 1) * size + region.start)
                self._file.write(bytes(len(region)))
                changed = True
        if changed:
            os.fsync(self._file.fileno())


def _leftovers(page: bytes) -> range | None:
    """A b-tree page's unallocated region, between its cell pointers and its cells, unless that is all zeros."""
    if not page or page[0] not in _PAGE_HEADER_BYTES:
        return None
    cells, content = struct.unpack_from(">HH", page, 3)
    start, end = _PAGE_HEADER_BYTES[page[0]] + 2 * cells, content or 2**16
    return range(start, end) if start < end <= len(page) and page[start:end] != bytes(end - start) else None
