"""One look at a folder and its space, and what was asked of it."""

from dataclasses import dataclass, field
from functools import cached_property

from stratamem._mirror import hashes, names, views
from stratamem._mirror.contents import Contents, Wanted
from stratamem._mirror.decoding import trimmed
from stratamem._mirror.report import Report
from stratamem._mirror.scan import FolderScan, Found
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
    unasked: bool = False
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
    survey: FolderScan
    contents: Contents
    choices: Choices
    report: Report
    taken: set[tuple[str, str | None]] = field(default_factory=set)
    """The path and digest of each file that the store has taken, in whatever form it keeps it."""

    @property
    def user_id(self) -> str:
        return self.survey.user_id

    @cached_property
    def has_its_index(self) -> bool:
        """Whether the index is the one that the state was saved with, or an edit of it."""
        index, entry = self.survey.views.get(names.INDEX), self.survey.state.views.get(names.INDEX)
        if index is None or entry is None:
            return False
        if index.text is None or hashes.digest(f"{index.text.strip()}\n".encode()) == entry.digest:
            return True
        return bool(views.is_own(self.user_id, index.text)) and not views.is_untouched(self.user_id, index.text)

    @cached_property
    def is_whole(self) -> bool:
        """A copy that was cut short lacks files of every sort. A person who deletes facts leaves the others."""
        survey, contents = self.survey, self.contents
        expected = (path for path in survey.state.views if path in contents.views or path in contents.same_views)
        return self.has_its_index and all(path in survey.views or survey.is_closed(path) for path in expected)

    def is_deleted(self, entry: FileState) -> bool:
        """Nothing stands for the memory any more, and nothing else has taken its file's place."""
        survey = self.survey
        if entry.standing == "arriving" or survey.claims.get(entry.id) or survey.is_closed(entry.path):
            return False
        return entry.path not in survey.listing.files and entry.path not in survey.listing.folders

    def has_forgotten_wording(self, found: Found, wanted: Wanted) -> bool:
        """A fact that loses a turn is worded anew from the others, and the old wording leaves its history."""
        if found.new or not found.base or hashes.part(found.base, "text") == hashes.part(wanted.stamp, "text"):
            return False
        try:
            item = self.backend.get(ItemRequest(user_id=self.user_id, id=found.id or ""))
        except NotFoundError:
            return True
        wordings = {hashes.of_text(trimmed(step.text)) for step in item.history if step.text}
        return hashes.part(found.base, "text") not in wordings
