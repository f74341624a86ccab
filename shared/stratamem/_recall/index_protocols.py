"""Where recall looks: indexes in this process, or the servers of a cluster."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from stratamem._embedding.embedder import embed_documents
from stratamem._embedding.model import Model
from stratamem._index.view import SpaceView
from stratamem._recall.deadline import RecallDeadline
from stratamem._store import memories
from stratamem._store.spaces import Store
from stratamem._store.vectors import Vectors

# What a recall embeds itself when the workers are behind: about a quarter of a second.
TAIL_DOCUMENTS = 48
_TAIL_CHARS = 6000
# Until a worker has done its sentences too, one vector serves a text this short.
_BRIEF_CHARS = 200


@dataclass(frozen=True, slots=True)
class Unembedded:
    """The memories that an index at `revision` has no vectors for: the newest keys, and how many there are."""

    revision: int
    keys: list[int]
    count: int


class SpaceIndex(Protocol):
    """One space, for one recall."""

    def view(self) -> AbstractContextManager[SpaceView]: ...

    def unembedded(self) -> Unembedded | None:
        """None if the vectors cannot be reached."""

    def lend_vectors(self, revision: int, by_key: Mapping[int, Vectors]) -> None:
        """Use these, made from the texts at `revision`, until a worker has stored its own."""


class Indexes(Protocol):
    def open(self, space_id: int, revision: int, model: str, recall_deadline: RecallDeadline) -> SpaceIndex:
        """The space at `revision` or later, with that model's vectors alone. With no model it may have none."""


def cover_tail(
    store: Store, space_id: int, index: SpaceIndex, embedder: Model, recall_deadline: RecallDeadline
) -> Callable[[], None]:
    """Embed the newest memories that no worker has reached, so that the very next request finds them by meaning.

    It runs beside the caller. The result waits for it, and gives the index the vectors.
    """
    tail = index.unembedded()
    if tail is None or not tail.count:
        return lambda: None
    with store.read(space_id) as space:
        records = memories.by_keys(space, tail.keys)
    texts, chars = {}, 0
    for key in sorted(records, reverse=True):
        if chars + len(records[key].text) <= _TAIL_CHARS:
            texts[key] = records[key].searchable_text
            chars += len(texts[key])
    pending = recall_deadline.start(
        "vector_backlog", "embed", lambda: embed_documents(embedder.embed_now, texts, _BRIEF_CHARS)
    )

    def finish() -> None:
        if len(texts) < len(records) or len(tail.keys) < tail.count:
            recall_deadline.missing("vector_backlog")
        if found := pending():
            index.lend_vectors(space.revision, found)

    return finish
