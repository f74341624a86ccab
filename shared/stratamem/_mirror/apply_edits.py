"""Takes edits, new files and deletions into the store. It changes no file, so any step can be done again."""

import secrets
from collections.abc import Callable
from functools import partial

from stratamem._mirror import contents, diff
from stratamem._mirror.documents import Document
from stratamem._mirror.report import AppliedEdit, BrokenFileError, FileMessage
from stratamem._mirror.scan import FoundFile, first_stamp
from stratamem._mirror.state import FileState
from stratamem._mirror.sync_run import SyncRun
from stratamem._schemas.errors import ConflictError, ForbiddenError, InvalidInputError, NotFoundError
from stratamem._schemas.requests import ForgetRequest, ItemRequest, WriteRequest

MAX_DELETIONS = 10
_REFUSALS = (ConflictError, ForbiddenError, InvalidInputError)
_FORGOTTEN_BEFORE = "became a note before, which was forgotten; delete the file, or add it anew with --keep-file PATH"


class EditApplier:
    """Making one plans the steps, and `run` does them."""

    def __init__(self, sync: SyncRun) -> None:
        self._sync = sync
        self._report = sync.report
        self._dry_run = sync.scan.folder.dry_run
        self.steps: list[tuple[str, Document | None, Callable[[], None]]] = []
        self.arriving: dict[str, FileState] = {}
        """To be saved first, so that a file which changes after a crash is still known as its note's."""
        # First, or a new note could supersede the fact that it replaces, and make a conflict of that one's deletion.
        self._plan_deletions()
        for memory_id in sorted(sync.scan.claims):
            found = sync.scan.files_of(memory_id)[0]
            if found and found.document and not found.broken and not sync.choices.store_wins(found.path):
                self._plan(memory_id, found, found.document)

    def run(self) -> None:
        for path, document, step in self.steps:
            try:
                step()
            except _REFUSALS as error:
                self._report.problem(path, diff.refusal(document, error))
            except (BrokenFileError, NotFoundError):
                # The store changed meanwhile. Writing out, which comes next, compares again and says how.
                continue

    def _plan(self, memory_id: str, found: FoundFile, document: Document) -> None:
        sync = self._sync
        try:
            if expected := sync.contents.memories.get(memory_id):
                if self._edits(found, expected):
                    self.steps.append((found.path, document, partial(self._update, memory_id, found, document)))
            elif found.new:
                self._plan_note(memory_id, found, document)
            elif sync.choices.file_wins(found.path) and not diff.is_untouched(sync.user_id, found):
                request = diff.write_request(sync.user_id, memory_id, document)
                self.steps.append((found.path, document, partial(self._add, found, document, request)))
        except BrokenFileError as error:
            # Writing out reports the others.
            if found.new and memory_id not in sync.contents.memories:
                self._report.problem(found.path, error)

    def _edits(self, found: FoundFile, expected: contents.ExpectedFile) -> tuple[str, ...]:
        difference = diff.compare(self._sync.user_id, found, expected)
        return difference.edits if not difference.clashes or self._sync.choices.file_wins(found.path) else ()

    def _plan_note(self, memory_id: str, found: FoundFile, document: Document) -> None:
        request = diff.write_request(self._sync.user_id, memory_id, document)
        stamp = first_stamp(self._sync.user_id, memory_id, document)
        self.arriving[memory_id] = FileState(found.path, memory_id, "", stamp, "arriving")
        self.steps.append((found.path, document, partial(self._add, found, document, request)))

    def _plan_deletions(self) -> None:
        sync, choices = self._sync, self._sync.choices
        known = [entry for entry in sync.scan.state.memories.values() if entry.id in sync.contents.memories]
        deleted = [entry for entry in known if sync.is_deleted(entry) and not choices.store_wins(entry.path)]
        if not deleted or not (sync.is_whole or (choices.allow_deletions and sync.has_its_index)):
            return
        many = len(deleted) > MAX_DELETIONS or len(deleted) > max(1, len(known) / 2)
        if (many or sync.scan.unreadable) and not choices.allow_deletions:
            why = "that is too many to forget unasked" if many else "they may be behind a link or an unreadable file"
            message = (
                f"files are missing ({len(deleted):,} of {len(known):,}), and {why}; "
                "--allow-deletions forgets their memories, and --keep-store PATH writes them again"
            )
            self._report.problems.append(FileMessage(".", message))
            return
        for entry in deleted:
            backup = next((f for f in sync.scan.orphans.get(entry.id, ()) if f.digest == entry.digest), None)
            if backup and not (choices.allow_deletions or choices.file_wins(entry.path)):
                message = f"is missing, but {backup.path} is the same file; rename that back, or delete it too"
                self._report.problems.append(FileMessage(entry.path, message))
            elif not diff.has_moved(entry.stamp, sync.contents.memories[entry.id]) or choices.file_wins(entry.path):
                self.steps.append((entry.path, None, partial(self._forget, entry)))

    def _stored(self, memory_id: str) -> contents.ExpectedFile:
        """Read again just before each change, since listing a large space takes a while."""
        user_id = self._sync.user_id
        return contents.of_memory(user_id, self._sync.backend.get(ItemRequest(user_id=user_id, id=memory_id)))

    def _update(self, memory_id: str, found: FoundFile, document: Document) -> None:
        sync = self._sync
        if edits := self._edits(found, self._stored(memory_id)):
            if not self._dry_run:
                sync.backend.update(memory_id, diff.update_request(sync.user_id, document, edits))
            sync.applied.add((found.path, found.digest))
            self._report.updated.append(AppliedEdit(found.path, memory_id, edits))

    def _add(self, found: FoundFile, document: Document, request: WriteRequest) -> None:
        sync, memory_id = self._sync, str(request.id)
        if not self._dry_run:
            # The store's ledger refuses a key whose note was forgotten. Only a person's choice gets a fresh one.
            key = secrets.token_hex() if sync.choices.file_wins(found.path) else f"file-{memory_id}"
            try:
                item = sync.backend.write(request, key)
            except ConflictError as error:
                if not str(error).startswith("Idempotency-Key"):
                    raise
                self._report.conflicts.append(FileMessage(found.path, _FORGOTTEN_BEFORE))
                return
            if document.fields.get("kind") not in (None, item.kind):
                sync.backend.update(memory_id, diff.update_request(sync.user_id, document, ("kind",)))
            if item.held:
                message = f"the guard holds this note back ({item.held}); `stratamem release` lets it through"
                self._report.notices.append(FileMessage(found.path, message))
        sync.applied.add((found.path, found.digest))
        self._report.added.append(AppliedEdit(found.path, memory_id))

    def _forget(self, entry: FileState) -> None:
        sync = self._sync
        moved = diff.has_moved(entry.stamp, self._stored(entry.id)) and not sync.choices.file_wins(entry.path)
        # Some editors save by moving the file away for a moment.
        if moved or sync.scan.folder.exists(entry.path):
            return
        if not self._dry_run:
            sync.backend.forget(ForgetRequest(user_id=sync.user_id, memory_id=entry.id))
        sync.applied.add((entry.path, None))
        self._report.forgotten.append(AppliedEdit(entry.path, entry.id))
