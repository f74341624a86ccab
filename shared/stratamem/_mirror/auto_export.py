"""Writes out the spaces whose revision has moved. It never takes an edit back: `sync-files` does that."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from sqlalchemy import ColumnElement, func, select

from stratamem._jobs.periodic import PeriodicTask
from stratamem._mirror import changes
from stratamem._mirror.folder import WAIT_SECONDS, BusyError
from stratamem._mirror.paths import Mark, MirrorPaths, state_file
from stratamem._mirror.report import Report
from stratamem._mirror.sync import ChangeFeed, Mirror
from stratamem._schemas.backend import Backend
from stratamem._schemas.errors import StratamemError
from stratamem._schemas.settings import Settings
from stratamem._store import filesystem
from stratamem._store.spaces import Store, generation
from stratamem._store.tables import lanes, spaces

logger = logging.getLogger("stratamem.schedule")

# A large space rests this many times as long as it took, so that mirroring never crowds out recall.
_REST = 10
_RETRY_SECONDS = 30
_RECHECK_SECONDS = 60
# The coarsest clock of a file system.
_TICK_NS = 2 * 10**9


class SpaceRow(NamedTuple):
    id: int
    handle: str
    tenant: str
    user_id: str | None
    revision: int
    forgot_at: int
    """Every erasure wakes the purge lane, whichever process made it."""


_WOKEN = select(lanes.c.woken_at).where(lanes.c.space_id == spaces.c.id, lanes.c.lane == "purge").scalar_subquery()
_ROWS = select(*spaces.c[SpaceRow._fields[:-1]], func.coalesce(_WOKEN, 0))


class Host(Protocol):
    """What the export needs of its engine."""

    store: Store
    settings: Settings

    def backend(self, caller: str) -> Backend: ...


class AutoExport:
    def __init__(self, engine: Host, root: Path) -> None:
        self._engine = engine
        self.paths = MirrorPaths(root)
        self._round = threading.Lock()
        self._closing = False
        self._written: dict[int, int] = {}
        self._not_before: dict[int, float] = {}
        self._recheck_at = 0.0
        self._failures: dict[int, str] = {}
        self._unmarked: dict[str, tuple[Path, str]] | None = None

    def tasks(self) -> list[PeriodicTask]:
        return [(self.catch_up, self._engine.settings.files.every_seconds)]

    def catch_up(self) -> None:
        with self._round:
            if not self._closing:
                self._catch_up(periodic=True)

    def finish(self) -> None:
        self._closing = True
        with self._round, self.warning(0):
            self._catch_up(periodic=False)

    def after_forget(self, space_id: int) -> None:
        """The forget has happened, whether or not the files can follow now."""
        with self.warning(space_id):
            self.update(space_id)

    def rows(self, *conditions: ColumnElement[bool]) -> list[SpaceRow]:
        with self._engine.store.database.read() as connection:
            return [SpaceRow._make(row) for row in connection.execute(_ROWS.where(*conditions))]

    def row(self, space_id: int) -> SpaceRow | None:
        return next(iter(self.rows(spaces.c.id == space_id)), None)

    def _catch_up(self, *, periodic: bool) -> None:
        if time.monotonic() >= self._recheck_at:
            # A folder can also fall behind by being deleted, or put back from an older copy.
            self._written, self._recheck_at = {}, time.monotonic() + _RECHECK_SECONDS
        for row in self.rows():
            started = time.monotonic()
            if periodic and self._closing:
                return
            if self._written.get(row.id) == row.revision or (periodic and started < self._not_before.get(row.id, 0)):
                continue
            self._not_before[row.id] = started + _RETRY_SECONDS
            with self.warning(row.id):
                try:
                    if not self._is_current(row):
                        self.update(row.id, 0 if periodic else WAIT_SECONDS)
                    self._written[row.id] = row.revision
                except BusyError:
                    if not periodic:
                        raise
                self._not_before[row.id] = started + (time.monotonic() - started) * _REST

    def has_reached(self, row: SpaceRow) -> bool:
        mark = self.paths.mark(row.handle)
        if row.user_id is None:
            return mark is None and self._unmarked_folder(row.handle) is None
        return mark is not None and mark.revision >= row.revision

    def _is_current(self, row: SpaceRow) -> bool:
        if row.user_id is None:
            return self.has_reached(row)
        mark, path = self.paths.mark(row.handle), self.paths.of(row.tenant, row.user_id)
        return mark is not None and mark.revision == row.revision and _is_untouched(path, mark)

    def preview(self, row: SpaceRow, user_id: str) -> Report:
        """What a thorough update would do."""
        mark = self.paths.mark(row.handle)
        return self._mirror(row, user_id, dry_run=True).write_out(erasing=_forgot(row, mark), trusted=mark is not None)

    def update(self, space_id: int, seconds: float = WAIT_SECONDS, *, thorough: bool = False) -> None:
        """`thorough` reads every memory and every file, whatever the mark says."""
        if (row := self.row(space_id)) is None:
            return
        with self.paths.locked(row.handle, seconds):
            # Only what is read under the lock counts: an erasure that comes later waits for it.
            row, mark = self.row(space_id) or row, self.paths.mark(row.handle)
            if row.user_id is None:
                self._erase(row, mark)
            else:
                self._write(row, row.user_id, mark, seconds, thorough)

    def _mirror(self, row: SpaceRow, user_id: str, **options: Any) -> Mirror:
        path = self.paths.of(row.tenant, user_id)
        return Mirror(self._engine.backend(row.tenant), user_id, path, row.handle, **options)

    def _write(self, row: SpaceRow, user_id: str, mark: Mark | None, seconds: float, thorough: bool) -> None:
        mirror, started = self._mirror(row, user_id, lock_timeout=seconds), time.time_ns()
        if mark is None and not mirror.path.exists():
            # First, so that an erasure finds the folder even if this process dies before the folder has a state.
            self.paths.set_mark(row.handle, mark := Mark(tenant=row.tenant, user_id=user_id))
        erasing, feed = _forgot(row, mark), None
        if mark and not thorough and generation(mark.revision) == generation(row.revision):
            read = partial(changes.since, self._engine.store, row.id, mark.revision, erasing)
            usable = partial(_is_untouched, mirror.path, mark)
            feed = ChangeFeed(usable, mark.looked_at - _TICK_NS, read) if mark.revision <= row.revision else None
        report = mirror.write_out(erasing=erasing, trusted=mark is not None, feed=feed)
        _require_all_done(report)
        if report.lost_edits:
            logger.warning(
                "space %d: %d edited files may have held forgotten text, and lost their edits",
                row.id,
                report.lost_edits,
            )
        reached = {"revision": row.revision, "forgot_at": row.forgot_at, "state_file": state_file(mirror.path)}
        self.paths.set_mark(row.handle, Mark(tenant=row.tenant, user_id=user_id, looked_at=started, **reached))

    def _erase(self, row: SpaceRow, mark: Mark | None) -> None:
        if mark:
            path, user_id = self.paths.of(mark.tenant, mark.user_id), mark.user_id
        elif found := self._unmarked_folder(row.handle, afresh=True):
            path, user_id = found
        else:
            return
        if path.exists():
            _require_all_done(Mirror(self._engine.backend("erased"), user_id, path, row.handle).erase())
        if moved := self.paths.vacate(path, row.handle):
            logger.warning("space %d is erased. Files in its folder that were not the store's are in %s", row.id, moved)
        self.paths.drop_mark(row.handle)
        self._unmarked = None

    def _unmarked_folder(self, handle: str, *, afresh: bool = False) -> tuple[Path, str] | None:
        """One that `sync-files` wrote, or whose mark was lost."""
        if (found := self._unmarked) is None or afresh:
            mirrors = self.paths.mirrors()
            found = self._unmarked = {each: (path, known.user_id) for path, known in mirrors for each in known.origins}
        return found.get(handle)

    def explained(self) -> AbstractContextManager[None]:
        return filesystem.explained("files.folder cannot be used", self.paths.root)

    @contextmanager
    def warning(self, space_id: int) -> Iterator[None]:
        """One folder's trouble stops no other. It is logged once, and names no user."""
        try:
            with self.explained():
                yield
            self._failures.pop(space_id, None)
        except StratamemError as error:
            if self._failures.get(space_id) != str(error):
                logger.warning("The files of space %d are behind, and may hold forgotten text: %s", space_id, error)
            self._failures[space_id] = str(error)


def _forgot(row: SpaceRow, mark: Mark | None) -> bool:
    return row.forgot_at != (mark.forgot_at if mark else 0)


def _is_untouched(path: Path, mark: Mark) -> bool:
    return state_file(path) == mark.state_file


def _require_all_done(report: Report) -> None:
    if report.stuck:
        raise StratamemError(f"{report.stuck} files cannot be changed; `stratamem sync-files` names them")
