"""L1, first half: reads the claims out of a slice of turns."""

from dataclasses import replace

from stratamem._contract.settings import Settings
from stratamem._language.addressing import asks_another
from stratamem._language.claims import Claim, Utterance
from stratamem._language.extract import extract
from stratamem._pipeline.consulting import Consultation
from stratamem._pipeline.llm_extraction import Found, WindowReading
from stratamem._pipeline.pacing import after_no_facts, back_to_turns
from stratamem._pipeline.stage import Commit, Progress, Stage, Workshop
from stratamem._store import claims, jobs, memories, sessions
from stratamem._store.clock import to_datetime
from stratamem._store.lanes import Lane
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceReader, SpaceWriter


def _prepare(workshop: Workshop, lane: Lane, size: int) -> Commit:
    settings = workshop.settings
    with workshop.store.read(lane.space_id) as space:
        turns = waiting = memories.of_layer(space, "turn", after=lane.done_key, limit=size)
        reading = None
        if workshop.llm and settings.extraction.enabled and waiting:
            reading = WindowReading(Consultation(workshop, workshop.llm, space, "extract"), space, waiting, settings)
            turns = reading.turns
        spoken = _utterances(space, turns) if settings.extraction.enabled else {}
        # A retried job reads turns a second time.
        known = {(claim.turn_key, claim.body["quote"]) for claim in claims.of_turns(space, list(spoken))}

    def built_in() -> Found:
        return [(key, claim) for key in workshop.courtesy.between(spoken) for claim in extract(spoken[key])]

    found = [
        (key, claim)
        for key, claim in (reading.claims(built_in) if reading else built_in())
        if _is_fit(claim, settings) and (key, claim.quote) not in known
    ]
    # Without a backlog the checkpoint passes every key, a commit's among them.
    done = turns[-1].key if len(turns) == size or len(turns) < len(waiting) else space.last_key
    if len(found) > settings.extraction.max_facts:
        # A turn is read whole or not at all.
        done = max(found[0][0], found[settings.extraction.max_facts][0] - 1)
    passed = replace(lane, done_key=done, bulk=lane.bulk or len(waiting) == size)

    def commit(space: SpaceWriter) -> Progress:
        claims.add(space, [(key, claim.model_dump(mode="json")) for key, claim in found if key <= done])
        if reading:
            reading.commit(space)
        if found:
            return Progress(replace(passed, stage="reconcile"), more=True)
        return after_no_facts(space, passed, settings, by_timer=not waiting)

    return commit


def read_released(space: SpaceWriter, turn: Record, settings: Settings) -> None:
    """The lane has passed this turn. Going back would read, and pay for, every later one again."""
    spoken = _utterances(space, [turn]).values() if settings.extraction.enabled else ()
    found = [claim for said in spoken for claim in extract(said) if _is_fit(claim, settings)]
    claims.add(space, [(turn.key, claim.model_dump(mode="json")) for claim in found])


def _is_fit(claim: Claim, settings: Settings) -> bool:
    limits = settings.extraction
    return claim.confidence >= limits.min_confidence and len(claim.text) <= limits.max_fact_chars


def _utterances(space: SpaceReader, turns: list[Record]) -> dict[int, Utterance]:
    """What people said. The assistant, the system and tools state no facts about anyone."""
    latest: dict[str | None, Record] = {}
    spoken = {}
    for turn in turns:
        if turn.role == "user" and not turn.held:
            before = latest.get(turn.session_id) or _turn_before(space, turn)
            answers = before.text if before and _converses_with(before, turn) else None
            spoken[turn.key] = Utterance(turn.text, to_datetime(turn.at, turn.at_offset), turn.speaker, answers)
        latest[turn.session_id] = turn
    return spoken


def _converses_with(before: Record, turn: Record) -> bool:
    if before.held or (before.speaker and turn.speaker and asks_another(before.text, turn.speaker)):
        return False
    return before.role == "assistant" or (before.role == "user" and before.speaker != turn.speaker)


def _turn_before(space: SpaceReader, turn: Record) -> Record | None:
    key = sessions.key_before(space, turn.session_id, turn.position) if turn.session_id and turn.position else None
    return None if key is None else memories.by_keys(space, [key]).get(key)


def _set_aside(space: SpaceWriter, lane: Lane, cause: str) -> Progress:
    for turn in memories.of_layer(space, "turn", after=lane.done_key, limit=1):
        jobs.fail(space, turn.key, f"no facts could be read from {turn.id}: {cause}")
        return back_to_turns(space, replace(lane, done_key=turn.key))
    return back_to_turns(space, replace(lane, done_key=space.last_key))


STAGE = Stage(_prepare, _set_aside)
