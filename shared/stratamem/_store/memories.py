"""Reads and writes memories of any layer."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import fields
from functools import cache, reduce
from operator import itemgetter
from typing import Any

from pydantic_core import from_json
from sqlalchemy import JSON, Column, ColumnElement, Select, Text, bindparam, cast, literal, or_, select, tuple_, update

from stratamem._schemas.fields import Layer
from stratamem._schemas.requests import ListRequest
from stratamem._store import clock, lanes, mentions, tables
from stratamem._store.array_param import among_keys
from stratamem._store.batches import batches
from stratamem._store.records import NO_SCENE, PERSONA_ID, Line, Record
from stratamem._store.spaces import AnyRow, SpaceReader, SpaceWriter, owned
from stratamem._store.tables import claims, memories

NO_MEMORY = 0
"""No memory has this key. A notice of its removal asks every process to build its index of the space anew."""
LONG_TEXT = 16_000
"""A longer text is bulk work, and is worked through in parts."""
_FIELDS = [column.name for column in fields(Record)]
_JSON = [name for name in _FIELDS if isinstance(memories.c[name].type, JSON)]
_PLAIN = [name for name in _FIELDS if name not in _JSON]
_JSON_TEXTS: list[ColumnElement[str]] = [cast(memories.c[name], Text) for name in _JSON]
# A row's JSON columns come as one array, since parsing them one by one took most of the time of reading it.
_TOGETHER = "[" + reduce(lambda a, b: a + "," + b, _JSON_TEXTS) + "]"
_ALL = select(*(memories.c[name] for name in _PLAIN), _TOGETHER)
_IN_ORDER = itemgetter(*map([*_PLAIN, "", *_JSON].index, _FIELDS))
_BY_KEYS = _ALL.where(owned(memories), among_keys(memories.c.key)).order_by(memories.c.key)
_BY_ID = _ALL.where(owned(memories), memories.c.id == bindparam("id"))
_PERSONA_LINES = select(memories.c.lines).where(owned(memories), memories.c.id == PERSONA_ID)
_MAX_SUCCESSORS = 8
LINKED = cast(memories.c.maybe_changed_by, Text) != "[]"


def _records(rows: Iterable[AnyRow]) -> list[Record]:
    return [Record(*_IN_ORDER((*row, *from_json(row[-1])))) for row in rows]


def _load(space: SpaceReader, query: Select[*tuple[Any, ...]]) -> list[Record]:
    return _records(space.connection.execute(query.where(space.owns(memories))).all())


def _among(space: SpaceReader, column: Column[Any], wanted: Iterable[Any], *where: ColumnElement[bool]) -> list[Record]:
    return _records(space.among(_ALL.where(*where), column, wanted))


def by_keys(space: SpaceReader, keys: Iterable[int]) -> dict[int, Record]:
    wanted = sorted(set(keys))
    return {record.key: record for record in _records(space.run(_BY_KEYS, keys=wanted).all())} if wanted else {}


def persona_lines(space: SpaceReader) -> list[Line]:
    return space.run(_PERSONA_LINES).scalar() or []


def with_successors(space: SpaceReader, ids: Sequence[str]) -> dict[str, Record]:
    """These facts, those that superseded them, and so on for a few steps, by id."""
    return {fact.id: fact for fact in _records(space.run(_chain_of_successors(), ids=ids))}


@cache
def _chain_of_successors() -> Select[*tuple[Any, ...]]:
    step = select(memories.c.key, memories.c.superseded_by, literal(1).label("depth"))
    chain = step.where(owned(memories), memories.c.id.in_(bindparam("ids", expanding=True))).cte(recursive=True)
    later = memories.alias()
    onward = select(later.c.key, later.c.superseded_by, chain.c.depth + 1)
    chain = chain.union(
        onward.where(owned(later), later.c.id == chain.c.superseded_by, chain.c.depth < _MAX_SUCCESSORS)
    )
    return _ALL.where(owned(memories), memories.c.key.in_(select(chain.c.key)))


def by_ids(space: SpaceReader, ids: Sequence[str]) -> list[Record]:
    return _among(space, memories.c.id, ids)


def by_id(space: SpaceReader, memory_id: str) -> Record | None:
    return next(iter(_records(space.run(_BY_ID, id=memory_id))), None)


def of_layer(space: SpaceReader, layer: Layer, *, after: int = 0, limit: int | None = None) -> list[Record]:
    """In order of arrival, and no further than the snapshot's last key."""
    query = _ALL.where(memories.c.layer == layer, memories.c.key > after, memories.c.key <= space.last_key)
    return _load(space, query.order_by(memories.c.key).limit(limit))


def in_batches(space: SpaceReader, layer: Layer, size: int = 100) -> Iterator[list[Record]]:
    """The whole layer. No cursor stays open."""
    after = 0
    while records := of_layer(space, layer, after=after, limit=size):
        after = records[-1].key
        yield records


def of_session(space: SpaceReader, session_id: str) -> list[Record]:
    """What was put into a session directly: its turns and its notes."""
    direct = or_(memories.c.layer == "turn", memories.c.written)
    return _load(space, _ALL.where(memories.c.session_id == session_id, direct))


def held_among(space: SpaceReader, ids: Sequence[str]) -> list[str]:
    query = select(memories.c.id).where(memories.c.held.is_not(None))
    held = {row.id for row in space.among(query, memories.c.id, ids)}
    return [memory_id for memory_id in ids if memory_id in held]


def speakers(space: SpaceReader) -> list[str]:
    query = select(memories.c.speaker).where(space.owns(memories), memories.c.speaker.is_not(None))
    return list(space.connection.scalars(query.distinct()))


def turns_of_speakers(space: SpaceReader, names: Sequence[str]) -> list[Record]:
    return _load(space, _ALL.where(memories.c.layer == "turn", memories.c.speaker.in_(names)))


def changed_after(space: SpaceReader, revision: int, key: int, limit: int) -> list[Record]:
    """The searchable memories past a `(revision, key)` checkpoint, in that order."""
    order = (memories.c.revision, memories.c.key)
    query = _ALL.where(tuple_(*order) > (revision, key), memories.c.layer != "persona")
    return _load(space, query.order_by(*order).limit(limit))


def keys_after(space: SpaceReader, key: int, most: int) -> list[int]:
    """Of the memories that indexes hold."""
    query = select(memories.c.key).where(space.owns(memories), memories.c.layer != "persona", memories.c.key > key)
    return list(space.connection.scalars(query.order_by(memories.c.key).limit(most)))


def count_searchable(space: SpaceReader) -> int:
    return space.count(memories, memories.c.layer != "persona")


def removed_after(space: SpaceReader, revision: int) -> list[int]:
    return space.column(tables.removals.c.key, tables.removals.c.revision > revision)


def removals_after(space: SpaceReader, revision: int, key: int, limit: int) -> dict[tuple[int, int], int]:
    """The moment of each removal past a `(revision, key)` checkpoint, by its own, in that order."""
    removals = tables.removals
    order = (removals.c.revision, removals.c.key)
    query = select(*order, removals.c.at).where(space.owns(removals), tuple_(*order) > (revision, key))
    return {(revision, key): at for revision, key, at in space.connection.execute(query.order_by(*order).limit(limit))}


def unplaced_facts(space: SpaceReader, limit: int) -> list[Record]:
    return _load(space, _ALL.where(memories.c.scene_key.is_(None)).order_by(memories.c.at, memories.c.key).limit(limit))


def scene_facts(space: SpaceReader, key: int, limit: int | None = None, superseded_too: bool = False) -> list[Record]:
    """A scene's facts, newest first."""
    query = _ALL.where(memories.c.scene_key == key)
    if not superseded_too:
        query = query.where(memories.c.valid_to.is_(None))
    return _load(space, query.order_by(memories.c.at.desc(), memories.c.key.desc()).limit(limit))


def section_facts(space: SpaceReader, section: str, limit: int, as_of: int | None = None) -> list[Record]:
    """The facts of a persona section that hold now, or held `as_of`, the most salient first."""
    held: ColumnElement[bool] = memories.c.valid_to.is_(None)
    if as_of is not None:
        held = or_(held, memories.c.valid_to > as_of) & (memories.c.valid_from <= as_of)
    query = _ALL.where(memories.c.section == section, held)
    return _load(space, query.order_by(memories.c.salience.desc(), memories.c.key.desc()).limit(limit))


def page(space: SpaceReader, request: ListRequest) -> list[Record]:
    """One more than the page holds, if there are more."""
    key, newest = memories.c.key, request.order == "newest"
    query = _ALL.order_by(key.desc() if newest else key)
    if request.cursor is not None:
        query = query.where(key < int(request.cursor) if newest else key > int(request.cursor))
    if request.layer:
        query = query.where(memories.c.layer == request.layer)
    if request.status != "all":
        active = memories.c.valid_to.is_(None)
        query = query.where(active if request.status == "active" else ~active)
    if request.held is not None:
        query = query.where(memories.c.held.is_not(None) if request.held else memories.c.held.is_(None))
    if request.session_id is not None:
        query = query.where(_from_session(space, request.session_id, request.layer))
    return _load(space, query.limit(request.limit + 1))


def _from_session(space: SpaceReader, session_id: str, layer: Layer | None) -> ColumnElement[bool]:
    direct = memories.c.session_id == session_id
    if layer == "turn":
        return direct
    turn, fact = memories.alias(), memories.alias()
    turns = select(turn.c.key).where(space.owns(turn), turn.c.session_id == session_id, turn.c.layer == "turn")
    facts = select(claims.c.fact_key).where(space.owns(claims), claims.c.turn_key.in_(turns))
    scenes = select(fact.c.scene_key).where(space.owns(fact), fact.c.key.in_(facts))
    return or_(direct, memories.c.key.in_(facts), memories.c.key.in_(scenes))


def count_turns_after(space: SpaceReader, key: int, most: int) -> int:
    return space.count(memories, memories.c.layer == "turn", memories.c.key > key, most=most)


def any_unplaced(space: SpaceReader) -> bool:
    return space.has(memories, memories.c.scene_key.is_(None))


def count_unplaced(space: SpaceReader, most: int) -> int:
    return space.count(memories, memories.c.scene_key.is_(None), most=most)


def persona_changes(space: SpaceReader, revision: int, most: int) -> list[bool]:
    """For each fact of a persona section that changed after `revision`: whether it is a constraint, or outdated."""
    urgent = (memories.c.section == "constraints") | memories.c.valid_to.is_not(None) | LINKED
    # One that was said again may have been reworded out of its section. One of no section may be quoted in a line.
    said_again = (memories.c.layer == "fact") & (memories.c.source_count > 1)
    concerned = memories.c.section.is_not(None) | said_again | urgent
    query = select(urgent).where(space.owns(memories), memories.c.revision > revision, concerned)
    return list(map(bool, space.connection.scalars(query.limit(most))))


def replaced_preferences(space: SpaceReader, ids: Sequence[str]) -> dict[str, Record]:
    """By the id of each of these facts that superseded preferences, the one that held last."""
    preferences = (memories.c.section == "preferences", memories.c.kind == "preference")
    found = _among(space, memories.c.superseded_by, ids, *preferences)
    return {str(fact.superseded_by): fact for fact in sorted(found, key=lambda fact: (fact.valid_to, fact.key))}


def revisions(space: SpaceReader, keys: Sequence[int]) -> dict[int, int]:
    query = select(memories.c.key, memories.c.revision).where(space.owns(memories), memories.c.key.in_(keys))
    return dict(space.connection.execute(query).all())


def save(space: SpaceWriter, records: Sequence[Record]) -> None:
    """Store new and changed records at this revision, and have them indexed."""
    new: list[dict[str, Any]] = []
    changed: list[dict[str, Any]] = []
    facts = list({record.key: record for record in records if record.layer == "fact"}.values())
    mentions.discard(space, [fact.key for fact in facts if fact.revision])
    mentions.file(space, [fact for fact in facts if not fact.held])
    for record in records:
        target = changed if record.revision else new
        record.revision = space.revision
        target.append({name: getattr(record, name) for name in _FIELDS})
    space.insert(memories, new)
    if changed:
        space.delete(tables.parts, "key", [row["key"] for row in changed])
        statement = update(memories).where(space.owns(memories), memories.c.key == bindparam("target"))
        space.connection.execute(statement, [{"target": row.pop("key"), **row} for row in changed])
    space.bulk |= any(len(record.text) > LONG_TEXT for record in records)
    if searchable := sum(record.layer != "persona" for record in records):
        lanes.wake_indexes(space, searchable)


def place(space: SpaceWriter, fact_keys: Sequence[int], scene_key: int) -> None:
    """No index holds a fact's scene, so this takes no new revision of the fact."""
    space.update(memories, memories.c.key.in_(fact_keys), scene_key=scene_key)


def unplace_sceneless_facts(space: SpaceWriter) -> None:
    skipped = (memories.c.layer == "fact", ~memories.c.written, memories.c.valid_to.is_(None))
    space.update(memories, memories.c.scene_key == NO_SCENE, *skipped, scene_key=None)


def unlink(space: SpaceWriter, ids: Set[str]) -> None:
    """Drop the links to these facts. No index holds a link, so this takes no new revision."""
    linked = select(memories.c.key, memories.c.maybe_changed_by).where(memories.c.layer == "fact", LINKED)
    for key, later in space.connection.execute(linked.where(space.owns(memories))).all() if ids else ():
        if not ids.isdisjoint(later):
            space.update(memories, memories.c.key == key, maybe_changed_by=[each for each in later if each not in ids])


def remove(space: SpaceWriter, records: Sequence[Record]) -> None:
    """Delete memories with the rows that depend on them, and leave the indexes a notice."""
    if not records:
        return
    keys = [record.key for record in records]
    for table in (memories, tables.vectors, tables.parts, tables.entries, tables.cues, tables.deferred_turns):
        space.delete(table, "key", keys)
    for column in (*tables.history.c["memory_key", "turn_key"], *claims.c["turn_key", "fact_key"]):
        space.delete(column.table, column.name, keys)
    mentions.discard(space, [record.key for record in records if record.layer == "fact"])
    for batch in batches([record.key for record in records if record.layer == "scene"]):
        space.update(memories, memories.c.scene_key.in_(batch), scene_key=NO_SCENE)
    for ids in batches([record.id for record in records if record.layer == "fact"]):
        space.update(memories, memories.c.layer == "fact", memories.c.superseded_by.in_(ids), superseded_by=None)
    unlink(space, {record.id for record in records if record.layer == "fact"})
    space.insert(tables.removals, [{"revision": space.revision, "key": key, "at": clock.now()} for key in keys])
    lanes.wake_indexes(space, 1)
