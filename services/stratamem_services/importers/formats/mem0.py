"""Reads a memory as Mem0's `get_all` gives it, or as its OpenMemory server exports it."""

from collections.abc import Iterator, Mapping
from typing import Any

from stratamem_services.importers.entries import NoteEntry, first


def is_one(fields: Mapping[str, Any]) -> bool:
    is_message = "role" in fields and "content" in fields
    return not is_message and ("memory" in fields or ("content" in fields and "state" in fields))


def read(fields: Mapping[str, Any], place: str) -> Iterator[NoteEntry]:
    def get(name: str) -> object:
        # The TypeScript client spells names in camel case.
        return first(fields.get(name), fields.get(name.replace("_", "")))

    categories, metadata = fields.get("categories"), fields.get("metadata")
    yield NoteEntry(
        place,
        "mem0",
        get("id"),
        first(fields.get("memory"), fields.get("content")),
        at=first(get("created_at"), get("timestamp"), get("updated_at")),
        changed_at=get("updated_at"),
        expires_at=get("expiration_date"),
        owner=get("user_id"),
        session_id=first(get("run_id"), get("session_id")),
        agent_id=get("agent_id"),
        tags=categories if isinstance(categories, list) else [],
        metadata=metadata if isinstance(metadata, dict) else {},
        current=str(get("state") or "active").lower() == "active",
    )
