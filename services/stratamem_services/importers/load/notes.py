"""Checks another product's memories, and gives each the id under which it becomes a note."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from stratamem._guard.secrets import redact_broadly
from stratamem._schemas.errors import InvalidInputError
from stratamem._schemas.fields import MAX_NAME_CHARS, MAX_TAGS, parse, storable
from stratamem._schemas.requests import WriteRequest
from stratamem_services.importers.entries import LeftOut, NoteEntry, spelled
from stratamem_services.importers.load.ids import digest
from stratamem_services.importers.load.owners import Owners, owner_of
from stratamem_services.importers.times import Clock

ORIGIN = "imported"
"""The key in a note's metadata that says where it came from."""

_MAX_REPLACED = 200
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True)
class Notes:
    # Their `user_id` is a placeholder.
    current: list[WriteRequest]
    # The source and id of each that its product has replaced or deleted.
    retired: set[tuple[str, str]]


def checked(entries: Iterable[NoteEntry], clock: Clock, owners: Owners, left_out: Counter[str]) -> Notes:
    latest: dict[tuple[str, str], WriteRequest] = {}
    retired = set()
    now = datetime.now(UTC)
    for entry in entries:
        if not owners.takes(owner_of(entry.owner)):
            left_out[LeftOut.OTHER_USER] += 1
        elif not entry.current:
            left_out[LeftOut.REPLACED] += 1
            retired.add((entry.source, str(spelled(entry.source_id))))
        elif not str(entry.text or "").strip():
            left_out[LeftOut.HIDDEN] += 1
        elif (note := _note(entry, clock)).expires_at and note.expires_at <= now:
            left_out[LeftOut.EXPIRED] += 1
        else:
            key = (entry.source, note.metadata[ORIGIN]["id"])
            if other := latest.get(key):
                left_out[LeftOut.REPEATED if other.id == note.id else LeftOut.REPLACED] += 1
            if other is None or changed_at(other.metadata) <= changed_at(note.metadata):
                latest[key] = note
    # Oldest first, so that a later one retires what it contradicts.
    return Notes(sorted(latest.values(), key=lambda note: note.at or now), retired - latest.keys())


def changed_at(metadata: dict[str, object]) -> str:
    """In UTC, so that these sort as text."""
    origin = metadata.get(ORIGIN)
    return str(origin.get("changed_at") or "") if isinstance(origin, dict) else ""


def _note(entry: NoteEntry, clock: Clock) -> WriteRequest:
    if not isinstance(entry.text, str):
        raise InvalidInputError(f"{entry.place}: a memory must be a string")
    at = clock.read(entry.at, entry.place, "created_at")
    changed = clock.read(entry.changed_at, entry.place, "updated_at") or at
    expires = clock.read(entry.expires_at, entry.place, "expiration_date")
    if expires and _DAY.fullmatch(str(entry.expires_at)):
        # It holds through its last day.
        expires += timedelta(days=1)
    text = storable(entry.text.strip())
    # A digest of a short secret could be guessed, and this form gives a note the same id in every release.
    wording = digest(redact_broadly(text))
    source_id = wording if entry.source_id is None else storable(str(spelled(entry.source_id)))
    origin = {"from": entry.source, "id": source_id, "changed_at": changed and changed.astimezone(UTC).isoformat()}
    replaces = {"replaces": list(entry.replaces[:_MAX_REPLACED])} if entry.replaces else {}
    tags = [tag.strip()[:MAX_NAME_CHARS] for tag in entry.tags if isinstance(tag, str) and tag.strip()]
    fields = {
        "user_id": "-",
        "id": f"{entry.source}-{digest([source_id, wording])}",
        "text": text,
        "at": at,
        "expires_at": expires,
        "session_id": spelled(entry.session_id),
        "agent_id": spelled(entry.agent_id),
        "tags": list(dict.fromkeys(tags))[:MAX_TAGS],
        "metadata": {**entry.metadata, ORIGIN: origin | replaces},
    }
    try:
        return parse(WriteRequest, fields)
    except InvalidInputError as error:
        raise InvalidInputError(f"{entry.place}: {error}") from None
