"""Keeps dated backups of an open data folder in `backup.folder`, with a ledger file that is always current."""

import logging
import threading
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from stratamem._backup import backup_file, erasure_log, replay_queries
from stratamem._jobs.periodic import PeriodicTask
from stratamem._schemas.errors import IncompatibleDataError, InvalidInputError, StratamemError
from stratamem._schemas.settings import BackupSettings
from stratamem._store import clock, filesystem
from stratamem._store.database import Database

logger = logging.getLogger("stratamem.schedule")

_LOOK_SECONDS = 30
# An attempt may write most of a store before the disk fills.
_RETRY_SECONDS = 300


class BackupSchedule:
    def __init__(self, database: Database, data: Path, folder: Path, settings: BackupSettings) -> None:
        self._database = database
        self._data = data
        self._folder = folder.expanduser().absolute()
        if self._folder.resolve().is_relative_to(data.resolve()):
            raise InvalidInputError("settings: backup.folder must be outside the data folder, to survive its loss")
        self._seconds = settings.every_hours * 3600
        self._keep = settings.keep
        with database.read() as connection:
            self._store = erasure_log.id_of(connection)
        self._backing_up = threading.Lock()
        self._noting = threading.Lock()
        self._not_before = 0.0

    def tasks(self) -> list[PeriodicTask]:
        """The ledger's is for what was forgotten by a process without this setting, or while the folder was away."""
        seconds = min(self._seconds, _LOOK_SECONDS)
        return [(self.update_ledger, seconds), (self.back_up_if_due, seconds)]

    def note(self, space_id: int | None = None) -> None:
        """After an erasure or a revocation, which has happened whether or not it can be noted now."""
        try:
            self.update_ledger(space_id)
        except StratamemError as error:
            logger.warning("The ledger in the backup folder is behind: %s", error)

    def update_ledger(self, space_id: int | None = None) -> None:
        path = erasure_log.path_in(self._folder, self._store)
        with self._noting:
            try:
                self._write_ledger(path, space_id)
            except IncompatibleDataError as error:
                # The store has it all, so a new file is better than one that stays behind for good.
                logger.warning("%s. It is set aside, and written anew", error)
                with filesystem.explained(f"cannot set {path} aside", self._folder):
                    path.replace(path.with_suffix(".damaged"))
                self._write_ledger(path, None)

    def _write_ledger(self, path: Path, space_id: int | None) -> None:
        with erasure_log.writing(path, self._store) as file, self._database.read() as connection:
            file.take(connection, space_id if file.as_of else None)

    def back_up_if_due(self) -> None:
        with self._backing_up, filesystem.explained(f"no backup was written to {self._folder}", self._folder):
            if time.monotonic() < self._not_before or not self._is_due():
                return
            self._not_before = time.monotonic() + min(self._seconds, _RETRY_SECONDS)
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(Timeout), FileLock(self._folder / f".{self._store}.lock", mode=0o600).acquire(timeout=0):
                # Another process may have just made one.
                if self._is_due():
                    self._back_up()
            self._not_before = 0

    def _is_due(self) -> bool:
        """A backup from the future says only that a clock was wrong. A store that no one has written to waits."""
        now = clock.now()
        ages = (now - backup.taken_at for backup in backup_file.dated(self._folder, self._store))
        if any(0 <= age < self._seconds * clock.SECOND for age in ages):
            return False
        with self._database.read() as connection:
            return bool(replay_queries.handles(connection))

    def _back_up(self) -> None:
        for draft in backup_file.drafts(self._folder, self._store):
            draft.unlink(missing_ok=True)
        new = backup_file.write(self._data, self._folder)
        others = [backup for backup in backup_file.dated(self._folder, self._store) if backup.path != new.path]
        for old in others[self._keep - 1 :]:
            old.path.unlink(missing_ok=True)

    def finish(self) -> None:
        """On closing, so that a process which lives for a moment makes its backup too."""
        self._not_before = 0
        try:
            self.back_up_if_due()
        except StratamemError as error:
            logger.warning("The backup is left for the next start: %s", error)
        self.note()
