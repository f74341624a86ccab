"""The engine's backend, with the calls of Mem0's that it lacks. They reach a space through the same checks."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from sqlalchemy import select

from stratamem._contract.errors import ForbiddenError, InvalidInputError, NotFoundError
from stratamem._contract.fields import Layer, parse
from stratamem._contract.requests import AddRequest, ForgetRequest, SpaceRequest, UpdateRequest, WriteRequest
from stratamem._engine import editing
from stratamem._engine.backend import EngineBackend
from stratamem._pipeline.screening import screen
from stratamem._store import memories, tables
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem_services.mem0 import entries
from stratamem_services.mem0.calls import Paging, Search, Update
from stratamem_services.mem0.entries import Entry
from stratamem_services.mem0.erasing import erase_entry, erase_selection
from stratamem_services.mem0.filters import Selection
from stratamem_services.mem0.finding import ranked, recall_hits
from stratamem_services.mem0.showing import Json, Showing

_ID = re.compile(r"([0-9a-f]{32})\.([\w.:@-]{1,128})", re.ASCII)
# The same for an id that is malformed, gone, held or another's, so that the answer tells nothing.
_NO_SUCH_MEMORY = "memory_id: there is no such memory"
# Each note is a transaction.
_MOST_NOTES = 100


class Mem0Backend(EngineBackend):
    @contextmanager
    def _showing(self, selection: Selection) -> Iterator[Showing]:
        named = self._space(selection)
        with self._store.read(named) as space:
            yield Showing(space, self._store.handle(named), selection)

    def _locate(self, memory_id: str) -> tuple[Selection, str]:
        """The user whose space the id names, among those that the key opens, and the id inside that space."""
        spaces = tables.spaces.c
        if parts := _ID.fullmatch(memory_id):
            query = select(spaces.user_id).where(spaces.tenant == self._tenant, spaces.handle == parts[1])
            with self._store.database.read() as connection:
                user_id = connection.scalar(query)
            if user_id is not None and self._opens(user_id):
                return Selection(user_id=user_id), parts[2]
        raise NotFoundError(_NO_SUCH_MEMORY)

    def _opens(self, user_id: str) -> bool:
        try:
            self._grant.need_space(user_id)
        except ForbiddenError:
            return False
        return True

    def add_verbatim(self, request: AddRequest, session_id: str | None) -> tuple[list[str], dict[str, int]]:
        """Stores each message but a system prompt as a note. Returns their ids, and what screening left out."""
        named = self._to_change(request)
        if len(request.messages) > _MOST_NOTES:
            raise InvalidInputError(f"messages: with infer=False, send at most {_MOST_NOTES} at a time")
        labels = request.model_dump(include={"user_id", "agent_id", "tags", "metadata", "expires_at"})
        screening = screen(request, self._settings.capture, partial(self._last_said, named, request.session_id))
        notes = [
            parse(WriteRequest, {**labels, "session_id": session_id, "text": each.text, "at": each.message.at})
            for each in screening
            if each.message.role not in ("system", "developer")
        ]
        return [self.write(note, None).id for note in notes], screening.counts(len(screening))

    def events(self, selection: Selection, ids: Sequence[str]) -> Json:
        """What came of the turns or notes that an add stored."""
        with self._showing(selection) as showing:
            records = sorted(memories.by_ids(showing.space, ids), key=lambda record: record.key)
            facts = entries.facts_of(showing.space, records)
            stored = {each.key: each for record in records for each in (*facts[record.key], record)}
            found = entries.entries_of(showing.space, filter(entries.current, stored.values()))
        places = {(record.session_id, record.position) for record in records}
        results = [
            {
                "id": showing.id(entry.id),
                "memory": entry.text,
                "event": _event(entry.record, records[0].key, places),
                "data": {"memory": entry.text},
            }
            for entry in found
        ]
        return {"results": results, "held": sum(record.held is not None for record in records)}

    def search(self, call: Search) -> Json:
        hits = recall_hits(self, call, selection := call.selection())
        with self._showing(selection) as showing:
            found = ranked(showing.space, hits, call, selection)
            shown = showing.memories([entry for entry, _ in found])
        results = [{**memory, "score": score} for memory, (_, score) in zip(shown, found, strict=True)]
        return {"results": results, "degraded": hits.degraded}

    def get_all(self, selection: Selection, paging: Paging) -> tuple[int, list[Json]]:
        """How many there are, and one page of them."""
        count, page = 0, list[Entry]()
        first = (paging.page - 1) * paging.page_size
        with self._showing(selection) as showing:
            for records in entries.covered(showing.space, selection):
                found = entries.entries_of(showing.space, records)
                page += found[max(0, first - count) : max(0, first + paging.page_size - count)]
                count += len(found)
            return count, showing.memories(page)

    def get_one(self, memory_id: str) -> Json:
        owner, entry_id = self._locate(memory_id)
        with self._showing(owner) as showing:
            return showing.memories([_find(showing.space, entry_id)])[0]

    def history(self, memory_id: str) -> list[Json]:
        owner, entry_id = self._locate(memory_id)
        with self._showing(owner) as showing:
            return showing.history(_find(showing.space, entry_id))

    def change(self, memory_id: str, call: Update) -> Json:
        self._grant.need_write()
        if not (changes := call.changes()):
            raise InvalidInputError("give at least one of text, metadata and expiration_date")
        owner, entry_id = self._locate(memory_id)
        request = parse(UpdateRequest, {"user_id": owner.user_id, **changes})
        with self._showing(owner) as showing:
            entry = _find(showing.space, entry_id)
            editing.check_expiry(showing.space, entry.record, request, "expiration_date")
        try:
            self.update(entry_id, request)
        except NotFoundError:
            # A leftover is no record yet. It becomes one only now that the guard has passed the change.
            if not entry.is_leftover:
                raise
            self._erase(owner, "update", entry_id, lambda space: self._make_note(space, owner, entry_id))
            self.update(entry_id, request)
        return self.get_one(memory_id)

    def _make_note(self, space: SpaceWriter, owner: Selection, entry_id: str) -> Counter[Layer]:
        """A turn is kept as it was said, so its leftover moves into a note of the same id."""
        entry = _find(space, entry_id)
        if not entry.is_leftover:
            return Counter()
        kept = {"session_id", "agent_id", "tags", "metadata", "at", "expires_at"}
        labels = entry.record.item().model_dump(include=kept)
        note = WriteRequest(user_id=owner.user_id, id=entry.id, text=entry.text, **labels)
        removed = erase_entry(space, entry, self._persona)
        editing.write_note(space, note, None, None, self._persona)
        return removed

    def delete(self, memory_id: str, *, linked: bool) -> None:
        self._grant.need_write()
        owner, entry_id = self._locate(memory_id)

        def erase(space: SpaceWriter) -> Counter[Layer]:
            return erase_entry(space, _find(space, entry_id), self._persona, linked=linked)

        self._erase(owner, "forget.memory", entry_id, erase)

    def delete_all(self, selection: Selection) -> None:
        if selection.facets:
            self._erase(
                selection, "forget.filtered", None, lambda space: erase_selection(space, selection, self._persona)
            )
        else:
            self.forget(ForgetRequest(user_id=selection.user_id, everything=True))

    def _erase(
        self, owner: SpaceRequest, action: str, target: str | None, erase: Callable[[SpaceWriter], Counter[Layer]]
    ) -> None:
        with self._store.read(self._to_change(owner)) as known:
            space_id = known.space_id
        # By id, so that deleting in a space that never existed does not create it.
        if space_id:
            with self._write(space_id) as space:
                removed = erase(space)
                self._trail.record(space, action, target, +removed)
            self._engine.forgot(space, removed)


def _find(space: SpaceReader, entry_id: str) -> Entry:
    if entry := entries.by_id(space, entry_id):
        return entry
    raise NotFoundError(_NO_SUCH_MEMORY)


def _event(record: Record, first_key: int, places: set[tuple[str | None, int | None]]) -> str:
    if record.key >= first_key:
        return "ADD"
    return "UPDATE" if not record.written and (record.session_id, record.position) in places else "NONE"
