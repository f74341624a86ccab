"""Brings everything that is derived from a changed memory into line, inside the transaction that changed it."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from stratamem._pipeline.facts import derive
from stratamem._pipeline.persona.selection import refresh_persona
from stratamem._pipeline.scenes.stage import refresh_scenes
from stratamem._schemas.claims import Claim
from stratamem._schemas.fields import Layer
from stratamem._schemas.settings import PersonaSettings
from stratamem._store import claims, history, lanes, memories, vectors
from stratamem._store.records import Record
from stratamem._store.spaces import SpaceWriter


def rebuild_facts(space: SpaceWriter, changed: Sequence[Record]) -> list[Record]:
    """Derive these facts again from the claims that they still have. Returns those left with none, unsaved."""
    stored = claims.of_facts(space, [fact.key for fact in changed])
    turns = memories.by_keys(space, (claim.turn_key for claim in stored))
    evidence: defaultdict[int | None, list[derive.Evidence]] = defaultdict(list)
    for claim in stored:
        evidence[claim.fact_key].append((Claim.model_validate(claim.body), turns[claim.turn_key]))
    standing = [fact for fact in changed if fact.written or evidence[fact.key]]
    timed_out = [fact for fact in standing if fact.timed_out]
    for fact in standing:
        before = fact.text
        derive.rebuild(fact, evidence[fact.key])
        if fact.text != before:
            vectors.discard(space, [fact.key])
    history.record(space, derive.end_if_over(standing))
    if any(fact.scene_key is None for fact in timed_out):
        lanes.wake(space, "distil")
    memories.save(space, standing)
    claims.file_under_cues(space, standing)
    return [fact for fact in changed if not (fact.written or evidence[fact.key])]


def end_temporary_facts(space: SpaceWriter, facts: Sequence[Record], persona: PersonaSettings) -> None:
    lanes.void(space, "distil")
    history.record(space, derive.end_if_over(facts))
    memories.save(space, facts)
    refresh_above(space, facts, persona)


def refresh_above(space: SpaceWriter, changed: Collection[Record], persona: PersonaSettings) -> Counter[Layer]:
    """Write the scenes of these facts and the persona again. Counts those that were left empty, and removed."""
    scenes = refresh_scenes(space, {fact.scene_key for fact in changed})
    return Counter({"scene": scenes, "persona": int(refresh_persona(space, persona))})
