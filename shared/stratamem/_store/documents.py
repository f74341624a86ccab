"""Memories as the indexes take them."""

from collections.abc import Iterator

from sqlalchemy import select

from stratamem._index.documents import Document
from stratamem._store import memories
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader
from stratamem._store.tables import memories as table
from stratamem._text.terms import entity_key

_BATCH = 5000


def changed_after(space: SpaceReader, revision: int, *, words: bool) -> Iterator[list[Document]]:
    """In batches. Without `words`, a document has only what filters read, and no text leaves the database."""
    if not words:
        columns = (table.c[name] for name in ("key", "layer", "kind", "at", "valid_from", "valid_to", "facets"))
        query = select(*columns).where(space.owns(table), table.c.revision > revision, table.c.layer != "persona")
        for rows in space.connection.execute(query).partitions(_BATCH):
            yield [Document(**{**row._asdict(), "facets": tuple(row.facets)}, text="") for row in rows]
        return
    after = (revision + 1, 0)
    while records := memories.changed_after(space, *after, _BATCH):
        yield [document_of(record) for record in records]
        if len(records) < _BATCH:
            return
        after = (records[-1].revision, records[-1].key)


def document_of(record: Record) -> Document:
    return Document(
        key=record.key,
        layer=record.layer,
        kind=record.kind,
        text=record.searchable_text,
        at=record.at,
        offset=record.at_offset,
        speaker=record.speaker,
        role=record.role,
        session=record.session_id,
        position=record.position,
        valid_from=record.valid_from,
        valid_to=record.valid_to,
        facets=tuple(record.facets),
        entities=(*entities_of(record), *map(link_to, related_ids(record))),
    )


def entities_of(record: Record) -> list[str]:
    """The keys of the entities that a fact names, apart from who said it."""
    if record.layer != "fact":
        return []
    keys = dict.fromkeys(map(entity_key, _names(record)))
    speaker = {entity_key(name) for name in ([record.speaker] if record.speaker else ["user", "用户"])}
    return [key for key in keys if key and key not in speaker]


def _names(record: Record) -> Iterator[str]:
    for entity in record.claim.get("entities", ()):
        yield from (entity["name"], *entity.get("aliases", ()))
    for relation in record.relations:
        if not isinstance(relation, str):
            yield from (relation["subject"], relation["object"])


def related_ids(record: Record) -> list[str]:
    return [relation for relation in record.relations if isinstance(relation, str)]


def link_to(memory_id: str) -> str:
    """A link is indexed like an entity, under a key that no name has, so that a hop can follow it backwards."""
    return f"->{memory_id}"
