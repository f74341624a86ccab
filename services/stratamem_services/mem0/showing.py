"""Memories and their history in Mem0's shapes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import func, select

from stratamem._contract.results import Change
from stratamem._store import claims, clock, history, tables
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader, batches
from stratamem_services.mem0.entries import Entry
from stratamem_services.mem0.filters import APP_TAG, NO_RUN, Selection

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Showing:
    space: SpaceReader
    handle: str
    selection: Selection

    def id(self, entry_id: str) -> str:
        """Mem0 names a memory by its id alone, so the id has its space's handle, a keyed hash that tells no name."""
        return f"{self.handle}.{entry_id}"

    def memories(self, entries: Sequence[Entry]) -> list[Json]:
        records = [entry.record for entry in entries]
        changed, ends = self._last_changed(records), claims.turns_end(self.space, records)
        return [self._memory(entry, changed.get(entry.record.key), ends.get(entry.record.key)) for entry in entries]

    def _memory(self, entry: Entry, changed: int | None, end: int | None) -> Json:
        record, asked = entry.record, self.selection
        apps = [tag.removeprefix(APP_TAG) for tag in record.tags if tag.startswith(APP_TAG)]
        expires = min(filter(None, (record.expires_at, end)), default=None)
        return {
            "id": self.id(entry.id),
            "memory": entry.text,
            "user_id": asked.user_id,
            # A fact that was said to several agents, or in several runs, is shown as that of the one asked for.
            "agent_id": asked.agent_id or record.agent_id,
            "run_id": asked.run_id or (None if record.session_id == NO_RUN else record.session_id),
            "app_id": asked.app_id or next(iter(apps), None),
            "metadata": record.meta,
            "categories": [tag for tag in record.tags if not tag.startswith(APP_TAG)],
            "created_at": _time(record.at),
            "updated_at": _time(changed or record.at),
            "expiration_date": expires and clock.to_datetime(expires).date().isoformat(),
            "replaced_by": record.superseded_by and self.id(record.superseded_by),
        }

    def _last_changed(self, records: Sequence[Record]) -> dict[int, int]:
        steps = tables.history.c
        query = select(steps.memory_key, func.max(steps.at)).group_by(steps.memory_key)
        query = query.where(self.space.owns(tables.history), steps.action.not_in(["added", "repeated"]))
        keys = [record.key for record in records]
        run = self.space.connection.execute
        return {key: at for batch in batches(keys) for key, at in run(query.where(steps.memory_key.in_(batch)))}

    def history(self, entry: Entry) -> list[Json]:
        """Oldest first. A repeat changed nothing, so it is left out."""
        record = entry.record
        changes = [change for change in history.of_memory(self.space, record.key) if change.action != "repeated"]
        if entry.is_leftover or not changes:
            changes = [Change(at=clock.to_datetime(record.at), action="added", reason="", text=entry.text)]
        events: list[Json] = []
        old = None
        for number, change in enumerate(changes):
            new = None if change.action == "superseded" else change.text or old or entry.text
            events.append(
                {
                    "id": f"{self.id(entry.id)}#{number}",
                    "memory_id": self.id(entry.id),
                    "event": {"added": "ADD", "superseded": "DELETE"}.get(change.action, "UPDATE"),
                    "old_memory": old,
                    "new_memory": new,
                    "user_id": self.selection.user_id,
                    "created_at": change.at.isoformat(),
                    "updated_at": change.at.isoformat(),
                }
            )
            old = new or old
        return events


def _time(micros: int) -> str:
    return clock.to_datetime(micros).isoformat()
