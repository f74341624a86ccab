"""Stores checked notes through the public API, and removes the earlier versions that an earlier import stored."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from stratamem import ConflictError, MemoryItem, NotFoundError
from stratamem._schemas.requests import WriteRequest
from stratamem._text.import_ids import note_version
from stratamem_services.importers.entries import LeftOut
from stratamem_services.importers.io.sources import Advance
from stratamem_services.importers.load.earlier_versions import Planner
from stratamem_services.importers.load.loader import BaseLoader
from stratamem_services.importers.load.notes import ORIGIN, Notes, changed_at


@dataclass
class NoteLoader(BaseLoader):
    removed: int = 0
    held: int = 0

    def store(self, notes: Notes, advance: Advance) -> None:
        if not (notes.current or notes.retired):
            return
        had = self.retrying(self._imported)
        versions: defaultdict[tuple[str, str], list[MemoryItem]] = defaultdict(list)
        # An older export must not bring back what a newer one replaced.
        outdated = set()
        for item in had.values():
            if origin := _origin(item):
                versions[_key(origin)].append(item)
                outdated |= {(str(origin.get("from")), str(old)) for old in origin.get("replaces") or ()}
        named = [version for note in notes.current if (version := note_version(note.metadata))]
        forgotten = Planner(self.memory, self.user_id, self.retrying).forgotten_among(named)
        for note in notes.current:
            key = _key(note.metadata[ORIGIN])
            others = [item for item in versions[key] if item.id != note.id]
            if not versions[key] and key not in outdated and note_version(note.metadata) in forgotten:
                self.left_out[LeftOut.FORGOTTEN] += 1
            elif key not in outdated and all(changed_at(item.metadata) <= changed_at(note.metadata) for item in others):
                self._write(note, had.get(note.id or ""))
                self._remove(others)
            else:
                self.left_out[LeftOut.REPLACED] += 1
            advance(1)
        self._remove(item for key in notes.retired for item in versions[key])

    def _imported(self) -> dict[str, MemoryItem]:
        facts = self.memory.memories(user_id=self.user_id, layer="fact", status="all")
        return {item.id: item for item in facts if item.id.startswith(("mem0-", "tencentdb-"))}

    def _write(self, note: WriteRequest, item: MemoryItem | None) -> None:
        if item is None:
            # A forgotten note is known by its whole request, so what a later export may change is set apart from it.
            lasting = note.model_dump(include={"id", "text", "at", "session_id", "agent_id"})
            try:
                item = self.retrying(self.memory.write, **lasting, user_id=self.user_id, idempotency_key=note.id)
            except ConflictError:
                self.left_out[LeftOut.FORGOTTEN] += 1
                return
            self.stored += 1
        else:
            self.already_there += 1
        if not item.metadata:
            labels = note.model_dump(include={"tags", "metadata", "expires_at"})
            self.retrying(self.memory.update, item.id, user_id=self.user_id, **labels)
        self.held += item.held is not None

    def _remove(self, items: Iterable[MemoryItem]) -> None:
        for item in items:
            with suppress(NotFoundError):
                self.retrying(self.memory.delete, item.id, user_id=self.user_id)
                self.removed += 1


def _origin(item: MemoryItem) -> dict[str, Any]:
    origin = item.metadata.get(ORIGIN)
    return origin if isinstance(origin, dict) else {}


def _key(origin: dict[str, Any]) -> tuple[str, str]:
    return str(origin.get("from")), str(origin.get("id"))
