"""The claims that tie facts to turns, and the cues that find facts for a new claim."""

import hashlib
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass

from sqlalchemy import ColumnElement, Text, bindparam, case, cast, func, select, update

from stratamem._schemas.claims import NO_READER, ClaimBody
from stratamem._store import checkpoints
from stratamem._store.array_param import among_keys
from stratamem._store.batches import batches
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader, SpaceWriter, owned
from stratamem._store.tables import claims, cues, memories

FACTS_PER_CUE = 40
_END_OF_TIME = 2**62
# Real cues are stored as hashes, so none is this.
_UNREAD = "unread"
_ENDED = memories.c.valid_to <= bindparam("as_of")
_OUTDATED = (
    select(claims.c.turn_key, claims.c.body, case((_ENDED, memories.c.superseded_by), else_=memories.c.id))
    .join(memories, owned(memories) & (memories.c.key == claims.c.fact_key))
    .where(owned(claims), among_keys(claims.c.turn_key), _ENDED | memories.c.corrected)
)


@dataclass(frozen=True, slots=True)
class StoredClaim:
    key: int
    turn_key: int
    fact_key: int | None
    body: ClaimBody


def _load(space: SpaceReader, condition: ColumnElement[bool], limit: int | None = None) -> list[StoredClaim]:
    query = select(claims.c.key, claims.c.turn_key, claims.c.fact_key, claims.c.body)
    query = query.where(space.owns(claims), condition)
    # Asked for an order, SQLite walks all of the space's claims rather than use the index that fits.
    rows = space.connection.execute(query.order_by(claims.c.key).limit(limit) if limit else query)
    return sorted((StoredClaim(*row) for row in rows), key=lambda claim: claim.key)


def unreconciled(space: SpaceReader, limit: int | None = None) -> list[StoredClaim]:
    return _load(space, claims.c.fact_key.is_(None), limit)


def of_facts(space: SpaceReader, keys: Sequence[int]) -> list[StoredClaim]:
    return [claim for batch in batches(keys) for claim in _load(space, claims.c.fact_key.in_(batch))]


def of_turns(space: SpaceReader, keys: Sequence[int]) -> list[StoredClaim]:
    return [claim for batch in batches(keys) for claim in _load(space, claims.c.turn_key.in_(batch))]


def leaning_on(space: SpaceReader, turns: Sequence[Record], reach: int) -> list[StoredClaim]:
    """The claims that have supports, among those made at most `reach` turns from any of these in its session."""
    places: defaultdict[str | None, list[int]] = defaultdict(list)
    for turn in turns:
        places[turn.session_id].append(turn.position or 0)
    found = []
    for session_id, positions in places.items():
        near = select(memories.c.key).where(
            space.owns(memories),
            memories.c.session_id == session_id,
            memories.c.layer == "turn",
            memories.c.position.between(min(positions) - reach, max(positions) + reach),
        )
        found += _load(space, claims.c.turn_key.in_(near))
    return [claim for claim in found if claim.body.get("supports")]


def add(space: SpaceWriter, found: Iterable[tuple[int, ClaimBody]]) -> None:
    space.insert(claims, [{"key": space.next_key(), "turn_key": turn_key, "body": body} for turn_key, body in found])


def renew(space: SpaceWriter, stored: Sequence[StoredClaim]) -> None:
    """Give them the next keys, as if they had just been extracted."""
    discard(space, [claim.key for claim in stored])
    space.insert(claims, [{**asdict(claim), "key": space.next_key()} for claim in stored])


def attach(space: SpaceWriter, fact_of_claim: Mapping[int, int | None]) -> None:
    if fact_of_claim:
        statement = update(claims).where(space.owns(claims), claims.c.key == bindparam("target"))
        space.connection.execute(statement, [{"target": key, "fact_key": fact} for key, fact in fact_of_claim.items()])


def drop_supports(space: SpaceWriter, leaning: Sequence[StoredClaim], gone: Container[int]) -> list[StoredClaim]:
    """Have these claims stand without those turns. Returns the ones that leant on any."""
    changed = []
    for claim in leaning:
        kept = [support for support in claim.body["supports"] if support["turn_key"] not in gone]
        if kept != claim.body["supports"]:
            changing = update(claims).where(space.owns(claims), claims.c.key == claim.key)
            space.connection.execute(changing.values(body={**claim.body, "supports": kept}))
            changed.append(claim)
    return changed


def discard(space: SpaceWriter, keys: Sequence[int]) -> None:
    space.delete(claims, "key", keys)


def count_turns_of_facts(space: SpaceReader, fact_keys: Sequence[int]) -> int:
    query = select(func.count(claims.c.turn_key.distinct())).where(space.owns(claims), claims.c.fact_key.in_(fact_keys))
    return space.connection.execute(query).scalar_one()


def relabelled_facts(space: SpaceReader) -> list[int]:
    """The keys of extracted facts whose kind a user chose, and whose text must still be that of a claim."""
    pinned = (memories.c.layer == "fact", cast(memories.c.corrected_from, Text) != "{}", ~memories.c.corrected)
    return list(space.connection.scalars(select(memories.c.key).where(space.owns(memories), *pinned)))


def turns_end(space: SpaceReader, records: Sequence[Record]) -> dict[int, int]:
    """By key, when those facts go that rest only on turns that expire."""
    stated = of_facts(space, [record.key for record in records if record.layer == "fact" and not record.written])
    turn, keys = memories.c, [claim.turn_key for claim in stated]
    query = select(turn.key, turn.expires_at).where(space.owns(memories), turn.expires_at.is_not(None))
    run = space.connection.execute
    expiry = {key: at for batch in batches(keys) for key, at in run(query.where(turn.key.in_(batch)))}
    ends: defaultdict[int, list[int]] = defaultdict(list)
    for claim in stated:
        ends[claim.fact_key or 0].append(expiry.get(claim.turn_key, 0))
    return {key: max(times) for key, times in ends.items() if all(times)}


def outdated_turns(space: SpaceReader, turn_keys: Sequence[int], as_of: int | None) -> dict[int, dict[str, str | None]]:
    """By turn, its words that were since superseded or corrected, each with the id of the fact that holds instead."""
    found: defaultdict[int, dict[str, str | None]] = defaultdict(dict)
    for turn_key, body, fact_id in space.run(_OUTDATED, keys=turn_keys, as_of=_END_OF_TIME if as_of is None else as_of):
        found[turn_key][body["quote"]] = fact_id
    return dict(found)


def file_under_cues(space: SpaceWriter, facts: Sequence[Record]) -> None:
    """Every new or reworded fact comes through here, so this also queues those that the reader must convert."""
    drop_cues(space, [fact.key for fact in facts])
    unread = [{"cue": _UNREAD, "key": fact.key} for fact in facts if is_unread(fact)]
    space.insert(cues, [{"cue": _short(cue), "key": fact.key} for fact in facts for cue in cues_of(fact)] + unread)
    if version := space.reader.version:
        foreign = [fact.key for fact in facts if is_foreign(fact, version)]
        if foreign or unread:
            checkpoints.convert_again(space, min(foreign) - 1 if foreign else space.last_key)


def drop_cues(space: SpaceWriter, keys: Sequence[int]) -> None:
    space.delete(cues, "key", keys)


def is_unread(fact: Record) -> bool:
    """Whether a user worded it while the reader had no model."""
    return fact.claim.get("reader") == NO_READER and bool(fact.written or fact.corrected_from)


def is_foreign(fact: Record, version: str | None) -> bool:
    """Whether it has a claim of another reader than this."""
    bodies = [fact.corrected_from] if is_unread(fact) else [fact.claim, fact.corrected_from]
    return any(body and body.get("reader") != version for body in bodies)


def unread_facts(space: SpaceReader, limit: int) -> list[int]:
    query = select(cues.c.key).where(space.owns(cues), cues.c.cue == _UNREAD)
    query = query.join(memories, space.owns(memories) & (memories.c.key == cues.c.key))
    return list(space.connection.scalars(query.order_by(cues.c.key).limit(limit)))


def rewrite(space: SpaceWriter, stored: Sequence[StoredClaim], facts: Sequence[Record]) -> None:
    """Store changed cues and payloads. No index or caller sees those, so the facts keep their revisions."""
    bodies = [{"target": claim.key, "body": claim.body} for claim in stored]
    wordings = [{"target": fact.key, "claim": fact.claim, "corrected_from": fact.corrected_from} for fact in facts]
    for table, rows in ((claims, bodies), (memories, wordings)):
        if rows:
            space.connection.execute(update(table).where(space.owns(table), table.c.key == bindparam("target")), rows)
    file_under_cues(space, facts)


def cues_of(fact: Record) -> set[str]:
    return {*fact.claim.get("cues", ()), *fact.corrected_from.get("cues", ())}


def facts_by_cue(space: SpaceReader, wanted: Iterable[str]) -> defaultdict[str, list[int]]:
    """The keys of the newest facts under each cue, oldest first."""
    names = {_short(cue): cue for cue in wanted}
    found: defaultdict[str, list[int]] = defaultdict(list)
    for batch in batches(list(names)):
        rank = func.row_number().over(partition_by=cues.c.cue, order_by=cues.c.key.desc()).label("rank")
        ranked = select(cues.c.cue, cues.c.key, rank).where(space.owns(cues), cues.c.cue.in_(batch)).subquery()
        query = select(ranked.c.cue, ranked.c.key).where(ranked.c.rank <= FACTS_PER_CUE).order_by(ranked.c.key)
        for cue, key in space.connection.execute(query):
            found[names[cue]].append(key)
    return found


def _short(cue: str) -> str:
    return hashlib.blake2b(cue.encode(), digest_size=8).hexdigest()
