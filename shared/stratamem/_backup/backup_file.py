"""Backup files. One is a compact SQLite copy of a store, with a mark and a checksum in its header."""

import hashlib
import os
import re
import sqlite3
import tempfile
import zlib
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from stratamem._schemas.errors import IncompatibleDataError, InvalidInputError, NotFoundError
from stratamem._store import clock, filesystem
from stratamem._store.schema import REVISIONS, unreadable
from stratamem._store.sqlite import FILE_NAME

TAKEN_AT = "backup_taken_at"
_SQLITE = b"SQLite format 3\0"
# SQLite leaves these two fields of its header to the application: `user_version` and `application_id`.
_CHECKSUM, _MARK = slice(60, 64), slice(68, 72)
_BACKUP = b"SMbk"
_HEADER_BYTES = 100
_STAMP = "%Y%m%dT%H%M%S.%fZ"


class NotAStoreError(IncompatibleDataError):
    """As against a store that only a newer release can open."""


@dataclass(frozen=True, slots=True)
class Backup:
    path: Path
    store: str
    taken_at: int


def store_id(secret: str) -> str:
    """The same for a store, its backups and whatever is restored from them."""
    return hashlib.sha256(f"store {secret}".encode()).hexdigest()[:12]


def write(folder: Path, out: Path) -> Backup:
    """Into the file `out`, or under a dated name if that is a folder. The store is only read, and never migrated."""
    source = folder / FILE_NAME
    with (
        filesystem.explained(f"cannot read {source}", folder),
        filesystem.kept_open(source),
        closing(filesystem.connect(source)) as connection,
    ):
        store, taken_at = identify(connection, source), clock.now()
        with filesystem.explained(f"no backup was written to {out}", out if out.is_dir() else out.parent):
            if out.is_dir():
                out /= f"stratamem-{store}-{clock.to_datetime(taken_at).strftime(_STAMP)}.db"
            _check_target(out, folder)
            out.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor, name = tempfile.mkstemp(".partial", f".{out.name[:100]}.", out.parent)
            os.close(descriptor)
            try:
                # One snapshot, which holds up no writer.
                connection.execute("VACUUM INTO ?", [name])
                _seal(Path(name), taken_at)
                filesystem.put_in_place(Path(name), out)
            finally:
                for leftover in (name, f"{name}-journal"):
                    Path(leftover).unlink(missing_ok=True)
    return Backup(out, store, taken_at)


def _check_target(out: Path, folder: Path) -> None:
    if out.resolve().parent == folder.resolve() and out.resolve().name.startswith(FILE_NAME):
        raise InvalidInputError(f"{out} belongs to the store itself; write the backup somewhere else")
    if out.exists() and not (out.is_file() and (not out.stat().st_size or _header(out)[_MARK] == _BACKUP)):
        raise InvalidInputError(f"{out} exists and is not a backup, so it is left alone; choose another name")


def _seal(draft: Path, taken_at: int) -> None:
    with closing(filesystem.connect(draft)) as connection:
        connection.execute("INSERT OR REPLACE INTO properties (name, value) VALUES (?, ?)", [TAKEN_AT, str(taken_at)])
        connection.execute(f"PRAGMA application_id = {int.from_bytes(_BACKUP)}")
        filesystem.check_integrity(connection)
    checksum = _checksum(draft)
    with draft.open("r+b") as file:
        file.seek(_CHECKSUM.start)
        file.write(checksum)


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEADER_BYTES)


def _checksum(path: Path) -> bytes:
    """SQLite's own check does not notice a changed byte inside a text."""
    with path.open("rb") as file:
        header = bytearray(file.read(_HEADER_BYTES))
        del header[_CHECKSUM]
        crc = zlib.crc32(header)
        while block := file.read(2**20):
            crc = zlib.crc32(block, crc)
    return crc.to_bytes(4)


def verify(path: Path) -> Backup:
    """A plain copy of a store's file passes too. It has no checksum, and is as old as its last change."""
    with filesystem.explained(f"cannot restore {path}", path.parent):
        if path.is_dir():
            raise InvalidInputError(f"{path} is a folder; name one of the backups in it")
        if not path.is_file():
            raise NotFoundError(f"{path}: there is no such backup file")
        header, changed_at = _header(path), path.stat().st_mtime_ns // 1000
        if not header.startswith(_SQLITE):
            raise IncompatibleDataError(f"{path} is not a Stratamem backup, or its beginning is damaged")
        if header[_MARK] == _BACKUP and header[_CHECKSUM] != _checksum(path):
            raise IncompatibleDataError(f"{path} is damaged: it was cut short or changed after it was written")
        with closing(filesystem.connect(path)) as connection:
            store = identify(connection, path)
            filesystem.check_integrity(connection)
            return Backup(path, store, int(_property(connection, TAKEN_AT) or changed_at))


def identify(connection: sqlite3.Connection, path: Path) -> str:
    """The store's id. Raises unless this release can open it."""
    names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
    if not ({"alembic_version", "properties", "memories"} <= names and (secret := _property(connection, "digest"))):
        raise NotAStoreError(f"{path} is not a Stratamem store or backup")
    (revision,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
    if revision not in REVISIONS:
        raise unreadable(str(revision))
    return store_id(secret)


def _property(connection: sqlite3.Connection, name: str) -> str | None:
    row = connection.execute("SELECT value FROM properties WHERE name = ?", [name]).fetchone()
    return str(row[0]) if row else None


def unpack(backup: Backup, folder: Path) -> None:
    """Make the new `folder` a data folder that holds the backup."""
    folder.mkdir(mode=0o700)
    filesystem.create_private(folder / FILE_NAME)
    with closing(filesystem.connect(backup.path)) as source, closing(filesystem.connect(folder / FILE_NAME)) as copy:
        source.backup(copy)
        copy.executescript("PRAGMA application_id = 0; PRAGMA user_version = 0")
        copy.execute("DELETE FROM properties WHERE name = ?", [TAKEN_AT])


def dated(folder: Path, store: str) -> list[Backup]:
    """This store's backups with dated names, newest first. Other stores may share the folder."""
    found = []
    for path in folder.glob(f"stratamem-{store}-*.db"):
        if stamp := re.fullmatch(r".*-(\d{8}T\d{6}\.\d{6}Z)", path.stem):
            with suppress(ValueError):
                found.append(Backup(path, store, clock.to_micros(datetime.fromisoformat(stamp[1]))))
    return sorted(found, key=lambda backup: backup.taken_at, reverse=True)


def drafts(folder: Path, store: str) -> list[Path]:
    """Dated backups that are being written, or whose process was killed."""
    return list(folder.glob(f".stratamem-{store}-*.partial*"))
