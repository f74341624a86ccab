"""Reads only the memories whose files must be looked at, which the `Backend` protocol has no way to ask for."""

from collections import defaultdict
from collections.abc import Iterator

from sqlalchemy import select

from stratamem._mirror import contents, hashes, names
from stratamem._mirror.contents import Contents
from stratamem._mirror.scan import FolderScan
from stratamem._schemas.results import MemoryItem
from stratamem._store import clock, memories, tables
from stratamem._store.batches import batches
from stratamem._store.spaces import SpaceReader, Store

_DAY = 86_400 * clock.SECOND
_ROW = tables.memories.c
# Forgetting a fact takes its id out of those that it had superseded, and gives them no new revision.
_OUTLINE = select(
    *_ROW["key", "id", "layer", "session_id", "at", "revision"],
    _ROW.valid_to.is_not(None) & _ROW.superseded_by.is_(None),
).order_by(_ROW.key)


def since(store: Store, space_id: int, revision: int, erasing: bool, scan: FolderScan) -> Contents:
    """The folder's state is as it was written at `revision`."""
    state = scan.state
    same_memories: set[str] = set()
    same_views: set[str] = set()
    keys: list[int] = []
    days: defaultdict[tuple[str, int], list[tuple[int, str, bool]]] = defaultdict(list)
    with store.read(space_id) as space:
        rows = space.connection.execute(_OUTLINE.where(space.owns(tables.memories)))
        for key, memory_id, layer, session_id, at, changed_at, unsucceeded in map(tuple, rows):
            changed = changed_at > revision or (erasing and unsucceeded)
            if layer == "turn":
                days[session_id, at // _DAY].append((key, memory_id, changed))
                continue
            if layer == "fact":
                entry = state.memories.get(memory_id)
            else:
                entry = state.views.get(names.scene_path(memory_id) if layer == "scene" else names.PERSONA)
            if changed or entry is None or not scan.is_as_written(entry):
                keys.append(key)
            else:
                (same_memories if entry.id else same_views).add(entry.id or entry.path)
        for (session_id, day), turns in days.items():
            entry = state.views.get(names.turns_path(session_id, clock.to_datetime(day * _DAY)))
            day_keys, ids, changes = zip(*turns, strict=True)
            if entry and not any(changes) and entry.stamp == hashes.short(ids) and scan.is_as_written(entry):
                same_views.add(entry.path)
            else:
                keys += day_keys
        found = contents.of_items(scan.user_id, _items(space, sorted(keys)))
    found.same_memories, found.same_views = same_memories, same_views
    return found


def _items(space: SpaceReader, keys: list[int]) -> Iterator[MemoryItem]:
    return (record.item() for batch in batches(keys) for record in memories.by_keys(space, batch).values())
