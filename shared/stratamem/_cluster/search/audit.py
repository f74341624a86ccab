"""Compares a space's documents in the search index, and its entries, with its memories.

The index is always read before SQL. So what its marker confirmed, and has not changed since, must be there.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from stratamem._cluster import forward_index
from stratamem._cluster.forward_index import IndexEntry, Tokens
from stratamem._cluster.search import bodies
from stratamem._cluster.search.bodies import Json
from stratamem._cluster.search.client import SearchServer
from stratamem._cluster.search.sync import Checkpoint
from stratamem._health import repair_queries
from stratamem._health.report import Faults
from stratamem._store import lanes, memories
from stratamem._store.spaces import Store

_PAGE = 200


@dataclass(slots=True)
class Page:
    """The faults in one range of keys."""

    last_key: int | None
    """None past the end."""
    faults: Faults = field(default_factory=Counter)
    resend: set[int] = field(default_factory=set)
    left_over: list[int] = field(default_factory=list)
    highest_version: int = 0


def visible_checkpoint(server: SearchServer, space_id: int) -> Checkpoint:
    marker = server.search(space_id, [bodies.marker()])[0]["aggregations"]
    return int(marker["done_revision"]["value"] or 0), int(marker["done_key"]["value"] or 0)


def checkpoint_is_wrong(store: Store, server: SearchServer, space_id: int) -> bool:
    """Ahead of SQL, it hides new memories. Behind a lane that is at rest, nothing will bring it on."""
    before = server.checkpoint(server.alias, space_id)
    with store.read(space_id) as space:
        lane = lanes.get(space, "search")
    if before[0] > space.revision:
        return True
    done = (lane.done_revision, lane.done_key)
    return lane.due_at is None and before < done and server.checkpoint(server.alias, space_id) < done


def pages(store: Store, server: SearchServer, space_id: int, *, at_least: Checkpoint = (0, 0)) -> Iterator[Page]:
    """Documents are expected up to the index's marker, or up to `at_least` if that is later."""
    after: int | None = -1
    confirmed = max(at_least, visible_checkpoint(server, space_id))
    while after is not None:
        page = _compare(store, server, space_id, after, confirmed)
        if page.faults:
            # The alias may have moved to another index since the marker was read.
            confirmed = max(at_least, visible_checkpoint(server, space_id))
            page = _compare(store, server, space_id, after, confirmed)
        yield page
        after = page.last_key


def _compare(store: Store, server: SearchServer, space_id: int, after: int, confirmed: Checkpoint) -> Page:
    documents = {hit["sort"][0]: hit for hit in server.documents(space_id, after, _PAGE)}
    with store.read(space_id) as space:
        keys = memories.keys_after(space, after, _PAGE)
        page = Page(min((max(some) for some in (keys, list(documents)) if len(some) == _PAGE), default=None))
        if page.last_key is not None:
            keys = [key for key in keys if key <= page.last_key]
            documents = {key: hit for key, hit in documents.items() if key <= page.last_key}
        records, stored, tokens = memories.by_keys(space, keys), forward_index.stored(space, keys), Tokens(space)
        unknown = sorted(documents.keys() - records.keys())
        removed, lane = repair_queries.removed_at(space, unknown), lanes.get(space, "search")

    page.highest_version = max((hit["_version"] for hit in documents.values()), default=0)
    page.left_over = [key for key in unknown if key not in removed or (removed[key], key) <= confirmed]
    page.faults += Counter(left_over_documents=len(page.left_over))
    for key, record in records.items():
        entry, step, kinds = forward_index.entry_of(record, tokens), (record.revision, key), []
        if key not in documents:
            kinds += ["missing_documents"] if step <= confirmed else []
        elif documents[key]["_version"] > record.revision or (step <= confirmed and not _agree(documents[key], entry)):
            kinds.append("stale_documents")
        if step <= (lane.done_revision, lane.done_key) and stored.get(key) != forward_index.columns_of(entry):
            kinds.append("stale_entries" if key in stored else "missing_entries")
        if kinds:
            page.faults.update(kinds)
            page.resend.add(key)
    return page


def _agree(hit: Json, entry: IndexEntry) -> bool:
    """In all but the terms, which the index cannot give back."""
    wanted = bodies.put(0, entry)[1]
    for name in bodies.COMPARED:
        values = wanted[name] if isinstance(wanted[name], list) else [wanted[name]]
        if sorted(hit.get("fields", {}).get(name, ())) != values:
            return False
    return bool(hit["_version"] == entry.revision)
