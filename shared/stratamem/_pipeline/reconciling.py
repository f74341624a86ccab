"""L1, second half: turns a slice of claims into new, updated, repeated and superseded facts."""

from dataclasses import replace

from stratamem._pipeline.consulting import Consultation
from stratamem._pipeline.factbook import FactBook
from stratamem._pipeline.indexing import embed
from stratamem._pipeline.llm_reconciling import CLAIMS_A_REQUEST, judgements
from stratamem._pipeline.pacing import after_facts
from stratamem._pipeline.scenes import refresh_scenes
from stratamem._pipeline.stage import Commit, Progress, Stage, Workshop
from stratamem._store import claims, jobs, memories, vectors
from stratamem._store.lanes import Lane
from stratamem._store.spaces import SpaceWriter


def _prepare(workshop: Workshop, lane: Lane, size: int) -> Commit:
    with workshop.store.read(lane.space_id) as space:
        waiting = claims.unreconciled(space, min(size, CLAIMS_A_REQUEST) if workshop.llm else size)
        turns = memories.by_keys(space, (claim.turn_key for claim in waiting))
        book = FactBook(space, {cue for claim in waiting for cue in claim.body["cues"]})
        consultation = Consultation(workshop, workshop.llm, space, "reconcile") if workshop.llm else None
    judged = judgements(workshop, consultation, lane.space_id, book, waiting) if consultation else {}
    for claim in waiting:
        book.admit(claim, turns[claim.turn_key], judged.get(claim.key, {}))
    # Embedded here rather than in the index lane, because the next stage groups facts by these vectors.
    embedded = embed(workshop, list(book.reworded.values()))

    def commit(space: SpaceWriter) -> Progress:
        book.save(space)
        vectors.put(space, embedded.model, embedded.by_key)
        refresh_scenes(space, {fact.scene_key for fact in book.changed.values()})
        if consultation and turns:
            consultation.report(space, min(turns), max(turns))
        if claims.unreconciled(space, 1):
            return Progress(lane, more=True)
        return after_facts(space, lane, workshop.settings)

    return commit


def _set_aside(space: SpaceWriter, lane: Lane, cause: str) -> Progress:
    for claim in claims.unreconciled(space, 1):
        jobs.fail(space, claim.turn_key, f"a statement could not be compared with the known facts: {cause}")
        claims.discard(space, [claim.key])
    return Progress(lane if claims.unreconciled(space, 1) else replace(lane, stage="consolidate"), more=True)


STAGE = Stage(_prepare, _set_aside)
