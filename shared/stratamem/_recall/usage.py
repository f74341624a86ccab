"""Remembers each recall's hits for a while, so that a caller can say which of them the reply used."""

import threading
from collections import OrderedDict
from collections.abc import Collection
from typing import Protocol

_MAX_RECALLS = 10_000


class RecallLog(Protocol):
    """`owner` is the handle of the space that was asked."""

    def note(self, owner: str, recall_id: str, hit_ids: Collection[str]) -> None: ...

    def hits(self, owner: str, recall_id: str) -> Collection[str] | None:
        """None if the space had no such recall, or not lately."""

    def mark(self, owner: str, recall_id: str, used_ids: Collection[str]) -> tuple[int, int]:
        """How many of these were not marked before, and how many are marked now."""


class LocalRecallLog:
    def __init__(self) -> None:
        self._recalls: OrderedDict[tuple[str, str], tuple[frozenset[str], set[str]]] = OrderedDict()
        self._lock = threading.Lock()

    def note(self, owner: str, recall_id: str, hit_ids: Collection[str]) -> None:
        with self._lock:
            self._recalls[owner, recall_id] = frozenset(hit_ids), set()
            if len(self._recalls) > _MAX_RECALLS:
                self._recalls.popitem(last=False)

    def hits(self, owner: str, recall_id: str) -> Collection[str] | None:
        return self._recalls.get((owner, recall_id), (None,))[0]

    def mark(self, owner: str, recall_id: str, used_ids: Collection[str]) -> tuple[int, int]:
        with self._lock:
            used = self._recalls.get((owner, recall_id), (frozenset(), set()))[1]
            before = len(used)
            used.update(used_ids)
            return len(used) - before, len(used)
