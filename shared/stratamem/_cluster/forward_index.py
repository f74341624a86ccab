"""A memory's analysis in the form that a cluster scores by: its row of numbers, and its terms as keyed hashes.

The hashes differ from space to space. So the search server holds no readable word, and a term's postings are those
of one space, however many share the index.
"""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Row, Select, any_, bindparam, func, select, true, tuple_, union

from stratamem._index.documents import Scope
from stratamem._index.features import ROW, Rows, analyse, in_scope
from stratamem._index.view import REACH
from stratamem._store import memories as records
from stratamem._store.array_param import KEYS, among_keys
from stratamem._store.documents import document_of
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader, SpaceWriter, owned
from stratamem._store.tables import entries, memories

ANALYSIS = 2
"""Raise this when `analyse` gives anything else for the same memory. Older entries are then ignored and made again."""
_TOKEN_BYTES = 8
_STORED = ("key", "revision", "row", "terms", "counts", "labels")
# What one recall analyses itself when the workers are behind.
_MAX_CHARS = 1_500_000


class Tokens:
    def __init__(self, space: SpaceReader) -> None:
        self._keyed = hashlib.blake2b(key=bytes.fromhex(space.digest("tokens")), digest_size=_TOKEN_BYTES)

    def terms(self, terms: Iterable[str]) -> list[bytes]:
        return [self._token(f"t{term}") for term in terms]

    def facets(self, facets: Iterable[str]) -> list[bytes]:
        return [self._token(f"f{facet}") for facet in facets]

    def entities(self, entities: Iterable[str]) -> list[bytes]:
        return [self._token(f"e{entity}") for entity in entities]

    def _token(self, text: str) -> bytes:
        hashed = self._keyed.copy()
        hashed.update(text.encode(errors="surrogatepass"))
        return hashed.digest()


class IndexEntry(NamedTuple):
    key: int
    revision: int
    speaker: str | None
    row: bytes
    terms: bytes
    counts: bytes
    labels: bytes
    """Its facets and entities."""

    def term_counts(self) -> Iterable[tuple[bytes, int]]:
        return zip(_split(self.terms), np.frombuffer(self.counts, "<u4").tolist(), strict=True)

    def label_set(self) -> set[bytes]:
        return set(_split(self.labels))


def _split(tokens: bytes) -> list[bytes]:
    return [tokens[start : start + _TOKEN_BYTES] for start in range(0, len(tokens), _TOKEN_BYTES)]


def entry_of(record: Record, tokens: Tokens) -> IndexEntry:
    document = document_of(record)
    values, counts = analyse(document)
    row = np.zeros(1, ROW)
    row[0] = values
    return IndexEntry(
        record.key,
        record.revision,
        record.speaker,
        row.tobytes(),
        b"".join(tokens.terms(counts)),
        np.array(list(counts.values()), "<u4").tobytes(),
        b"".join([*tokens.facets(document.facets), *tokens.entities(document.entities)]),
    )


class Table:
    """Some entries, as the arrays that the ranker reads."""

    def __init__(self, members: Sequence[IndexEntry], tokens: Tokens) -> None:
        self.entries = members
        self.rows: Rows = np.frombuffer(b"".join(entry.row for entry in members), ROW)
        self._tokens = tokens
        self._terms = np.frombuffer(b"".join(entry.terms for entry in members), "<u8")
        self._counts = np.frombuffer(b"".join(entry.counts for entry in members), "<u4")
        self._owners = np.repeat(np.arange(len(members)), [len(entry.terms) // _TOKEN_BYTES for entry in members])

    @cached_property
    def keys(self) -> set[int]:
        return set(self.rows["key"].tolist())

    def counts(self, terms: Sequence[str]) -> NDArray[np.float32]:
        """How often each entry (row) has each term (column)."""
        matrix = np.zeros((len(self.entries), len(terms)), np.float32)
        for column, token in enumerate(np.frombuffer(b"".join(self._tokens.terms(terms)), "<u8")):
            found = np.flatnonzero(self._terms == token)
            matrix[self._owners[found], column] = self._counts[found]
        return matrix

    def admitted(self, scope: Scope) -> NDArray[np.bool_]:
        admitted = in_scope(self.rows, scope)
        if facets := set(self._tokens.facets(scope.facets)):
            admitted &= np.array([facets <= entry.label_set() for entry in self.entries], np.bool_)
        return admitted


def save(space: SpaceWriter, analysed: Sequence[IndexEntry]) -> None:
    """Keep those whose memory is still there, and unchanged."""
    current = records.revisions(space, [entry.key for entry in analysed])
    fresh = [entry for entry in analysed if current.get(entry.key) == entry.revision]
    space.delete(entries, "key", [entry.key for entry in fresh])
    space.insert(entries, [columns_of(entry) for entry in fresh])


def columns_of(entry: IndexEntry) -> dict[str, Any]:
    return {"version": ANALYSIS, **{name: getattr(entry, name) for name in _STORED}}


def stored(space: SpaceReader, keys: Sequence[int]) -> dict[int, dict[str, Any]]:
    """The rows as they stand, current or not."""
    query = select(*entries.c["version", *_STORED]).where(space.owns(entries), entries.c.key.in_(keys))
    return {row.key: row._asdict() for row in space.connection.execute(query)}


def _query(condition: ColumnElement[bool]) -> Select[*tuple[Any, ...]]:
    current = (
        entries.c.key == memories.c.key,
        entries.c.revision == memories.c.revision,
        entries.c.version == ANALYSIS,
    )
    stored = select(entries.c.row, entries.c.terms, entries.c.counts, entries.c.labels)
    lateral = stored.where(owned(entries), *current).offset(0).lateral()
    return (
        select(memories.c.key, memories.c.revision, memories.c.speaker, *lateral.c, func.octet_length(memories.c.text))
        .select_from(memories)
        .outerjoin(lateral, true())
        .where(owned(memories), memories.c.layer != "persona", condition)
    )


def _keys_with_neighbours() -> ColumnElement[bool]:
    seed, near = memories.alias("seed"), memories.alias("near")
    # LATERAL with OFFSET 0 keeps the planner to one index probe a seed, even before it has statistics on the space.
    beside = select(near.c.key).where(
        owned(near),
        near.c.session_id == seed.c.session_id,
        near.c.layer == "turn",
        near.c.position.between(seed.c.position - REACH, seed.c.position + REACH),
    )
    lateral = beside.offset(0).lateral()
    around = select(lateral.c.key).select_from(seed).join(lateral, seed.c.layer == "turn")
    pool = union(select(func.unnest(KEYS)), around.where(owned(seed), among_keys(seed.c.key)))
    return memories.c.key == any_(func.array(pool.scalar_subquery()))


_WITH_NEIGHBOURS = _query(_keys_with_neighbours()).order_by(memories.c.key)
_NEWEST_AFTER = (
    _query(tuple_(memories.c.revision, memories.c.key) > tuple_(bindparam("revision"), bindparam("key")))
    .order_by(memories.c.revision.desc(), memories.c.key.desc())
    .limit(bindparam("most"))
)


def newest_after(space: SpaceReader, revision: int, key: int, most: int) -> tuple[list[IndexEntry], bool]:
    """The newest entries past a `(revision, key)` checkpoint, and whether those are all."""
    rows = space.run(_NEWEST_AFTER, revision=revision, key=key, most=most + 1).all()
    found = _entries(space, rows[:most])
    return found, len(found) == len(rows)


def with_neighbours(space: SpaceReader, keys: Iterable[int]) -> tuple[list[IndexEntry], bool]:
    """The entries of these memories, and of the turns around those that are turns, and whether those are all."""
    rows = space.run(_WITH_NEIGHBOURS, keys=sorted(keys)).all()
    found = _entries(space, rows)
    return found, len(found) == len(rows)


def _entries(space: SpaceReader, rows: Sequence[Row[*tuple[Any, ...]]]) -> list[IndexEntry]:
    """Those that no worker has analysed yet are analysed here, up to a limit."""
    found = [IndexEntry._make(row[:-1]) for row in rows if row[-2] is not None]
    unanalysed, chars = [], 0
    for key, *_, labels, size in rows if len(found) < len(rows) else ():
        if labels is None and chars + size <= _MAX_CHARS:
            unanalysed.append(key)
            chars += size
    tokens = Tokens(space)
    return found + [entry_of(record, tokens) for record in records.by_keys(space, unanalysed).values()]
