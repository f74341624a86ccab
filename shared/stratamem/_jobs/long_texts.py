"""Works through a long text over many runs, so that it holds no worker for long and a kill loses only one part."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from sqlalchemy import select

from stratamem._jobs.stage import Commit, Progress
from stratamem._priority import yielding
from stratamem._store import memories, tables
from stratamem._store.lanes import Lane
from stratamem._store.records import Record
from stratamem._store.sentence_cuts import Span
from stratamem._store.spaces import SpaceReader, SpaceWriter
from stratamem._store.tables import parts

# In bytes, since a Chinese character is about as much work as three Latin letters.
_PART_BYTES = 4_000
# A reader looks this far back from a sentence.
_CONTEXT_CHARS = 500
_ABOUT = tables.memories.c["key", "id", "layer", "kind", "at", "at_offset", "speaker", "role", "session_id", "position"]


def size_of(text: str) -> int:
    return len(text.encode())


def is_long(text: str) -> bool:
    return len(text) > memories.LONG_TEXT or size_of(text) > memories.LONG_TEXT


@dataclass(frozen=True, slots=True)
class Part:
    """One run's work. It is stored with its stretch of the text, so that no run reads the whole."""

    task: str
    number: int
    excerpt: Record
    """Who said it, when and where, with only that stretch as its text."""
    spans: list[Span]

    def finish(self, lane: Lane, result: bytes) -> Commit:
        def commit(space: SpaceWriter) -> Progress:
            # If the memory has changed meanwhile, its parts are gone.
            own = (parts.c.key == self.excerpt.key, parts.c.task == self.task, parts.c.number == self.number)
            space.update(parts, *own, result=result, spans=[])
            return Progress(replace(lane, bulk=True), more=True)

        return commit


def next_part(space: SpaceReader, task: str) -> Part | None:
    query = select(*parts.c["key", "number", "spans"]).where(space.owns(parts), parts.c.task == task)
    query = query.where(parts.c.result.is_(None)).order_by(parts.c.key, parts.c.number).limit(1)
    if (row := space.connection.execute(query).first()) is None:
        return None
    about = select(*_ABOUT).where(space.owns(tables.memories), tables.memories.c.key == row.key)
    if (memory := space.connection.execute(about).first()) is None:
        return None
    text, *spans = row.spans
    return Part(task, row.number, Record(**memory._asdict(), text=text), [(start, end) for start, end in spans])


def abandon(space: SpaceWriter, task: str) -> None:
    """Drop the parts of every task whose name begins so, since one of them may be what keeps failing."""
    space.clear(parts, parts.c.task.startswith(task))


class LongText:
    """One task's work on one memory, before its first part or after its last."""

    def __init__(self, space: SpaceReader, record: Record, task: str) -> None:
        self.record = record
        self._task = task
        self._own = (parts.c.key == record.key) & (parts.c.task == task)
        query = select(parts.c.result).where(space.owns(parts), self._own).order_by(parts.c.number)
        self.results: list[bytes] = list(space.connection.scalars(query))
        """Those of all its parts, or none before it is split."""

    def split(self, lane: Lane, spans: Iterable[Span]) -> Commit:
        text = self.record.searchable_text
        rows = [
            {"key": self.record.key, "task": self._task, "number": number, "spans": _with_their_text(text, group)}
            for number, group in enumerate(_grouped(text, yielding(spans, every=50)))
        ]

        def commit(space: SpaceWriter) -> Progress:
            if self._is_unchanged(space):
                space.insert(parts, rows)
            return Progress(replace(lane, bulk=True), more=True)

        return commit

    def end(self, space: SpaceWriter) -> bool:
        """Drop the parts. Returns whether their results still stand for the memory."""
        space.clear(parts, self._own)
        return self._is_unchanged(space)

    def _is_unchanged(self, space: SpaceReader) -> bool:
        return memories.revisions(space, [self.record.key]) == {self.record.key: self.record.revision}


def _with_their_text(text: str, spans: list[Span]) -> list[str | Span]:
    """The stretch of text that holds the spans, and then their places in it."""
    first = max(0, min((start for start, _ in spans), default=0) - _CONTEXT_CHARS)
    last = max((end for _, end in spans), default=0)
    return [text[first:last], *((start - first, end - first) for start, end in spans)]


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
