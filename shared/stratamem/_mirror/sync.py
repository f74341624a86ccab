"""What is done with a mirror: sync it both ways, only write it out, or erase it."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from stratamem._mirror import contents, names, ownership, state, views
from stratamem._mirror.apply_edits import EditApplier
from stratamem._mirror.contents import Contents
from stratamem._mirror.folder import WAIT_SECONDS, Folder
from stratamem._mirror.memory_files import MemoryWriter
from stratamem._mirror.report import FileMessage, Report
from stratamem._mirror.scan import FolderScan
from stratamem._mirror.sync_run import Choices, SyncRun
from stratamem._mirror.view_files import ViewWriter
from stratamem._mirror.writer import FileWriter
from stratamem._schemas.backend import Backend


@dataclass(frozen=True, slots=True)
class ChangeFeed:
    """What a store that knows its own changes offers in place of a listing of the whole space."""

    usable: Callable[[], bool]
    """Asked once the folder is locked."""
    unchanged_before: int
    """When the folder was last scanned, in nanoseconds."""
    changes: Callable[[FolderScan], Contents]


@dataclass(frozen=True, slots=True)
class Mirror:
    backend: Backend
    user_id: str
    path: Path
    origin: str
    """Stands for the store and the tenant."""
    dry_run: bool = False
    lock_timeout: float = WAIT_SECONDS
    """How long to wait for another process that is writing the folder."""

    def sync(self, choices: Choices) -> Report:
        folder, report = Folder(self.path, dry_run=self.dry_run), Report()
        if not (self.dry_run or folder.exists(state.PATH)):
            # So that a folder which is refused is left without so much as a lock file.
            self._refuse_foreign_folder(folder)
        with folder.locked("sync", 0):
            with folder.locked("write", self.lock_timeout):
                sync = self._start_run(folder, choices, report)
                applier = EditApplier(sync)
                if self.dry_run or not applier.steps:
                    applier.run()
                    return self._write(sync)
                known = sync.scan.state.claimed(self.user_id, self.origin)
                known.memories |= applier.arriving
                state.save(folder, known)
            # Without the lock, since a store that keeps this folder current takes it inside each forget.
            applier.run()
            with folder.locked("write", self.lock_timeout):
                applied, sync = sync.applied, self._start_run(folder, choices, report)
                sync.applied = applied
                return self._write(sync)

    def write_out(self, *, erasing: bool, trusted: bool, feed: ChangeFeed | None = None) -> Report:
        """`trusted` says that the caller wrote this folder before, whatever has become of its state."""
        folder = Folder(self.path, dry_run=self.dry_run)
        with folder.locked("write", self.lock_timeout):
            choices = Choices(automatic=True, erasing=erasing)
            feed = feed if feed and feed.usable() else None
            return self._write(self._start_run(folder, choices, Report(), trusted=trusted, feed=feed))

    def erase(self) -> Report:
        """Remove all that came from the store, edited or not. Files that were never its own stay."""
        folder, report = Folder(self.path), Report()
        with folder.locked("write", self.lock_timeout):
            known = state.load(folder)
            ownership.check_user(known, self.user_id)
            scan = FolderScan(folder, self.user_id, known)
            ownership.check_origin(known, self.origin)
            sync = SyncRun(self.backend, scan, Contents(), Choices(automatic=True, erasing=True), report)
            MemoryWriter(sync, writer := FileWriter(sync)).run()
            ViewWriter(sync, writer).erase()
            if not report.stuck:
                shutil.rmtree(self.path / names.OWN, ignore_errors=True)
                for empty in (*sorted(scan.listing.folders, reverse=True), ""):
                    with suppress(OSError):
                        (self.path / empty).rmdir()
        return report

    def _refuse_foreign_folder(self, folder: Folder) -> None:
        scan = FolderScan(folder, self.user_id, state.State())
        stored = contents.of_space(self.backend, self.user_id) if scan.claims or scan.views else Contents()
        ownership.check(scan, stored, self.origin)

    def _start_run(
        self,
        folder: Folder,
        choices: Choices,
        report: Report,
        *,
        trusted: bool = False,
        feed: ChangeFeed | None = None,
    ) -> SyncRun:
        known = state.load(folder)
        ownership.check_user(known, self.user_id)
        scan = FolderScan(folder, self.user_id, known, feed.unchanged_before if feed else 0)
        index = scan.views.get(names.INDEX)
        if feed and index and index.text is None and known.views[names.INDEX].status == "synced":
            stored = feed.changes(scan)
        else:
            stored = contents.of_space(self.backend, self.user_id)
        if not trusted or known.origins:
            ownership.check(scan, stored, self.origin)
        if known.damaged:
            report.notices.append(FileMessage(state.PATH, "was damaged, so no deleted file counts; it is written anew"))
        return SyncRun(self.backend, scan, stored, choices, report)

    def _write(self, sync: SyncRun) -> Report:
        scan, report, writer = sync.scan, sync.report, FileWriter(sync)
        folder, known = scan.folder, scan.state.claimed(self.user_id, self.origin)
        folder.prepare()
        if not scan.state.user_id:
            state.save(folder, known)
        partial = sync.contents.same_memories or sync.contents.same_views
        old_index = views.index_lines(folder.read(names.INDEX).decode(errors="replace")) if partial else {}
        memory_writer = MemoryWriter(sync, writer)
        known.memories = memory_writer.run()
        known.views = ViewWriter(sync, writer).run(known.memories, old_index)
        if known != scan.state or scan.state.damaged:
            state.save(folder, known)
        if memory_writer.restored:
            message = (
                f"looks incomplete, so nothing is forgotten, and missing files are written ({memory_writer.restored:,})"
            )
            report.notices.append(FileMessage(".", message))
        report.problems += [FileMessage(path, why) for path, why in sorted(scan.listing.closed.items())]
        return report
