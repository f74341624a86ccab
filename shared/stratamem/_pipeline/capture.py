"""L0: stores the new messages of a request as turns, with their job, in one transaction."""

from dataclasses import dataclass

from stratamem._contract.errors import ConflictError
from stratamem._contract.messages import Message
from stratamem._contract.requests import AddRequest
from stratamem._contract.results import Added
from stratamem._contract.settings import PipelineSettings
from stratamem._pipeline.transcripts import align
from stratamem._store import clock, jobs, lanes, memories, sessions
from stratamem._store.facets import facets_of
from stratamem._store.jobs import JobRecord
from stratamem._store.records import Record, new_id
from stratamem._store.sessions import Seen
from stratamem._store.spaces import SpaceWriter
from stratamem._text.frame import without_echo


@dataclass(slots=True)
class _Incoming:
    index: int
    message: Message
    text: str
    fingerprint: str
    seen: Seen | None = None
    """The earlier message that this one is."""


def capture(space: SpaceWriter, request: AddRequest, idempotency_key: str | None, pace: PipelineSettings) -> Added:
    request_key = request_digest = job = None
    if idempotency_key is not None:
        request_key = space.digest("request", idempotency_key)
        request_digest = space.digest(request.identity())
        job = jobs.by_request_key(space, request_key)
        if job and job.request_digest != request_digest:
            raise ConflictError("Idempotency-Key: was already used for a different request")
    replayed = job is not None
    if job is None:
        held, stored = _store_turns(space, request)
        keys = [turn.key for turn in held]
        if request.wait and not stored and lanes.get(space, "distil").due_at is not None:
            # Nothing is new, but layers were put off. A key that no turn has keeps the job open for one more pass.
            keys.append(space.next_key())
        job = JobRecord(
            id=new_id("job"),
            first_key=min(keys, default=0),
            last_key=max(keys, default=0),
            revision=space.revision,
            created_at=clock.now(),
            stored=stored,
            awaited=request.wait,
            request_key=request_key,
            request_digest=request_digest,
            turn_ids=[turn.turn_id for turn in held if turn.turn_id],
        )
        jobs.add(space, job)
    elif request.wait and not job.awaited:
        jobs.await_job(space, job.id)
    if job.ended_at is None:
        _schedule(space, job, request.wait, pace)
    if not job.stored and not replayed:
        jobs.settle(space)
        job = jobs.by_id(space, job.id) or job
    return jobs.receipt(job, jobs.describe(space, job, request.user_id))


def _schedule(space: SpaceWriter, job: JobRecord, wait: bool, pace: PipelineSettings) -> None:
    done = lanes.get(space, "distil").done_key
    if job.last_key > done:
        now = wait or memories.count_turns_after(space, done, pace.batch_turns) >= pace.batch_turns
        lanes.wake(space, "distil", None if now else clock.after(pace.idle_seconds), postpone=True, items=job.stored)


def _store_turns(space: SpaceWriter, request: AddRequest) -> tuple[list[Seen], int]:
    """The turns that hold the request's messages, and how many of them are new."""
    incoming = []
    for index, message in enumerate(request.messages):
        text = without_echo(message.content)
        if text.strip():
            fingerprint = space.digest(request.session_id, message.role, message.name, text)
            incoming.append(_Incoming(index, message, text, fingerprint))
    by_id = sessions.by_message_id(space, request.session_id, [i.message.id for i in incoming if i.message.id])
    if request.mode == "transcript":
        _match_transcript(space, request.session_id, incoming)
    identities = {
        item.index: sessions.identity(space, item.fingerprint, item.message.id, _given_time(item.message))
        for item in incoming
        if item.message.id or item.message.at
    }
    forgotten = sessions.forgotten(space, list(identities.values()))

    position = sessions.next_position(space, request.session_id)
    facets = facets_of(request.session_id, request.agent_id, request.tags, request.metadata)
    now = clock.now()
    held: list[Seen] = []
    turns: list[Record] = []
    for item in incoming:
        message = item.message
        seen = by_id.get(message.id) if message.id else item.seen
        if seen and seen.fingerprint != item.fingerprint:
            raise ConflictError(f"messages[{item.index}].id: was already used in this session, for another message")
        if seen is None and identities.get(item.index) not in forgotten:
            turn = Record(
                key=space.next_key(),
                id=new_id("turn"),
                layer="turn",
                kind="message",
                text=item.text,
                at=clock.to_micros(message.at) if message.at else now,
                at_offset=clock.offset_of(message.at) if message.at else 0,
                speaker=message.name,
                role=message.role,
                session_id=request.session_id,
                position=position + len(turns),
                message_id=message.id,
                fingerprint=item.fingerprint,
                agent_id=request.agent_id,
                tags=request.tags,
                meta=request.metadata,
                facets=facets,
            )
            turns.append(turn)
            seen = Seen(position, item.fingerprint, turn.key, turn.id)
            if message.id:
                by_id[message.id] = seen
        if seen and seen.turn_id:
            held.append(seen)
    memories.save(space, turns)
    return held, len(turns)


def _match_transcript(space: SpaceWriter, session_id: str, incoming: list[_Incoming]) -> None:
    known = sessions.seen(space, session_id)
    places = align([message.fingerprint for message in known], [item.fingerprint for item in incoming])
    for item, place in zip(incoming, places, strict=True):
        item.seen = None if place is None else known[place]


def _given_time(message: Message) -> int | None:
    return clock.to_micros(message.at) if message.at else None
