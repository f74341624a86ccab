"""Keeps the in-process indexes of recently used spaces in step with SQL, under a memory cap."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import numpy as np

from stratamem._index.local import LocalIndex
from stratamem._recall.deadline import RecallDeadline
from stratamem._recall.index_protocols import TAIL_DOCUMENTS, Unembedded
from stratamem._store import documents, memories, vectors
from stratamem._store.spaces import SpaceReader, Store

_AUDIT_PAGE = 200
# Well above what rounding to 8 bits costs.
_COSINE_TOLERANCE = 0.02


class LoadedSpace:
    """One space's index, and the revision that it has reached. A shard's has no words, only vectors and filters."""

    def __init__(self, store: Store, space_id: int, model: str, *, words: bool) -> None:
        self._store = store
        self._space_id = space_id
        self._words = words
        self._index = LocalIndex()
        self._lock = threading.Lock()
        self._width: int | None = None
        self._rebuild_asked = False
        self.revision = 0
        self.model = model
        self.nbytes = 0

    @contextmanager
    def view(self) -> Iterator[LocalIndex]:
        with self._lock:
            yield self._index

    def catch_up(self, revision: int) -> None:
        """Callers that arrive during a cold load wait for it, and then find nothing left to do."""
        with self._lock:
            if self.revision < revision:
                # What a cold load sees of later revisions is applied once more, by the next call.
                with self._store.read(self._space_id, scan=not self.revision) as space:
                    self._apply_changes(space)
                self.nbytes = self._index.nbytes

    def _apply_changes(self, space: SpaceReader) -> None:
        if 0 < self.revision < space.pruned[0]:
            # The notices of what went since then are gone, so only a new index is sure to hold none of it.
            self._index, self._width, self.revision = LocalIndex(), None, 0
        if self.revision:
            removed = memories.removed_after(space, self.revision)
            self._index.remove(removed)
            # A shard is asked directly, since no recall could wait for it.
            self._rebuild_asked |= self._words and memories.NO_MEMORY in removed
        if self.model and not self._width:
            self._width = vectors.usual_width(space, self.model)
        for changed in documents.changed_after(space, self.revision, words=self._words):
            # With no text to compare, only SQL knows whether a changed memory's vectors still stand.
            doubtful = [document.key for document in changed] if self.revision and not self._words else []
            self._index.remove(doubtful)
            self._index.put(changed)
            for key, rows in vectors.by_keys(space, self.model, doubtful).items():
                self._put_stored(key, rows)
        for key, rows in vectors.changed_after(space, self.model, self.revision):
            self._put_stored(key, rows)
        self.revision = space.revision

    def _put_stored(self, key: int, rows: vectors.Vectors) -> None:
        if rows.shape[1] == self._width:
            self._index.put_vectors(key, rows)

    def rebuild(self) -> None:
        """Load the space again beside the index that serves, which then gives way in one step."""
        fresh = LoadedSpace(self._store, self._space_id, self.model, words=self._words)
        fresh.catch_up(1)
        with self._lock:
            with self._store.read(self._space_id) as space:
                fresh._apply_changes(space)
            self._index, self._width, self.revision = fresh._index, fresh._width, fresh.revision
            self.nbytes = self._index.nbytes

    def rebuild_if_asked(self) -> None:
        """One caller does it, and the others go on with the old index."""
        if self._rebuild_asked:
            with self._lock:
                mine, self._rebuild_asked = self._rebuild_asked, False
            if mine:
                self.rebuild()

    def count_wrong(self) -> int:
        """How many memories it lacks, has left over, or holds other vectors for. Recalls go on between the pages."""
        wrong = lacking = after = 0
        while True:
            with self._lock, self._store.read(self._space_id) as space:
                if self.revision > space.revision:
                    return max(1, len(self._index))
                self._apply_changes(space)
                keys = memories.keys_after(space, after, _AUDIT_PAGE)
                if not keys:
                    return wrong + lacking + max(0, len(self._index) + lacking - memories.count_searchable(space))
                stored, unembedded = vectors.by_keys(space, self.model, keys), set(self._index.unembedded())
                width = vectors.usual_width(space, self.model)
                if stored and width != self._width:
                    return max(1, len(self._index))
                for key in keys:
                    if (rows := stored.get(key)) is not None and rows.shape[1] == self._width:
                        vector = rows[0].astype(np.float32)
                        cosines = [self._index.similarities(vector, [key], turn).whole[0] for turn in (True, False)]
                        if key not in unembedded and np.isnan(cosines).all():
                            lacking += 1
                        else:
                            wrong += not any(abs(cosine - vector @ vector) < _COSINE_TOLERANCE for cosine in cosines)
                after = keys[-1]

    def unembedded(self) -> Unembedded:
        with self._lock:
            keys = self._index.unembedded()
            return Unembedded(self.revision, keys[:TAIL_DOCUMENTS], len(keys))

    def lend_vectors(self, revision: int, by_key: Mapping[int, vectors.Vectors]) -> None:
        with self._lock:
            current = dict.fromkeys(by_key, revision)
            if self.revision > revision:
                # The index has moved on meanwhile, perhaps to a text that these vectors do not stand for.
                with self._store.read(self._space_id) as space:
                    current = memories.revisions(space, list(by_key))
            for key, changed in current.items():
                if changed <= revision:
                    self._index.put_vectors(key, by_key[key])


class LocalIndexes:
    def __init__(self, store: Store, max_bytes: int, *, words: bool = True) -> None:
        self._store = store
        self._words = words
        self._spaces: OrderedDict[int, LoadedSpace] = OrderedDict()
        self._counted: dict[int, int] = {}
        self._lock = threading.Lock()
        self.max_bytes = max_bytes
        self.nbytes = 0

    def __len__(self) -> int:
        return len(self._spaces)

    def open(self, space_id: int, revision: int, model: str, recall_deadline: RecallDeadline) -> LoadedSpace:
        with recall_deadline.not_counting(), recall_deadline.metrics.arm("local"):
            return self.load(space_id, revision, model)

    def held(self, space_id: int) -> LoadedSpace | None:
        """The space if it is loaded. This does not count as a use."""
        loaded = self._spaces.get(space_id)
        return loaded if loaded and loaded.revision else None

    def is_loaded(self, space_id: int, model: str) -> bool:
        loaded = self._spaces.get(space_id)
        return loaded is not None and loaded.model == model and loaded.revision > 0

    def load(self, space_id: int, revision: int, model: str, expected_bytes: int = 0) -> LoadedSpace:
        """Room for `expected_bytes` is made before a cold load, rather than after it."""
        with self._lock:
            loaded = self._spaces.get(space_id)
            if loaded is None or loaded.model != model:
                loaded = self._spaces[space_id] = LoadedSpace(self._store, space_id, model, words=self._words)
                self._spaces.move_to_end(space_id)
                self._count(space_id, expected_bytes)
            self._spaces.move_to_end(space_id)
        loaded.catch_up(revision)
        loaded.rebuild_if_asked()
        with self._lock:
            if self._spaces.get(space_id) is loaded:
                self._count(space_id, loaded.nbytes)
        return loaded

    def _count(self, space_id: int, nbytes: int) -> None:
        self.nbytes += nbytes - self._counted.get(space_id, 0)
        self._counted[space_id] = nbytes
        while self.nbytes > self.max_bytes and len(self._spaces) > 1:
            self.nbytes -= self._counted.pop(self._spaces.popitem(last=False)[0], 0)

    def drop(self, space_id: int) -> None:
        with self._lock:
            self._spaces.pop(space_id, None)
            self.nbytes -= self._counted.pop(space_id, 0)

    def refresh(self, space_id: int, revision: int) -> None:
        """Bring a loaded index up to date now, so that what was forgotten does not wait in it for the next recall."""
        if loaded := self._spaces.get(space_id):
            loaded.catch_up(revision)
