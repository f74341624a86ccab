"""The turns around other turns of their sessions."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterable

from sqlalchemy import select

from stratamem._store import memories, tables
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader


def around(space: SpaceReader, turns: Iterable[Record], reach: int, gone: Container[int]) -> dict[int, list[Record]]:
    """By key, the turns at most `reach` away, in order. Those that are `gone` are not read."""
    sessions: defaultdict[str | None, dict[int, int]] = defaultdict(dict)
    for turn in turns:
        sessions[turn.session_id][turn.key] = turn.position or 0
    row, near = tables.memories.c, {}
    for session_id, places in sessions.items():
        query = select(row.position, row.key).where(
            space.owns(tables.memories),
            row.session_id == session_id,
            row.layer == "turn",
            row.position.between(min(places.values()) - reach, max(places.values()) + reach),
        )
        rows = sorted((place, key) for place, key in space.connection.execute(query) if key not in gone)
        for own, place in places.items():
            window = rows[bisect_left(rows, (place - reach,)) : bisect_left(rows, (place + reach + 1,))]
            near[own] = [key for _, key in window if key != own]
    found = memories.by_keys(space, (key for keys in near.values() for key in keys))
    return {own: [found[key] for key in keys] for own, keys in near.items()}
