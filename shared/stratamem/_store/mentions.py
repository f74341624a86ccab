"""Files facts under the names in them. A name is held as a keyed hash; its spelling is only ever in the facts."""

from collections.abc import Sequence
from typing import Any

from stratamem._store.fact_entities import naming_of
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import aliases, mentions


def hashed(space: SpaceReader, name_key: str) -> str:
    return space.digest("name", name_key)[:20]


def file(space: SpaceWriter, facts: Sequence[Record]) -> None:
    """Add the rows of facts that have none."""
    named: list[dict[str, Any]] = []
    aliased: list[dict[str, Any]] = []
    for fact in facts:
        naming = naming_of(fact)
        row = {"key": fact.key}
        held = {**row, "valid_from": fact.valid_from, "valid_to": fact.valid_to}
        for name, mention in naming.mentions.items():
            named.append({**held, "name": hashed(space, name), "rank": int(mention.rank), "type": mention.type})
        aliased += [{**row, "alias": hashed(space, a), "name": hashed(space, name)} for a, name in naming.aliases]
    space.insert(mentions, named)
    space.insert(aliases, aliased)


def discard(space: SpaceWriter, keys: Sequence[int]) -> None:
    space.delete(mentions, "key", keys)
    space.delete(aliases, "key", keys)
