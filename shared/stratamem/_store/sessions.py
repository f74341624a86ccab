"""What a session has already been sent: its stored turns, and the ledger of those that were forgotten."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, bindparam, func, select, union

from stratamem._schemas.lookup import Seen
from stratamem._store import clock
from stratamem._store.batches import batches
from stratamem._store.records import GAP, Record
from stratamem._store.spaces import SpaceReader, SpaceWriter, owned
from stratamem._store.tables import erasures, memories, spaces
from stratamem._text.canonical import canonical

NOTES = None
"""Forgotten notes are filed under a session that no caller can name."""
_MERGES = "merged"
"""Under this, which is no hash, a ledger names the spaces whose ledgers hold for it too. The position is their id."""
_REPLY_SECONDS = 3600
_MERGED_IN = union(
    select(erasures.c.position).where(owned(erasures), erasures.c.session == _MERGES),
    select(spaces.c.id).where(spaces.c.merged_into.is_not(None), spaces.c.merged_into == bindparam("owner")),
)


def fingerprints(
    space: SpaceReader, session_id: str | None, role: str | None, speaker: str | None, texts: Iterable[str]
) -> list[str]:
    """The first is that of the first text. Before schema 0005 a text was hashed as it was spaced, so those follow."""
    forms: list[tuple[str | None, str]] = []
    for text in texts:
        forms += [(speaker and canonical(speaker), canonical(text)), (speaker, text)]
        forms.append((speaker, text.replace("\r\n", "\n").strip()))
    return [space.digest(session_id, role, *form) for form in dict.fromkeys(forms)]


def fingerprints_of(space: SpaceReader, turn: Record) -> list[str]:
    """Of its text as it stands, so none is the stored one once the turn has lost a sentence."""
    return fingerprints(space, turn.session_id, turn.role, turn.speaker, [turn.text])


def is_whole(space: SpaceReader, turn: Record) -> bool:
    return turn.fingerprint in fingerprints_of(space, turn)


def current_fingerprint(space: SpaceReader, record: Record) -> str | None:
    """In place of one from before schema 0005, for as long as the text is there to tell it."""
    forms = fingerprints_of(space, record) if record.layer == "turn" else []
    return forms[0] if record.fingerprint in forms else record.fingerprint


def unknown_words(space: SpaceReader, session_id: str | None, role: str | None) -> str:
    """The fingerprint of a blind message."""
    return space.digest(session_id, role, None, None)


def fingerprint_on_arrival(space: SpaceReader, turn: Record, source: SpaceReader | None = None) -> str:
    """A turn that has lost words is blind, unless it comes from a `source` in this store whose ledger knows them."""
    blind = turn.fingerprint == unknown_words(source, turn.session_id, turn.role) if source else GAP in turn.text
    return unknown_words(space, turn.session_id, turn.role) if blind else fingerprints_of(space, turn)[0]


def identity(space: SpaceReader, fingerprint: str | None, message_id: str | None, at: int | None) -> str:
    """Tells a message sent again from the same words said anew: by its id, or else by its moment."""
    return space.digest(fingerprint, message_id, None if message_id else at)


def identity_of(space: SpaceReader, record: Record) -> str:
    return identity(space, record.fingerprint, record.id if record.written else record.message_id, record.at)


def turns_of(space: SpaceReader, session_id: str) -> ColumnElement[bool]:
    return space.owns(memories) & (memories.c.session_id == session_id) & (memories.c.layer == "turn")


def erased(space: SpaceReader, session_id: str | None) -> ColumnElement[bool]:
    return space.owns(erasures) & (erasures.c.session == space.digest(session_id))


def seen(space: SpaceReader, session_id: str, merged: Sequence[SpaceReader] = ()) -> list[Seen]:
    """The whole session in order. What only the ledger of a merged space has comes first, without a place."""
    found = _stored(space, session_id, turns_of(space, session_id)) + _erasures(space, session_id)
    own = Counter(each.fingerprint for each in found if not each.turn_id)
    for ledger in merged:
        theirs = Counter(each.fingerprint for each in _erasures(ledger, session_id) if not each.blind) - own
        found += [Seen(-1, fingerprint) for fingerprint in theirs.elements()]
        own += theirs
    return sorted(found, key=lambda message: message.position)


def _stored(space: SpaceReader, session_id: str, condition: ColumnElement[bool]) -> list[Seen]:
    query = select(*memories.c["position", "fingerprint", "key", "id", "role", "message_id", "at"]).where(condition)
    found = [Seen(*row) for row in space.connection.execute(query)]
    blind = {unknown_words(space, session_id, role) for role in {each.role for each in found}}
    texts = _texts(space, [each.key for each in found if each.fingerprint in blind])
    return [replace(each, blind=True, remains=texts[each.key][1]) if each.key in texts else each for each in found]


def _erasures(space: SpaceReader, session_id: str) -> list[Seen]:
    query = select(*erasures.c["position", "fingerprint", "identity", "trace"]).where(erased(space, session_id))
    found = []
    for position, fingerprint, first_identity, trace in space.connection.execute(query):
        if not names_its_message(trace):
            found.append(Seen(position, fingerprint))
            continue
        role, message_id, at = trace["role"], trace["message_id"], trace["at"]
        unknown = unknown_words(space, session_id, role)
        blind = fingerprint == unknown
        learned = not blind and first_identity == identity(space, unknown, message_id, at)
        found.append(Seen(position, fingerprint, role=role, message_id=message_id, at=at, blind=blind, learned=learned))
    return found


def names_its_message(trace: dict[str, Any] | None) -> bool:
    """An entry from before schema 0005 has no trace, and that of an erased space has at most marks."""
    return trace is not None and "id" in trace


def _texts(space: SpaceReader, keys: Sequence[int]) -> dict[int, tuple[str | None, str]]:
    rows = space.among(select(memories.c.key, memories.c.speaker, memories.c.text), memories.c.key, keys)
    return {key: (speaker, text) for key, speaker, text in rows}


def with_current_fingerprints(space: SpaceReader, session_id: str, messages: Sequence[Seen]) -> list[Seen]:
    """As `current_fingerprint`. It reads their texts."""
    current = []
    for batch in batches(messages, 200):
        texts = _texts(space, [each.key for each in batch if each.turn_id])
        for each in batch:
            speaker, text = texts.get(each.key, (None, ""))
            forms = fingerprints(space, session_id, each.role, speaker, [text]) if text else []
            whole = each.fingerprint in forms
            current.append(replace(each, fingerprint=forms[0]) if whole else replace(each, cut=bool(forms)))
    return current


def any_blind(space: SpaceReader, session_id: str, roles: Iterable[str]) -> bool:
    blind = [unknown_words(space, session_id, role) for role in roles]
    turns = select(memories.c.key).where(turns_of(space, session_id), memories.c.fingerprint.in_(blind))
    entries = select(erasures.c.position).where(erased(space, session_id), erasures.c.fingerprint.in_(blind))
    return bool(space.connection.scalar(select(turns.exists() | entries.exists())))


def learn(space: SpaceWriter, session_id: str, position: int, fingerprint: str) -> None:
    """A blind entry of the ledger has met its message. From now on it keeps out those words, and no others."""
    space.update(erasures, erased(space, session_id), erasures.c.position == position, fingerprint=fingerprint)


def by_message_id(space: SpaceReader, session_id: str, message_ids: Sequence[str]) -> defaultdict[str, list[Seen]]:
    """An id has several turns only where a merge has joined two sessions that each used it."""
    session = space.owns(memories) & (memories.c.session_id == session_id)
    found: defaultdict[str, list[Seen]] = defaultdict(list)
    for ids in batches(message_ids):
        for each in _stored(space, session_id, session & memories.c.message_id.in_(ids)):
            found[str(each.message_id)].append(each)
    return found


def turn_ids(space: SpaceReader, session_id: str) -> dict[int, str]:
    """By position, and of forgotten turns too."""
    traces = space.connection.execute(select(erasures.c.position, erasures.c.trace).where(erased(space, session_id)))
    stored = space.connection.execute(select(memories.c.position, memories.c.id).where(turns_of(space, session_id)))
    return {position: trace["id"] for position, trace in traces if names_its_message(trace)} | dict(stored.all())


def oldest_first(space: SpaceReader) -> list[str]:
    """The sessions that have turns."""
    query = select(memories.c.session_id).where(space.owns(memories), memories.c.layer == "turn")
    return list(space.connection.scalars(query.group_by(memories.c.session_id).order_by(func.min(memories.c.key))))


def known_among(space: SpaceReader, session_ids: Sequence[str]) -> set[str]:
    """Those that have a turn, or had one."""
    turns = select(memories.c.session_id).where(memories.c.layer == "turn").distinct()
    found = {row.session_id for row in space.among(turns, memories.c.session_id, session_ids)}
    names = {space.digest(name): name for name in session_ids}
    entries = space.among(select(erasures.c.session).distinct(), erasures.c.session, names)
    return found | {names[row.session] for row in entries}


def forgotten(space: SpaceReader, identities: Sequence[str]) -> set[str]:
    return {row.identity for row in space.among(select(erasures.c.identity), erasures.c.identity, identities)}


def stored_identities(space: SpaceReader, like: Sequence[Record]) -> set[str]:
    """Those of the stored turns that have the words of one of these."""
    query = select(memories.c.fingerprint, memories.c.message_id, memories.c.at)
    query = query.where(memories.c.session_id.in_({turn.session_id for turn in like}))
    current: dict[str | None, str | None] = {}
    for turn in like:
        current |= dict.fromkeys([*fingerprints_of(space, turn), turn.fingerprint], turn.fingerprint)
    rows = space.among(query, memories.c.fingerprint, current)
    return {identity(space, current[fingerprint], *rest) for fingerprint, *rest in rows}


def next_position(space: SpaceReader, session_id: str) -> int:
    stored = select(func.max(memories.c.position)).where(turns_of(space, session_id)).scalar_subquery()
    gone = select(func.max(erasures.c.position)).where(erased(space, session_id)).scalar_subquery()
    ends = space.connection.execute(select(stored, gone)).one()
    return int(max([0, *(end + 1 for end in ends if end is not None)]))


def key_before(space: SpaceReader, session_id: str, position: int) -> int | None:
    keys: list[int] = space.column(memories.c.key, turns_of(space, session_id), memories.c.position == position - 1)
    return keys[0] if keys else None


def note_off_record(space: SpaceWriter, session_id: str, position: int) -> None:
    """The user's latest message, which would have had this position, was left out. Only that and the time are kept."""
    mark = space.digest("off record", session_id, position)
    space.clear(erasures, erasures.c.session == mark)
    space.insert(erasures, [{"session": mark, "position": clock.now(), "fingerprint": mark, "identity": mark}])


def is_off_record(space: SpaceReader, session_id: str, position: int) -> bool:
    """Whether a reply at this position answers such a message."""
    mark = space.digest("off record", session_id, position)
    return space.has(erasures, erasures.c.session == mark, erasures.c.position > clock.after(-_REPLY_SECONDS))


def inherit_ledger(target: SpaceWriter, source: SpaceReader) -> None:
    """The source's own row names only its latest merge, and a shared device's visitor is merged into many accounts."""
    if not target.has(erasures, erasures.c.session == _MERGES, erasures.c.position == source.space_id):
        mark = target.digest(_MERGES, source.space_id)
        entry = {"session": _MERGES, "position": source.space_id, "fingerprint": mark, "identity": mark}
        target.insert(erasures, [entry])


def merged_in(space: SpaceReader) -> list[SpaceReader]:
    """The spaces that were merged into this one, however indirectly. They serve only to ask their ledgers."""
    family = [space]
    for member in family:
        for space_id in sorted(set(member.run(_MERGED_IN).scalars()) - {each.space_id for each in family}):
            family.append(merged := copy(space))
            merged.space_id = space_id
    return family[1:]
