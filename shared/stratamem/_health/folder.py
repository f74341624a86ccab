"""A health check of a data folder, which a server in another process may have open."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import exc

from stratamem._health import repair_queries
from stratamem._health.mirrors import MirrorCheck
from stratamem._health.report import Faults, Report
from stratamem._health.target import Check, CheckTarget
from stratamem._jobs.stage import StageContext
from stratamem._mirror.auto_export import AutoExport
from stratamem._store import memories

_MAX_PROBLEMS = 1000


class FolderTarget(CheckTarget):
    # A closed folder keeps a purge that is due, though closing has done that work.
    lanes = ("index", "distil")

    def __init__(
        self, stage_context: StageContext, stalled_seconds: float, *, attended: bool, mirrors: AutoExport | None = None
    ) -> None:
        super().__init__(stage_context, stalled_seconds)
        self.attended = attended
        self._mirrors = MirrorCheck(mirrors, stalled_seconds if attended else 0) if mirrors else None

    def prepare(self, report: Report, *, repair: bool) -> bool:
        left = found = self._damage()
        if found and repair:
            # Only a damaged index can be repaired. Where a table is damaged this fails, and changes nothing.
            with suppress(exc.DatabaseError):
                self._rebuild_sql_indexes()
            left = self._damage()
        report.add(None, found, left)
        if left:
            remedy = "Restore a backup." if repair else "Repair mends a damaged index; anything else needs a backup."
            report.notes.append(f"The file is damaged, so nothing else was checked or changed. {remedy}")
        return not left

    def _damage(self) -> Faults:
        try:
            with self.store.database.read() as connection:
                lines = connection.exec_driver_sql(f"PRAGMA integrity_check({_MAX_PROBLEMS})").scalars().all()
        except exc.DatabaseError:
            return Counter(damaged_file=1)
        return +Counter(damaged_file=sum(line != "ok" for line in lines))

    def _rebuild_sql_indexes(self) -> None:
        with self.store.database.write() as connection:
            connection.exec_driver_sql("REINDEX")

    def finish(self, report: Report, *, repair: bool, whole: bool) -> None:
        report.notes += self._mirrors.notes() if self._mirrors else []

    def file_checks(self) -> list[Check]:
        return [Check(self._mirrors.find, self._mirrors.fix)] if self._mirrors else []

    def after_repair(self, space_id: int) -> None:
        self.rebuild_vectors(space_id)

    def rebuild_vectors(self, space_id: int) -> None:
        with self.store.write(space_id) as space:
            repair_queries.record_removals(space, [memories.NO_MEMORY])

    def rebuild_words(self, space_id: int) -> bool:
        self.rebuild_vectors(space_id)
        return True

    def rebuild_shared(self, progress: Callable[[int], None]) -> bool:
        self._rebuild_sql_indexes()
        return False
