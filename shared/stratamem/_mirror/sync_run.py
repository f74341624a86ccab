"""One comparison of a folder with its space, and what was asked of it."""

from dataclasses import dataclass, field
from functools import cached_property

from stratamem._mirror import hashes, names, views
from stratamem._mirror.contents import Contents, ExpectedFile
from stratamem._mirror.decoding import trimmed
from stratamem._mirror.report import Report
from stratamem._mirror.scan import FolderScan, FoundFile
from stratamem._mirror.state import FileState
from stratamem._schemas.backend import Backend
from stratamem._schemas.errors import NotFoundError
from stratamem._schemas.requests import ItemRequest


@dataclass(frozen=True, slots=True)
class Choices:
    keep_file: tuple[str, ...] = ()
    keep_store: tuple[str, ...] = ()
    """With `keep_file`: the files and folders in which that side wins."""
    allow_deletions: bool = False
    automatic: bool = False
    """Nobody reads the report, so whatever a person did to a file is left for a sync to find."""
    erasing: bool = False
    """Something was forgotten, and goes from the files even where they were edited."""

    def file_wins(self, path: str) -> bool:
        return names.is_within(path, self.keep_file) and not self.store_wins(path)

    def store_wins(self, path: str) -> bool:
        """Where both are named, the longer path is the more exact wish."""
        store, file = (
            max((len(place.rstrip(".")) for place in places if names.is_within(path, (place,))), default=-1)
            for places in (self.keep_store, self.keep_file)
        )
        return store > file


@dataclass
class SyncRun:
    backend: Backend
    scan: FolderScan
    contents: Contents
    choices: Choices
    report: Report
    applied: set[tuple[str, str | None]] = field(default_factory=set)
    """The path and digest of each file that the store has taken, in whatever form it keeps it."""

    @property
    def user_id(self) -> str:
        return self.scan.user_id

    @cached_property
    def has_its_index(self) -> bool:
        """Whether the index is the one that the state was saved with, or an edit of it."""
        index, entry = self.scan.views.get(names.INDEX), self.scan.state.views.get(names.INDEX)
        if index is None or entry is None:
            return False
        if index.text is None or hashes.digest(f"{index.text.strip()}\n".encode()) == entry.digest:
            return True
        return bool(views.is_own(self.user_id, index.text)) and not views.is_untouched(self.user_id, index.text)

    @cached_property
    def is_whole(self) -> bool:
        """A copy that was cut short lacks files of every sort. A person who deletes facts leaves the others."""
        scan, contents = self.scan, self.contents
        expected = (path for path in scan.state.views if path in contents.views or path in contents.same_views)
        return self.has_its_index and all(path in scan.views or scan.is_closed(path) for path in expected)

    def is_deleted(self, entry: FileState) -> bool:
        """Nothing stands for the memory any more, and nothing else has taken its file's place."""
        scan = self.scan
        if entry.status == "arriving" or scan.claims.get(entry.id) or scan.is_closed(entry.path):
            return False
        return entry.path not in scan.listing.files and entry.path not in scan.listing.folders

    def has_forgotten_wording(self, found: FoundFile, expected: ExpectedFile) -> bool:
        """A fact that loses a turn is worded anew from the others, and the old wording leaves its history."""
        if found.new or not found.base or hashes.part(found.base, "text") == hashes.part(expected.stamp, "text"):
            return False
        try:
            item = self.backend.get(ItemRequest(user_id=self.user_id, id=found.id or ""))
        except NotFoundError:
            return True
        wordings = {hashes.of_text(trimmed(step.text)) for step in item.history if step.text}
        return hashes.part(found.base, "text") not in wordings
