"""Reads a space's turns again, a slice at a time.

A slice's new claims are reconciled like any others, and only then do its old ones go, so recall never lacks a fact.
A claim is old if its key is below the job's last key. One that must stay is given a new key.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from stratamem._jobs.long_texts import abandon
from stratamem._jobs.stage import Commit, Progress, Stage, StageContext
from stratamem._lifecycle.old_claims import drop_old_claims, is_pinned, overlaps
from stratamem._pipeline.debounce import after_facts
from stratamem._pipeline.facts.extract import Extraction, instructions_of, read_next_part, slice_size
from stratamem._schemas.policies import retention_of
from stratamem._schemas.settings import Settings
from stratamem._store import checkpoints, claims, clock, deferred, jobs, lanes, memories, neighbours, tenants
from stratamem._store.claims import StoredClaim
from stratamem._store.jobs import WHOLE_SPACE, JobRecord
from stratamem._store.lanes import Lane
from stratamem._store.records import AGED, GAP, Record, new_id
from stratamem._store.spaces import SpaceReader, SpaceWriter

# The space's new turns wait for one slice, and dropping its old claims may ask the judge inside the transaction.
_TURNS_A_SLICE = 32
_TASK = "reread"


def start(space: SpaceWriter, failed: JobRecord | None = None) -> JobRecord:
    """Gives the reread that is under way, if there is one. `failed` is an earlier one, which begins again."""
    running = jobs.open_reread(space)
    if running and not failed and checkpoints.get(space, None).reread is not None:
        return running
    job = JobRecord(
        id=failed.id if failed else new_id("job"),
        first_key=WHOLE_SPACE,
        last_key=space.next_key(),
        revision=space.revision,
        created_at=clock.now(),
        stored=0,
        awaited=True,
    )
    jobs.discard(space, job.id)
    jobs.add(space, job)
    checkpoints.put(space, "reread", 0)
    checkpoints.put(space, "replace", 0)
    lanes.void(space, "distil")
    lanes.wake(space, "distil")
    return job


def _state(space: SpaceReader) -> tuple[int, int, int]:
    """The last turn whose old claims have gone, the last that was read, and the job's last key."""
    passed, job = checkpoints.get(space, None), jobs.open_reread(space)
    return passed.replace or 0, passed.reread or 0, job.last_key if job and not job.error else 0


def _read(stage_context: StageContext, lane: Lane, size: int) -> Commit:
    settings, reader = stage_context.settings, stage_context.store.reader
    if reader.problem or not settings.extraction.enabled:
        cause = f"the reader's model is missing: {reader.problem}" if reader.problem else "extraction.enabled is false"
        return lambda space: _stop(space, lane, cause)
    if part := read_next_part(stage_context, reader, lane, _TASK):
        return part
    with stage_context.store.read(lane.space_id) as space:
        _, after, end = _state(space)
        size = slice_size(space, after, min(size, _TURNS_A_SLICE))
        page = [turn for turn in memories.of_layer(space, "turn", after=after, limit=size) if turn.key < end]
        if not page:
            return lambda space: _finish(space, lane, settings)
        readable = _readable(space, page, settings)
        extraction = Extraction(stage_context, space, reader, readable, instructions_of(space, settings), _TASK)
        last = extraction.turns[-1].key if len(extraction.turns) < len(readable) else page[-1].key
        stored = claims.of_turns(space, [turn.key for turn in page if turn.key <= last])
        facts = memories.by_keys(space, (claim.fact_key for claim in stored if claim.fact_key))
    lane = replace(lane, bulk=True)
    if split := extraction.split(lane):
        return split
    read, llm = extraction.read() if readable else [], extraction.llm
    # The reader alone would replace what the LLM had found with less.
    answered = read is not None and not (llm and llm.failed)
    turns = {turn.key: turn for turn in extraction.turns if answered}
    kept = [
        claim
        for claim in stored
        if claim.key > end or claim.turn_key not in turns or is_pinned(facts.get(claim.fact_key or 0))
    ]
    taken = _quotes(kept)
    found = [
        (key, claim.body())
        for key, claim in read or ()
        if key in turns and GAP not in claim.quote and not overlaps(turns[key].text, [claim.quote], taken[key])
    ]

    def commit(space: SpaceWriter) -> Progress:
        extraction.finish(space, page[0].key, last)
        if not (answered or (llm and llm.refused)):
            return _stop(space, lane, "no LLM answered")
        claims.renew(space, [claim for claim in kept if claim.key < end])
        claims.add(space, found)
        deferred.discard(space, list(turns))
        checkpoints.put(space, "reread", last)
        return Progress(replace(lane, stage="reconcile"), more=True)

    return commit


def _readable(space: SpaceReader, turns: Sequence[Record], settings: Settings) -> list[Record]:
    """Not those whose facts have aged out or would at once, nor excerpts, which have lost their context.

    Nor a reply to what was forgotten, which may repeat that in other words.
    """
    days = retention_of(settings, tenants.settings(space.connection, tenants.of_space(space))).fact_days
    recent = (turn for turn in turns if not days or turn.at >= clock.after(-days * 86_400))
    replies = [turn for turn in turns if turn.role == "assistant" and turn.position]
    near = neighbours.around(space, replies, 1, ())
    orphans = {
        reply.key
        for reply in replies
        if not any(turn.position == (reply.position or 0) - 1 and GAP not in turn.text for turn in near[reply.key])
    }
    return [turn for turn in recent if AGED not in turn.edited and turn.kind != "excerpt" and turn.key not in orphans]


def _quotes(stored: Iterable[StoredClaim]) -> defaultdict[int, list[str]]:
    quotes = defaultdict(list)
    for claim in stored:
        quotes[claim.turn_key].append(claim.body["quote"])
    return quotes


def _skip_turn(space: SpaceWriter, lane: Lane, cause: str) -> Progress:
    abandon(space, _TASK)
    _, after, end = _state(space)
    turns = [turn for turn in memories.of_layer(space, "turn", after=after, limit=1) if turn.key < end]
    for turn in turns:
        jobs.warn(space, f"{turn.id} could not be read again, and keeps its facts: {cause}", turn.key, turn.key)
        claims.renew(space, claims.of_turns(space, [turn.key]))
        checkpoints.put(space, "reread", turn.key)
    return Progress(lane, more=True) if turns else _stop(space, lane, cause)


def _replace(stage_context: StageContext, lane: Lane, _size: int) -> Commit:
    settings = stage_context.settings

    def commit(space: SpaceWriter) -> Progress:
        after, last, end = _state(space)
        if space.reader.problem:
            return _stop(space, lane, f"the reader's model is missing: {space.reader.problem}")
        if not end:
            # The job has failed, perhaps by losing a new claim, so the old ones stay.
            return _finish(space, lane, settings)
        if claims.unreconciled(space, 1):
            return Progress(replace(lane, stage="reconcile"), more=True)
        drop_old_claims(space, after, last, end, settings.persona, trusts_endings=stage_context.llm is not None)
        checkpoints.put(space, "replace", last)
        return after_facts(space, lane, settings)

    return commit


def _finish(space: SpaceWriter, lane: Lane, settings: Settings) -> Progress:
    _clear(space)
    return after_facts(space, lane, settings)


def _stop(space: SpaceWriter, lane: Lane, cause: str) -> Progress:
    jobs.fail(space, WHOLE_SPACE, f"the remaining turns were not read again, and keep their facts: {cause}")
    _clear(space)
    return Progress(lane, more=True)


def _clear(space: SpaceWriter) -> None:
    checkpoints.drop(space, "reread", "replace")
    abandon(space, _TASK)


READ, REPLACE = Stage(_read, _skip_turn), Stage(_replace, _stop)
