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
from stratamem._mirror.report import Remark, Report
from stratamem._mirror.scan import FolderScan
from stratamem._mirror.sync_run import Choices, SyncRun
from stratamem._mirror.view_files import ViewWriter
from stratamem._mirror.writer import FileWriter
from stratamem._schemas.backend import Backend


@dataclass(frozen=True, slots=True)
class Shortcut:
    """What a store that knows its own changes offers in place of a listing of the whole space."""

    usable: Callable[[], bool]
    """Asked once the folder is locked."""
    unchanged_before: int
    """When the folder was last looked at, in nanoseconds."""
    changes: Callable[[FolderScan], Contents]


@dataclass(frozen=True, slots=True)
class Mirror:
    backend: Backend
    user_id: str
    path: Path
    origin: str
    """Stands for the store and the tenant."""
    dry_run: bool = False
    patience: float = WAIT_SECONDS
    """How long to wait for another process that is writing the folder."""

    def sync(self, choices: Choices) -> Report:
        folder, report = Folder(self.path, dry_run=self.dry_run), Report()
        if not (self.dry_run or folder.exists(state.PATH)):
            # So that a folder which is refused is left without so much as a lock file.
            self._refuse_a_strange_folder(folder)
        with folder.locked("sync", 0):
            with folder.locked("write", self.patience):
                look = self._look(folder, choices, report)
                taking = EditApplier(look)
                if self.dry_run or not taking.steps:
                    taking.run()
                    return self._write(look)
                known = look.survey.state.claimed(self.user_id, self.origin)
                known.memories |= taking.arriving
                state.save(folder, known)
            # Without the lock, since a store that keeps this folder current takes it inside each forget.
            taking.run()
            with folder.locked("write", self.patience):
                taken, look = look.taken, self._look(folder, choices, report)
                look.taken = taken
                return self._write(look)

    def write_out(self, *, erasing: bool, trusted: bool, shortcut: Shortcut | None = None) -> Report:
        """`trusted` says that the caller wrote this folder before, whatever has become of its state."""
        folder = Folder(self.path, dry_run=self.dry_run)
        with folder.locked("write", self.patience):
            choices = Choices(unasked=True, erasing=erasing)
            shortcut = shortcut if shortcut and shortcut.usable() else None
            return self._write(self._look(folder, choices, Report(), trusted=trusted, shortcut=shortcut))

    def erase(self) -> Report:
        """Remove all that came from the store, edited or not. Files that were never its own stay."""
        folder, report = Folder(self.path), Report()
        with folder.locked("write", self.patience):
            known = state.load(folder)
            ownership.check_user(known, self.user_id)
            survey = FolderScan(folder, self.user_id, known)
            ownership.check_origin(known, self.origin)
            look = SyncRun(self.backend, survey, Contents(), Choices(unasked=True, erasing=True), report)
            MemoryWriter(look, file_writer := FileWriter(look)).run()
            ViewWriter(look, file_writer).erase()
            if not report.stuck:
                shutil.rmtree(self.path / names.OWN, ignore_errors=True)
                for empty in (*sorted(survey.listing.folders, reverse=True), ""):
                    with suppress(OSError):
                        (self.path / empty).rmdir()
        return report

    def _refuse_a_strange_folder(self, folder: Folder) -> None:
        survey = FolderScan(folder, self.user_id, state.State())
        stored = contents.of_space(self.backend, self.user_id) if survey.claims or survey.views else Contents()
        ownership.check(survey, stored, self.origin)

    def _look(
        self,
        folder: Folder,
        choices: Choices,
        report: Report,
        *,
        trusted: bool = False,
        shortcut: Shortcut | None = None,
    ) -> SyncRun:
        known = state.load(folder)
        ownership.check_user(known, self.user_id)
        survey = FolderScan(folder, self.user_id, known, shortcut.unchanged_before if shortcut else 0)
        index = survey.views.get(names.INDEX)
        if shortcut and index and index.text is None and known.views[names.INDEX].standing == "synced":
            stored = shortcut.changes(survey)
        else:
            stored = contents.of_space(self.backend, self.user_id)
        if not trusted or known.origins:
            ownership.check(survey, stored, self.origin)
        if known.damaged:
            report.notices.append(Remark(state.PATH, "was damaged, so no deleted file counts; it is written anew"))
        return SyncRun(self.backend, survey, stored, choices, report)

    def _write(self, look: SyncRun) -> Report:
        survey, report, file_writer = look.survey, look.report, FileWriter(look)
        folder, known = survey.folder, survey.state.claimed(self.user_id, self.origin)
        folder.prepare()
        if not survey.state.user_id:
            state.save(folder, known)
        partial = look.contents.same_memories or look.contents.same_views
        old_index = views.index_lines(folder.read(names.INDEX).decode(errors="replace")) if partial else {}
        writer = MemoryWriter(look, file_writer)
        known.memories = writer.run()
        known.views = ViewWriter(look, file_writer).run(known.memories, old_index)
        if known != survey.state or survey.state.damaged:
            state.save(folder, known)
        if writer.restored:
            message = f"looks incomplete, so nothing is forgotten, and missing files are written ({writer.restored:,})"
            report.notices.append(Remark(".", message))
        report.problems += [Remark(path, why) for path, why in sorted(survey.listing.closed.items())]
        return report
