"""What the recall service remembers of spaces whose indexes had caught up, to save asking again."""

import threading
from collections import OrderedDict
from dataclasses import dataclass

from stratamem._cluster.forward_index import Tokens
from stratamem._cluster.search.client import Json
from stratamem._cluster.shard_protocol import SpaceAt

_MAX_SPACES = 20_000


@dataclass(frozen=True, slots=True)
class CachedSummary:
    """A space at a revision at which the search server had all of it, and its shard every vector."""

    revision: int
    model: str
    summary: Json
    tokens: Tokens


class SummaryCache:
    def __init__(self) -> None:
        self._spaces: OrderedDict[int, CachedSummary] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, at: SpaceAt) -> CachedSummary | None:
        with self._lock:
            known = self._spaces.pop(at.space_id, None)
            if known is None or (known.revision, known.model) != (at.revision, at.model):
                return None
            self._spaces[at.space_id] = known
            return known

    def put(self, space_id: int, settled: CachedSummary) -> None:
        with self._lock:
            self._spaces[space_id] = settled
            if len(self._spaces) > _MAX_SPACES:
                self._spaces.popitem(last=False)

    def drop(self, space_id: int) -> None:
        with self._lock:
            self._spaces.pop(space_id, None)
