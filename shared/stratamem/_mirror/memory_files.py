"""Brings the files of facts and notes up to date, around whatever a person has done to them."""

from stratamem._mirror import diff, hashes, names
from stratamem._mirror.contents import ExpectedFile
from stratamem._mirror.report import BrokenFileError, FileMessage
from stratamem._mirror.scan import FoundFile
from stratamem._mirror.state import FileState
from stratamem._mirror.sync_run import SyncRun
from stratamem._mirror.writer import FileWriter

_SETTLE = "settle it with --keep-file PATH or --keep-store PATH"
_FORGOTTEN = "was edited here, and forgotten in the store; delete the file, or store it anew with --keep-file PATH"
_DELETED = "was deleted here, and changed in the store, so it is written again; to forget it, delete it once more"
_OLDER = "was an older copy, and is replaced; to go back to an earlier text, put that text into the current file"


class MemoryWriter:
    def __init__(self, sync: SyncRun, writer: FileWriter) -> None:
        self._sync = sync
        self._writer = writer
        self._report = sync.report
        self._choices = sync.choices
        self.restored = 0

    def run(self) -> dict[str, FileState]:
        """Returns the state's new entries."""
        scan, contents = self._sync.scan, self._sync.contents
        entries = {memory_id: scan.state.memories[memory_id] for memory_id in contents.same_memories}
        for memory_id in sorted({*contents.memories, *scan.state.memories, *scan.claims} - contents.same_memories):
            entry, expected = scan.state.memories.get(memory_id), contents.memories.get(memory_id)
            entry = self._existing(memory_id, expected, entry) if expected else self._gone(memory_id, entry)
            if entry:
                entries[memory_id] = entry
        for memory_id in scan.orphans.keys() - contents.memories.keys() - contents.same_memories:
            for found in scan.orphans[memory_id]:
                self._writer.remove(found.path, None)
        for found in scan.unowned:
            self._report.problem(found.path, found.broken or BrokenFileError(None, f"move it to {names.NOTES}"))
        return entries

    def _gone(self, memory_id: str, entry: FileState | None) -> FileState | None:
        sync, kept = self._sync, None
        for found in sync.scan.claims.get(memory_id, ()):
            if (found.path, found.digest) in sync.applied and sync.scan.folder.dry_run:
                continue
            if found.new:
                # Only a sync knows that it has finished with the file.
                kept = entry if self._choices.automatic else None
                self._report.waiting.append(found.path)
                if found.broken:
                    self._report.problem(found.path, found.broken)
            elif not self._drop(found) and entry:
                kept = entry._replace(status="apart")
        if entry and entry.status != "arriving":
            self._writer.remove_leftovers(entry.path)
            if sync.scan.is_closed(entry.path):
                kept = entry._replace(status="apart")
        return kept

    def _drop(self, found: FoundFile) -> bool:
        if not (diff.is_untouched(self._sync.user_id, found) or self._choices.store_wins(found.path)):
            if not self._choices.erasing:
                self._report.conflicts.append(FileMessage(found.path, _FORGOTTEN))
                return False
            self._report.lost_edits += 1
        self._writer.remove_leftovers(found.path)
        return self._writer.remove(found.path, None if self._choices.erasing else found.digest)

    def _existing(self, memory_id: str, expected: ExpectedFile, entry: FileState | None) -> FileState | None:
        found, copies = self._sync.scan.files_of(memory_id)
        digest = hashes.digest(expected.content)
        clashes: tuple[str, ...] = ()
        if found is None:
            path = self._create(expected, entry)
        else:
            if self._choices.erasing and entry and entry.digest != digest and expected.path.startswith(names.FACTS):
                self._writer.remove_leftovers(found.path)
            path, clashes = self._refresh(found, expected, digest, entry)
        beside = self._copies(memory_id, copies, expected, found, in_conflict=bool(clashes))
        if found and clashes:
            message = f"changed here and in the store ({', '.join(clashes)}); the store's is {beside}; {_SETTLE}"
            self._report.conflicts.append(FileMessage(found.path, message))
        if path:
            return FileState(path, memory_id, digest, expected.stamp)
        if found is None:
            return entry and entry._replace(status="apart")
        if found.new and entry is None:
            return None
        known = entry.digest if entry and entry.stamp == found.base else ""
        return FileState(found.path, memory_id, known, found.base or expected.stamp, "apart")

    def _create(self, expected: ExpectedFile, entry: FileState | None) -> str | None:
        """Returns the path, if the file was written."""
        sync = self._sync
        if entry and (sync.scan.is_closed(entry.path) or (entry.path, None) in sync.applied):
            return None
        if entry and sync.is_deleted(entry) and not self._choices.store_wins(entry.path):
            if not sync.is_whole:
                self.restored += 1
            elif diff.has_moved(entry.stamp, expected) and not self._choices.automatic:
                self._report.conflicts.append(FileMessage(entry.path, _DELETED))
            else:
                self._report.waiting.append(entry.path)
                return None
        path = self._writer.free(expected.path)
        return path if self._writer.write(path, expected.content, None) else None

    def _refresh(
        self, found: FoundFile, expected: ExpectedFile, digest: str, entry: FileState | None
    ) -> tuple[str | None, tuple[str, ...]]:
        """Returns the path if the file now agrees with the store, and the fields in conflict."""
        sync = self._sync
        if found.digest == digest:
            return found.path, ()
        if diff.is_untouched(sync.user_id, found):
            if found.base == expected.stamp and found.document and found.document.stamp and found.document.id:
                # Only its spelling differs, such as its line ends. Writing it would start a fight with the editor.
                return found.path, ()
            if entry and not found.new and found.base != entry.stamp and diff.has_moved(found.base or "", expected):
                self._report.notices.append(FileMessage(found.path, _OLDER))
        elif (found.path, found.digest) in sync.applied or self._choices.store_wins(found.path):
            pass
        elif self._choices.erasing and sync.has_forgotten_wording(found, expected):
            self._report.lost_edits += 1
        else:
            try:
                difference = diff.compare(sync.user_id, found, expected)
            except BrokenFileError as error:
                self._report.problem(found.path, error)
                return None, ()
            if difference.edits:
                if not difference.clashes:
                    self._report.waiting.append(found.path)
                return None, difference.clashes
        return (found.path if self._writer.write(found.path, expected.content, found.digest) else None), ()

    def _copies(
        self,
        memory_id: str,
        copies: list[FoundFile],
        expected: ExpectedFile,
        own: FoundFile | None,
        *,
        in_conflict: bool,
    ) -> str | None:
        """Returns where the store's side of a conflict is."""
        sync, beside = self._sync, None
        for copy in copies:
            untouched, ours = diff.is_untouched(sync.user_id, copy), copy.path.startswith(names.CONFLICTS)
            original = own.path if own else expected.path
            if ours and untouched and in_conflict and beside is None:
                beside = copy.path
                if copy.base != expected.stamp:
                    self._writer.write(copy.path, expected.content, copy.digest)
            elif (
                (ours and untouched)
                or self._choices.store_wins(copy.path)
                or ((untouched or self._choices.erasing) and sync.has_forgotten_wording(copy, expected))
            ):
                self._writer.remove(copy.path, copy.digest)
                self._writer.remove_leftovers(copy.path)
            elif untouched:
                self._report.notices.append(FileMessage(copy.path, f"is a copy of {original}, and is left out"))
            else:
                message = (
                    f"is an edited copy of {original}; move it over that file, "
                    f"or make it a note of its own in {names.NOTES} by removing its `id` and `synced` lines"
                )
                self._report.problems.append(FileMessage(copy.path, message, copy.id_line))
        if in_conflict and beside is None:
            beside = self._writer.free(f"{names.CONFLICTS}{names.safe_name(memory_id)}.md")
            self._writer.write(beside, expected.content, None)
        return beside
