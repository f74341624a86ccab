"""The ledger's entries by id and place. Unlike its keyed hashes, these mean something in another store."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from sqlalchemy import func, select

from stratamem._schemas.fields import Role
from stratamem._store import sessions
from stratamem._store.records import GAP, Record
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import audit, erasures, memories
from stratamem._text import import_ids, message_marks

_TRACED = ("id", "session_id", "message_id", "role", "at")


@dataclass(frozen=True, slots=True)
class Tombstone:
    """A turn or, with no session, a note or a mark of what was forgotten. It tells nothing of the text."""

    id: str
    session_id: str | None = None
    position: int = 0
    message_id: str | None = None
    role: Role | None = None
    at: int | None = None
    fingerprint: str | None = None
    """Stays in the store: a merge keeps it, and an archive does not."""


def _of(record: Record) -> Tombstone | None:
    if not record.written:
        return Tombstone(record.id, record.session_id, record.position or 0, record.message_id, record.role, record.at)
    if not import_ids.is_imported_note(record.id, record.meta):
        return Tombstone(record.id, at=record.at)
    version = import_ids.note_version(record.meta)
    return Tombstone(version) if version else None


def _origin(space: SpaceReader, tombstone: Tombstone) -> str:
    """A note's id is the caller's, and may be used again."""
    return space.digest("origin", tombstone.id, None if tombstone.session_id else tombstone.at)


def _traces(space: SpaceReader, tombstone: Tombstone | None) -> dict[str, Any]:
    if tombstone is None:
        return {"origin": None, "trace": None}
    return {"origin": _origin(space, tombstone), "trace": {name: getattr(tombstone, name) for name in _TRACED}}


def enter_in_ledger(space: SpaceWriter, records: Sequence[Record], *, moved: bool = False) -> None:
    """Note that these turns and notes were forgotten or, of `moved` ones, only that their first wording was."""
    rows = [
        {
            "session": space.digest(sessions.NOTES if record.written else record.session_id),
            "position": record.key if record.written else record.position,
            "fingerprint": record.fingerprint,
            "identity": sessions.identity_of(space, record),
            **_traces(space, None if moved else _of(record)),
        }
        for record in (replace(each, fingerprint=sessions.current_fingerprint(space, each)) for each in records)
    ]
    space.insert(erasures, rows)


def add(space: SpaceWriter, tombstones: Sequence[Tombstone]) -> None:
    """Enter what another space has forgotten. The places of the turns must be free."""
    notes = select(func.min(erasures.c.position)).where(sessions.erased(space, sessions.NOTES))
    # A note's own place is its key, so these count down from below the keys.
    lowest = min(space.connection.scalar(notes) or 0, 0)
    rows = []
    for number, each in enumerate(tombstones, 1):
        fingerprint = each.fingerprint or sessions.unknown_words(space, each.session_id, each.role)
        identity = sessions.identity(space, fingerprint, each.message_id, each.at)
        rows.append(
            {
                "session": space.digest(each.session_id),
                "position": each.position if each.session_id else lowest - number,
                "fingerprint": fingerprint,
                "identity": identity if each.session_id else _origin(space, each),
                "key": space.last_key + 1,
                **_traces(space, each),
            }
        )
    space.insert(erasures, rows)


def move(space: SpaceWriter, tombstone: Tombstone, position: int) -> None:
    """Give the ledger's own entry for it a free place."""
    space.update(erasures, erasures.c.origin == _origin(space, tombstone), position=position)


def known(space: SpaceReader, tombstones: Iterable[Tombstone]) -> set[Tombstone]:
    """Those that the ledger has."""
    origins = {each: _origin(space, each) for each in tombstones}
    found = {row.origin for row in space.among(select(erasures.c.origin), erasures.c.origin, origins.values())}
    return {each for each, origin in origins.items() if origin in found}


def marks_among(space: SpaceReader, marks: Iterable[str]) -> set[str]:
    """Those that came in an archive. Unlike `known`, this is one look in an index, so every add may ask."""
    origins = {_origin(space, Tombstone(mark)): mark for mark in marks}
    return {origins[each] for each in sessions.forgotten(space, list(origins))}


def forgotten_keys(space: SpaceReader, records: Iterable[Record]) -> set[int]:
    """The keys of the turns and notes that the ledger has by their ids."""
    named = [(record.key, _of(record)) for record in records if record.written or record.layer == "turn"]
    found = known(space, (tombstone for _, tombstone in named if tombstone))
    return {key for key, tombstone in named if tombstone in found}


def every(space: SpaceReader) -> list[Tombstone]:
    """An entry without a trace gives only its place, and only if its session's name is still to be found."""
    rows = space.connection.execute(select(erasures).where(space.owns(erasures))).all()
    traces = [row.trace if sessions.names_its_message(row.trace) else None for row in rows]
    names = {} if all(traces) else _session_names(space)
    names |= {row.session: trace["session_id"] for row, trace in zip(rows, traces, strict=True) if trace}
    found = []
    for row, told in zip(rows, traces, strict=True):
        session_id = names.get(row.session)
        if told and not session_id:
            found.append(Tombstone(**told))
        elif session_id and row.position >= 0:
            made_up_id = f"turn_{space.digest(row.session, row.position)[:20]}"
            trace = told or {"id": made_up_id, "session_id": session_id}
            worded = row.fingerprint != sessions.unknown_words(space, session_id, trace.get("role"))
            found.append(Tombstone(**trace, position=row.position, fingerprint=row.fingerprint if worded else None))
    return in_order(found)


def in_order(tombstones: Iterable[Tombstone]) -> list[Tombstone]:
    return sorted(tombstones, key=lambda each: (each.session_id or "", each.position, each.id, each.at or 0))


def _session_names(space: SpaceReader) -> dict[str, str]:
    stored = select(memories.c.session_id).where(space.owns(memories), memories.c.layer == "turn")
    forgotten = select(audit.c.target).where(space.owns(audit), audit.c.action == "forget.session")
    return {space.digest(name): name for name in space.connection.scalars(stored.union(forgotten)) if name}


def any_words_lost(space: SpaceReader) -> bool:
    return space.has(erasures) or space.has(memories, memories.c.layer == "turn", memories.c.text.contains(GAP))


def marks_of(tombstones: Iterable[Tombstone]) -> set[str]:
    """What may be told of them without naming a session or a note. A free position parts two conversations."""
    marks: set[str] = set()
    numbered = enumerate(in_order(tombstones))
    for (session_id, _), run in groupby(numbered, lambda pair: (pair[1].session_id, pair[1].position - pair[0])):
        if session_id:
            told = [(each.role, each.message_id, each.at) for _, each in run]
            marks.update(message_marks.of_conversation(session_id, told))
        else:
            marks.update(each.id for _, each in run if each.id.startswith((message_marks.PREFIX, import_ids.VERSION)))
    return marks


def own_marks(space: SpaceReader) -> set[str]:
    """What erasing the space has left for its archives. Its own store goes by the keyed hashes."""
    traces = space.column(erasures.c.trace, erasures.c.trace.is_not(None))
    return {mark for trace in traces if trace for mark in trace.get("marks", ())}


def drop_traces(space: SpaceWriter, *, moved: bool = False) -> None:
    """Leaves only keyed hashes and, unless the tombstones have `moved` to another space, their marks."""
    query = select(*erasures.c["session", "position", "trace"]).where(space.owns(erasures))
    rows = [row for row in space.connection.execute(query) if row.trace]
    marks = {mark for row in rows for mark in row.trace.get("marks", ())}
    if not moved:
        named = (row for row in rows if sessions.names_its_message(row.trace))
        marks |= marks_of(Tombstone(**row.trace, position=row.position) for row in named)
    space.update(erasures, trace=None)
    if marks:
        # One entry holds them all, so that no mark can be tied to a place.
        entry = (erasures.c.session == rows[0].session, erasures.c.position == rows[0].position)
        space.update(erasures, *entry, trace={"marks": sorted(marks)})
