"""Stores checked sessions through the public API, then waits for their layers."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

from stratamem import ConflictError, Job, JobFailedError, Memory, MemoryItem, Message, TooLargeError
from stratamem._contract.fields import MAX_NAME_CHARS
from stratamem_services.importing import growth
from stratamem_services.importing.identities import Session, digest
from stratamem_services.importing.patience import Patience
from stratamem_services.importing.sources import Advance
from stratamem_services.importing.spool import Spool

_BATCH_MESSAGES = 500
_BATCH_CHARS = 1_000_000


@dataclass(frozen=True)
class _Sent:
    session_id: str
    count: int
    # Where its last message is in the spool.
    last: int
    job_id: str


@dataclass
class Loader:
    memory: Memory
    user_id: str
    patiently: Patience = field(default_factory=Patience)
    stored: int = 0
    # Sessions whose message ids the store already had for other text, and where they went instead.
    renamed: dict[str, str] = field(default_factory=dict)
    _sent: list[_Sent] = field(default_factory=list)
    _stored_here: dict[str, bool] = field(default_factory=dict)
    _lasts: Spool[Message] = field(default_factory=Spool)
    _turn_ids: set[str] = field(default_factory=set)

    def store(self, sessions: Iterable[Session], advance: Advance) -> None:
        for session in sessions:
            parts = [session]
            if growth.depends_on_its_length(session):
                parts = list(growth.parts(session, self._earlier_sessions, self._message_ids))
            for part in parts:
                for batch in _batches(part.messages):
                    self._store(part, batch)
                    advance(len(batch))
            advance(len(session.messages) - sum(len(part.messages) for part in parts))

    def finish(self, advance: Advance) -> list[Job]:
        """Wait until every job has ended, and return them."""
        jobs = []
        for sent in self._sent:
            if _is_open(job := self._job(sent)):
                # Sending a message again stores nothing, and its `wait` starts the work without the idle time.
                add = partial(self.memory.add, user_id=self.user_id, session_id=sent.session_id, wait=True)
                with suppress(JobFailedError):
                    self.patiently(partial(add, self._lasts.get(sent.last)))
                while _is_open(job := self._job(sent)):
                    time.sleep(0.1)
            jobs.append(job)
            advance(sent.count)
        return jobs

    def held(self) -> int:
        """How many of the file's messages the guard holds back."""
        listing = partial(self.memory.memories, user_id=self.user_id, layer="turn", held=True)
        return self.patiently(lambda: sum(turn.id in self._turn_ids for turn in listing()))

    @cached_property
    def _earlier_sessions(self) -> set[str]:
        """Fetched once. Two conversations of one file are two, even if one starts with all of the other."""
        return self.patiently(lambda: {found.session_id for found in self.memory.sessions(user_id=self.user_id)})

    def _message_ids(self, session_id: str) -> list[str]:
        return [source.message_id or "" for turn in self._turns(session_id) for source in turn.sources]

    def _turns(self, session_id: str) -> list[MemoryItem]:
        listing = partial(self.memory.memories, user_id=self.user_id, layer="turn", session_id=session_id)
        return self.patiently(lambda: list(listing()))

    def _job(self, sent: _Sent) -> Job:
        return self.patiently(partial(self.memory.job, sent.job_id, user_id=self.user_id))

    def _store(self, session: Session, batch: list[Message]) -> None:
        try:
            self._add(self.renamed.get(session.id, session.id), batch)
        except ConflictError:
            may_be_another = session.marks or (batch == session.messages[:1] and session.id not in self.renamed)
            if may_be_another and not self._is_stored_here(session):
                # Another conversation came first under the same ids, as when two files both count from 1.
                self.renamed[session.id] = _suffixed(session.id, session.digest)
                self._add(self.renamed[session.id], batch)
            elif len(batch) > 1:
                self._store(session, batch[: len(batch) // 2])
                self._store(session, batch[len(batch) // 2 :])
            else:
                # The same conversation, in which this message has changed, as an answer does that was continued.
                (message,) = batch
                changed = message.model_copy(update={"id": _suffixed(message.id or "", digest(message.content))})
                self._add(self.renamed.get(session.id, session.id), [changed])

    def _is_stored_here(self, session: Session) -> bool:
        """An id with its time tells one conversation. Under another name, what was forgotten of it would come back."""
        if session.id not in self._stored_here:
            timed = {(message.id, message.at) for message in session.messages if message.at}
            moved = _suffixed(session.id, session.digest) in self._earlier_sessions
            turns = self._turns(session.id) if timed and not moved else []
            self._stored_here[session.id] = any((turn.sources[0].message_id, turn.at) in timed for turn in turns)
        return self._stored_here[session.id]

    def _add(self, session_id: str, batch: list[Message]) -> None:
        try:
            added = self.patiently(partial(self.memory.add, batch, user_id=self.user_id, session_id=session_id))
        except TooLargeError:
            # A server's limit is its own setting, so it is found by halving.
            if len(batch) == 1:
                raise
            self._add(session_id, batch[: len(batch) // 2])
            self._add(session_id, batch[len(batch) // 2 :])
        else:
            self.stored += added.stored
            self._turn_ids.update(added.turn_ids)
            self._sent.append(_Sent(session_id, len(batch), self._lasts.put(batch[-1]), added.job_id))


def _suffixed(name: str, mark: str) -> str:
    return f"{name[: MAX_NAME_CHARS - 9]}~{mark[:8]}"


def _is_open(job: Job) -> bool:
    return job.status in ("queued", "running")


def _batches(messages: list[Message]) -> Iterator[list[Message]]:
    batch: list[Message] = []
    chars = 0
    for message in messages:
        if batch and (len(batch) == _BATCH_MESSAGES or chars + len(message.content) > _BATCH_CHARS):
            yield batch
            batch, chars = [], 0
        batch.append(message)
        chars += len(message.content)
    if batch:
        yield batch
