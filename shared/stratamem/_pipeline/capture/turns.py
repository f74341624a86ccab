"""L0: stores the new messages of a request as turns, with their job, in one transaction."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from stratamem._pipeline.capture.dedup import Sent, could_be
from stratamem._pipeline.capture.filters import Screened, Screening, request_identities
from stratamem._pipeline.capture.late_replies import cut_late_replies
from stratamem._pipeline.capture.recognition import FORGOTTEN, Incoming, recognise
from stratamem._schemas.errors import ConflictError
from stratamem._schemas.lookup import Seen
from stratamem._schemas.results import Added
from stratamem._schemas.settings import PipelineSettings
from stratamem._store import clock, jobs, lanes, memories, sessions
from stratamem._store.filter_labels import facets_of
from stratamem._store.jobs import JobRecord
from stratamem._store.records import Record, new_id
from stratamem._store.spaces import SpaceReader, SpaceWriter

_MAX_NAMED = 20


def capture(
    space: SpaceWriter,
    screened: Screening,
    idempotency_key: str | None,
    pace: PipelineSettings,
    check_room: Callable[[int], None],
) -> Added:
    """`check_room` is told how many turns are new, before they are saved."""
    request = screened.request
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
        incoming, stored = _store_turns(space, screened, check_room)
        held = [item.seen for item in incoming if item.seen and item.seen.turn_id]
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
            warning=_guesses(incoming),
            request_key=request_key,
            request_digest=request_digest,
            turn_ids=turn_ids if stored == len(held) else [],
            turn_runs=None if stored == len(held) else _runs(turn.position for turn in held),
        )
        jobs.add(space, job)
    else:
        turn_ids = _turn_ids(space, request.session_id, job)
        missing = len(turn_ids) < len(screened)
        incoming = recognise(space, screened, sessions.next_position(space, request.session_id)) if missing else []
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
        "left_out": dict(screened.left_out + _reasons(incoming, len(screened) - len(turn_ids))),
    }
    return jobs.receipt(job, turn_ids, jobs.describe(space, job, request.user_id)).model_copy(update=told)


def _reasons(incoming: list[Incoming], missing: int) -> Counter[str]:
    """A retry is told of as many messages as the first try left out, although the session has changed since."""
    reasons = [item.left_out for item in incoming if item.left_out]
    return Counter([*reasons, *[FORGOTTEN] * missing][:missing])


def _guesses(incoming: list[Incoming]) -> str | None:
    named = [f"messages[{item.screened.index}]" for item in incoming if item.is_guess]
    if not named:
        return None
    more = f" and {len(named) - _MAX_NAMED} more" if len(named) > _MAX_NAMED else ""
    return (
        f"{', '.join(named[:_MAX_NAMED])}{more}: not stored, but taken for what was forgotten before this space was "
        "imported, whose words are not known here; if a message is new, add it in append mode, with no id or time"
    )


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
    space: SpaceWriter, screening: Screening, check_room: Callable[[int], None]
) -> tuple[list[Incoming], int]:
    """What became of each message, and how many turns are new."""
    request = screening.request
    position = sessions.next_position(space, request.session_id)
    incoming = recognise(space, screening, position)
    # Recognising an erased conversation enters its places.
    position = max([position, *(item.seen.position + 1 for item in incoming if item.seen)])
    by_id = sessions.by_message_id(space, request.session_id, [s.message.id for s in screening if s.message.id])
    facets = facets_of(request.session_id, request.agent_id, request.tags, request.metadata)
    now = clock.now()
    turns: list[Record] = []
    earlier: list[tuple[Screened, int]] = []
    for item in incoming:
        index, message = item.screened.index, item.screened.message
        seen = item.seen
        if message.id:
            own = _under_its_id(space, request.session_id, by_id[message.id], item.sent)
            # A turn that was shortened and then merged keeps its id, and only the ledger knows its first wording.
            if own is None and by_id[message.id] and item.barred != FORGOTTEN:
                raise ConflictError(f"messages[{index}].id: was already used in this session, for another message")
            seen = own or (seen if seen and _stands_in(seen, message.id) else None)
        if seen is None and not item.barred:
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
        item.seen = seen
    if turns:
        check_room(len(turns))
        cut_late_replies(space, earlier, turns)
    memories.save(space, turns)
    if screening.ends_off_record:
        sessions.note_off_record(space, request.session_id, position + len(turns))
    return incoming, len(turns)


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
