"""What a session has already been sent: its stored turns, and the ledger of those that were forgotten."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam, func, select, union

from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader, SpaceWriter, batches, owned
from stratamem._store.tables import erasures, memories, spaces

_NOTES = None
"""Forgotten notes are filed under a session that no caller can name."""
_MERGES = "merged"
"""Under this, which is no hash, a ledger names the spaces whose ledgers hold for it too. The position is their id."""
_MERGED_IN = union(
    select(erasures.c.position).where(owned(erasures), erasures.c.session == _MERGES),
    select(spaces.c.id).where(spaces.c.merged_into.is_not(None), spaces.c.merged_into == bindparam("owner")),
)


@dataclass(frozen=True, slots=True)
class Seen:
    """A message that the session has had. A forgotten one has no turn."""

    position: int
    fingerprint: str
    key: int = 0
    turn_id: str | None = None


def fingerprint(space: SpaceReader, session_id: str | None, role: str | None, speaker: str | None, text: str) -> str:
    return space.digest(session_id, role, speaker, text)


def fingerprint_of(space: SpaceReader, turn: Record) -> str:
    """Of its text as it stands, so it is not the stored one once the turn has lost a sentence."""
    return fingerprint(space, turn.session_id, turn.role, turn.speaker, turn.text)


def identity(space: SpaceReader, fingerprint: str | None, message_id: str | None, at: int | None) -> str:
    """Tells a message sent again from the same words said anew: by its id, or else by its moment."""
    return space.digest(fingerprint, message_id, None if message_id else at)


def identity_of(space: SpaceReader, record: Record) -> str:
    return identity(space, record.fingerprint, record.id if record.written else record.message_id, record.at)


def _turns(space: SpaceReader, session_id: str) -> ColumnElement[bool]:
    return space.owns(memories) & (memories.c.session_id == session_id) & (memories.c.layer == "turn")


def _erased(space: SpaceReader, session_id: str | None) -> ColumnElement[bool]:
    return space.owns(erasures) & (erasures.c.session == space.digest(session_id))


def seen(space: SpaceReader, session_id: str) -> list[Seen]:
    """The whole session in order."""
    turns = select(memories.c.position, memories.c.fingerprint, memories.c.key, memories.c.id)
    found = [Seen(*row) for row in space.connection.execute(turns.where(_turns(space, session_id)))]
    erased = select(erasures.c.position, erasures.c.fingerprint).where(_erased(space, session_id))
    found += [Seen(*row) for row in space.connection.execute(erased)]
    return sorted(found, key=lambda message: message.position)


def by_message_id(space: SpaceReader, session_id: str, message_ids: Sequence[str]) -> defaultdict[str, list[Seen]]:
    """An id has several turns only where a merge has joined two sessions that each used it."""
    query = select(memories.c.message_id, memories.c.position, memories.c.fingerprint, memories.c.key, memories.c.id)
    query = query.where(space.owns(memories), memories.c.session_id == session_id)
    found: defaultdict[str, list[Seen]] = defaultdict(list)
    for ids in batches(message_ids):
        for message_id, *rest in space.connection.execute(query.where(memories.c.message_id.in_(ids))):
            found[message_id].append(Seen(*rest))
    return found


def forgotten(space: SpaceReader, identities: Sequence[str]) -> set[str]:
    query = select(erasures.c.identity).where(space.owns(erasures))
    results = (space.connection.scalars(query.where(erasures.c.identity.in_(batch))) for batch in batches(identities))
    return {found for rows in results for found in rows}


def stored_identities(space: SpaceReader, like: Sequence[Record]) -> set[str]:
    """Those of the stored turns that have the words of one of these."""
    query = select(memories.c.fingerprint, memories.c.message_id, memories.c.at).where(
        space.owns(memories),
        memories.c.session_id.in_({turn.session_id for turn in like}),
        memories.c.fingerprint.in_({turn.fingerprint for turn in like}),
    )
    return {identity(space, *row) for row in space.connection.execute(query)}


def next_position(space: SpaceReader, session_id: str) -> int:
    stored = select(func.max(memories.c.position)).where(_turns(space, session_id)).scalar_subquery()
    erased = select(func.max(erasures.c.position)).where(_erased(space, session_id)).scalar_subquery()
    ends = space.connection.execute(select(stored, erased)).one()
    return int(max((end + 1 for end in ends if end is not None), default=0))


def key_before(space: SpaceReader, session_id: str, position: int) -> int | None:
    query = select(memories.c.key).where(_turns(space, session_id), memories.c.position == position - 1)
    key: int | None = space.connection.scalar(query)
    return key


def inherit_ledger(target: SpaceWriter, source: SpaceReader) -> None:
    """The source's own row names only its latest merge, and a shared device's visitor is merged into many accounts."""
    known = select(erasures.c.position).where(target.owns(erasures), erasures.c.session == _MERGES)
    if target.connection.scalar(known.where(erasures.c.position == source.space_id)) is None:
        mark = target.digest(_MERGES, source.space_id)
        target.insert(
            erasures, [{"session": _MERGES, "position": source.space_id, "fingerprint": mark, "identity": mark}]
        )


def merged_in(space: SpaceReader) -> list[SpaceReader]:
    """The spaces that were merged into this one, however indirectly. They serve only to ask their ledgers."""
    family = [space]
    for member in family:
        for space_id in sorted(set(member.run(_MERGED_IN).scalars()) - {each.space_id for each in family}):
            family.append(merged := copy(space))
            merged.space_id = space_id
    return family[1:]


def enter_in_ledger(space: SpaceWriter, records: Sequence[Record]) -> None:
    """Note that these turns and notes were forgotten."""
    space.insert(
        erasures,
        [
            {
                "session": space.digest(_NOTES if record.written else record.session_id),
                "position": record.key if record.written else record.position,
                "fingerprint": record.fingerprint,
                "identity": identity_of(space, record),
            }
            for record in records
        ],
    )
