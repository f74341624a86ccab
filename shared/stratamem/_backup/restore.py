"""Restores a data folder. The backup is made ready beside the store, which then changes in one step or not at all."""

import logging
import shutil
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import exc

from stratamem._backup import backup_file, erasure_log, live_copy, replay_queries
from stratamem._backup.backup_file import Backup
from stratamem._backup.erasure_log import Ledger
from stratamem._backup.replay import Erased, Replay
from stratamem._lifecycle import forget
from stratamem._pipeline.reader import first_reader
from stratamem._schemas import errors
from stratamem._schemas.settings import Settings
from stratamem._store import filesystem
from stratamem._store.spaces import Store
from stratamem._store.sqlite import FILE_NAME, SqliteDatabase

logger = logging.getLogger("stratamem")

_STAGING = "restoring"
_LOCK = "restore.lock"


@dataclass(frozen=True, slots=True)
class Restored:
    taken_at: int
    erased: Erased
    ledger_as_of: int | None
    """None if no ledger was newer than the backup."""


def restore(
    path: Path, folder: Path, settings: Settings, *, replace: bool = False, ledgers: Sequence[Path] = ()
) -> Restored:
    target = folder / FILE_NAME
    with filesystem.explained(f"nothing was restored into {folder}", folder):
        if target.exists() and path.exists() and target.samefile(path):
            raise errors.InvalidInputError(f"{path} is the store itself, not a backup of it")
        backup = backup_file.verify(path)
        _check_destination(folder, replace)
        places = {path.parent, *([settings.backup.folder.expanduser()] if settings.backup.folder else [])}
        kept = [file for place in places if (file := erasure_log.path_in(place, backup.store)).exists()]
        with erasure_log.joined([*ledgers, *kept], backup.store) as known, _staging(folder) as staging:
            _take_from_later_backup(known, backup, places, staging)
            backup_file.unpack(backup, staging / "store")
            erased = _put_back(backup, staging / "store", folder, known, settings, replace)
            return Restored(backup.taken_at, erased, known.as_of if known.as_of > backup.taken_at else None)


def _check_destination(folder: Path, replace: bool) -> None:
    if folder.is_file():
        raise errors.InvalidInputError(f"data: cannot use {folder}: it is a file, not a folder")
    if (folder / FILE_NAME).exists() and not replace:
        raise errors.ConflictError(
            f"{folder} holds a store, which would lose all that was written after the backup. Add --replace if you "
            "mean that, or restore into an empty folder"
        )


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    staging = folder / _STAGING
    try:
        held = FileLock(folder / _LOCK).acquire(timeout=1)
    except Timeout:
        raise errors.ConflictError(f"another restore into {folder} is running") from None
    with held:
        shutil.rmtree(staging, ignore_errors=True)
        try:
            staging.mkdir(mode=0o700)
            yield staging
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def clear_leftovers(folder: Path) -> None:
    """A restore that was killed leaves its copy of the backup, which may hold what has been forgotten."""
    if (folder / _STAGING).exists():
        with suppress(Timeout), FileLock(folder / _LOCK).acquire(timeout=0):
            shutil.rmtree(folder / _STAGING, ignore_errors=True)


def _take_from_later_backup(known: Ledger, backup: Backup, places: set[Path], staging: Path) -> None:
    """A backup holds its store's ledger too, so the newest sound one serves where no ledger file is as new."""
    found = [other for place in places for other in backup_file.dated(place, backup.store)]
    for later in sorted(found, key=lambda other: other.taken_at, reverse=True):
        if later.taken_at <= max(backup.taken_at, known.as_of):
            return
        try:
            backup_file.unpack(backup_file.verify(later.path), staging / "later")
        except errors.IncompatibleDataError as error:
            logger.warning("A later backup's ledger was not applied: %s", error)
            continue
        with closing(SqliteDatabase(staging / "later")) as database, database.read() as connection:
            known.take(connection, as_of=later.taken_at)
        shutil.rmtree(staging / "later")


def _put_back(backup: Backup, ready: Path, folder: Path, known: Ledger, settings: Settings, replace: bool) -> Erased:
    with closing(SqliteDatabase(ready)) as database:
        # Forgetting needs no model.
        store = Store(database, first_reader(settings.reader))
        live_copy.undo_imports(store)
        replay = Replay(store, known, settings.persona)
        obstacle = _take_from_replaced(known, backup, folder, store) if replace else "is new"
        replay.run()
        if not obstacle:
            _overwrite(folder, ready, store, known, replay)
            return replay.erased
        _start_generation(store, known)
        database.scrub()
    with filesystem.claimed(folder, alone=True) as alone:
        if not alone:
            raise errors.ConflictError(
                f"the store in {folder} {obstacle}, so it cannot be replaced while it is open. Stop the processes that "
                "use it, and restore again"
            )
        _check_destination(folder, replace)
        # SQLite would take the old store's log for the new one's.
        for suffix in ("-wal", "-shm", "-journal"):
            (folder / f"{FILE_NAME}{suffix}").unlink(missing_ok=True)
        filesystem.put_in_place(ready / FILE_NAME, folder / FILE_NAME)
    return replay.erased


def _take_from_replaced(known: Ledger, backup: Backup, folder: Path, restored: Store) -> str | None:
    """Adds its ledger. Gives the reason, if there is one, why it cannot be overwritten where it stands."""
    path = folder / FILE_NAME
    if not path.exists():
        return "has lost its file"
    try:
        with filesystem.kept_open(path), closing(filesystem.connect(path)) as raw:
            if backup_file.identify(raw, path) != backup.store:
                return "is not the one that was backed up"
            with closing(SqliteDatabase(folder)) as live, live.read() as connection:
                known.take(connection)
                theirs = replay_queries.handles(connection)
            filesystem.check_integrity(raw)
    except (sqlite3.Error, exc.DatabaseError, errors.StratamemError, ValueError) as error:
        if not _is_damage(error):
            raise
        logger.warning("The store that is being replaced is damaged, so its ledger may not have been read.")
        return "is damaged"
    with restored.database.read() as connection:
        ours = replay_queries.handles(connection)
    pairs = {*ours.items(), *theirs.items()}
    if len(pairs) > min(len({space_id for space_id, _ in pairs}), len({handle for _, handle in pairs})):
        return "has numbered its users differently since an earlier restore"
    with restored.database.write() as connection:
        # Before any space that only a ledger file knows can take one of these ids.
        replay_queries.reserve_spaces(connection, [one for one in known.spaces() if theirs.get(one.id) == one.handle])
    return None


def _is_damage(error: BaseException | None) -> bool:
    """As against a store that is busy, full or newer. The driver's own error may lie under others."""
    if isinstance(error, sqlite3.Error):
        return filesystem.is_damage(error)
    if isinstance(error, errors.StratamemError | exc.DatabaseError) and not isinstance(
        error, backup_file.NotAStoreError
    ):
        return _is_damage(error.__context__)
    return isinstance(error, backup_file.NotAStoreError | ValueError)


def _start_generation(store: Store, known: Ledger) -> None:
    with store.database.write() as connection:
        live_copy.start_generation(connection, max((space.revision for space in known.spaces()), default=0))


def _overwrite(folder: Path, ready: Path, store: Store, known: Ledger, replay: Replay) -> None:
    with closing(SqliteDatabase(folder)) as live:
        # Writers wait from here on, so nothing can be forgotten or revoked between the ledger and the copy.
        with live.write() as connection:
            replay.run(only=known.take(connection))
            with store.database.read() as restored:
                present = replay_queries.handles(restored)
            if not replay_queries.handles(connection).items() <= present.items():
                raise errors.ConflictError(
                    f"{folder} cannot be restored while it takes new users; stop its processes first"
                )
            for space_id in list(present)[:1]:
                # Should the scrub below fail, the purge lane takes the replaced bytes out later.
                with store.write(space_id) as space:
                    forget.interrupt(space)
            _start_generation(store, known)
            live_copy.overwrite(connection, ready / FILE_NAME)
            replay_queries.end_keys(connection, known)
        store.database.close()
        shutil.rmtree(ready)
        try:
            live.scrub()
        except errors.UnavailableError as error:
            logger.warning("The replaced data cannot be read, but leaves the files only later: %s", error)
