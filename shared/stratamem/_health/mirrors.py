"""Checks the folders in `files.folder`. Repair only writes them out: edits and conflicts are left to a person."""

import time
from collections import Counter

from stratamem._health.report import Faults
from stratamem._mirror.auto_export import AutoExport, SpaceRow
from stratamem._schemas.errors import StratamemError

_CATCH_UP_SECONDS = 30


class MirrorCheck:
    def __init__(self, auto_export: AutoExport, wait_seconds: float) -> None:
        """`wait_seconds` is how long another process that has the store open may take to write its changes."""
        self._auto_export = auto_export
        self._deadline = time.monotonic() + min(wait_seconds, _CATCH_UP_SECONDS)
        self._attended = wait_seconds > 0
        self._waiting: dict[int, int] = {}
        self._troubles: dict[int, str] = {}

    def find(self, space_id: int) -> Faults:
        self._troubles.pop(space_id, None)
        if (row := self._auto_export.row(space_id)) is None:
            return Counter()
        try:
            with self._auto_export.explained():
                return +self._faults(row)
        except StratamemError as error:
            self._troubles[space_id] = str(error)
            return Counter(unusable_folders=1)

    def _faults(self, row: SpaceRow) -> Faults:
        while not (reached := self._auto_export.has_reached(row)) and time.monotonic() < self._deadline:
            time.sleep(0.1)
        if row.user_id is None:
            return Counter(erased_folders=int(not reached))
        report = self._auto_export.preview(row, row.user_id)
        self._waiting[row.id] = len(report.waiting)
        on_their_way = self._attended and reached and self._auto_export.row(row.id) != row
        if not report.settled:
            self._troubles[row.id] = "`stratamem sync-files --dry-run` names its files and their lines"
        return Counter(
            stale_files=0 if on_their_way else len(report.written) + len(report.removed),
            broken_files=len(report.problems),
            conflicting_files=len(report.conflicts),
        )

    def fix(self, space_id: int) -> bool:
        with self._auto_export.warning(space_id):
            self._auto_export.update(space_id, thorough=True)
        return True

    def notes(self) -> list[str]:
        notes = [f"The folder of space {space_id}: {trouble}." for space_id, trouble in self._troubles.items()][:10]
        if waiting := sum(self._waiting.values()):
            notes.append(f"Files that were edited, added or deleted, and wait for `stratamem sync-files`: {waiting:,}.")
        return notes
