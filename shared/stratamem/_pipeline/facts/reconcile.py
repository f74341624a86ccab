"""L1, second half: turns a slice of claims into new, updated, repeated and superseded facts."""

from dataclasses import replace
from functools import partial

from stratamem._jobs.stage import Commit, Progress, Stage, StageContext
from stratamem._pipeline.debounce import after_facts
from stratamem._pipeline.embed import embed
from stratamem._pipeline.facts.extract import NO_MODEL
from stratamem._pipeline.facts.llm_reconcile import CLAIMS_A_REQUEST, judgements
from stratamem._pipeline.facts.working_set import FactWorkingSet
from stratamem._pipeline.llm_usage import LlmUsageTracker
from stratamem._pipeline.scenes.stage import refresh_scenes
from stratamem._store import claims, deferred, jobs, memories, vectors
from stratamem._store.lanes import Lane
from stratamem._store.spaces import SpaceWriter


def _prepare(stage_context: StageContext, lane: Lane, size: int) -> Commit:
    if problem := stage_context.store.reader.problem:
        return partial(_put_off, stage_context, lane, problem)
    with stage_context.store.read(lane.space_id) as space:
        waiting = claims.unreconciled(space, min(size, CLAIMS_A_REQUEST) if stage_context.llm else size)
        turns = memories.by_keys(space, (claim.turn_key for claim in waiting))
        working_set = FactWorkingSet(
            space, stage_context.store.reader, {cue for claim in waiting for cue in claim.body["cues"]}
        )
        llm_tracker = (
            LlmUsageTracker(stage_context, stage_context.llm, space, "reconcile") if stage_context.llm else None
        )
    judged = judgements(stage_context, llm_tracker, lane.space_id, working_set, waiting) if llm_tracker else {}
    for claim in waiting:
        working_set.admit(claim, turns[claim.turn_key], judged.get(claim.key, {}))
    # Embedded here rather than in the index lane, because the next stage groups facts by these vectors.
    embedded = embed(stage_context, list(working_set.reworded.values()))

    def commit(space: SpaceWriter) -> Progress:
        working_set.save(space)
        vectors.put(space, embedded.model, embedded.by_key)
        refresh_scenes(space, {fact.scene_key for fact in working_set.changed.values()})
        if llm_tracker and turns:
            llm_tracker.report(space, min(turns), max(turns))
        if claims.unreconciled(space, 1):
            return Progress(lane, more=True)
        return after_facts(space, lane, stage_context.settings)

    return commit


def _put_off(stage_context: StageContext, lane: Lane, problem: str, space: SpaceWriter) -> Progress:
    """With no judge every claim would pass for new. They stay as they are until their turns come up again."""
    if turn_keys := sorted({claim.turn_key for claim in claims.unreconciled(space)}):
        deferred.add(space, turn_keys)
        deferred.back_off(space, outage=True)
        jobs.warn(space, f"{NO_MODEL}: {problem}", turn_keys[0], turn_keys[-1])
    return after_facts(space, lane, stage_context.settings)


def _dead_letter(space: SpaceWriter, lane: Lane, cause: str) -> Progress:
    for claim in claims.unreconciled(space, 1):
        jobs.fail(space, claim.turn_key, f"a statement could not be compared with the known facts: {cause}")
        claims.discard(space, [claim.key])
    return Progress(lane if claims.unreconciled(space, 1) else replace(lane, stage="consolidate"), more=True)


STAGE = Stage(_prepare, _dead_letter)
