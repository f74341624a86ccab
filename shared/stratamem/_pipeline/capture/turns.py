"""L0: stores the new messages of a request as turns, with their job, in one transaction."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from stratamem._pipeline.capture.dedup import QUARTER_HOUR, Sent, could_be, match
from stratamem._pipeline.capture.filters import Screened, request_identities
from stratamem._pipeline.capture.late_replies import cut_late_replies
from stratamem._schemas.errors import ConflictError
from stratamem._schemas.lookup import Seen
from stratamem._schemas.requests import AddRequest
from stratamem._schemas.results import Added
from stratamem._schemas.settings import PipelineSettings
from stratamem._store import clock, jobs, lanes, memories, sessions
from stratamem._store.filter_labels import facets_of
from stratamem._store.jobs import JobRecord
from stratamem._store.records import Record, new_id
from stratamem._store.spaces import SpaceReader, SpaceWriter

_ANSWER_CHARS = 80
_ASKS = re.compile("[?？]")


@dataclass(slots=True)
class _Incoming:
    screened: Screened
    sent: Sent
    seen: Seen | None = None
    """The earlier message that this one is."""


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
        digests = map(space.digest, request_identities(request, screened))
        request_digest = next(digests)
        job = jobs.by_request_key(space, request_key)
        if job and job.request_digest != request_digest and str(job.request_digest) not in digests:
            raise ConflictError("Idempotency-Key: was already used for a different request")
    replayed = job is not None
    if job is None:
        held, stored = _store_turns(space, request, screened, check_room)
        keys, turn_ids = [turn.key for turn in held], [str(turn.turn_id) for turn in held]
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
            turn_ids=turn_ids if stored == len(held) else [],
            turn_runs=None if stored == len(held) else _runs(turn.position for turn in held),
        )
        jobs.add(space, job)
    else:
        turn_ids = _turn_ids(space, request.session_id, job)
        if request.wait and not job.awaited:
            jobs.await_job(space, job.id)
    if job.ended_at is None:
        _schedule(space, job, request.wait, pace)
    if not job.stored and not replayed:
        jobs.settle(space)
        job = jobs.by_id(space, job.id) or job
    told = {
        "held": memories.held_among(space, turn_ids) if any(each.held for each in screened) else [],
        "redacted": sum(each.redacted for each in screened),
    }
    return jobs.receipt(job, turn_ids, jobs.describe(space, job, request.user_id)).model_copy(update=told)


def _runs(positions: Iterable[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for position in positions:
        if runs and runs[-1][1] == position:
            runs[-1][1] += 1
        else:
            runs.append([position, position + 1])
    return runs


def _turn_ids(space: SpaceReader, session_id: str, job: JobRecord) -> list[str]:
    if not job.turn_runs:
        return job.turn_ids
    ids = sessions.turn_ids(space, session_id)
    return [ids[position] for start, stop in job.turn_runs for position in range(start, stop) if position in ids]


def _schedule(space: SpaceWriter, job: JobRecord, wait: bool, pace: PipelineSettings) -> None:
    done = lanes.get(space, "distil").done_key
    if job.last_key > done:
        now = wait or memories.count_turns_after(space, done, pace.batch_turns) >= pace.batch_turns
        lanes.wake(space, "distil", None if now else clock.after(pace.idle_seconds), postpone=True, items=job.stored)


def _store_turns(
    space: SpaceWriter, request: AddRequest, screened: list[Screened], check_room: Callable[[int], None]
) -> tuple[list[Seen], int]:
    """The turns that hold the request's messages, and how many of them are new."""
    ledgers = [space, *sessions.merged_in(space)]
    incoming = [_Incoming(each, as_sent(ledgers, request.session_id, each)) for each in screened]
    by_id = sessions.by_message_id(space, request.session_id, [s.message.id for s in screened if s.message.id])
    if request.mode == "transcript":
        _match_transcript(space, request.session_id, sessions.seen(space, request.session_id, ledgers[1:]), incoming)
        _renew_answer(space, incoming)
    forgotten = _forgotten(ledgers, request.session_id, incoming)
    if request.mode == "append":
        _match_blind_by_time(space, request.session_id, incoming)

    position = sessions.next_position(space, request.session_id)
    facets = facets_of(request.session_id, request.agent_id, request.tags, request.metadata)
    now = clock.now()
    held: list[Seen] = []
    turns: list[Record] = []
    earlier: list[tuple[Screened, int]] = []
    for item in incoming:
        index, message = item.screened.index, item.screened.message
        seen = item.seen
        if message.id:
            own = _under_its_id(space, request.session_id, by_id[message.id], item.sent)
            # A turn that was shortened and then merged keeps its id, and only the ledger knows its first wording.
            if own is None and by_id[message.id] and index not in forgotten:
                raise ConflictError(f"messages[{index}].id: was already used in this session, for another message")
            seen = own or (seen if seen and _stands_in(seen, message.id) else None)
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
                fingerprint=item.sent.fingerprints[0],
                agent_id=request.agent_id,
                tags=request.tags,
                meta=request.metadata,
                facets=facets,
                expires_at=clock.to_micros(request.expires_at) if request.expires_at else None,
                held=item.screened.held,
            )
            turns.append(turn)
            seen = Seen(position + len(turns) - 1, item.sent.fingerprints[0], turn.key, turn.id)
            if message.id:
                by_id[message.id].append(seen)
        if not turns:
            earlier.append((item.screened, seen.key if seen else 0))
        if seen and seen.turn_id:
            held.append(seen)
    if turns:
        check_room(len(turns))
        cut_late_replies(space, earlier, turns)
    memories.save(space, turns)
    return held, len(turns)


def as_sent(ledgers: Sequence[SpaceReader], session_id: str, screened: Screened) -> Sent:
    """A fingerprint is keyed to its space, so a message has some for its own and for each that was merged into it."""
    message, texts = screened.message, screened.texts
    fingerprints = [
        own
        for ledger in ledgers
        for own in sessions.fingerprints(ledger, session_id, message.role, message.name, texts)
    ]
    at = clock.to_micros(message.at) if message.at else None
    return Sent(fingerprints, screened.text, message.role, message.id, at)


def _under_its_id(space: SpaceReader, session_id: str, turns: Sequence[Seen], sent: Sent) -> Seen | None:
    def among(candidates: Sequence[Seen]) -> Seen | None:
        alike = (each for each in candidates if each.fingerprint in sent.fingerprints or _fits_blind(each, sent))
        return next(alike, None)

    return among(turns) or among(sessions.with_current_fingerprints(space, session_id, turns))


def _fits_blind(seen: Seen, sent: Sent) -> bool:
    return seen.blind and could_be(seen, sent)


def _stands_in(seen: Seen, message_id: str) -> bool:
    """An id tells a message from another of the same words, unless the ledger has only a place or these words."""
    return seen.blind or (not seen.turn_id and seen.message_id in (None, message_id))


def _forgotten(ledgers: Sequence[SpaceReader], session_id: str, incoming: list[_Incoming]) -> set[int]:
    """The indexes of the messages that a ledger has by their id or their time."""
    indexes: set[int] = set()
    for ledger in ledgers:
        identities = [
            (sessions.identity(ledger, fingerprint, sent.id, sent.at), item.screened.index)
            for item in incoming
            if (sent := item.sent).id or sent.at is not None
            for fingerprint in (
                *sent.fingerprints,
                *([sessions.unknown_words(ledger, session_id, sent.role)] if sent.id else []),
            )
        ]
        known = sessions.forgotten(ledger, [identity for identity, _ in identities])
        indexes |= {index for identity, index in identities if identity in known}
    return indexes


def _match_blind_by_time(space: SpaceReader, session_id: str, incoming: list[_Incoming]) -> None:
    """Only a time that no other message of the session has, and that is no mere date in some zone."""
    timed = [item for item in incoming if not item.sent.id and item.sent.at]
    if not timed or not sessions.any_blind(space, session_id, {item.sent.role for item in timed}):
        return
    known = sessions.seen(space, session_id)
    known_times, sent_times = Counter(each.at for each in known), Counter(item.sent.at for item in incoming)
    blind = {each.at: each for each in known if each.blind and known_times[each.at] == sent_times[each.at] == 1}
    # A round time is no mere date if the session's clock gave others in the minutes around it.
    precise = {at // QUARTER_HOUR + side for at in known_times if at and at % QUARTER_HOUR for side in (0, 1)}
    for item in timed:
        at = item.sent.at or 0
        if at // QUARTER_HOUR in precise and (seen := blind.get(at)) and could_be(seen, item.sent):
            item.seen = seen


def _match_transcript(space: SpaceWriter, session_id: str, known: list[Seen], incoming: list[_Incoming]) -> None:
    sent = [item.sent for item in incoming]
    fingerprints, had = {own for each in sent for own in each.fingerprints}, {each.fingerprint for each in known}
    # Only a turn that nothing sent matches can have an outdated fingerprint that matters. A trimmed history leaves
    # many, so the search is as long as the request.
    if any(had.isdisjoint(each.fingerprints) for each in sent):
        unmatched = [each for each in known if each.turn_id and each.fingerprint not in fingerprints]
        suspects = list(dict.fromkeys([*unmatched[: len(sent)], *unmatched[-len(sent) :]]))
        current = {each.key: each for each in sessions.with_current_fingerprints(space, session_id, suspects)}
        known = [current.get(each.key, each) for each in known]
    # A client may stamp the whole transcript anew each time that it sends it.
    if any(each.turn_id for each in known) and {each.at for each in known}.isdisjoint(each.at for each in sent):
        sent = [replace(each, at=None) for each in sent]
    for item, seen in zip(incoming, match(known, sent), strict=True):
        item.seen = seen
        if seen and seen.blind and not seen.turn_id:
            sessions.learn(space, session_id, seen.position, item.sent.fingerprints[0])


def _renew_answer(space: SpaceReader, incoming: list[_Incoming]) -> None:
    """The same "Yes." says something else after a new question, where the talk goes on from there."""
    last = max((index for index, item in enumerate(incoming) if item.seen), default=0)
    if not last or incoming[last - 1].seen or not _may_answer(incoming[last].screened, incoming[last - 1].screened):
        return
    seen = incoming[last].seen
    turn = memories.by_keys(space, [seen.key]).get(seen.key) if seen else None
    # One that was forgotten, whole or in part, must not come back this way.
    if turn and sessions.is_whole(space, turn):
        incoming[last].seen = None


def _may_answer(reply: Screened, question: Screened) -> bool:
    roles = question.message.role, reply.message.role
    return roles == ("assistant", "user") and len(reply.text) <= _ANSWER_CHARS and bool(_ASKS.search(question.text))
