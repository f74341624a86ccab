"""Works through a long text over many runs, so that it holds no worker for long and a kill loses only one part."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from sqlalchemy import select

from stratamem._jobs.stage import Commit, Progress
from stratamem._priority import yielding
from stratamem._store import memories
from stratamem._store.lanes import Lane
from stratamem._store.records import Record
from stratamem._store.sentence_cuts import Span
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import parts

# In bytes, since a Chinese character is about as much work as three Latin letters.
_PART_BYTES = 4_000


def size_of(text: str) -> int:
    return len(text.encode())


def is_long(text: str) -> bool:
    return len(text) > memories.LONG_TEXT or size_of(text) > memories.LONG_TEXT


class LongText:
    """One task's progress on one memory, as it stood when this was made."""

    def __init__(self, space: SpaceReader, record: Record, task: str) -> None:
        self.record = record
        self._task = task
        self._own = (parts.c.key == record.key) & (parts.c.task == task)
        rows = select(parts).where(space.owns(parts), self._own).order_by(parts.c.number)
        self._part = space.connection.execute(rows.where(parts.c.result.is_(None)).limit(1)).first()
        self.results: list[bytes] = [] if self._part else [row.result for row in space.connection.execute(rows)]
        """Those of all its parts, or none while work is left."""

    def step(self, lane: Lane, cut: Callable[[], Iterable[Span]], work: Callable[[Sequence[Span]], bytes]) -> Commit:
        """The first run cuts the text into spans, and each later one works on a few of them."""
        row, part = {"key": self.record.key, "task": self._task}, self._part
        result = work([(start, end) for start, end in part.spans]) if part else b""
        plan = [] if part else _grouped(self.record.searchable_text, yielding(cut(), every=50))

        def commit(space: SpaceWriter) -> Progress:
            if self._is_unchanged(space):
                space.insert(parts, [{**row, "number": number, "spans": spans} for number, spans in enumerate(plan)])
                if part:
                    space.update(parts, self._own, parts.c.number == part.number, result=result)
            return Progress(replace(lane, bulk=True), more=True)

        return commit

    def end(self, space: SpaceWriter) -> bool:
        """Drop the parts. Returns whether their results still stand for the memory."""
        space.clear(parts, self._own)
        return self._is_unchanged(space)

    def _is_unchanged(self, space: SpaceReader) -> bool:
        return memories.revisions(space, [self.record.key]) == {self.record.key: self.record.revision}


def _grouped(text: str, spans: Iterable[Span]) -> list[list[Span]]:
    groups: list[list[Span]] = [[]]
    size = 0
    for start, end in spans:
        if size >= _PART_BYTES:
            groups.append([])
            size = 0
        groups[-1].append((start, end))
        size += size_of(text[start:end])
    return groups
