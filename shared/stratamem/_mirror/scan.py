"""Reads a folder, and works out which memory each file stands for, whatever it is now called."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from stratamem._mirror import documents, hashes, names, views
from stratamem._mirror.decoding import decode, decode_anyhow
from stratamem._mirror.documents import Document
from stratamem._mirror.folder import Folder
from stratamem._mirror.report import BrokenFileError
from stratamem._mirror.state import FileState, State, refuse_newer
from stratamem._schemas.fields import MAX_TEXT_CHARS, storable

_MAX_BYTES = 5 * MAX_TEXT_CHARS
_HEAD_BYTES = 2**17
_ABOUT_THE_FOLDER = re.compile(r"(?:readme|license|changelog|contributing|agents|claude)\.md", re.IGNORECASE)
_FOREIGN = "is another user's file, or its id was changed; to add it as a new note, remove its `id` and `synced` lines"


@dataclass(slots=True)
class FoundFile:
    """A file of a fact or a note. With neither `document` nor `broken`, it is just as it was written."""

    path: str
    digest: str | None
    id: str | None = None
    base: str | None = None
    """The stamp of what it was written from."""
    document: Document | None = None
    broken: BrokenFileError | None = None
    is_copy: bool = False
    new: bool = False
    """It has never been written from the store."""

    @property
    def id_line(self) -> int | None:
        return self.document.lines.get("id") if self.document else None


@dataclass(slots=True)
class FoundView:
    digest: str | None
    text: str | None = None
    """None when it is just as it was written."""


class FolderScan:
    def __init__(self, folder: Folder, user_id: str, state: State, unchanged_before: int = 0) -> None:
        """Files that have not changed since `unchanged_before`, in nanoseconds, are taken on the state's word."""
        self.folder = folder
        self.user_id = user_id
        self.state = state
        self.listing = folder.listing()
        self.claims: defaultdict[str, list[FoundFile]] = defaultdict(list)
        self.views: dict[str, FoundView] = {}
        self.unowned: list[FoundFile] = []
        self.leftovers: defaultdict[str, list[str]] = defaultdict(list)
        """Editors' backups and swap files, by the path of their original."""
        self.orphans: defaultdict[str, list[FoundFile]] = defaultdict(list)
        """Those whose original is not there, by the memory that they hold."""
        self.foreign = 0
        self.unreadable = bool(self.listing.closed)
        self._by_path = {entry.path: entry for entry in (*state.memories.values(), *state.views.values())}
        self._unplaced: list[FoundFile] = []
        for path, changed_at in self.listing.files.items():
            entry = self._by_path.get(path)
            if entry and entry.status == "synced" and changed_at < unchanged_before:
                self._as_written(entry)
            else:
                self._scan_file(path, entry)
        # Those at a known path first, so that a copy does not take the original's place.
        for found in sorted(self._unplaced, key=lambda found: (found.path not in self._by_path, found.path)):
            self._place(found)

    def files_of(self, memory_id: str) -> tuple[FoundFile | None, list[FoundFile]]:
        """The memory's own file, and its copies."""
        files, entry = self.claims.get(memory_id, []), self.state.memories.get(memory_id)
        if len(files) > 1:
            # A copy's name is usually the longer one.
            known = entry and entry.path
            files = sorted(files, key=lambda f: (f.path != known, f.is_copy, bool(f.broken), len(f.path), f.path))
        own = next((found for found in files if not found.path.startswith(names.CONFLICTS)), None)
        return own, [found for found in files if found is not own]

    def is_as_written(self, entry: FileState) -> bool:
        """Its file is there, untouched, and has no copy."""
        if not entry.id:
            view = self.views.get(entry.path)
            return entry.status == "synced" and view is not None and view.text is None
        files = self.claims.get(entry.id, ())
        alone = len(files) == 1 and files[0].path == entry.path and files[0].digest == entry.digest
        return alone and entry.status == "synced"

    def is_closed(self, path: str) -> bool:
        return bool(self.listing.closed) and names.is_within(path, tuple(self.listing.closed))

    def _as_written(self, entry: FileState) -> None:
        if entry.id:
            self.claims[entry.id].append(FoundFile(entry.path, entry.digest, entry.id, entry.stamp))
        else:
            self.views[entry.path] = FoundView(entry.digest)

    def _scan_file(self, path: str, entry: FileState | None) -> None:
        if entry is None and (original := names.original_of(path)):
            self._leftover(path, original)
            return
        if path.rpartition("/")[2].startswith(".") or (entry is None and _ABOUT_THE_FOLDER.fullmatch(path)):
            return
        view, markdown = names.is_view(path), names.is_markdown(path)
        try:
            content = self.folder.read(path, -1 if view else _MAX_BYTES + 1 if markdown else _HEAD_BYTES)
        except OSError as error:
            self._cannot_read(path, entry, error)
            return
        digest = hashes.digest(content)
        if entry and digest == entry.digest:
            self._as_written(entry)
            return
        text = decode_anyhow(content)
        stamped = documents.salvage(text)[1] is not None
        if views.is_page(text) or (view and not (markdown and stamped)):
            if path == names.INDEX and views.is_own(self.user_id, text) is not None:
                refuse_newer(views.format_of(text))
            self.views[path] = FoundView(digest, text)
            self.foreign += views.is_own(self.user_id, text) is False
        elif markdown or (stamped and text.startswith("---")):
            self._read(FoundFile(path, digest), content)

    def _leftover(self, path: str, original: str) -> None:
        self.leftovers[original].append(path)
        if original not in self.listing.files:
            with suppress(OSError):
                content = self.folder.read(path, _MAX_BYTES)
                memory_id, stamp = documents.salvage(decode_anyhow(content))
                if memory_id and stamp and hashes.part(stamp, "owner") == hashes.owner(self.user_id, memory_id):
                    self.orphans[memory_id].append(FoundFile(path, hashes.digest(content)))

    def _cannot_read(self, path: str, entry: FileState | None, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError) and (names.is_view(path) or names.is_markdown(path)):
            self.unreadable |= entry is None
            self.listing.closed[path] = f"cannot be read: {error.strerror}"

    def _read(self, found: FoundFile, content: bytes) -> None:
        try:
            if not names.is_markdown(found.path) or names.is_view(found.path):
                raise BrokenFileError(None, "is not read here; put it in facts/ or notes/, with a name ending in .md")
            if storable(found.path) != found.path:
                raise BrokenFileError(None, "its name is not valid UTF-8; rename it")
            if len(content) > _MAX_BYTES:
                raise BrokenFileError(None, f"is too long; a memory holds at most {MAX_TEXT_CHARS:,} characters")
            found.document = documents.read(decode(content))
            found.id, found.base = found.document.id, found.document.stamp
        except BrokenFileError as error:
            found.broken = error
            found.id, found.base = documents.salvage(decode_anyhow(content))
        if found.id and found.base:
            if hashes.part(found.base, "owner") == hashes.owner(self.user_id, found.id):
                self.claims[found.id].append(found)
                return
            self.foreign += 1
            found.broken = found.broken or BrokenFileError(found.id_line, _FOREIGN)
        self._unplaced.append(found)

    def _place(self, found: FoundFile) -> None:
        """For a file that lacks its id, its stamp, or both."""
        entry, document = self._entry_of(found), found.document
        if document and not found.broken and entry and found.id not in (None, entry.id):
            found.broken = BrokenFileError(document.lines["id"], "id: cannot be changed")
        if entry:
            own = found.base and hashes.part(found.base, "owner") == hashes.part(entry.stamp, "owner")
            found.id, found.base = entry.id, found.base if own else entry.stamp
            found.new = entry.status == "arriving"
        elif found.broken or document is None or found.path.startswith(names.CONFLICTS):
            self.unowned.append(found)
            return
        elif twin := self._twin(document):
            found.id, found.base, found.new, found.is_copy = twin.id or "", twin.base, twin.new, True
        else:
            # The same file gives the same id again, which is how the store knows a note that it has or has forgotten.
            made = f"note_{hashes.digest(hashes.short([found.path, document.fields], 40).encode())}"
            found.base = None if found.id else first_stamp(self.user_id, made, document)
            found.id, found.new, document.stamp = found.id or made, True, None
            self._texts[hashes.of_text(document.fields["text"])] = found
        self.claims[found.id].append(found)

    def _twin(self, document: Document) -> FoundFile | None:
        """The file of a standing memory whose text is all that this one holds."""
        bare = document.lines.keys() == {"text"}
        return self._texts.get(hashes.of_text(document.fields["text"])) if bare else None

    @cached_property
    def _texts(self) -> dict[str, FoundFile]:
        files, active = (found for claims in self.claims.values() for found in claims), hashes.short("active")
        return {
            hashes.part(found.base, "text"): found
            for found in files
            if found.base and (found.new or hashes.part(found.base, "status") == active)
        }

    def _entry_of(self, found: FoundFile) -> FileState | None:
        if not found.base and found.id in self.state.memories:
            return self.state.memories[found.id]
        signs = [found.path, found.base and hashes.part(found.base, "owner")]
        signs.append(hashes.of_text(found.document.fields["text"]) if found.document else None)
        entries = (self._unclaimed.get(sign) for sign in signs if sign)
        return next((entry for entry in entries if entry and not self.files_of(entry.id)[0]), None)

    @cached_property
    def _unclaimed(self) -> dict[str, FileState]:
        """The entries whose file is missing, by each sign that a file may still bear of them."""
        missing = [entry for entry in self.state.memories.values() if not self.files_of(entry.id)[0]]
        signs = {hashes.part(entry.stamp, name): entry for entry in missing for name in ("owner", "text")}
        return signs | {entry.path: entry for entry in missing}


def first_stamp(user_id: str, memory_id: str, document: Document) -> str:
    """Of a new file as the store first takes it: always as a note."""
    return hashes.stamp(user_id, memory_id, document.fields | {"kind": "note"})
