"""Brings the files of facts and notes up to date, around whatever a person has done to them."""

from stratamem._mirror import diff, hashes, names
from stratamem._mirror.contents import Wanted
from stratamem._mirror.report import BrokenFileError, Remark
from stratamem._mirror.scan import Found
from stratamem._mirror.state import FileState
from stratamem._mirror.sync_run import SyncRun
from stratamem._mirror.writer import FileWriter

_SETTLE = "settle it with --keep-file PATH or --keep-store PATH"
_FORGOTTEN = "was edited here, and forgotten in the store; delete the file, or store it anew with --keep-file PATH"
_DELETED = "was deleted here, and changed in the store, so it is written again; to forget it, delete it once more"
_OLDER = "was an older copy, and is replaced; to go back to an earlier text, put that text into the current file"


class MemoryWriter:
    def __init__(self, look: SyncRun, file_writer: FileWriter) -> None:
        self._look = look
        self._file_writer = file_writer
        self._report = look.report
        self._choices = look.choices
        self.restored = 0

    def run(self) -> dict[str, FileState]:
        """Returns the state's new entries."""
        survey, contents = self._look.survey, self._look.contents
        entries = {memory_id: survey.state.memories[memory_id] for memory_id in contents.same_memories}
        for memory_id in sorted({*contents.memories, *survey.state.memories, *survey.claims} - contents.same_memories):
            entry, wanted = survey.state.memories.get(memory_id), contents.memories.get(memory_id)
            entry = self._standing(memory_id, wanted, entry) if wanted else self._gone(memory_id, entry)
            if entry:
                entries[memory_id] = entry
        for memory_id in survey.orphans.keys() - contents.memories.keys() - contents.same_memories:
            for found in survey.orphans[memory_id]:
                self._file_writer.remove(found.path, None)
        for found in survey.nobodys:
            self._report.problem(found.path, found.broken or BrokenFileError(None, f"move it to {names.NOTES}"))
        return entries

    def _gone(self, memory_id: str, entry: FileState | None) -> FileState | None:
        look, kept = self._look, None
        for found in look.survey.claims.get(memory_id, ()):
            if (found.path, found.digest) in look.taken and look.survey.folder.dry_run:
                continue
            if found.new:
                # Only a sync knows that it has finished with the file.
                kept = entry if self._choices.unasked else None
                self._report.waiting.append(found.path)
                if found.broken:
                    self._report.problem(found.path, found.broken)
            elif not self._drop(found) and entry:
                kept = entry._replace(standing="apart")
        if entry and entry.standing != "arriving":
            self._file_writer.remove_leftovers(entry.path)
            if look.survey.is_closed(entry.path):
                kept = entry._replace(standing="apart")
        return kept

    def _drop(self, found: Found) -> bool:
        if not (diff.is_untouched(self._look.user_id, found) or self._choices.store_wins(found.path)):
            if not self._choices.erasing:
                self._report.conflicts.append(Remark(found.path, _FORGOTTEN))
                return False
            self._report.lost_edits += 1
        self._file_writer.remove_leftovers(found.path)
        return self._file_writer.remove(found.path, None if self._choices.erasing else found.digest)

    def _standing(self, memory_id: str, wanted: Wanted, entry: FileState | None) -> FileState | None:
        found, copies = self._look.survey.files_of(memory_id)
        digest = hashes.digest(wanted.content)
        clashes: tuple[str, ...] = ()
        if found is None:
            path = self._create(wanted, entry)
        else:
            if self._choices.erasing and entry and entry.digest != digest and wanted.path.startswith(names.FACTS):
                self._file_writer.remove_leftovers(found.path)
            path, clashes = self._refresh(found, wanted, digest, entry)
        beside = self._copies(memory_id, copies, wanted, found, in_conflict=bool(clashes))
        if found and clashes:
            message = f"changed here and in the store ({', '.join(clashes)}); the store's is {beside}; {_SETTLE}"
            self._report.conflicts.append(Remark(found.path, message))
        if path:
            return FileState(path, memory_id, digest, wanted.stamp)
        if found is None:
            return entry and entry._replace(standing="apart")
        if found.new and entry is None:
            return None
        known = entry.digest if entry and entry.stamp == found.base else ""
        return FileState(found.path, memory_id, known, found.base or wanted.stamp, "apart")

    def _create(self, wanted: Wanted, entry: FileState | None) -> str | None:
        """Returns the path, if the file was written."""
        look = self._look
        if entry and (look.survey.is_closed(entry.path) or (entry.path, None) in look.taken):
            return None
        if entry and look.is_deleted(entry) and not self._choices.store_wins(entry.path):
            if not look.is_whole:
                self.restored += 1
            elif diff.has_moved(entry.stamp, wanted) and not self._choices.unasked:
                self._report.conflicts.append(Remark(entry.path, _DELETED))
            else:
                self._report.waiting.append(entry.path)
                return None
        path = self._file_writer.free(wanted.path)
        return path if self._file_writer.write(path, wanted.content, None) else None

    def _refresh(
        self, found: Found, wanted: Wanted, digest: str, entry: FileState | None
    ) -> tuple[str | None, tuple[str, ...]]:
        """Returns the path if the file now agrees with the store, and the fields in conflict."""
        look = self._look
        if found.digest == digest:
            return found.path, ()
        if diff.is_untouched(look.user_id, found):
            if found.base == wanted.stamp and found.document and found.document.stamp and found.document.id:
                # Only its spelling differs, such as its line ends. Writing it would start a fight with the editor.
                return found.path, ()
            if entry and not found.new and found.base != entry.stamp and diff.has_moved(found.base or "", wanted):
                self._report.notices.append(Remark(found.path, _OLDER))
        elif (found.path, found.digest) in look.taken or self._choices.store_wins(found.path):
            pass
        elif self._choices.erasing and look.has_forgotten_wording(found, wanted):
            self._report.lost_edits += 1
        else:
            try:
                difference = diff.compare(look.user_id, found, wanted)
            except BrokenFileError as error:
                self._report.problem(found.path, error)
                return None, ()
            if difference.edits:
                if not difference.clashes:
                    self._report.waiting.append(found.path)
                return None, difference.clashes
        return (found.path if self._file_writer.write(found.path, wanted.content, found.digest) else None), ()

    def _copies(
        self, memory_id: str, copies: list[Found], wanted: Wanted, own: Found | None, *, in_conflict: bool
    ) -> str | None:
        """Returns where the store's side of a conflict is."""
        look, beside = self._look, None
        for copy in copies:
            untouched, ours = diff.is_untouched(look.user_id, copy), copy.path.startswith(names.CONFLICTS)
            original = own.path if own else wanted.path
            if ours and untouched and in_conflict and beside is None:
                beside = copy.path
                if copy.base != wanted.stamp:
                    self._file_writer.write(copy.path, wanted.content, copy.digest)
            elif (
                (ours and untouched)
                or self._choices.store_wins(copy.path)
                or ((untouched or self._choices.erasing) and look.has_forgotten_wording(copy, wanted))
            ):
                self._file_writer.remove(copy.path, copy.digest)
                self._file_writer.remove_leftovers(copy.path)
            elif untouched:
                self._report.notices.append(Remark(copy.path, f"is a copy of {original}, and is left out"))
            else:
                message = (
                    f"is an edited copy of {original}; move it over that file, "
                    f"or make it a note of its own in {names.NOTES} by removing its `id` and `synced` lines"
                )
                self._report.problems.append(Remark(copy.path, message, copy.id_line))
        if in_conflict and beside is None:
            beside = self._file_writer.free(f"{names.CONFLICTS}{names.safe_name(memory_id)}.md")
            self._file_writer.write(beside, wanted.content, None)
        return beside
