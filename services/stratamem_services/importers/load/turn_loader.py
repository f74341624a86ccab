"""Stores checked sessions through the public API, then waits for their layers."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from stratamem import ConflictError, Job, JobFailedError, MemoryItem, Message, TooLargeError
from stratamem._pipeline.capture.dedup import is_guess
from stratamem._schemas.lookup import Seen
from stratamem._store import clock
from stratamem_services.importers.entries import LeftOut
from stratamem_services.importers.io.sources import Advance
from stratamem_services.importers.io.spool import Spool
from stratamem_services.importers.load.earlier_versions import Plan, Planner, in_batches, suffixed
from stratamem_services.importers.load.ids import Session, digest
from stratamem_services.importers.load.loader import BaseLoader

_REASONS = {
    "off_record": LeftOut.OFF_RECORD,
    "excluded": LeftOut.EXCLUDED,
    "empty": LeftOut.HIDDEN,
    "forgotten": LeftOut.FORGOTTEN,
    "maybe_forgotten": LeftOut.MAYBE_FORGOTTEN,
}


@dataclass(frozen=True)
class _Sent:
    session_id: str
    count: int
    # Where its last message is in the spool.
    last: int
    job_id: str


@dataclass
class Loader(BaseLoader):
    # Sessions whose message ids the store already had for other text, and where they went instead.
    renamed: dict[str, str] = field(default_factory=dict)
    _sent: list[_Sent] = field(default_factory=list)
    _stored_here: dict[str, bool] = field(default_factory=dict)
    _lasts: Spool[Message] = field(default_factory=Spool)
    _turn_ids: set[str] = field(default_factory=set)
    _unawaited: bool = False

    def store(self, sessions: Iterable[Session], advance: Advance) -> None:
        planner = Planner(self.memory, self.user_id, self.retrying)
        for whole in sessions:
            session, plan = self._planned(planner, whole)
            if plan.session_id != session.id and not session.unnamed:
                self.renamed[session.id] = plan.session_id
            messages = self._to_send(session, plan)
            advance(len(session.messages) - len(messages))
            placed = replace(session, id=plan.session_id if session.unnamed else session.id, messages=messages)
            for batch in in_batches(messages):
                self._store(placed, batch)
                advance(len(batch))

    def _planned(self, planner: Planner, session: Session) -> tuple[Session, Plan]:
        """Without the words of an opening that was forgotten in another store, unless this one has its own copy."""
        plan, gone = planner.plan(session), planner.forgotten_opening(session)
        if not gone or not plan.had.keys().isdisjoint(gone):
            return session, plan
        self.left_out[LeftOut.MAYBE_FORGOTTEN] += len(gone)
        blank = [each.model_copy(update={"content": ""}) for each in session.messages[: gone[-1] + 1]]
        session = replace(session, messages=[*blank, *session.messages[len(blank) :]])
        return session, planner.plan(session)

    def _to_send(self, session: Session, plan: Plan) -> list[Message]:
        """Each has an id, so that sending it twice stores it once. No id tells anything of a text."""
        messages = []
        for index, message in enumerate(session.messages):
            if not message.content:
                # It was left out and counted while reading, and only keeps its place.
                continue
            seen = plan.had.get(index)
            if seen is None or (not session.unnamed and _id_decides(message, seen)):
                messages.append(message if message.id else message.model_copy(update={"id": f"n{plan.size}-{index}"}))
            elif seen.turn_id:
                self.already_there += 1
                self._turn_ids.add(seen.turn_id)
                self._unawaited = True
            else:
                unsure = is_guess(seen, message.id, clock.to_micros(message.at) if message.at else None)
                self.left_out[LeftOut.MAYBE_FORGOTTEN if unsure else LeftOut.FORGOTTEN] += 1
        return messages

    def finish(self, advance: Advance) -> list[Job]:
        """Wait until every job has ended, and return them."""
        jobs = []
        if self._unawaited and not self._sent:
            # An interrupted run may have stored everything. A request with nothing in it waits for what is still due.
            with suppress(JobFailedError):
                self.retrying(self.memory.add, "", user_id=self.user_id, wait=True)
        for sent in self._sent:
            if _is_open(job := self._job(sent)):
                # Sending a message again stores nothing, and its `wait` starts the work without the idle time.
                add = partial(self.memory.add, user_id=self.user_id, session_id=sent.session_id, wait=True)
                with suppress(JobFailedError):
                    self.retrying(add, self._lasts.get(sent.last))
                while _is_open(job := self._job(sent)):
                    time.sleep(0.1)
            jobs.append(job)
            advance(sent.count)
        return jobs

    def held(self) -> int:
        """How many of the file's messages the guard holds back."""
        return self.retrying(lambda: sum(turn.id in self._turn_ids for turn in self._turns(held=True)))

    def _turns(self, **filters: Any) -> Iterator[MemoryItem]:
        return self.memory.memories(user_id=self.user_id, layer="turn", **filters)

    def _job(self, sent: _Sent) -> Job:
        return self.retrying(self.memory.job, sent.job_id, user_id=self.user_id)

    def _store(self, session: Session, batch: list[Message]) -> None:
        try:
            self._add(self.renamed.get(session.id, session.id), batch)
        except ConflictError:
            may_be_another = session.plain or (batch == session.messages[:1])
            if may_be_another and session.id not in self.renamed and not self._is_stored_here(session):
                # Another conversation came first under the same ids, as when two files both count from 1.
                self.renamed[session.id] = suffixed(session.id, session.digest)
                self._add(self.renamed[session.id], batch)
            elif len(batch) > 1:
                self._store(session, batch[: len(batch) // 2])
                self._store(session, batch[len(batch) // 2 :])
            else:
                # The same conversation, in which this message has changed, as an answer does that was continued.
                (message,) = batch
                changed = message.model_copy(update={"id": suffixed(message.id or "", digest(message.content))})
                self._add(self.renamed.get(session.id, session.id), [changed])

    def _is_stored_here(self, session: Session) -> bool:
        """An id with its time tells one conversation. Under another name, what was forgotten of it would come back."""
        if session.id not in self._stored_here:
            timed = {(message.id, message.at) for message in session.messages if message.at}
            turns = self.retrying(lambda: list(self._turns(session_id=session.id))) if timed else []
            self._stored_here[session.id] = any((turn.sources[0].message_id, turn.at) in timed for turn in turns)
        return self._stored_here[session.id]

    def _add(self, session_id: str, batch: list[Message]) -> None:
        try:
            added = self.retrying(self.memory.add, batch, user_id=self.user_id, session_id=session_id)
        except TooLargeError:
            # A server's limit is its own setting, so it is found by halving.
            if len(batch) == 1:
                raise
            self._add(session_id, batch[: len(batch) // 2])
            self._add(session_id, batch[len(batch) // 2 :])
        else:
            self.stored += added.stored
            self.already_there += len(added.turn_ids) - added.stored
            self.left_out.update({_REASONS.get(why, why): count for why, count in added.left_out.items()})
            self._turn_ids.update(added.turn_ids)
            self._sent.append(_Sent(session_id, len(batch), self._lasts.put(batch[-1]), added.job_id))


def _id_decides(message: Message, seen: Seen) -> bool:
    """The engine knows a message by its own id, unless that was lost on the way or given a suffix."""
    return (
        bool(message.id) and not seen.blind and not (seen.message_id or "").startswith(suffixed(message.id or "", ""))
    )


def _is_open(job: Job) -> bool:
    return job.status in ("queued", "running")
