"""L0: stores the new messages of a request as turns, with their job, in one transaction."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from stratamem._contract.errors import ConflictError
from stratamem._contract.requests import AddRequest
from stratamem._contract.results import Added
from stratamem._contract.settings import PipelineSettings
from stratamem._pipeline.screening import Screened, as_screened
from stratamem._pipeline.transcripts import align
from stratamem._store import clock, jobs, lanes, memories, sessions
from stratamem._store.facets import facets_of
from stratamem._store.jobs import JobRecord
from stratamem._store.records import Record, new_id
from stratamem._store.sessions import Seen
from stratamem._store.spaces import SpaceReader, SpaceWriter

_ANSWER_CHARS = 80
_ASKS = re.compile("[?？]")


@dataclass(slots=True)
class _Incoming:
    screened: Screened
    fingerprints: list[str]
    """Its own, and then the one that it had if it was stored with redaction the other way."""
    seen: Seen | None = None
    """The earlier message that this one is."""

    def identities(self, space: SpaceReader) -> list[str]:
        message = self.screened.message
        if not (message.id or message.at):
            return []
        at = clock.to_micros(message.at) if message.at else None
        return [sessions.identity(space, fingerprint, message.id, at) for fingerprint in self.fingerprints]


def capture(
    space: SpaceWriter,
    request: AddRequest,
    screened: list[Screened],
    idempotency_key: str | None,
    pace: PipelineSettings,
    check_room: Callable[[int], None],
) -> Added:
    """`check_room` is told how many turns are new, before they are saved."""
    request_key = request_digest = job = None
    if idempotency_key is not None:
        request_key = space.digest("request", idempotency_key)
        request_digest = space.digest(as_screened(request, screened).identity())
        job = jobs.by_request_key(space, request_key)
        # Before schema 0004, nothing was redacted.
        if job and job.request_digest != request_digest and job.request_digest != space.digest(request.identity()):
            raise ConflictError("Idempotency-Key: was already used for a different request")
    replayed = job is not None
    if job is None:
        held, stored = _store_turns(space, request, screened, check_room)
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
    told = {
        "held": memories.held_among(space, job.turn_ids) if any(each.held for each in screened) else [],
        "redacted": sum(each.redacted for each in screened),
    }
    return jobs.receipt(job, jobs.describe(space, job, request.user_id)).model_copy(update=told)


def _schedule(space: SpaceWriter, job: JobRecord, wait: bool, pace: PipelineSettings) -> None:
    done = lanes.get(space, "distil").done_key
    if job.last_key > done:
        now = wait or memories.count_turns_after(space, done, pace.batch_turns) >= pace.batch_turns
        lanes.wake(space, "distil", None if now else clock.after(pace.idle_seconds), postpone=True, items=job.stored)


def _store_turns(
    space: SpaceWriter, request: AddRequest, screened: list[Screened], check_room: Callable[[int], None]
) -> tuple[list[Seen], int]:
    """The turns that hold the request's messages, and how many of them are new."""
    for merged in sessions.merged_in(space):
        screened = _not_forgotten_in(merged, request, screened)
    incoming = _fingerprinted(space, request.session_id, screened)
    by_id = sessions.by_message_id(space, request.session_id, [s.message.id for s in screened if s.message.id])
    if request.mode == "transcript":
        _match_transcript(sessions.seen(space, request.session_id), incoming)
        _renew_answer(space, incoming)
    forgotten = _forgotten(space, incoming)

    position = sessions.next_position(space, request.session_id)
    facets = facets_of(request.session_id, request.agent_id, request.tags, request.metadata)
    now = clock.now()
    held: list[Seen] = []
    turns: list[Record] = []
    for item in incoming:
        index, message = item.screened.index, item.screened.message
        seen = item.seen
        if message.id:
            seen = next((each for each in by_id[message.id] if each.fingerprint in item.fingerprints), None)
            # A turn that was shortened and then merged keeps its id, and only the ledger knows its first wording.
            if seen is None and by_id[message.id] and index not in forgotten:
                raise ConflictError(f"messages[{index}].id: was already used in this session, for another message")
        if seen is None and index not in forgotten:
            turn = Record(
                key=space.next_key(),
                id=new_id("turn"),
                layer="turn",
                kind="message",
                text=item.screened.text,
                at=clock.to_micros(message.at) if message.at else now,
                at_offset=clock.offset_of(message.at) if message.at else 0,
                speaker=message.name,
                role=message.role,
                session_id=request.session_id,
                position=position + len(turns),
                message_id=message.id,
                fingerprint=item.fingerprints[0],
                agent_id=request.agent_id,
                tags=request.tags,
                meta=request.metadata,
                facets=facets,
                expires_at=clock.to_micros(request.expires_at) if request.expires_at else None,
                held=item.screened.held,
            )
            turns.append(turn)
            seen = Seen(position, item.fingerprints[0], turn.key, turn.id)
            if message.id:
                by_id[message.id].append(seen)
        if seen and seen.turn_id:
            held.append(seen)
    if turns:
        check_room(len(turns))
    memories.save(space, turns)
    return held, len(turns)


def _fingerprinted(space: SpaceReader, session_id: str, screened: list[Screened]) -> list[_Incoming]:
    return [
        _Incoming(
            each,
            [
                sessions.fingerprint(space, session_id, each.message.role, each.message.name, text)
                for text in filter(None, (each.text, each.other_text))
            ],
        )
        for each in screened
    ]


def _forgotten(space: SpaceReader, incoming: list[_Incoming]) -> set[int]:
    """The indexes of the messages that the ledger has."""
    indexes = [(identity, item.screened.index) for item in incoming for identity in item.identities(space)]
    known = sessions.forgotten(space, [identity for identity, _ in indexes])
    return {index for identity, index in indexes if identity in known}


def _not_forgotten_in(merged: SpaceReader, request: AddRequest, screened: list[Screened]) -> list[Screened]:
    """A ledger is keyed to its space, so that of a merged space is asked where it stands."""
    incoming = _fingerprinted(merged, request.session_id, screened)
    forgotten = _forgotten(merged, incoming)
    if request.mode == "transcript":
        # Its user may have gone on talking since the merge, and those turns are not forgotten.
        erased = Counter(each.fingerprint for each in sessions.seen(merged, request.session_id) if not each.turn_id)
        for item in incoming:
            if fingerprint := next((own for own in item.fingerprints if erased[own]), None):
                erased[fingerprint] -= 1
                forgotten.add(item.screened.index)
    return [each for each in screened if each.index not in forgotten]


def _match_transcript(known: list[Seen], incoming: list[_Incoming]) -> None:
    stored = [message.fingerprint for message in known]
    had = set(stored)
    sent = [next((own for own in item.fingerprints if own in had), item.fingerprints[0]) for item in incoming]
    for item, place in zip(incoming, align(stored, sent), strict=True):
        item.seen = None if place is None else known[place]


def _renew_answer(space: SpaceReader, incoming: list[_Incoming]) -> None:
    """The same "Yes." says something else after a new question, where the talk goes on from there."""
    last = max((index for index, item in enumerate(incoming) if item.seen), default=0)
    if not last or incoming[last - 1].seen or not _may_answer(incoming[last].screened, incoming[last - 1].screened):
        return
    seen = incoming[last].seen
    turn = memories.by_keys(space, [seen.key]).get(seen.key) if seen else None
    # One that was forgotten, whole or in part, must not come back this way.
    if turn and sessions.fingerprint_of(space, turn) == turn.fingerprint:
        incoming[last].seen = None


def _may_answer(reply: Screened, question: Screened) -> bool:
    roles = question.message.role, reply.message.role
    return roles == ("assistant", "user") and len(reply.text) <= _ANSWER_CHARS and bool(_ASKS.search(question.text))
