"""Keeps the search server in step with SQL: `search` tells it of changes, and `purge` of erasures once more."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from stratamem._cluster import forward_index
from stratamem._cluster.forward_index import IndexEntry, Tokens
from stratamem._cluster.search import bodies
from stratamem._cluster.search.bodies import Json
from stratamem._cluster.search.client import SearchError, SearchServer
from stratamem._cluster.shard_client import Shards
from stratamem._jobs.runner import LONGEST_RUN_SECONDS
from stratamem._jobs.stage import Commit, Progress, Stage, StageContext
from stratamem._schemas.errors import StratamemError
from stratamem._store import clock, memories
from stratamem._store.lanes import Lane
from stratamem._store.spaces import SpaceReader, SpaceWriter, Store

_CHARS_AN_ITEM = 4000
_PURGE_BATCH = 5000
_DOCUMENTS_A_PAGE = 1000
_PAUSES_SECONDS = (0.1, 0.4, 1.6)
# A version conflict means that something newer is there, and a missing document needs no deleting.
_HARMLESS = {"version_conflict_engine_exception", None}

Checkpoint = tuple[int, int]


@dataclass(frozen=True, slots=True)
class _Slice:
    changed: list[IndexEntry]
    removed: list[Checkpoint]
    end: Checkpoint
    full: bool


def search_stage(server: SearchServer) -> Stage:
    def prepare(stage_context: StageContext, lane: Lane, size: int) -> Commit:
        """Each index holds its own checkpoint, so a new or restored one is filled from where it really is."""
        targets = server.targets()
        if not targets:
            raise SearchError("it has no index yet")
        slices, starts = [], {target: server.checkpoint(target, lane.space_id) for target in targets}
        if (lane.done_revision, lane.done_key) < min(starts.values()):
            # A run wrote its marker and then lost its lease, and with it the entries that it had made.
            with stage_context.store.read(lane.space_id) as space:
                slices.append(_read_slice(space, (lane.done_revision, lane.done_key), size))
        for target, start in starts.items():
            with stage_context.store.read(lane.space_id) as space:
                slices.append(piece := _read_slice(space, start, size))
            if (0, 0) < start < space.pruned <= piece.end and server.indexes().get(target):
                _delete_left_overs(stage_context.store, server, target, lane.space_id)
            if piece.end != start:
                actions = [bodies.put(lane.space_id, entry) for entry in piece.changed]
                actions += [bodies.delete(lane.space_id, key, revision) for revision, key in piece.removed]
                send(server, target, actions)
                send(server, target, [bodies.put_marker(lane.space_id, *piece.end)])

        def commit(space: SpaceWriter) -> Progress:
            forward_index.save(space, list({entry.key: entry for piece in slices for entry in piece.changed}.values()))
            end = min(piece.end for piece in slices)
            more = bool(memories.changed_after(space, *end, 1) or _removals_after(space, end, 1))
            # Named once this run saw nothing more in SQL, so that steady writes cannot keep a reindex waiting.
            full = any(piece.full for piece in slices)
            model = lane.model if full else ",".join(targets)
            return Progress(replace(lane, model=model, bulk=full, done_revision=end[0], done_key=end[1]), more)

        return commit

    return Stage(_throttled(prepare))


def _throttled(prepare: Callable[[StageContext, Lane, int], Commit]) -> Callable[[StageContext, Lane, int], Commit]:
    """A search server that hangs must not take up the workers that other stages share, so it gets a fifth at most."""
    resting_until = 0.0

    def throttled(stage_context: StageContext, lane: Lane, size: int) -> Commit:
        nonlocal resting_until
        began = time.monotonic()
        if began < resting_until:
            raise SearchError("it did not answer a moment ago")
        try:
            return prepare(stage_context, lane, size)
        except SearchError as error:
            if error.http_status is None:
                resting_until = began + 5 * (time.monotonic() - began)
            raise

    return throttled


def _read_slice(space: SpaceReader, start: Checkpoint, size: int) -> _Slice:
    records = {(record.revision, record.key): record for record in memories.changed_after(space, *start, size)}
    steps = sorted([*records, *_removals_after(space, start, size)])
    taken, chars = [], 0
    for step in steps[:size]:
        taken.append(step)
        chars += len(records[step].text) if step in records else 0
        if chars >= size * _CHARS_AN_ITEM:
            break
    tokens = Tokens(space)
    return _Slice(
        changed=[forward_index.entry_of(records[step], tokens) for step in taken if step in records],
        removed=[step for step in taken if step not in records],
        end=taken[-1] if taken else start,
        full=len(taken) < len(steps) or len(steps) >= size,
    )


def _removals_after(space: SpaceReader, start: Checkpoint, size: int) -> list[Checkpoint]:
    """The last that was pruned stands for all before it."""
    return [*([space.pruned] if start < space.pruned else []), *memories.removals_after(space, *start, size)]


def _delete_left_overs(store: Store, server: SearchServer, target: str, space_id: int) -> None:
    """For an index that has missed pruned removals, as one restored from a snapshot has. One that is still being
    filled beside the serving index holds none, since nothing is pruned ahead of the search lane."""
    server.refresh()
    after = -1
    while keys := [hit["sort"][0] for hit in server.documents(space_id, after, _DOCUMENTS_A_PAGE)]:
        with store.read(space_id) as space:
            gone = set(keys) - memories.revisions(space, keys).keys()
        send(server, target, [bodies.delete(space_id, key, space.revision) for key in gone])
        after = keys[-1]


def send(server: SearchServer, target: str, actions: Sequence[list[Json]]) -> None:
    """Apply every action, or raise. Those that the server was too busy for are sent again, alone, after a pause."""
    for pause in (*_PAUSES_SECONDS, None):
        actions = _refused(server, target, actions) if actions else []
        if not actions:
            return
        if pause is not None:
            time.sleep(pause)
    raise SearchError(f"it is too busy, and refused {len(actions)} writes", 429)


def _refused(server: SearchServer, target: str, actions: Sequence[list[Json]]) -> Sequence[list[Json]]:
    try:
        results = server.bulk(target, [line for action in actions for line in action])
    except SearchError as error:
        if error.http_status == 429:
            return actions
        raise
    again = []
    for action, result in zip(actions, results, strict=True):
        cause = result.get("error", {}).get("type")
        if cause in _HARMLESS:
            continue
        if result["status"] == 429 or result["status"] >= 500:
            again.append(action)
        elif result["status"] == 400:
            # Never skipped: recall covers the space from SQL meanwhile, and the failure shows in the metrics.
            raise StratamemError(f"the search server refused a document: {cause}")
        else:
            raise SearchError(cause, result["status"])
    return again


def purge_stage(server: SearchServer, shards: Shards) -> Stage:
    def prepare(stage_context: StageContext, lane: Lane, _size: int) -> Commit:
        """A server forgets a delete after a minute, so each is repeated once no late worker can undo it."""
        wait = 2 * LONGEST_RUN_SECONDS * clock.SECOND
        with stage_context.store.read(lane.space_id) as space:
            removed = memories.removals_after(space, lane.done_revision, lane.done_key, _PURGE_BATCH)
        ripe = list(takewhile(lambda step: removed[step] + wait <= clock.now(), removed))
        shards.refresh_everywhere(lane.space_id, space.revision)
        for target in server.indexes() if ripe else ():
            send(server, target, [bodies.delete(lane.space_id, key, revision) for revision, key in ripe])
        done = ripe[-1] if ripe else (lane.done_revision, lane.done_key)

        def commit(space: SpaceWriter) -> Progress:
            next_at = [at + wait for at in memories.removals_after(space, *done, 1).values()]
            return Progress(replace(lane, done_revision=done[0], done_key=done[1]), bool(next_at), *next_at)

        return commit

    return Stage(prepare)
