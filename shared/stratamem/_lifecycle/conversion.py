"""Makes stored facts comparable by today's reader: those of another reader, and those stored while it had no model."""

from collections.abc import Sequence
from dataclasses import replace

from stratamem._jobs.stage import Commit, Progress, Stage, StageContext
from stratamem._lifecycle import corrections, edit
from stratamem._pipeline.persona.selection import refresh_persona
from stratamem._pipeline.scenes.stage import describe_again
from stratamem._priority import yielding
from stratamem._schemas.claims import ClaimBody
from stratamem._schemas.reader import Reader
from stratamem._store import checkpoints, claims, jobs, memories
from stratamem._store.claims import StoredClaim
from stratamem._store.lanes import Lane
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader, SpaceWriter

# Like an edit, each of these runs the model inside the transaction.
_UNREAD_A_RUN = 4


def _prepare(stage_context: StageContext, lane: Lane, size: int) -> Commit:
    reader, persona = stage_context.store.reader, stage_context.settings.persona
    with stage_context.store.read(lane.space_id) as space:
        page = _next_facts(space, reader, size)
        facts = [fact for fact in page if claims.is_foreign(fact, reader.version)]
        # Their claims too, or deriving a fact again would undo this.
        stored = claims.of_facts(space, [fact.key for fact in facts]) if page else claims.unreconciled(space)
    for fact in yielding(facts):
        _convert_fact(reader, fact)
    converted = _convert_claims(reader, stored)

    def commit(space: SpaceWriter) -> Progress:
        claims.rewrite(space, converted, facts)
        describe_again(space, facts)
        if page:
            checkpoints.put(space, "convert", page[-1].key)
        # These come last, since they may end any other fact.
        elif keys := claims.unread_facts(space, min(size, _UNREAD_A_RUN)):
            claims.drop_cues(space, keys)
            for key in keys:
                edit.read_late(space, memories.by_keys(space, [key])[key], persona)
        else:
            checkpoints.put(space, "convert", checkpoints.DONE)
            refresh_persona(space, persona)
        return Progress(replace(lane, bulk=lane.bulk or len(page) == size), more=True)

    return commit


def _next_facts(space: SpaceReader, reader: Reader, size: int) -> list[Record]:
    after = checkpoints.get(space, reader.version).convert
    return [] if after is None else memories.of_layer(space, "fact", after=after, limit=size)


def _convert_fact(reader: Reader, fact: Record) -> None:
    if fact.corrected_from:
        fact.corrected_from = _converted(reader, fact.corrected_from)
    if not claims.is_unread(fact):
        fact.claim = _converted(reader, fact.claim)
        if (fact.written or fact.corrected_from) and (fact.held or corrections.is_document(fact)):
            fact.claim["cues"] = []


def _convert_claims(reader: Reader, stored: Sequence[StoredClaim]) -> list[StoredClaim]:
    foreign = (claim for claim in stored if claim.body.get("reader") != reader.version)
    return [replace(claim, body=_converted(reader, claim.body)) for claim in yielding(foreign)]


def _converted(reader: Reader, body: ClaimBody) -> ClaimBody:
    return body if body.get("reader") == reader.version else reader.convert(reader.open(body)).body()


def _dead_letter(space: SpaceWriter, lane: Lane, cause: str) -> Progress:
    jobs.warn(space, f"a stored fact could not be prepared for this reader, so new facts will not change it: {cause}")
    if page := _next_facts(space, space.reader, 1):
        checkpoints.put(space, "convert", page[0].key)
    elif keys := claims.unread_facts(space, 1):
        claims.drop_cues(space, keys)
    else:
        checkpoints.put(space, "convert", checkpoints.DONE)
    return Progress(lane, more=True)


STAGE = Stage(_prepare, _dead_letter)
